//! The dialog of an undo.

use gmail_roles_core::result::{LogEntry, NotUndone, Reply, SkipReason, UndoReport};
use gmail_roles_core::{Form, Moment, Result};
use gmail_roles_storage::journal::{Kind, Page};
use maud::{Markup, html};

use super::activity::table;
use super::deeds::did;
use super::entry::in_full;
use super::text::{Line, counted, sentence};
use super::{confirmation, done, failure, googles_form, warnings};
use crate::console::backend::Backend;
use crate::console::fields::{Fields, address};

const MAX_LISTED: usize = 6;
const SKIPS: [(SkipReason, &str); 4] = [
    (SkipReason::ChangedSince, "someone has changed it since"),
    (SkipReason::WouldTrash, "that would put it in Trash or Spam"),
    (SkipReason::Gone, "it is no longer there"),
    (SkipReason::Refused, "restoring it was refused"),
];

/// `which` are the fields that chose the operations.
pub(in crate::console) fn report(
    backend: &Backend,
    reply: &Reply,
    which: &Fields,
) -> Result<Markup> {
    let UndoReport { counts, exceptions, not_undone, dry_run, warnings: notes, .. } =
        reply.parse()?;
    let skipped = |reason| exceptions.iter().filter(move |it| it.status == reason);
    let restored = counted(counts.restored, "item");
    Ok(html! {
        @if dry_run {
            h2 { "Undo this?" }
            @let changes = newest_changes(backend, which)?;
            @if !changes.is_empty() { (table(backend, &changes[..changes.len().min(MAX_LISTED)], false)) }
            @if changes.len() > MAX_LISTED { p.quiet { "And the earlier changes that match." } }
            @if counts.restored == 0 { p { strong { "There is nothing to restore." } } } @else {
                p {
                    strong { "This would put " (restored) " back as before." }
                    " A message gets its earlier place and labels again, a label its name, and a draft its text."
                }
            }
        } @else {
            h2 { "Undo" }
            (done(format!("Restored {restored}.")))
        }
        @if counts.unchanged > 0 { p.notice { "As before already: " (counted(counts.unchanged, "item")) "." } }
        @for (reason, why) in SKIPS {
            @if skipped(reason).next().is_some() {
                p.notice.warn {
                    "Left alone, since " (why) ": " (counted(skipped(reason).count(), "item"))
                    @for it in skipped(reason).take(MAX_LISTED) { br; span.email { (Line(&it.id)) } }
                }
            }
        }
        @for NotUndone { command, count, why, .. } in not_undone.iter().take(MAX_LISTED) {
            p.notice { "Not undone: " (did(command, *count).to_lowercase()) ". " (sentence(why)) }
        }
        @if not_undone.len() > MAX_LISTED { p.notice { (not_undone.len() - MAX_LISTED) " more cannot be undone." } }
        (warnings(&notes))
        @if let Some(shortfall) = &reply.shortfall { (failure(shortfall)) }
        @if dry_run {
            (confirmation(&which.at("undo"), &html! {
                @if counts.restored > 0 { button.primary { "Undo" } }
                @if skipped(SkipReason::ChangedSince).next().is_some() && which.text("force").is_none() {
                    button type="button" data-dialog=(which.clone().with("force", "true").at("undo")) { "Restore those too" }
                }
            }))
        }
    })
}

fn newest_changes(backend: &Backend, which: &Fields) -> Result<Vec<LogEntry>> {
    if let Some(op) = which.text("op") {
        return Ok(vec![in_full(backend, op)?]);
    }
    let (grant, since) = (which.get("agent")?, which.get("from")?.map(|Moment(time)| time));
    backend.gate().page(&Page {
        grant,
        since,
        kind: Some(Kind::Changed),
        size: MAX_LISTED as u32 + 1,
        ..Page::default()
    })
}

pub(in crate::console) fn form(form: &Form, token: &str) -> Markup {
    html! {
        h2 { "Undo needs your answer to Google" }
        (confirmation(&address("answer", "token", token), &html! { (googles_form(form)) button.primary { "Answer" } }))
    }
}
