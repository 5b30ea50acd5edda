//! Spending and refunding.

use gmail_roles_core::grant::Cap;
use gmail_roles_core::{Limit, Result};
use gmail_roles_storage::database::Json;
use rusqlite::params;

use super::Ledger;
use crate::grant::{Budgets, Grant, State};

impl Ledger {
    pub(super) fn change_budgets(&self, id: &str, change: impl FnOnce(&mut Budgets)) -> Result<()> {
        let mut budgets = self.grant(id)?.terms.budgets;
        change(&mut budgets);
        self.0
            .execute("UPDATE grants SET budgets = ? WHERE id = ?", params![Json(budgets), id])
            .map(drop)
    }

    /// Returns the grant as it is now, if it is live and has that much left.
    pub(crate) fn afford(&self, id: &str, cost: &[(Cap, u64)]) -> Result<Grant> {
        let grant = self.live_grant(id)?;
        let Some((cap, needed)) = grant.terms.budgets.shortage(cost) else { return Ok(grant) };
        let budget = grant.terms.budgets.of(cap);
        let sentence = format!(
            "has {} left of its {} budget of {}, and this needs {needed}. Nothing was done.",
            budget.left(),
            cap.name(),
            budget.granted
        );
        Err(grant.refusal(Limit::Cap, &sentence).with("cap", cap).with("needed", needed))
    }

    /// The check and the debit are one step, as the broker holds the ledger's lock throughout.
    pub(crate) fn debit(&self, id: &str, cost: &[(Cap, u64)]) -> Result<()> {
        if self.afford(id, cost)?.terms.budgets.counts(cost) {
            self.change_budgets(id, |budgets| budgets.spend(cost))?;
        }
        Ok(())
    }

    pub(crate) fn refund(&self, id: &str, cost: &[(Cap, u64)]) -> Result<()> {
        let mut grant = self.grant(id)?;
        if !grant.terms.budgets.counts(cost) {
            return Ok(());
        }
        self.transact(|| {
            self.change_budgets(id, |budgets| budgets.refund(cost))?;
            while let Some(parent) = grant.parent.as_ref().filter(|_| grant.state != State::Live) {
                self.change_budgets(parent, |budgets| budgets.refund_ended_child(cost))?;
                grant = self.grant(parent)?;
            }
            Ok(())
        })
    }
}
