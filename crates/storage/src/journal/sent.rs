//! Telling the mail that this suite has sent from the owner's own.

use gmail_roles_core::{MessageId, Name, Result};
use rusqlite::params;

use crate::journal::Journal;

/// How far our clock may be ahead of Gmail's.
const SKEW_MS: i64 = 5 * 60_000;
/// A send can wait for quota, or for a person at one of Google's forms.
const LONGEST_SEND_MS: i64 = 60 * 60_000;

impl Journal {
    /// Whether a role, a grant or an approval sent this message.
    pub fn has_sent(&self, id: &MessageId) -> Result<bool> {
        let sql = "SELECT 1 FROM messages JOIN operations USING (op)
                   WHERE message = ?1 AND how != 'listed' AND how = 'written'
                     AND command NOT IN ('draft', 'draft-update')
                     AND iif(json_valid(detail), detail ->> 'id' = ?1, 1)";
        Ok(self.database.value::<i64>(sql, [id.as_str()])?.is_some())
    }

    /// Whether a send whose message has no known id may have gone to this address at this time.
    pub fn may_have_sent(&self, account: &Name, email: &str, millisecond: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM operations
                   WHERE time BETWEEN ?1 AND ?2 AND account = ?3
                     AND command IN ('send', 'reply', 'forward', 'draft-send')
                     AND status NOT IN ('refused', 'error')
                     AND iif(json_valid(detail),
                             detail -> 'id' IS NULL AND detail -> 'nothing_changed' IS NULL
                             AND (detail -> 'forgotten' IS NOT NULL OR instr(lower(detail), lower(?4))), 1)";
        let (from, to) =
            (millisecond.saturating_sub(LONGEST_SEND_MS), millisecond.saturating_add(SKEW_MS));
        Ok(self.database.value::<i64>(sql, params![from, to, account.as_str(), email])?.is_some())
    }
}
