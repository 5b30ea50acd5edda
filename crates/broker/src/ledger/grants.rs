//! Making, finding and ending grants.

use std::collections::HashSet;

use gmail_roles_core::grant::FullName;
use gmail_roles_core::{Failure, LabelId, Name, Result};
use gmail_roles_storage::database::{Json, Text};
use jiff::Timestamp;
use rusqlite::params;

use super::{Ledger, time};
use crate::grant::{Grant, State, Terms};

/// How a grant is held.
pub(crate) enum Tenure {
    Handle { digest: String, leased: bool },
    Task,
}

impl Ledger {
    fn grants(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Grant>> {
        let sql =
            format!("SELECT *, json_quote(state) AS quoted_state FROM grants WHERE {condition}");
        self.0.rows(&sql, values, |row| {
            Ok(Grant {
                id: row.get("id")?,
                parent: row.get("parent")?,
                name: row.get::<_, Text<_>>("name")?.0,
                lineage: row.get("lineage")?,
                account: row.get::<_, Text<_>>("account")?.0,
                state: row.get::<_, Json<_>>("quoted_state")?.0,
                issued_at: time(row, "issued_at")?,
                terms: Terms {
                    limits: row.get::<_, Json<_>>("limits")?.0,
                    budgets: row.get::<_, Json<_>>("budgets")?.0,
                    expires_at: time(row, "expires_at")?,
                },
            })
        })
    }

    /// For an id that the ledger itself gave.
    pub(crate) fn grant(&self, id: &str) -> Result<Grant> {
        self.grants("id = ?", [id])?
            .pop()
            .ok_or_else(|| Failure::internal(format!("The ledger has lost the grant {id}.")))
    }

    pub(crate) fn live_grant(&self, id: &str) -> Result<Grant> {
        let grant = self.grant(id)?;
        grant.check_live().map(|()| grant)
    }

    pub(crate) fn by_handle(&self, digest: &str) -> Result<Option<Grant>> {
        Ok(self.grants("handle_digest = ?", [digest])?.pop())
    }

    pub(crate) fn by_name(&self, name: &str) -> Result<Option<Grant>> {
        Ok(self.grants("name = ? AND state = 'live'", [name])?.pop())
    }

    /// By id, ended or not, else by its live full name.
    pub(crate) fn find(&self, given: &str) -> Result<Option<Grant>> {
        self.grants("id = ?", [given])?
            .pop()
            .map_or_else(|| self.by_name(given), |grant| Ok(Some(grant)))
    }

    /// The live grant with this lineage and its live descendants, each after its parent.
    /// The empty lineage gives all.
    pub(crate) fn live_tree(&self, lineage: &str) -> Result<Vec<Grant>> {
        self.grants(
            "state = 'live' AND lineage >= ?1 AND lineage < ?1 || '~' ORDER BY lineage",
            [lineage],
        )
    }

    pub(crate) fn live_count(&self, lineage: &str) -> Result<usize> {
        let sql = "SELECT count(*) FROM grants WHERE state = 'live' AND lineage >= ?1 AND lineage < ?1 || '~'";
        Ok(self.0.value(sql, [lineage])?.unwrap_or(0))
    }

    pub(crate) fn leased(&self) -> Result<Vec<Grant>> {
        self.grants("state = 'live' AND leased", [])
    }

    /// Also reserves its budgets from its parent's.
    pub(crate) fn insert(&self, grant: &Grant, tenure: &Tenure) -> Result<()> {
        let (digest, leased) = match tenure {
            Tenure::Handle { digest, leased } => (Some(digest), *leased),
            Tenure::Task => (None, false),
        };
        let Terms { limits, budgets, expires_at } = &grant.terms;
        self.0.execute(
            "INSERT INTO grants VALUES (?, ?, ?, ?, ?, 'live', ?, ?, ?, ?, ?, ?)",
            params![
                grant.id,
                grant.parent,
                grant.name.as_str(),
                grant.lineage,
                grant.account.as_str(),
                grant.issued_at.as_millisecond(),
                expires_at.as_millisecond(),
                Json(limits),
                Json(budgets),
                digest,
                leased,
            ],
        )?;
        for (labels, hidden) in [(&limits.show, false), (&limits.hide, true)] {
            for label in labels {
                let values = params![grant.account.as_str(), label.id.as_str(), hidden, grant.id];
                self.0
                    .execute("INSERT OR IGNORE INTO watched_labels VALUES (?, ?, ?, ?)", values)?;
            }
        }
        grant
            .parent
            .iter()
            .try_for_each(|parent| self.change_budgets(parent, |held| held.reserve_for(budgets)))
    }

    /// Ends the grant, its descendants, and the tasks that any of them gave or took. Returns the
    /// names of those in its tree that were live.
    pub(crate) fn end(&self, grant: &Grant, state: State) -> Result<Vec<FullName>> {
        self.transact(|| {
            let tree = self.live_tree(&grant.lineage)?;
            // Children first, so that each hands up all that was spent below it.
            for member in tree.iter().rev() {
                self.0.execute(
                    "UPDATE grants SET state = ? ->> '$' WHERE id = ?",
                    params![Json(state), member.id],
                )?;
                self.0.execute("DELETE FROM watched_labels WHERE grant_id = ?", [&member.id])?;
                let leaves = self.grant(&member.id)?.terms.budgets;
                member.parent.iter().try_for_each(|parent| {
                    self.change_budgets(parent, |held| held.release(&leaves))
                })?;
            }
            if state == State::Revoked {
                self.cancel_requests(grant)?;
            }
            tree.iter().try_for_each(|member| self.end_items_of(&member.id, state))?;
            Ok(tree.into_iter().map(|member| member.name).collect())
        })
    }

    /// Ends the grants whose time is up. Returns whether there were any.
    pub(crate) fn expire(&self, now: Timestamp) -> Result<bool> {
        let due = self.grants("state = 'live' AND expires_at <= ?", [now.as_millisecond()])?;
        if !due.is_empty() {
            self.transact(|| {
                due.iter().try_for_each(|grant| self.end(grant, State::Ended).map(drop))
            })?;
        }
        Ok(!due.is_empty())
    }

    /// Whether a live grant on the account hides the label, or else shows it.
    pub(crate) fn watches(&self, account: &Name, label: &LabelId, hidden: bool) -> Result<bool> {
        let sql =
            "SELECT 1 FROM watched_labels WHERE account = ? AND label = ? AND hidden = ? LIMIT 1";
        self.exists(sql, params![account.as_str(), label.as_str(), hidden])
    }

    pub(crate) fn record_authored(&self, lineage: &str, id: &str) -> Result<()> {
        self.0.execute("INSERT OR IGNORE INTO authored VALUES (?, ?)", [lineage, id]).map(drop)
    }

    /// The ids of the drafts and sent messages of a grant and its descendants.
    pub(crate) fn authored(&self, lineage: &str) -> Result<HashSet<String>> {
        let sql = "SELECT id FROM authored WHERE lineage >= ?1 AND lineage < ?1 || '~'";
        Ok(self.0.rows(sql, [lineage], |row| row.get(0))?.into_iter().collect())
    }
}
