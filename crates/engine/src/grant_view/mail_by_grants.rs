//! What grants write into a thread does not open it by a label that such mail gets by itself. Else
//! writing to oneself would be a way into any thread that one was ever in, for one's successor too.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use gmail_roles_core::{DraftId, LabelId, MessageId, Result, ThreadId};
use gmail_roles_mailbox::Message;

use crate::GrantStore;

/// The lineage that all grants lie below.
const ALL_GRANTS: &str = "";

pub(super) struct MailByGrants {
    ids: Arc<HashSet<String>>,
    unconfirmed: HashSet<(ThreadId, LabelId)>,
}

/// The drafts, by their messages.
pub(super) type DraftIds = HashMap<MessageId, DraftId>;

impl MailByGrants {
    /// Load it after the answer from Gmail that it is to judge: a grant may have written meanwhile.
    pub(super) fn load(store: &dyn GrantStore) -> Result<Self> {
        // In this order, since mail has its id before it stops being unconfirmed.
        let unconfirmed = store.unconfirmed_mail()?;
        Ok(Self { ids: store.authored(ALL_GRANTS)?, unconfirmed })
    }

    /// Whether the mailbox can have written it. Gmail may leave SENT out in Trash.
    pub(super) fn could_hold(message: &Message) -> bool {
        message.is_draft()
            || message.label_ids.iter().any(|it| *it == LabelId::sent() || it.is_bin())
    }

    /// Whether a grant surely wrote it. A thread of only such mail holds nothing of anyone else's.
    pub(super) fn wrote(&self, message: &Message, drafts: &DraftIds) -> bool {
        let id = drafts.get(&message.id).map_or(message.id.as_str(), DraftId::as_str);
        self.ids.contains(id)
    }

    /// Whether a grant added this message, which has that label, to its thread. `None` if one may
    /// have, provided that the mailbox wrote the message.
    pub(super) fn added(
        &self,
        id: &MessageId,
        thread: &ThreadId,
        label: &LabelId,
        drafts: &DraftIds,
    ) -> Option<bool> {
        let (kind, is_known) = match *label == LabelId::draft() {
            // A message that is no draft's is one that an edit has just made or replaced.
            true => {
                (LabelId::draft(), drafts.get(id).is_none_or(|it| self.ids.contains(it.as_str())))
            }
            false => (LabelId::sent(), self.ids.contains(id.as_str())),
        };
        (is_known || !self.unconfirmed.contains(&(thread.clone(), kind))).then_some(is_known)
    }
}
