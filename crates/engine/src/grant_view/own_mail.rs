//! What a grant's tree has written opens no thread by a label that it gets by itself. Else writing to
//! oneself would be a way into any thread that one was ever in.

use std::collections::HashSet;

use gmail_roles_core::{LabelId, MessageId, Result, ThreadId};
use gmail_roles_mailbox::Message;

use crate::HeldGrant;

#[derive(Default)]
pub(super) struct OwnMail {
    ids: HashSet<String>,
    unconfirmed: HashSet<(ThreadId, LabelId)>,
}

impl OwnMail {
    /// Load it after the answer from Gmail that it is to judge: the grant may have written meanwhile.
    /// The whole tree counts, or a child would see a thread that its parent opened and cannot see.
    pub(super) fn load(HeldGrant { grant, store }: &HeldGrant) -> Result<Self> {
        // In this order, since mail has its id before it stops being unconfirmed.
        let unconfirmed = store.unconfirmed_mail(grant.tree())?;
        Ok(Self { ids: store.authored(grant.tree())?, unconfirmed })
    }

    /// Whether the mailbox can have written it. Gmail may leave SENT out in Trash.
    pub(super) fn could_hold(message: &Message) -> bool {
        message.is_draft()
            || message.label_ids.iter().any(|it| *it == LabelId::sent() || it.is_bin())
    }

    /// True also where that is not known.
    pub(super) fn holds(&self, message: &Message) -> bool {
        let kind = if message.is_draft() { LabelId::draft() } else { LabelId::sent() };
        self.has_id(&message.id)
            || Self::could_hold(message)
                && self.unconfirmed.contains(&(message.thread_id.clone(), kind))
    }

    pub(super) fn has_id(&self, id: &MessageId) -> bool {
        self.ids.contains(id.as_str())
    }

    /// Whether an entry in that label's list may be the tree's, whatever its id.
    pub(super) fn is_in_doubt(&self, thread: &ThreadId, label: &LabelId) -> bool {
        let kind = if *label == LabelId::draft() { LabelId::draft() } else { LabelId::sent() };
        self.unconfirmed.contains(&(thread.clone(), kind))
    }
}
