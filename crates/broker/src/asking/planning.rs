//! From a requested command to what approval will run, and to what the approver is shown of it.

use gmail_roles_core::command::{Inputs, ListCommand, MailCommand, Options, TalkCommand};
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::{Origin, Outgoing, Plan};
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Blob, Failure, Label, Result, Word};
use gmail_roles_engine::preview;
use gmail_roles_mailbox::{Depth, View, no_such_draft, no_such_message, probe};
use gmail_roles_mime::{Draft, MAX_LINE_CHARS, Part, PartBody, content};

use super::{Work, holds_any};
use crate::agents::{check_text, letter};
use crate::calls::Context;
use crate::grant::{Grant, Limits};
use crate::mail::Desk;
use crate::narrow::NarrowView;

const MAX_SHOWN_CHARS: usize = 300_000;
/// In a stored plan: whether it shows text that no agent below the approver wrote.
pub(super) const QUOTES_MAIL: &str = "quotes_mail";
/// The commands that tell how much a search finds.
const SEARCHING: [Word; 12] = [
    Word::List,
    Word::Count,
    Word::Attachment,
    Word::Export,
    Word::Modify,
    Word::Archive,
    Word::MarkRead,
    Word::MarkUnread,
    Word::Untrash,
    Word::Trash,
    Word::Spam,
    Word::Delete,
];

/// Plans in the asker's view, so that a hidden id stays absent.
pub(super) async fn plan_mail(
    context: &Context<'_>,
    grant: &Grant,
    mut command: MailCommand,
    arguments: &[String],
    options: &Options,
) -> Result<(Work, Reply)> {
    let names_a_file = match command.inputs() {
        Inputs::Ids(ids) => ids.iter().any(|id| id.as_str() == "-"),
        Inputs::Compose(compose) => compose.names_a_file(),
        Inputs::Folder(_) => true,
        Inputs::None => false,
    };
    if names_a_file {
        return Err(Failure::usage(
            "A request can name no file and no standard input. Give text with --body and ids as arguments, or save a draft and request `draft-send`.",
        ));
    }
    let desk = Desk::open(context, &grant.account, Some(grant), Word::List, options)?;
    let view = NarrowView::new(context.broker, &desk.mailbox, grant, None);
    let as_typed = Reply::default().with("arguments", arguments.get(1..));
    match (context.broker.handlers.plan(&command, &view).await, command) {
        (Ok(Some(plan)), _) => {
            let mut shown = preview(&plan, &view).await?;
            if let Some(mail) = plan.mail() {
                shown = with_body(shown, mail);
            }
            let shown = shown.with(QUOTES_MAIL, quotes_mail(&plan, grant));
            Ok((Work::Write(Box::new(plan)), shown))
        }
        (Ok(None), MailCommand::List(command)) => {
            check_read(&command, &view).await?;
            Ok((Work::Read(Box::new(command)), as_typed))
        }
        (Ok(None), _) => Err(Failure::internal("A write has no plan.")),
        // Else `--max 0` would be a search for a grant that has none.
        (Err(failure), _) if &*failure.reason == "too_many" && !holds_any(grant, &SEARCHING) => {
            let shown = as_typed.with("fails", &failure.message);
            Ok((Work::Fail(failure), shown))
        }
        (Err(failure), _) => Err(match failure.word_instead() {
            Some(word) => Failure::usage(format!("That label means deleting. Request `{word}`.")),
            None => failure,
        }),
    }
}

/// Spares the approver a read that could only fail.
async fn check_read(command: &ListCommand, view: &dyn View) -> Result<()> {
    match command {
        ListCommand::Changes(args) if args.wait.is_some() => {
            Err(Failure::usage("An approver cannot wait for you. Leave out --wait."))
        }
        ListCommand::DraftRead { draft, .. } => {
            view.draft(draft, Depth::Labels).await?.map(drop).ok_or_else(|| no_such_draft(draft))
        }
        ListCommand::Read(args) if probe(view, &args.ids, &[], None).await?.is_empty() => {
            args.ids.first().map_or(Ok(()), |id| Err(no_such_message(id)))
        }
        ListCommand::Thread(args) => {
            for id in &args.ids {
                if view.message(id, Depth::Labels).await?.is_some()
                    || view.thread(&id.as_thread(), Depth::Labels).await?.is_some()
                {
                    return Ok(());
                }
            }
            args.ids.first().map_or(Ok(()), |id| Err(no_such_message(id)))
        }
        _ => Ok(()),
    }
}

/// A drafted forward was paid for as a read when it was made.
fn quotes_mail(plan: &Plan, asker: &Grant) -> bool {
    plan.mail().is_some_and(|mail| match mail.origin {
        Origin::New => false,
        Origin::Reply(_) | Origin::Forward(_) => true,
        Origin::Draft => asker.limits().all_drafts || mail.in_reply_to.is_some(),
    })
}

/// Recipients see either form of the body, so the approver is shown both where they differ. Only
/// the source has the comments and the addresses of images, which leave too.
fn with_body(shown: Reply, mail: &Outgoing) -> Reply {
    let Draft { text, html: source, reply_to, .. } = Draft::parse(&mail.raw);
    let whole = content(&Part::parse(&mail.raw));
    let page = source.clone().map(|source| {
        let (size, data) = (source.len() as u64, Some(Blob(source.into_bytes())));
        let body = PartBody { size, data, attachment_id: None };
        content(&Part { mime_type: "text/html".into(), body, ..Part::default() }).body
    });
    let text = text.or_else(|| page.clone()).unwrap_or_default().replace("\r\n", "\n");
    let page = page.filter(|page| !page.split_whitespace().eq(text.split_whitespace()));
    let forms = [("body", Some(text)), ("html_body", page), ("html_source", source)];
    let is_long = |form: &String| form.chars().count() > MAX_SHOWN_CHARS;
    let truncated = whole.truncated
        || mail.subject.chars().count() >= MAX_LINE_CHARS
        || forms.iter().flat_map(|(_, form)| form).any(is_long);
    let shown = forms.into_iter().fold(shown.with("reply_to", reply_to), |shown, (name, form)| {
        shown.with(name, form.map(|form| form.chars().take(MAX_SHOWN_CHARS).collect::<String>()))
    });
    shown.with("hidden_chars", whole.hidden_chars).with("truncated", truncated)
}

/// Whether the receiver exists is not looked at until approval, so that asking does not tell.
pub(super) async fn plan_talk(
    context: &Context<'_>,
    grant: &Grant,
    mut command: TalkCommand,
    options: &Options,
) -> Result<(Work, Reply)> {
    let (letter, ..) = letter(&command).ok_or_else(|| {
        Failure::usage("Only mail commands, notices, questions and tasks can be requested.")
    })?;
    check_text(&letter.text)?;
    let mut shown = Reply::default().with("agent", &letter.name).with("text", &letter.text);
    if let TalkCommand::AgentDelegate(task) = &mut command {
        keep_within(grant.limits(), &mut task.limits);
        let mut named = task.limits.clone();
        if !(named.show_label.is_empty() && named.hide_label.is_empty()) {
            let desk = Desk::open(context, &grant.account, Some(grant), Word::Labels, options)?;
            let labels = desk.mailbox.labels().await?;
            // The approver reads names; the task gets ids, so that a renaming changes nothing.
            for (stored, shown) in [
                (&mut task.limits.show_label, &mut named.show_label),
                (&mut task.limits.hide_label, &mut named.hide_label),
            ] {
                let found = labels.resolve_all(stored)?.into_iter();
                (*stored, *shown) = found.map(|Label { id, name }| (id.to_string(), name)).unzip();
            }
        }
        let mut limits = Reply::of(&named).fields;
        limits.retain(|_, value| {
            !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
        });
        shown = shown.with("role", task.role).with("limits", limits);
    }
    Ok((Work::Talk(command), shown))
}

/// The task will be the approver's child, yet its answer goes to the asker. So what the asker
/// leaves unnamed is the asker's own limit, not the approver's wider one.
fn keep_within(asker: &Limits, task: &mut LimitArgs) {
    task.hide_label.extend(asker.hide.iter().map(|label| label.id.to_string()));
    if task.show_label.is_empty() {
        task.show_label.extend(asker.show.iter().map(|label| label.id.to_string()));
    }
    if task.write_label.is_empty() {
        task.write_label.clone_from(&asker.write);
    }
    if task.recipient.is_empty() {
        task.recipient.clone_from(&asker.recipients);
    }
    task.reply_only |= asker.reply_only;
}
