//! What an operation did to each message.

use gmail_roles_core::result::ChangeStatus;
use gmail_roles_core::{LabelId, MessageId, Result};
use rusqlite::{ToSql, params};

use crate::database::{Database, Json, Text};
use crate::journal::{Journal, Op};

/// What an operation did, or was about to do, to one message's labels.
#[derive(Clone, Debug)]
pub struct LabelChange {
    pub id: MessageId,
    /// Only labels that the message did not have.
    pub added: Vec<LabelId>,
    /// Only labels that it had.
    pub removed: Vec<LabelId>,
    /// All its labels afterwards, where Gmail's history told them.
    pub after: Option<Vec<LabelId>>,
    /// The history id of the change where `after` is known, else one from before it.
    pub at: u64,
    pub status: ChangeStatus,
}

impl LabelChange {
    /// Whether the message was as wanted already.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

impl Journal {
    /// Durable before Gmail is called.
    pub fn expect_changes(&self, op: Op, changes: &[LabelChange]) -> Result<()> {
        self.database.transact(|| put(&self.database, op, changes))
    }

    /// Records what came of expected changes.
    pub fn settle_changes(&self, op: Op, changes: &[LabelChange]) -> Result<()> {
        self.afterwards(|database| put(database, op, changes))
    }

    /// All changes of one operation.
    pub fn changes(&self, op: Op) -> Result<Vec<LabelChange>> {
        self.changes_where("op = ?", op.0)
    }

    /// The changes of any operation that Gmail's history showed after that point.
    pub fn witnessed_since(&self, history_id: u64) -> Result<Vec<LabelChange>> {
        self.changes_where("history_id > ? AND labels_after != 'null'", history_id)
    }

    fn changes_where(&self, test: &str, value: impl ToSql) -> Result<Vec<LabelChange>> {
        let sql = format!(
            "SELECT message, added, removed, labels_after, history_id, json_quote(standing) FROM changes WHERE {test}"
        );
        self.database.rows(&sql, [value], |row| {
            Ok(LabelChange {
                id: row.get::<_, Text<_>>(0)?.0,
                added: row.get::<_, Json<_>>(1)?.0,
                removed: row.get::<_, Json<_>>(2)?.0,
                after: row.get::<_, Json<_>>(3)?.0,
                at: row.get(4)?,
                status: row.get::<_, Json<_>>(5)?.0,
            })
        })
    }

    /// So that no later undo takes them back again.
    pub fn mark_changes_undone(&self, changes: &[(Op, &MessageId)]) -> Result<()> {
        let sql = "UPDATE changes SET standing = 'undone' WHERE op = ? AND message = ?";
        self.database.transact(|| {
            changes.iter().try_for_each(|(op, id)| {
                self.database.execute(sql, params![op.0, id.as_str()]).map(drop)
            })
        })
    }
}

fn put(database: &Database, op: Op, changes: &[LabelChange]) -> Result<()> {
    // An undo may have overtaken the operation's own confirmation.
    let sql = "INSERT INTO changes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7 ->> '$')
               ON CONFLICT DO UPDATE SET added = ?3, removed = ?4, labels_after = ?5, history_id = ?6, standing = ?7 ->> '$'
               WHERE standing != 'undone'";
    changes.iter().try_for_each(|change| {
        let LabelChange { id, added, removed, after, at, status } = change;
        let values =
            params![op.0, id.as_str(), Json(added), Json(removed), Json(after), at, Json(status)];
        database.execute(sql, values).map(drop)
    })
}
