//! All messages with one label, read for as long as that is worth it.

use std::collections::HashMap;

use futures_util::try_join;
use gmail_roles_core::{LabelId, MessageId, Result};

use crate::{KeptList, Mailbox, MessageRef, PAGE_SIZE, Search, Sweep};

/// What hides mail must be whole. So a list that was kept, or put together from periods, counts only
/// if it is as long as Gmail's total for the label.
pub struct LabelList {
    label: LabelId,
    sweep: Sweep,
    /// `None` until it is opened.
    total: Option<usize>,
    members: HashMap<MessageId, MessageRef>,
    is_whole: bool,
}

impl LabelList {
    pub fn new(label: LabelId) -> Self {
        let sweep = Sweep::new(Search::everything().and_label(&label));
        Self { label, sweep, total: None, members: HashMap::new(), is_whole: false }
    }

    pub fn label(&self) -> &LabelId {
        &self.label
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// With its waits. `None` until it is opened.
    pub fn price_of_rest(&self) -> Option<usize> {
        self.total.map(|_| self.sweep.price_of_rest())
    }

    pub fn pages(&self) -> usize {
        self.sweep.pages()
    }

    /// The members that one more round trip finds. `as_of` is a point in history from before the first.
    pub async fn advance(&mut self, mailbox: &Mailbox, as_of: u64) -> Result<Vec<MessageRef>> {
        let found = match self.total {
            None => self.open(mailbox).await?,
            Some(_) => self.sweep.next_round(mailbox).await?.unwrap_or_default(),
        };
        if self.is_whole {
            return Ok(found);
        }
        self.members.extend(found.iter().map(|it| (it.id.clone(), it.clone())));
        if self.sweep.is_complete() {
            let members = std::mem::take(&mut self.members);
            self.is_whole = !self.sweep.has_split() || Some(members.len()) >= self.total;
            if !self.is_whole {
                self.sweep = Sweep::in_order(Search::everything().and_label(&self.label));
            } else if members.len() > PAGE_SIZE {
                mailbox.keep_list(&self.label, &KeptList::new(members.into_values(), true, as_of));
            }
        }
        Ok(found)
    }

    async fn open(&mut self, mailbox: &Mailbox) -> Result<Vec<MessageRef>> {
        let Self { label, sweep, .. } = self;
        let first = async {
            let kept = mailbox.kept_list(label).await.filter(|kept| kept.is_whole);
            // A single page is as cheap to fetch again.
            match kept.map(|kept| kept.members()).filter(|members| members.len() > PAGE_SIZE) {
                Some(members) => Ok((true, members)),
                None => Ok((false, sweep.next_round(mailbox).await?.unwrap_or_default())),
            }
        };
        let ((is_kept, found), counts) = try_join!(first, mailbox.label_counts(label))?;
        self.total = Some(counts.total);
        self.sweep.expect(counts.total);
        self.is_whole = is_kept && found.len() >= counts.total;
        Ok(if is_kept && !self.is_whole { Vec::new() } else { found })
    }
}
