//! The methods of `users.threads`.

use serde_json::{Value, json};

use super::render::brief;
use super::{Context, NO_CONTENT, set_list};
use crate::mailbox::{Id, LabelId, Mailbox, Message};
use crate::wire::Answer;

/// A thread stands where its newest matching message does.
pub(super) fn list(context: &Context, mailbox: &Mailbox) -> Answer<Value> {
    let filter = context.filter(mailbox)?;
    let members = |message: &Message| mailbox.thread(message.thread).unwrap_or_default();
    let page = context.messages(mailbox, |message| {
        filter.accepts(message)
            && !members(message)
                .iter()
                .any(|other| other.rank > message.rank && filter.accepts(other))
    })?;
    // Gmail's estimate counts messages here, not threads.
    let estimate = page.items.iter().map(|message| members(message).len()).sum();
    Ok(page.render_estimated("threads", estimate, |message| {
        let members = members(message);
        let shown = members.iter().find(|member| member.has(LabelId::UNREAD)).unwrap_or(message);
        json!({"id": message.thread.to_string(), "snippet": shown.snippet(), "historyId": history_id(&members)})
    }))
}

pub(super) fn get(context: &Context, mailbox: &Mailbox) -> Answer<Value> {
    let (id, format) = (context.id()?, context.format()?);
    let members = mailbox.thread(id)?;
    let mut thread = json!({"id": id.to_string(), "historyId": history_id(&members)});
    set_list(
        &mut thread,
        "messages",
        members.iter().map(|message| context.render(message, format)),
    );
    Ok(thread)
}

pub(super) fn modify(context: &Context, mailbox: &mut Mailbox) -> Answer<Value> {
    let id = context.id()?;
    let (add, remove) = context.label_change(mailbox)?;
    for member in member_ids(mailbox, id)? {
        mailbox.relabel(member, &add, &remove)?;
    }
    let mut thread = json!({"id": id.to_string()});
    set_list(&mut thread, "messages", mailbox.thread(id)?.into_iter().map(brief));
    Ok(thread)
}

pub(super) fn delete(context: &Context, mailbox: &mut Mailbox) -> Answer<Value> {
    member_ids(mailbox, context.id()?)?
        .into_iter()
        .try_for_each(|member| mailbox.delete(member))?;
    Ok(NO_CONTENT)
}

fn member_ids(mailbox: &Mailbox, thread: Id) -> Answer<Vec<Id>> {
    Ok(mailbox.thread(thread)?.iter().map(|message| message.id).collect())
}

fn history_id(members: &[&Message]) -> String {
    members.iter().map(|message| message.history_id).max().unwrap_or_default().to_string()
}
