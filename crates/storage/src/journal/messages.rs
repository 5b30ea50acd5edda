//! Which messages an operation returned or wrote.

use gmail_roles_core::Result;
use rusqlite::params;
use serde::Serialize;

use crate::database::Json;
use crate::journal::{Journal, Op};

/// What an operation had to do with a message whose labels it did not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Contact {
    /// Content of it was returned.
    Read,
    /// Only its id was.
    Listed,
    /// It was made, replaced, answered or forwarded.
    Written,
}

impl Journal {
    /// Adds to the messages of an operation.
    pub(super) fn add_messages(&self, op: Op, ids: &[impl Serialize], how: Contact) -> Result<()> {
        let next = "SELECT coalesce(max(position) + 1, 0) FROM messages WHERE op = ?";
        let next: Option<i64> = self.database.value(next, [op.0])?;
        let sql = "INSERT INTO messages SELECT ?, ? + key, value, ? ->> '$' FROM json_each(?)";
        self.database.execute(sql, params![op.0, next, Json(how), Json(ids)]).map(drop)
    }

    /// The ids of the messages that an operation returned, each once, in order.
    pub fn returned(&self, op: Op) -> Result<Vec<String>> {
        let sql = "SELECT message FROM messages WHERE op = ? AND how != 'written'
                   GROUP BY message ORDER BY min(position)";
        self.database.rows(sql, [op.0], |row| row.get(0))
    }
}
