//! Making and finding grants.

use gmail_roles_core::grant::FullName;
use gmail_roles_core::{Failure, Result};
use gmail_roles_policy::{Grant, GrantState};
use gmail_roles_storage::database::{Json, Text};
use jiff::Timestamp;
use rusqlite::{Row, params};

use super::{Ledger, time};

/// A lineage and all below it, for the first parameter. The empty lineage gives all.
pub(super) const LIVE_TREE: &str = "state = 'live' AND lineage >= ?1 AND lineage < ?1 || '~'";

/// How a grant is held.
pub(crate) enum HeldBy {
    Handle { digest: String, leased: bool },
    Task,
}

/// Which grant a row is. It can be read, and the grant ended, even if its policy cannot.
#[derive(Clone, Debug)]
pub(crate) struct GrantEntry {
    pub(crate) id: String,
    pub(crate) parent: Option<String>,
    pub(crate) name: String,
    pub(crate) lineage: String,
    pub(crate) issued_at: Timestamp,
}

impl Ledger {
    pub(super) fn entries(
        &self,
        condition: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<GrantEntry>> {
        let sql =
            format!("SELECT id, parent, name, lineage, issued_at FROM grants WHERE {condition}");
        self.database.rows(&sql, values, |row| {
            Ok(GrantEntry {
                id: row.get("id")?,
                parent: row.get("parent")?,
                name: row.get("name")?,
                lineage: row.get("lineage")?,
                issued_at: time(row, "issued_at").unwrap_or_default(),
            })
        })
    }

    pub(super) fn grants(
        &self,
        condition: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<Result<Grant>>> {
        let sql =
            format!("SELECT *, json_quote(state) AS quoted_state FROM grants WHERE {condition}");
        self.database.rows(&sql, values, |row| {
            let id: String = row.get("id")?;
            Ok(decode(row).map(|grant| self.as_of_now(grant)).map_err(|_| unreadable(&id)))
        })
    }

    /// For an id that the ledger itself gave.
    pub(crate) fn grant(&self, id: &str) -> Result<Grant> {
        self.grants("id = ?", [id])?.pop().ok_or_else(|| lost(id))?
    }

    /// For an id that the ledger itself gave.
    pub(crate) fn entry(&self, id: &str) -> Result<GrantEntry> {
        self.entries("id = ?", [id])?.pop().ok_or_else(|| lost(id))
    }

    pub(crate) fn name_of(&self, id: &str) -> Result<FullName> {
        self.entry(id)?.name.parse().map_err(|_| unreadable(id))
    }

    pub(crate) fn live_grant(&self, id: &str) -> Result<Grant> {
        let grant = self.grant(id)?;
        grant.check_live().map(|()| grant)
    }

    pub(crate) fn by_handle(&self, digest: &str) -> Result<Option<Grant>> {
        self.grants("handle_digest = ?", [digest])?.pop().transpose()
    }

    pub(crate) fn by_name(&self, name: &str) -> Result<Option<GrantEntry>> {
        Ok(self.entries("name = ? AND state = 'live'", [name])?.pop())
    }

    /// By id, ended or not, else by its live full name.
    pub(crate) fn find(&self, given: &str) -> Result<Option<GrantEntry>> {
        match self.entries("id = ?", [given])?.pop() {
            None => self.by_name(given),
            by_id => Ok(by_id),
        }
    }

    /// The live grant with this lineage and its live descendants, each after its parent.
    pub(crate) fn live_tree(&self, lineage: &str) -> Result<Vec<Result<Grant>>> {
        let mut tree = self.grants(&format!("{LIVE_TREE} ORDER BY lineage"), [lineage])?;
        tree.retain(|grant| !matches!(grant, Ok(grant) if grant.state != GrantState::Live));
        Ok(tree)
    }

    /// The same, as far as the file knows.
    pub(crate) fn live_entries(&self, lineage: &str) -> Result<Vec<GrantEntry>> {
        self.entries(&format!("{LIVE_TREE} ORDER BY lineage"), [lineage])
    }

    pub(crate) fn live_count(&self, lineage: &str) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM grants WHERE {LIVE_TREE}");
        Ok(self.database.value(&sql, [lineage])?.unwrap_or(0))
    }

    pub(crate) fn leased(&self) -> Result<Vec<GrantEntry>> {
        self.entries("state = 'live' AND leased", [])
    }

    /// Also reserves its budgets from its parent's.
    pub(crate) fn insert(&self, grant: &Grant, held_by: &HeldBy) -> Result<()> {
        let (digest, leased) = match held_by {
            HeldBy::Handle { digest, leased } => (Some(digest), *leased),
            HeldBy::Task => (None, false),
        };
        self.execute(
            "INSERT INTO grants VALUES (?, ?, ?, ?, ?, 'live', ?, ?, ?, ?, ?, ?)",
            params![
                grant.id,
                grant.parent,
                grant.name.as_str(),
                grant.lineage,
                grant.account.as_str(),
                grant.issued_at.as_millisecond(),
                grant.expires_at.as_millisecond(),
                Json(&grant.policy),
                Json(&grant.budgets),
                digest,
                leased,
            ],
        )?;
        for (label, kind) in grant.policy.visibility().label_uses() {
            self.add_label_use(grant, &label, kind)?;
        }
        let reserve =
            |parent: &String| self.change_budgets(parent, |held| held.reserve_for(&grant.budgets));
        grant.parent.iter().try_for_each(reserve)
    }
}

fn decode(row: &Row<'_>) -> rusqlite::Result<Grant> {
    Ok(Grant {
        id: row.get("id")?,
        parent: row.get("parent")?,
        name: row.get::<_, Text<_>>("name")?.0,
        lineage: row.get("lineage")?,
        account: row.get::<_, Text<_>>("account")?.0,
        state: row.get::<_, Json<_>>("quoted_state")?.0,
        issued_at: time(row, "issued_at")?,
        expires_at: time(row, "expires_at")?,
        policy: row.get::<_, Json<_>>("limits")?.0,
        budgets: row.get::<_, Json<_>>("budgets")?.0,
    })
}

fn unreadable(id: &str) -> Failure {
    tracing::warn!(grant = id, "a grant cannot be decoded");
    Failure::internal(format!(
        "The grant {id} is damaged in the ledger, or comes from a newer release, so it allows \
         nothing. Its giver can end it with `gmail-roles revoke {id}`, and grant it again."
    ))
}

fn lost(id: &str) -> Failure {
    Failure::internal(format!("The ledger has lost the grant {id}."))
}
