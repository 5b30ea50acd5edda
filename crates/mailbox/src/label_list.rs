//! All messages with one label, read for as long as that is worth it.

use futures_util::try_join;
use gmail_roles_core::{LabelId, Result};

use crate::{KeptList, Mailbox, MessageRef, PAGE_SIZE, Search, Sweep};

/// What shows or hides mail must be right, so Gmail's total for the label checks it. A list that is
/// put together from periods must reach that. One that was kept must have grown and shrunk with it.
pub struct LabelList {
    label: LabelId,
    sweep: Sweep,
    total: Option<usize>,
    is_open: bool,
    members: Vec<MessageRef>,
    /// Whether it is worth keeping even if it fits a page.
    is_one_of_many: bool,
    is_whole: bool,
}

impl LabelList {
    /// `total` is Gmail's for the label, if this command has it already.
    pub fn new(label: LabelId, total: Option<usize>, is_one_of_many: bool) -> Self {
        let mut sweep = Sweep::new(Search::everything().and_label(&label));
        total.into_iter().for_each(|total| sweep.expect(total));
        Self {
            label,
            sweep,
            total,
            is_open: false,
            members: Vec::new(),
            is_one_of_many,
            is_whole: false,
        }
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

    /// The members that one more round finds. `as_of` is a point in history from before the first.
    pub async fn advance(&mut self, mailbox: &Mailbox, as_of: u64) -> Result<Vec<MessageRef>> {
        let found = match self.is_open {
            false => self.open(mailbox).await?,
            true => self.sweep.next_round(mailbox).await?.unwrap_or_default(),
        };
        if self.is_whole {
            return Ok(found);
        }
        self.members.extend(found.iter().cloned());
        if self.sweep.is_complete() {
            let members = std::mem::take(&mut self.members);
            self.is_whole = !self.sweep.has_split() || Some(members.len()) >= self.total;
            if !self.is_whole {
                self.sweep = Sweep::without_periods(Search::everything().and_label(&self.label));
            } else if members.len() > PAGE_SIZE || self.is_one_of_many {
                // One that is short of the total may have come from a search that lags.
                let surplus = self.total.and_then(|total| members.len().checked_sub(total));
                let mut kept = KeptList::new(members, true, as_of);
                kept.surplus = surplus;
                mailbox.keep_list(&self.label, &kept);
            }
        }
        Ok(found)
    }

    async fn open(&mut self, mailbox: &Mailbox) -> Result<Vec<MessageRef>> {
        let Self { label, sweep, total, is_one_of_many, .. } = self;
        let first = async {
            let kept =
                mailbox.kept_list(label).await.and_then(|it| Some((it.surplus?, it.members())));
            match kept.filter(|(_, members)| members.len() > PAGE_SIZE || *is_one_of_many) {
                Some((surplus, members)) => Ok((Some(surplus), members)),
                None => Ok((None, sweep.next_round(mailbox).await?.unwrap_or_default())),
            }
        };
        let total = async {
            match total {
                Some(total) => Ok(*total),
                None => mailbox.label_counts(label).await.map(|counts| counts.total),
            }
        };
        let ((kept_surplus, found), total) = try_join!(first, total)?;
        (self.total, self.is_open) = (Some(total), true);
        self.sweep.expect(total);
        self.is_whole =
            kept_surplus.is_some_and(|surplus| found.len() == total.saturating_add(surplus));
        Ok(if kept_surplus.is_some() && !self.is_whole { Vec::new() } else { found })
    }
}
