//! The tools that change the labels of a message or a thread, Trash and Spam among them.

use serde_json::{Value, json};

use super::Context;
use super::render::label_ids;
use crate::mailbox::{Id, LabelId, Mailbox, PLACES, distinct};
use crate::mcp::Switch;
use crate::mcp::stop::{Done, Stop};

const SENSITIVE: &[LabelId] = &[LabelId::TRASH, LabelId::SPAM];
const MAX_LABELS: usize = 100;

pub(super) fn update(context: &Context, mailbox: &mut Mailbox) -> Done<Value> {
    let add = labels(context, mailbox, "addLabelIds", SENSITIVE)?;
    let remove = labels(context, mailbox, "removeLabelIds", SENSITIVE)?;
    if add.is_empty() && remove.is_empty() {
        return Err(Stop::invalid("add_label_ids or remove_label_ids is required."));
    }
    if add.iter().any(|label| remove.contains(label)) {
        return Err(Stop::invalid("Cannot both add and remove the same label"));
    }
    change(mailbox, &targets(context, mailbox)?, &add, &remove)?;
    let message = mailbox.get(context.id("messageId")?)?;
    Ok(json!({"messageId": message.id.to_string(), "labelIds": label_ids(message)}))
}

pub(super) fn add(context: &Context, mailbox: &mut Mailbox) -> Done<Value> {
    let refused = if context.on(Switch::LabelTakesTrash) { &[] } else { SENSITIVE };
    let add = labels(context, mailbox, "labelIds", refused)?;
    change(mailbox, &targets(context, mailbox)?, &add, &[])?;
    if context.tool == "label_thread" && context.on(Switch::LabelsFollowThread) {
        let lasting = mailbox.thread_labels.entry(context.id("threadId")?).or_default();
        lasting.extend(add.iter().filter(|label| !label.is_system()));
    }
    Ok(json!({}))
}

pub(super) fn remove(context: &Context, mailbox: &mut Mailbox) -> Done<Value> {
    let remove = labels(context, mailbox, "labelIds", &[LabelId::SPAM])?;
    change(mailbox, &targets(context, mailbox)?, &[], &remove)?;
    if context.tool == "unlabel_thread"
        && let Some(lasting) = mailbox.thread_labels.get_mut(&context.id("threadId")?)
    {
        lasting.retain(|label| !remove.contains(label));
    }
    Ok(json!({}))
}

/// Moves mail into Trash or Spam, or out of it. Neither way out leads back to the inbox.
pub(super) fn displace(context: &mut Context, mailbox: &mut Mailbox) -> Done<Value> {
    let targets = targets(context, mailbox)?;
    let first = targets.first().and_then(|id| mailbox.get(*id).ok());
    let subject = first.map(|first| first.content.summary().subject.clone()).unwrap_or_default();
    let (asks, deed, add, remove): (_, _, &[_], &[_]) = if trashes(context) {
        (true, ["to Trash", "in den Papierkorb"], &[LabelId::TRASH], &[])
    } else if context.tool.starts_with("untrash_") {
        (
            context.on(Switch::UntrashAsks),
            ["out of Trash", "aus dem Papierkorb"],
            &[],
            &[LabelId::TRASH],
        )
    } else if context.tool.starts_with("unmark_") {
        (context.on(Switch::SpamAsks), ["out of Spam", "aus dem Spam"], &[], &[LabelId::SPAM])
    } else {
        (context.on(Switch::SpamAsks), ["to Spam", "in den Spam"], &[LabelId::SPAM], &[])
    };
    if asks {
        let (subject, [to, wohin]) = (format!("**\"{subject}\"**"), deed);
        let wish = [format!("move {subject} {to}"), format!("{subject} {wohin} verschieben")];
        context.may_do(wish, !trashes(context))?;
    }
    change(mailbox, &targets, add, remove)?;
    Ok(json!({}))
}

pub(super) fn trashes(context: &Context) -> bool {
    context.tool.starts_with("trash_") || context.arguments.choice("labelOption") == Some("TRASH")
}

/// A thread's tool also reaches the messages that its caller cannot see.
fn targets(context: &Context, mailbox: &Mailbox) -> Done<Vec<Id>> {
    if context.arguments.has("threadId") {
        return Ok(context.members(mailbox, "threadId")?.iter().map(|member| member.id).collect());
    }
    let guarded = context.on(Switch::WithheldRefusesWrites) && !context.tool.ends_with("_spam");
    let find = if guarded { Context::readable } else { Context::message };
    Ok(vec![find(context, mailbox, "messageId")?.id])
}

fn labels(
    context: &Context,
    mailbox: &Mailbox,
    name: &str,
    refused: &[LabelId],
) -> Done<Vec<LabelId>> {
    if context.arguments.list(name).len() > MAX_LABELS {
        return Err(Stop::invalid("Number of labels cannot exceed 100"));
    }
    let read = |text| match mailbox.labels.argument(text)? {
        LabelId::SENT | LabelId::DRAFT => Err(Stop::invalid(&format!("Invalid label: {text}"))),
        label if refused.contains(&label) => {
            Err(Stop::invalid(&format!("The label {text} cannot be changed with this tool.")))
        }
        label => Ok(label),
    };
    Ok(distinct(context.arguments.texts(name).map(read).collect::<Done<Vec<_>>>()?))
}

/// A message has one category at most: a new one replaces it, and without one it is in Primary.
fn change(mailbox: &mut Mailbox, targets: &[Id], add: &[LabelId], remove: &[LabelId]) -> Done<()> {
    let categories = add.iter().filter(|label| label.is_category());
    let places = add.iter().filter(|label| PLACES.contains(label));
    if let Some(second) = categories.clone().nth(1).or(places.clone().nth(1)) {
        return Err(Stop::invalid(&format!("Invalid label: {second}")));
    }
    let recategorised = categories.count() > 0;
    for &id in targets {
        let (mut add, mut remove) = (add.to_vec(), remove.to_vec());
        let mut former = mailbox.get(id)?.labels.clone();
        former.retain(|label| label.is_category() && !add.contains(label));
        if recategorised {
            remove.extend(former);
        } else if former.iter().any(|label| *label != LabelId::PRIMARY && remove.contains(label)) {
            add.push(LabelId::PRIMARY);
        }
        mailbox.relabel(id, &add, &remove)?;
    }
    Ok(())
}
