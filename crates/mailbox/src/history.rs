//! Reading history whole, and what it says happened to a message.

use std::collections::HashMap;

use gmail_roles_core::command::ChangeKind;
use gmail_roles_core::{LabelId, MessageId, Result};

use crate::{Event, View};

/// What has happened to messages since some point.
pub struct History {
    by_message: HashMap<MessageId, Vec<Event>>,
    /// Where the next read should start.
    pub latest: u64,
}

/// `None` when Gmail has forgotten that point.
pub async fn history_since(view: &dyn View, since: u64) -> Result<Option<History>> {
    history_within(view, since, usize::MAX).await
}

/// Also `None` when it takes more than that many pages.
pub async fn history_within(view: &dyn View, since: u64, pages: usize) -> Result<Option<History>> {
    let mut by_message: HashMap<_, Vec<_>> = HashMap::new();
    let mut token = None;
    for _ in 0..pages {
        let Some(page) = view.history(since, token.as_deref(), &|_| true).await? else { break };
        for event in page.events {
            by_message.entry(event.id.clone()).or_default().push(event);
        }
        token = page.next;
        if token.is_none() {
            return Ok(Some(History { by_message, latest: page.latest }));
        }
    }
    Ok(None)
}

impl History {
    /// Nothing yet, from that point on.
    pub fn starting_at(latest: u64) -> Self {
        Self { by_message: HashMap::new(), latest }
    }

    /// Oldest first.
    pub fn of(&self, id: &MessageId) -> &[Event] {
        self.by_message.get(id).map_or(&[], Vec::as_slice)
    }

    /// Appends what happened next, but for these messages.
    pub fn extend<'a>(&mut self, mut later: Self, except: impl Iterator<Item = &'a MessageId>) {
        except.for_each(|id| drop(later.by_message.remove(id)));
        for (id, events) in later.by_message {
            self.by_message.entry(id).or_default().extend(events);
        }
        self.latest = later.latest;
    }

    /// Every event. Only those of one message are in order.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.by_message.values().flatten()
    }

    pub fn was_deleted(&self, id: &MessageId) -> bool {
        self.of(id).iter().any(|event| event.kind == ChangeKind::Deleted)
    }

    /// Whether the message is gone, or ends with other labels than it began with.
    pub fn altered(&self, id: &MessageId) -> bool {
        let mut first_and_last: HashMap<&LabelId, (bool, bool)> = HashMap::new();
        for event in self.of(id) {
            let added = event.added.iter().map(|label| (label, true));
            for (label, gained) in added.chain(event.removed.iter().map(|label| (label, false))) {
                first_and_last.entry(label).or_insert((gained, gained)).1 = gained;
            }
        }
        self.was_deleted(id) || first_and_last.values().any(|(first, last)| first == last)
    }
}
