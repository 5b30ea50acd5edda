//! `changes` on the MCP route, which has no history. Arrivals are found by searching, and the cheap
//! counts of the labels say when that is worth it.

use std::time::{Duration, Instant};

use gmail_roles_core::command::{ChangeKind, ChangesArgs, Filters};
use gmail_roles_core::result::{Change, Cursor, Item, Outcome, ReadResult, ReadSummary};
use gmail_roles_core::{Failure, Reason, Result};
use gmail_roles_engine::Output;
use gmail_roles_mailbox::{Depth, Lookout, Message, Search, View, all_ids, search};
use jiff::Timestamp;

pub(crate) async fn changes(
    args: &ChangesArgs,
    view: &dyn View,
    output: &Output<'_>,
) -> Result<Outcome<ReadResult>> {
    if args.kinds.iter().any(|kind| *kind != ChangeKind::Added) {
        let remedy = "Use --type added, which is all that `changes` reports here.";
        return Err(Failure::route("tell of deletions or changes of labels", remedy));
    }
    let wait = args.wait.unwrap_or_default().duration();
    let deadline = Instant::now() + wait;
    let mut watch = match args.since.as_deref().map(str::trim) {
        Some(cursor) => Lookout::parse(cursor).ok_or_else(|| unusable(cursor))?,
        None => Lookout::unstarted(now()),
    };
    let mut looks_now = watch.has_started() && wait.is_zero();
    if !watch.has_started() {
        let activity = view.activity().await?;
        let found = recent(&watch, args, view).await.map_err(stopped_at(watch.cursor()))?;
        watch.start(activity, found);
    }
    loop {
        // A caller that waits again and again must cost no more than one that waits for long.
        let until_due = Duration::from_millis(watch.until_due(now()));
        let left = deadline.saturating_duration_since(Instant::now());
        if !std::mem::take(&mut looks_now) {
            tokio::time::sleep(until_due.min(left)).await;
            if until_due >= left {
                break;
            }
        }
        view.refresh();
        let before = watch.cursor();
        let arrived = look(&mut watch, args, view).await.map_err(stopped_at(before))?;
        if !arrived.is_empty() {
            let names = view.label_names().await?;
            let change = |Message { id, thread_id, label_ids, .. }| {
                let labels = names.of(&label_ids);
                Item::Change(Change { id, thread_id, kind: ChangeKind::Added, labels })
            };
            output.items(arrived.into_iter().map(change)).await?;
            break;
        }
    }
    Ok(ReadSummary::Cursor(Cursor { cursor: watch.cursor(), more: false }).into())
}

/// An approval is for one search, and the clock would make another. The cursor leads to the same.
fn stopped_at(cursor: String) -> impl FnOnce(Failure) -> Failure {
    move |failure| match failure.is_due_to(&Reason::Approval) {
        true => failure.with("cursor", cursor),
        false => failure,
    }
}

/// The mail that is new, oldest first.
async fn look(watch: &mut Lookout, args: &ChangesArgs, view: &dyn View) -> Result<Vec<Message>> {
    let started = now();
    if !watch.needs_search(started, view.activity().await?) {
        return Ok(Vec::new());
    }
    let recent = recent(watch, args, view).await?;
    Ok(watch.take_in(started, recent))
}

async fn recent(watch: &Lookout, args: &ChangesArgs, view: &dyn View) -> Result<Vec<Message>> {
    let filters =
        Filters { label: args.label.clone(), include_spam_trash: true, ..Filters::default() };
    let query = format!("after:{}", watch.floor() / 1_000);
    let search = Search { query, ..search(view, None, &filters).await? };
    let mut recent = Vec::new();
    for found in all_ids(view, &search).await?.iter().rev() {
        recent.extend(view.message(&found.id, Depth::Labels).await?);
    }
    Ok(recent)
}

fn unusable(cursor: &str) -> Failure {
    if cursor.parse::<u64>().is_err() {
        return Failure::usage(
            "--since takes the cursor of an earlier `changes`. Leave it out to start now.",
        );
    }
    let message = "That cursor is from before the account moved to Google's MCP server. Catch up with \
                   `list --after DATE`, then go on from the fresh `cursor` given here.";
    Failure::new(Reason::CursorExpired, message)
        .with("cursor", Lookout::new(now(), String::new()).cursor())
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}
