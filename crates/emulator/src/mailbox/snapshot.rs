//! The whole mailbox as a value, to show that it has or has not changed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Mailbox, Message};

/// Two snapshots are equal when no message, label or draft differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// By message id; drafts, spam and trash too.
    pub messages: BTreeMap<String, MessageState>,
    /// The name of each user label, by id.
    pub labels: BTreeMap<String, String>,
    /// The message id of each draft, by draft id.
    pub drafts: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MessageState {
    pub thread_id: String,
    /// Label names, sorted.
    pub labels: Vec<String>,
}

impl Mailbox {
    pub(crate) fn state_of(&self, message: &Message) -> MessageState {
        let labels = message.labels.iter().filter_map(|id| self.labels.get(*id).ok());
        let mut labels: Vec<String> = labels.map(|label| label.name.clone()).collect();
        labels.sort();
        MessageState { thread_id: message.thread.to_string(), labels }
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        let user_labels = self.labels.iter().filter(|(id, _)| !id.is_system());
        Snapshot {
            messages: self
                .by_rank
                .values()
                .map(|message| (message.id.to_string(), self.state_of(message)))
                .collect(),
            labels: user_labels.map(|(id, label)| (id.to_string(), label.name.clone())).collect(),
            drafts: self.drafts.iter().map(|(id, draft)| (draft.clone(), id.to_string())).collect(),
        }
    }
}
