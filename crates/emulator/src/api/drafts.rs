//! The methods of `users.drafts`.

use serde_json::{Value, json};

use super::Context;
use super::render::{brief, reference};
use crate::errors;
use crate::mailbox::Mailbox;
use crate::wire::Answer;

pub(super) fn list(context: &Context, mailbox: &Mailbox) -> Answer<Value> {
    let filter = context.filter(mailbox)?;
    let page = context.messages(mailbox, |message| {
        mailbox.drafts.contains_key(&message.id) && filter.accepts(message)
    })?;
    Ok(page.render_estimated("drafts", page.items.len(), |message| {
        json!({"id": mailbox.drafts.get(&message.id), "message": reference(message.id, message.thread)})
    }))
}

pub(super) fn get(context: &Context, mailbox: &Mailbox) -> Answer<Value> {
    let message = mailbox.get(mailbox.draft(&context.route.id)?)?;
    let mut draft = json!({"id": context.route.id});
    draft["message"] = context.render(message, context.format()?);
    Ok(draft)
}

pub(super) fn save(
    context: &Context,
    mailbox: &mut Mailbox,
    draft_id: Option<&str>,
) -> Answer<Value> {
    let submission = context.submission()?;
    let raw = submission.raw.ok_or_else(|| errors::invalid("Missing draft message"))?;
    let draft_id = mailbox.save_draft(draft_id, &raw, submission.thread)?;
    Ok(json!({"id": draft_id, "message": brief(mailbox.get(mailbox.draft(&draft_id)?)?)}))
}

pub(super) fn send(context: &Context, mailbox: &mut Mailbox) -> Answer<Value> {
    let submission = context.submission()?;
    let draft_id =
        submission.resource["id"].as_str().ok_or_else(|| errors::invalid("Invalid draft"))?;
    let id = mailbox.send_draft(draft_id, submission.raw.as_deref(), submission.thread)?;
    mailbox.get(id).map(brief)
}
