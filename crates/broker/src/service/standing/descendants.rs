//! What an update means below the grant: its runs follow it, and what no longer lies within it ends.

use std::cmp::Reverse;

use gmail_roles_core::{Label, Result};
use gmail_roles_policy::{Asked, Grant, GrantState, narrow};

use super::Table;
use crate::ledger::{GrantEntry, Order};

impl Table<'_> {
    /// Returns, in words, what it has ended.
    pub(super) fn fit_descendants(&self, id: &str, labels: &[Label]) -> Result<Vec<String>> {
        let (mut ended, mut reserving) = (Vec::new(), Vec::new());
        self.fit_children(id, labels, &mut ended, &mut reserving)?;
        // The newest make room first. One that had no total of its own shows what it has spent only
        // as it ends, so the others are then judged again.
        reserving.sort_by_key(|child| Reverse(child.issued_at));
        while let Some(index) = self.first_too_many(id, &reserving)? {
            ended.push(self.end(&reserving.remove(index))?);
        }
        Ok(ended)
    }

    /// The first of the children that the grant's totals cannot carry.
    fn first_too_many(&self, id: &str, children: &[GrantEntry]) -> Result<Option<usize>> {
        let own = self.ledger.budgets(id)?;
        for (index, child) in children.iter().enumerate() {
            let budgets = own.as_ref().zip(self.ledger.budgets(&child.id)?);
            if !budgets.is_some_and(|(own, childs)| own.can_carry(&childs)) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Adds to `reserving` those that live on and hold a part of the grant's totals.
    fn fit_children(
        &self,
        id: &str,
        labels: &[Label],
        ended: &mut Vec<String>,
        reserving: &mut Vec<GrantEntry>,
    ) -> Result<()> {
        let ledger = self.ledger;
        let (parent, held) = (ledger.grant(id)?, ledger.rights(id)?);
        // One that has ended counts while a request waits, as that is run in its view.
        for entry in ledger.revocable_children(id)? {
            let fits = match (ledger.grant(&entry.id), ledger.order(&entry.id)?) {
                (Ok(run), Some(order)) => {
                    let follows = self.follow(&run, &order, &parent, labels)?;
                    if follows {
                        self.fit_children(&run.id, labels, ended, reserving)?;
                    }
                    follows
                }
                (Ok(child), None) => {
                    let fits = parent.can_keep(&held, &child, ledger.rights(&child.id)?);
                    reserving
                        .extend((fits && child.state == GrantState::Live).then(|| entry.clone()));
                    fits
                }
                (Err(_), _) => false,
            };
            if !fits {
                ended.push(self.end(&entry)?);
            }
        }
        Ok(())
    }

    /// Gives a run the terms that it would get if it began now. False if its own limits are too wide.
    fn follow(&self, run: &Grant, order: &Order, grant: &Grant, labels: &[Label]) -> Result<bool> {
        let asked = Asked {
            role: order.role.unwrap_or(grant.policy.role()),
            args: &order.limits,
            found: order.labels.clone().into_iter().collect(),
            mailbox_labels: labels,
            is_run: true,
        };
        let Ok(terms) = narrow(grant, &self.ledger.rights(&grant.id)?, &asked, run.issued_at)
        else {
            return Ok(false);
        };
        let hidden = match order.limits.hide_label.is_empty() {
            true => Vec::new(),
            false => self.still_hidden(run, &terms.policy, labels)?,
        };
        let run = self.ledger.update(run, &terms, &hidden)?;
        self.ledger.inherit_hidden_sublabels(&run, &grant.id).map(|()| true)
    }

    /// Returns what that ends, in words.
    fn end(&self, child: &GrantEntry) -> Result<String> {
        let requests_of =
            if self.ledger.live_count(&child.lineage)? > 0 { "" } else { "the requests of " };
        self.ledger.write_end(&child.lineage, GrantState::Revoked)?;
        let what = if child.is_run { "a run".to_owned() } else { format!("'{}'", child.name) };
        Ok(format!("{requests_of}{what}"))
    }
}
