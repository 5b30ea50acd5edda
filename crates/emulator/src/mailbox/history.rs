//! The log of changes that `history.list` serves.

use super::{Id, LabelId, Message};
use crate::errors;
use crate::wire::Answer;

pub(crate) enum Change {
    Added,
    Deleted,
    LabelsAdded(Vec<LabelId>),
    LabelsRemoved(Vec<LabelId>),
}

pub(crate) struct Record {
    pub(crate) id: u64,
    pub(crate) message: Id,
    pub(crate) thread: Id,
    /// The message's labels just after the change.
    pub(crate) labels: Vec<LabelId>,
    pub(crate) change: Change,
}

pub(crate) struct History {
    records: Vec<Record>,
    /// The oldest id from which a client may start.
    oldest: u64,
    current: u64,
}

impl Default for History {
    fn default() -> Self {
        Self { records: Vec::new(), oldest: 1000, current: 1000 }
    }
}

impl History {
    pub(crate) fn current(&self) -> u64 {
        self.current
    }

    pub(super) fn record(&mut self, message: &mut Message, change: Change) {
        // Gmail's ids rise with gaps.
        self.current += 1 + self.current % 5;
        message.history_id = self.current;
        let Message { id, thread, ref labels, .. } = *message;
        self.records.push(Record {
            id: self.current,
            message: id,
            thread,
            labels: labels.clone(),
            change,
        });
    }

    pub(crate) fn expire(&mut self) {
        self.records = Vec::new();
        self.current += 1;
        self.oldest = self.current;
    }

    /// The records after an id. One that is too old, or yet to come, is not found.
    pub(crate) fn since(&self, id: u64) -> Answer<&[Record]> {
        if !(self.oldest..=self.current).contains(&id) {
            return Err(errors::not_found());
        }
        Ok(&self.records[self.records.partition_point(|record| record.id <= id)..])
    }
}
