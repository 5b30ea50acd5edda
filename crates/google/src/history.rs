//! Gmail's history, as one event for each message in each record.

use std::collections::HashMap;

use gmail_roles_core::command::ChangeKind;
use gmail_roles_core::{LabelId, MessageId, ThreadId};
use serde::Deserialize;

use crate::model::{number, page_token};

/// One thing that happened to one message.
#[derive(Clone, Debug)]
pub struct Event {
    /// The history id of its record.
    pub at: u64,
    pub id: MessageId,
    pub thread_id: ThreadId,
    pub kind: ChangeKind,
    pub added: Vec<LabelId>,
    pub removed: Vec<LabelId>,
    stated: Option<Vec<LabelId>>,
}

impl Event {
    /// The message's labels after the event. Gmail states them, unless there are none; `before`
    /// covers the case that it ever leaves them out for another reason.
    pub fn labels_after(&self, before: &[LabelId]) -> Vec<LabelId> {
        let mut labels = self.stated.clone().unwrap_or_else(|| before.to_vec());
        labels.retain(|label| !self.removed.contains(label));
        for label in &self.added {
            if !labels.contains(label) {
                labels.push(label.clone());
            }
        }
        labels
    }

    /// Leaves only Gmail's own labels in it.
    pub fn drop_user_labels(&mut self) {
        for labels in [&mut self.added, &mut self.removed].into_iter().chain(&mut self.stated) {
            labels.retain(LabelId::is_system);
        }
    }
}

/// One page of history, oldest first.
#[derive(Debug, Deserialize)]
#[serde(from = "Reply")]
pub struct HistoryPage {
    pub events: Vec<Event>,
    pub next: Option<String>,
    /// The mailbox's current history id.
    pub latest: u64,
    /// The id of this page's last record.
    pub last_record: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    #[serde(default)]
    history: Vec<Record>,
    #[serde(default, deserialize_with = "page_token")]
    next_page_token: Option<String>,
    #[serde(deserialize_with = "number")]
    history_id: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    #[serde(deserialize_with = "number")]
    id: u64,
    messages_added: Vec<Entry>,
    messages_deleted: Vec<Entry>,
    labels_added: Vec<Entry>,
    labels_removed: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    message: Subject,
    #[serde(default)]
    label_ids: Vec<LabelId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Subject {
    id: MessageId,
    thread_id: Option<ThreadId>,
    label_ids: Option<Vec<LabelId>>,
}

impl From<Reply> for HistoryPage {
    fn from(reply: Reply) -> Self {
        let last_record = reply.history.last().map(|record| record.id);
        Self {
            events: reply.history.into_iter().flat_map(Record::events).collect(),
            next: reply.next_page_token,
            latest: reply.history_id.max(last_record.unwrap_or(0)),
            last_record,
        }
    }
}

impl Record {
    fn events(self) -> Vec<Event> {
        let event = |kind, message: Subject| Event {
            at: self.id,
            thread_id: message.thread_id.unwrap_or_else(|| message.id.as_thread()),
            id: message.id,
            kind,
            added: Vec::new(),
            removed: Vec::new(),
            stated: message.label_ids,
        };
        let arrivals = self.messages_added.into_iter();
        let mut events: Vec<_> = arrivals.map(|it| event(ChangeKind::Added, it.message)).collect();
        let mut position = HashMap::new();
        let additions = self.labels_added.into_iter().map(|entry| (entry, true));
        let removals = self.labels_removed.into_iter().map(|entry| (entry, false));
        for (entry, is_addition) in additions.chain(removals) {
            let index = *position.entry(entry.message.id.clone()).or_insert_with(|| {
                events.push(event(ChangeKind::Labels, entry.message));
                events.len() - 1
            });
            let merged = &mut events[index];
            let side = if is_addition { &mut merged.added } else { &mut merged.removed };
            side.extend(entry.label_ids);
        }
        let deletions = self.messages_deleted.into_iter();
        events.extend(deletions.map(|entry| event(ChangeKind::Deleted, entry.message)));
        events
    }
}
