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
    total: Option<usize>,
    is_open: bool,
    members: HashMap<MessageId, MessageRef>,
    is_whole: bool,
}

impl LabelList {
    /// `total` is Gmail's for the label, if this command has it already.
    pub fn new(label: LabelId, total: Option<usize>) -> Self {
        let mut sweep = Sweep::new(Search::everything().and_label(&label));
        total.into_iter().for_each(|total| sweep.expect(total));
        Self { label, sweep, total, is_open: false, members: HashMap::new(), is_whole: false }
    }

    pub fn label(&self) -> &LabelId {
        &self.label
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// With its waits. `None` while its first round trip may bring all of it.
    pub fn price_of_rest(&self, mailbox: &Mailbox) -> Option<usize> {
        let is_kept = || mailbox.cache().is_some_and(|cache| cache.holds_list(&self.label));
        let is_long = self.is_open || self.total > Some(PAGE_SIZE) && !is_kept();
        is_long.then(|| self.sweep.price_of_rest())
    }

    pub fn pages(&self) -> usize {
        self.sweep.pages()
    }

    /// The members that one more round trip finds. `as_of` is a point in history from before the first.
    pub async fn advance(&mut self, mailbox: &Mailbox, as_of: u64) -> Result<Vec<MessageRef>> {
        let found = match self.is_open {
            false => self.open(mailbox).await?,
            true => self.sweep.next_round(mailbox).await?.unwrap_or_default(),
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
        let Self { label, sweep, total, .. } = self;
        let first = async {
            let kept = mailbox.kept_list(label).await.filter(|kept| kept.is_whole);
            // A single page is as cheap to fetch again.
            match kept.map(|kept| kept.members()).filter(|members| members.len() > PAGE_SIZE) {
                Some(members) => Ok((true, members)),
                None => Ok((false, sweep.next_round(mailbox).await?.unwrap_or_default())),
            }
        };
        let total = async {
            match total {
                Some(total) => Ok(*total),
                None => mailbox.label_counts(label).await.map(|counts| counts.total),
            }
        };
        let ((is_kept, found), total) = try_join!(first, total)?;
        (self.total, self.is_open) = (Some(total), true);
        self.sweep.expect(total);
        self.is_whole = is_kept && found.len() >= total;
        Ok(if is_kept && !self.is_whole { Vec::new() } else { found })
    }
}
