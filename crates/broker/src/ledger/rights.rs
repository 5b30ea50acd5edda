//! Who may talk to whom. A right binds to the first grant that bears its name, and ends with it.

use gmail_roles_core::Result;
use gmail_roles_core::grant::FullName;
use gmail_roles_policy::{Grant, GrantState, HeldRight, Right};
use gmail_roles_storage::database::Text;
use rusqlite::params;

use super::Ledger;

impl Ledger {
    /// Stores a new grant's rights, and binds to it those that waited for its name.
    pub(crate) fn bind_rights(&self, grant: &Grant, rights: &[HeldRight]) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO rights
                   VALUES (?1, ?2, ?3, coalesce(?4, (SELECT id FROM grants WHERE name = ?3 AND state = 'live')))";
        for held in rights {
            self.execute(
                sql,
                params![grant.id, held.right.name(), held.toward.as_str(), held.bound],
            )?;
        }
        self.execute(
            "UPDATE rights SET bound = ? WHERE toward = ? AND bound IS NULL",
            [&grant.id, grant.name.as_str()],
        )
    }

    pub(crate) fn rights(&self, id: &str) -> Result<Vec<HeldRight>> {
        let rows = self.database.rows(
            "SELECT kind, toward, bound FROM rights WHERE grant_id = ?",
            [id],
            |row| <(String, Text<FullName>, Option<String>)>::try_from(row),
        )?;
        let held = rows.into_iter().filter_map(|(kind, Text(toward), bound)| {
            Some(HeldRight {
                right: Right::ALL.into_iter().find(|right| right.name() == kind)?,
                toward,
                bound,
            })
        });
        Ok(held.collect())
    }

    /// The live grant that this right of `id` reaches.
    pub(crate) fn reached(
        &self,
        id: &str,
        right: Right,
        toward: &FullName,
    ) -> Result<Option<Grant>> {
        let held =
            self.rights(id)?.into_iter().find(|held| held.right == right && held.toward == *toward);
        let bound = held.and_then(|held| held.bound).map(|bound| self.grant(&bound)).transpose()?;
        Ok(bound.filter(|grant| grant.state == GrantState::Live))
    }

    /// Whether the grant holds a right, is named by one, or has had a message through an approver.
    pub(crate) fn talks(&self, id: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM rights WHERE grant_id = ?1 UNION ALL SELECT 1 FROM rights WHERE bound = ?1
                   UNION ALL SELECT 1 FROM items WHERE receiver = ?1 UNION ALL SELECT 1 FROM items WHERE sender = ?1 LIMIT 1";
        self.exists(sql, [id])
    }
}
