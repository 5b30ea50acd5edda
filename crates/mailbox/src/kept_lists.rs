//! Which messages have a label, kept from one command to the next. Each list names the point in
//! history from which it must be brought up to date.

use std::collections::HashMap;

use gmail_roles_core::command::ChangeKind;
use gmail_roles_core::{LabelId, MessageId, ThreadId};
use gmail_roles_storage::OrLog;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{History, Mailbox, MessageRef, View, history_within};

/// Beyond this, listing a label again is quicker than following history.
const MAX_HISTORY_PAGES: usize = 4;
/// Gmail's search may lag behind its history, and what a list missed so must not be missed for ever.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);

/// Messages with a label, in Spam and Trash too.
#[derive(Serialize, Deserialize)]
pub struct KeptList {
    members: HashMap<MessageId, ThreadId>,
    /// Whether no other message has it.
    pub is_whole: bool,
    /// By how many it was longer than Gmail's total for the label, which may leave out Spam and Trash.
    pub(crate) surplus: Option<usize>,
    as_of: u64,
    listed_at: Timestamp,
}

/// The history that a command has read for its lists.
#[derive(Default)]
pub(crate) struct Followed {
    history: Option<(u64, History)>,
    /// Gmail has forgotten this point, or too much has happened since.
    too_old: u64,
}

impl KeptList {
    /// `as_of` is a point in history from before the label was listed.
    pub fn new(members: impl IntoIterator<Item = MessageRef>, is_whole: bool, as_of: u64) -> Self {
        let members = members.into_iter().map(|it| (it.id, it.thread_id)).collect();
        Self { members, is_whole, surplus: None, as_of, listed_at: Timestamp::now() }
    }

    pub fn members(&self) -> Vec<MessageRef> {
        let entry = |(id, thread): (&MessageId, &ThreadId)| MessageRef {
            id: id.clone(),
            thread_id: thread.clone(),
        };
        self.members.iter().map(entry).collect()
    }

    fn follow(&mut self, label: &LabelId, history: &History) {
        for event in history.events().filter(|event| event.at > self.as_of) {
            let before = self.members.contains_key(&event.id).then(|| label.clone());
            let has_it = event.labels_after(before.as_slice()).contains(label);
            if event.kind == ChangeKind::Deleted || !has_it {
                self.members.remove(&event.id);
            } else if self.is_whole {
                self.members.insert(event.id.clone(), event.thread_id.clone());
            }
        }
        self.as_of = self.as_of.max(history.latest);
    }
}

impl Mailbox {
    pub fn keep_list(&self, label: &LabelId, list: &KeptList) {
        self.cache().inspect(|cache| cache.put_list(label, list));
    }

    /// Up to date as far as history tells. Whatever goes wrong is a miss.
    pub async fn kept_list(&self, label: &LabelId) -> Option<KeptList> {
        let mut list = self.cache()?.list(label)?;
        let age = Timestamp::now().duration_since(list.listed_at);
        if !(SignedDuration::ZERO..KEPT_FOR).contains(&age) {
            return None;
        }
        if self.profile().await.ok()?.history_id == list.as_of {
            return Some(list);
        }
        let learnt = self.learnt();
        let mut followed = learnt.followed.lock().await;
        let is_covered = followed.history.as_ref().is_some_and(|(since, _)| *since <= list.as_of);
        if !is_covered && list.as_of > followed.too_old {
            let history = history_within(self, list.as_of, MAX_HISTORY_PAGES).await;
            match history.or_log("bring a label's list up to date").flatten() {
                Some(history) => followed.history = Some((list.as_of, history)),
                None => followed.too_old = list.as_of,
            }
        }
        let (_, history) = followed.history.as_ref().filter(|(since, _)| *since <= list.as_of)?;
        list.follow(label, history);
        self.keep_list(label, &list);
        Some(list)
    }
}
