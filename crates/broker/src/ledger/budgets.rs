//! Spending and refunding.

use gmail_roles_core::Result;
use gmail_roles_core::grant::Cap;
use gmail_roles_policy::Budgets;
use gmail_roles_storage::database::Json;
use rusqlite::params;

use super::{GrantEntry, Ledger};

impl Ledger {
    /// `None` if they cannot be decoded; such a grant can spend nothing.
    fn budgets(&self, id: &str) -> Result<Option<Budgets>> {
        let sql = "SELECT budgets FROM grants WHERE id = ?";
        let rows = self.database.rows(sql, [id], |row| Ok(row.get(0).map(|Json(it)| it)))?;
        let budgets = rows.into_iter().flatten().next();
        if budgets.is_none() {
            tracing::warn!(grant = id, "a grant's budgets cannot be decoded");
        }
        Ok(budgets)
    }

    pub(super) fn change_budgets(&self, id: &str, change: impl FnOnce(&mut Budgets)) -> Result<()> {
        let Some(mut budgets) = self.budgets(id)? else { return Ok(()) };
        change(&mut budgets);
        self.execute("UPDATE grants SET budgets = ? WHERE id = ?", params![Json(budgets), id])
    }

    /// Gives its parent what an ended grant has left. Where that is unknown, it stays reserved.
    pub(super) fn hand_back_budgets(&self, ended: &GrantEntry) -> Result<()> {
        match (&ended.parent, self.budgets(&ended.id)?) {
            (Some(parent), Some(left)) => self.change_budgets(parent, |held| held.release(&left)),
            _ => Ok(()),
        }
    }

    /// The check and the debit are one step, as the broker holds the ledger's lock throughout.
    pub(super) fn debit(&self, id: &str, cost: &[(Cap, u64)]) -> Result<()> {
        let grant = self.live_grant(id)?;
        grant.check_affordable(cost)?;
        if grant.budgets.counts(cost) {
            self.change_budgets(id, |budgets| budgets.spend(cost))?;
        }
        Ok(())
    }

    /// For seeing the mail in a request's plan.
    pub(super) fn debit_once(&self, id: &str, request: &str, cost: &[(Cap, u64)]) -> Result<()> {
        if !self.live_grant(id)?.budgets.counts(cost) {
            return Ok(());
        }
        self.transact(|| match self.mark_paid(request, id)? {
            true => self.debit(id, cost),
            false => Ok(()),
        })
    }

    pub(super) fn refund(&self, id: &str, cost: &[(Cap, u64)]) -> Result<()> {
        if !self.grant(id)?.budgets.counts(cost) {
            return Ok(());
        }
        self.transact(|| {
            self.change_budgets(id, |budgets| budgets.refund(cost))?;
            // An end that is written has passed the cost on to the parent.
            let mut id = id.to_owned();
            let sql = "SELECT parent FROM grants WHERE id = ? AND state != 'live'";
            while let Some(parent) = self.database.value::<Option<String>>(sql, [&id])?.flatten() {
                self.change_budgets(&parent, |budgets| budgets.refund_ended_child(cost))?;
                id = parent;
            }
            Ok(())
        })
    }
}
