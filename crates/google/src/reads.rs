//! All that can be read from Gmail. Each route provides it, and the mailbox knows no more of them.

use async_trait::async_trait;
use gmail_roles_core::{Blob, DraftId, Label, LabelId, MessageId, Result, ThreadId};

use crate::{DraftPage, HistoryPage, IdPage, LabelTotals, Message, Profile, SendAs};

/// The most ids or records that Gmail returns at once.
pub const PAGE_SIZE: usize = 500;

/// The most requests that Gmail is known to take at once for a mailbox.
pub const IN_FLIGHT: usize = 20;

/// `None` always means that Gmail has no such thing.
#[async_trait(?Send)]
pub trait Reads {
    async fn profile(&self) -> Result<Profile>;

    /// Verified or not.
    async fn senders(&self) -> Result<Vec<SendAs>>;

    async fn labels(&self) -> Result<Vec<Label>>;

    async fn label_totals(&self, id: &LabelId) -> Result<Option<LabelTotals>>;

    /// The number of matches, where the route knows it without searching.
    async fn known_count(&self, search: &Search) -> Result<Option<usize>>;

    /// A digest that is likely to change when mail arrives, and that tells nothing else.
    async fn activity(&self) -> Result<String>;

    /// One page, which may be short or empty.
    async fn ids(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage>;

    async fn message(&self, id: &MessageId, depth: Depth) -> Result<Option<Message>>;

    /// `token` comes from a part of that message.
    async fn attachment(&self, message: &MessageId, token: &str) -> Result<Option<Blob>>;

    /// In any order.
    async fn thread(&self, id: &ThreadId, depth: Depth) -> Result<Option<Vec<Message>>>;

    /// What [`Reads::thread`] has just left out of that thread.
    async fn rest_of_thread(&self, id: &ThreadId) -> Result<RestOfThread>;

    /// Whether [`Reads::message`] found that the message is there, and that Google keeps it back.
    fn is_withheld(&self, id: &MessageId) -> bool;

    async fn drafts(&self, page: Option<&str>) -> Result<DraftPage>;

    async fn draft(&self, id: &DraftId, depth: Depth) -> Result<Option<Message>>;

    /// `None` when Gmail cannot tell what has happened since that point.
    async fn history(&self, since: u64, page: Option<&str>) -> Result<Option<HistoryPage>>;

    /// The same with only the deletions.
    async fn deletions(&self, since: u64, page: Option<&str>) -> Result<Option<HistoryPage>>;

    /// Forgets what earlier reads returned.
    fn refresh(&self);
}

/// What the MCP server leaves out of a thread. REST leaves out nothing.
#[derive(Default)]
pub struct RestOfThread {
    /// Its drafts, as far as they are known.
    pub drafts: Vec<Message>,
    /// Whether it may have further messages, whose labels nobody can tell.
    pub withheld: bool,
}

/// How much of a message to fetch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Labels,
    Headers,
    Full,
    Raw,
}

/// Which messages to list.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub query: String,
    pub labels: Vec<LabelId>,
    pub include_spam_trash: bool,
    /// List threads instead of messages.
    pub threads: bool,
    /// Whether the route cannot tell which messages of a thread match. It then gives the newest
    /// one that could.
    pub by_thread: bool,
    /// Matches outside it are of no use, and may be left out where that is cheaper.
    pub scope: Option<Scope>,
}

/// The threads that have one of these labels, or mail that was sent since that second.
#[derive(Clone, Debug)]
pub struct Scope {
    pub labels: Vec<LabelId>,
    pub sent_since: Option<i64>,
}

impl Search {
    /// Every message, in Spam and Trash too.
    pub fn everything() -> Self {
        Self { include_spam_trash: true, ..Self::default() }
    }

    /// The matches that also have this label.
    #[must_use]
    pub fn and_label(&self, label: &LabelId) -> Self {
        let mut narrower = self.clone();
        if !narrower.labels.contains(label) {
            narrower.labels.push(label.clone());
        }
        narrower.include_spam_trash |= label.is_bin();
        narrower
    }
}
