//! What one command has been told. A search brings its messages' headers along, and the day has few
//! requests, so none is asked for twice. Nothing is kept on disk: no history would keep it true.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use gmail_roles_core::{DraftId, MessageId, Result, ThreadId};
use gmail_roles_mime::Part;
use tokio::sync::OnceCell;

use super::labels::CountedLabel;
use super::scope::Listing;
use super::search::Progress;
use super::threads::KnownThread;
use crate::{Message, MessageRef};

#[derive(Default)]
pub(super) struct Memo {
    pub(super) labels: OnceCell<Result<Vec<CountedLabel>>>,
    /// Without their bodies.
    messages: RefCell<HashMap<MessageId, Message>>,
    pub(super) withheld: RefCell<HashSet<MessageId>>,
    pub(super) threads: RefCell<HashMap<ThreadId, KnownThread>>,
    pub(super) all_drafts: OnceCell<Result<Vec<(DraftId, MessageRef)>>>,
    /// Without their bodies.
    pub(super) drafts: RefCell<HashMap<DraftId, Message>>,
    /// Searches that stopped in the middle of one of Google's pages, by query and token.
    pub(super) paused: RefCell<HashMap<(String, String), Progress>>,
    /// The threads of each scope, by its query.
    pub(super) scopes: RefCell<HashMap<String, Listing>>,
    /// How many pages of each query have been fetched.
    pub(super) pages: RefCell<HashMap<String, usize>>,
}

impl Memo {
    pub(super) fn message(&self, id: &MessageId) -> Option<Message> {
        self.messages.borrow().get(id).cloned()
    }

    pub(super) fn remember(&self, message: &Message) {
        self.messages.borrow_mut().insert(message.id.clone(), without_body(message));
    }
}

pub(super) fn without_body(message: &Message) -> Message {
    Message {
        id: message.id.clone(),
        thread_id: message.thread_id.clone(),
        label_ids: message.label_ids.clone(),
        internal_date: message.internal_date,
        snippet: message.snippet.clone(),
        payload: Part { headers: message.payload.headers.clone(), ..Part::default() },
        raw: Default::default(),
        is_summary: message.is_summary,
        masked: None,
    }
}
