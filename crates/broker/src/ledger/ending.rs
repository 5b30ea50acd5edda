//! Ending grants. It must always work, so it needs no policy, and an end holds before it is written.

use std::collections::VecDeque;

use gmail_roles_core::Result;
use gmail_roles_policy::{Grant, GrantState};
use gmail_roles_storage::OrLog;
use gmail_roles_storage::database::Json;
use jiff::Timestamp;
use rusqlite::params;

use super::{GrantEntry, Ledger};

const DUE: &str = "state = 'live' AND expires_at <= ?";

impl Ledger {
    /// Ends the grants, their descendants and the tasks that any of them gave or took, for this
    /// process. [`Ledger::catch_up`] writes it.
    pub(super) fn end_in_memory(&self, grants: &[GrantEntry], state: GrantState) {
        let mut ending: VecDeque<_> = grants.iter().map(|grant| grant.lineage.clone()).collect();
        while let Some(lineage) = ending.pop_front() {
            if self.unwritten_end(&lineage) < Some(state) {
                let tasks = self.tasks_in(&lineage).or_log("find the tasks of an ended grant");
                ending.extend(tasks.into_iter().flatten());
                self.unwritten.borrow_mut().insert(lineage, state);
            }
        }
    }

    /// Whether a grant has ended and the file does not say so yet.
    pub(super) fn is_behind(&self) -> Result<bool> {
        let due = format!("SELECT 1 FROM grants WHERE {DUE}");
        Ok(!self.unwritten.borrow().is_empty()
            || self.exists(&due, [Timestamp::now().as_millisecond()])?)
    }

    /// Writes those ends.
    pub(super) fn catch_up(&self) -> Result<()> {
        if !self.is_behind()? {
            return Ok(());
        }
        let due = self.entries(DUE, [Timestamp::now().as_millisecond()])?;
        self.end_in_memory(&due, GrantState::Ended);
        self.transact(|| {
            let unwritten = self.unwritten.borrow();
            unwritten.iter().try_for_each(|(lineage, state)| self.write_end(lineage, *state))
        })?;
        self.unwritten.take();
        Ok(())
    }

    /// How an end that is not written yet has left this lineage, if there is one.
    pub(super) fn unwritten_end(&self, lineage: &str) -> Option<GrantState> {
        let ends = self.unwritten.borrow();
        lineage.match_indices('/').filter_map(|(end, _)| ends.get(&lineage[..=end])).max().copied()
    }

    pub(super) fn as_of_now(&self, grant: Grant) -> Grant {
        Grant { state: self.state_now(&grant), ..grant }
    }

    pub(super) fn state_now(&self, grant: &Grant) -> GrantState {
        let by_time = (grant.expires_at <= Timestamp::now()).then_some(GrantState::Ended);
        let end = self.unwritten_end(&grant.lineage).or(by_time);
        end.filter(|_| grant.state == GrantState::Live).unwrap_or(grant.state)
    }

    /// The grants that a revocation would still change: the live ones, and those that a request of
    /// theirs or of a descendant's has outlived.
    pub(crate) fn revocable(&self) -> Result<Vec<GrantEntry>> {
        self.entries(
            "id IN (WITH RECURSIVE asking (id) AS (
                        SELECT grant_id FROM requests WHERE state IN ('pending', 'running')
                        UNION SELECT asker FROM requests WHERE state IN ('pending', 'running')
                        UNION SELECT parent FROM grants JOIN asking USING (id))
                    SELECT id FROM asking UNION SELECT id FROM grants WHERE state = 'live')
             ORDER BY lineage",
            [],
        )
    }

    /// Those of them that are this grant's own children or runs.
    pub(crate) fn revocable_children(&self, id: &str) -> Result<Vec<GrantEntry>> {
        let mut children = self.revocable()?;
        children.retain(|child| child.parent.as_deref() == Some(id));
        Ok(children)
    }

    /// Ends the grant, its descendants, and the tasks that any of them gave or took.
    pub(crate) fn write_end(&self, lineage: &str, state: GrantState) -> Result<()> {
        let tree = self.live_entries(lineage)?;
        // Children first, so that each hands up all that was spent below it.
        for member in tree.iter().rev() {
            self.execute(
                "UPDATE grants SET state = ? ->> '$' WHERE id = ?",
                params![Json(state), member.id],
            )?;
            self.execute("DELETE FROM live_label_uses WHERE grant_id = ?", [&member.id])?;
            self.execute("DELETE FROM spends WHERE grant_id = ?", [&member.id])?;
            self.hand_back_budgets(member)?;
        }
        if state == GrantState::Revoked {
            self.cancel_requests(lineage)?;
        }
        tree.iter().try_for_each(|member| self.end_items_of(&member.id, state))
    }
}
