//! Erasing what the journal holds of mail. Ids, labels and counts stay, so label changes can still
//! be undone, and a key still stops a second send.

use gmail_roles_core::{Name, Result};
use jiff::Timestamp;
use rusqlite::params;

use crate::database::Json;
use crate::journal::Journal;

/// So that a call waits for one batch at most.
const ENTRIES_IN_A_BATCH: usize = 2_000;

/// The fields of a `Detail` that hold text from mail or from an agent.
const HAS_TEXT: &str = "iif(json_valid(detail), coalesce(detail -> 'subject', detail -> 'to',
                            detail -> 'cc', detail -> 'bcc', detail -> 'query', detail -> 'host') IS NOT NULL, 0)";
const ERASE: [&str; 3] = [
    "UPDATE operations SET detail = json_set(
         json_remove(detail, '$.subject', '$.to', '$.cc', '$.bcc', '$.query', '$.host'), '$.forgotten', json('true'))
     WHERE op IN (SELECT value FROM json_each(?))",
    "DELETE FROM replaced_drafts WHERE op IN (SELECT value FROM json_each(?))",
    // The result must still read as that of a message. A link to a draft holds the mailbox's address.
    "UPDATE keys SET result = json_patch(result,
         '{\"from\": null, \"to\": [], \"cc\": [], \"bcc\": [], \"subject\": \"\", \"url\": null, \"warnings\": null}')
     WHERE op IN (SELECT value FROM json_each(?)) AND json_valid(result)",
];

impl Journal {
    /// Returns how many entries lost something. The file's bytes keep it until [`Self::sweep`].
    pub fn forget(&self, before: Timestamp, account: Option<&Name>) -> Result<usize> {
        let sql = format!(
            "SELECT op FROM operations WHERE time < ?1 AND (?2 IS NULL OR account = ?2) AND {HAS_TEXT}"
        );
        let values = params![before.as_millisecond(), account.map(Name::as_str)];
        let ops: Vec<i64> = self.database.rows(&sql, values, |row| row.get(0))?;
        for batch in ops.chunks(ENTRIES_IN_A_BATCH) {
            self.database.transact(|| {
                ERASE.iter().try_for_each(|sql| self.database.execute(sql, [Json(batch)]).map(drop))
            })?;
        }
        Ok(ops.len())
    }

    /// See [`Database::sweep`](crate::database::Database::sweep).
    pub fn sweep(&self) -> Result<()> {
        self.database.sweep()
    }
}
