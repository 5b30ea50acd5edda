//! The drafts that grants made and the messages that they sent.

use std::collections::HashSet;
use std::sync::Arc;

use gmail_roles_core::{LabelId, Result, ThreadId};
use gmail_roles_storage::database::Text;
use rusqlite::{Row, params};

use super::Ledger;

const MAX_SETS_IN_MEMORY: usize = 256;

impl Ledger {
    pub(super) fn add_authored(&self, lineage: &str, id: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO authored VALUES (?, ?)", [lineage, id])?;
        let mut sets = self.authored.borrow_mut();
        for (_, ids) in sets.iter_mut().filter(|(above, _)| lineage.starts_with(*above)) {
            Arc::make_mut(ids).insert(id.to_owned());
        }
        Ok(())
    }

    /// Kept in memory, since most calls ask, and a standing grant's grow for years.
    pub(super) fn authored(&self, lineage: &str) -> Result<Arc<HashSet<String>>> {
        let mut sets = self.authored.borrow_mut();
        if let Some(ids) = sets.get(lineage) {
            return Ok(ids.clone());
        }
        if sets.len() >= MAX_SETS_IN_MEMORY {
            sets.clear();
        }
        let sql = "SELECT id FROM authored WHERE lineage >= ?1 AND lineage < ?1 || '~'";
        let ids = self.database.rows(sql, [lineage], |row| row.get(0))?.into_iter().collect();
        Ok(sets.entry(lineage.to_owned()).or_insert(Arc::new(ids)).clone())
    }

    pub(super) fn count_unconfirmed_mail(
        &self,
        thread: &ThreadId,
        label: &LabelId,
        change: i64,
    ) -> Result<()> {
        let (thread, label) = (thread.as_str(), label.as_str());
        self.transact(|| {
            self.execute(
                "INSERT INTO unconfirmed_mail VALUES (?, ?, ?3)
                 ON CONFLICT DO UPDATE SET count = count + ?3",
                params![thread, label, change],
            )?;
            self.execute(
                "DELETE FROM unconfirmed_mail WHERE thread = ? AND label = ? AND count < 1",
                [thread, label],
            )
        })
    }

    pub(super) fn unconfirmed_mail(&self) -> Result<HashSet<(ThreadId, LabelId)>> {
        let sql = "SELECT thread, label FROM unconfirmed_mail";
        let pair = |row: &Row<'_>| Ok((row.get::<_, Text<_>>(0)?.0, row.get::<_, Text<_>>(1)?.0));
        Ok(self.database.rows(sql, [], pair)?.into_iter().collect())
    }
}
