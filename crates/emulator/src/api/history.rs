//! The method `users.history.list`.

use serde_json::{Value, json};

use super::render::{labelled, reference};
use super::{Context, set_list};
use crate::errors;
use crate::faults::FaultKind;
use crate::mailbox::{Change, LabelId, Mailbox, Record};
use crate::wire::Answer;

const TYPES: [&str; 4] = ["messageAdded", "messageDeleted", "labelAdded", "labelRemoved"];

pub(super) fn list(context: &Context, mailbox: &Mailbox) -> Answer<Value> {
    let call = context.call;
    let start =
        call.param("startHistoryId").ok_or_else(|| errors::invalid("Missing startHistoryId"))?;
    let start: u64 =
        start.parse().map_err(|_| errors::mistyped("start_history_id", "TYPE_UINT64", start))?;
    let types: Vec<&str> = call.params("historyTypes").collect();
    if let Some(unknown) = types.iter().find(|name| !TYPES.contains(name)) {
        return Err(errors::mistyped("history_types", "TYPE_ENUM", unknown));
    }
    let label = call.param("labelId").map(|id| mailbox.labels.argument(id)).transpose()?;
    let after = context.page_token()?.unwrap_or(start);
    let records = mailbox.history.since(start)?;
    if context.effects.failure == Some(FaultKind::LaggingHistory) {
        return Ok(json!({"historyId": start.to_string()}));
    }
    let records =
        records[records.partition_point(|record| record.id <= after)..].iter().filter(|record| {
            let (kind, _, changed) = describe(&record.change);
            (types.is_empty() || types.contains(&kind))
                && label
                    .is_none_or(|label| record.labels.contains(&label) || changed.contains(&label))
        });
    let mut reply =
        context.page(after, records, |record| record.id)?.render("history", |record| entry(record));
    reply["historyId"] = mailbox.history.current().to_string().into();
    Ok(reply)
}

/// A change's name in `historyTypes`, its key in a record, and the labels that it moved.
fn describe(change: &Change) -> (&'static str, &'static str, &[LabelId]) {
    match change {
        Change::Added => ("messageAdded", "messagesAdded", &[]),
        Change::Deleted => ("messageDeleted", "messagesDeleted", &[]),
        Change::LabelsAdded(labels) => ("labelAdded", "labelsAdded", labels),
        Change::LabelsRemoved(labels) => ("labelRemoved", "labelsRemoved", labels),
    }
}

fn entry(record: &Record) -> Value {
    let (_, key, changed) = describe(&record.change);
    let mut event = json!({});
    event["message"] = labelled(record.message, record.thread, &record.labels);
    set_list(&mut event, "labelIds", changed.iter().map(LabelId::to_string));
    let mut entry = json!({"id": record.id.to_string()});
    set_list(&mut entry, "messages", [reference(record.message, record.thread)]);
    set_list(&mut entry, key, [event]);
    entry
}
