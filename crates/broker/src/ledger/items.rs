//! Notices, questions, tasks and their answers.

use gmail_roles_core::Result;
use gmail_roles_core::result::{InboxKind, InboxState};
use gmail_roles_policy::GrantState;
use gmail_roles_storage::database::Json;
use jiff::Timestamp;
use rusqlite::params;

use super::grants::LIVE_TREE;
use super::{Ledger, new_id};

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) kind: InboxKind,
    pub(crate) sender: String,
    pub(crate) receiver: String,
    pub(crate) state: InboxState,
    pub(crate) seen: bool,
    pub(crate) answers: Option<String>,
    pub(crate) task_grant: Option<String>,
    pub(crate) text: String,
}

impl Item {
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state, InboxState::Open | InboxState::Accepted)
    }
}

const OPEN: &str = "state IN ('open', 'accepted')";
const LISTED: &str = "id IN (SELECT value FROM json_each(?1))";
const WAITING: &str =
    "(state IN ('open', 'accepted') OR (NOT seen AND kind IN ('notify', 'answer')))";

impl Ledger {
    fn items(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT *, json_array(kind, state) AS tags FROM items WHERE {condition} ORDER BY rowid"
        );
        self.database.rows(&sql, values, |row| {
            let Json((kind, state)) = row.get("tags")?;
            Ok(Item {
                id: row.get("id")?,
                kind,
                sender: row.get("sender")?,
                receiver: row.get("receiver")?,
                state,
                seen: row.get("seen")?,
                answers: row.get("answers")?,
                task_grant: row.get("task_grant")?,
                text: row.get("text")?,
            })
        })
    }

    pub(crate) fn item_for(&self, receiver: &str, id: &str) -> Result<Option<Item>> {
        Ok(self.items("id = ? AND receiver = ?", [id, receiver])?.pop())
    }

    pub(crate) fn task_of(&self, grant: &str) -> Result<Option<Item>> {
        Ok(self.items("task_grant = ?", [grant])?.pop())
    }

    /// The lineages of the open tasks that the grant with this lineage, or one below it, gave or took.
    pub(super) fn tasks_in(&self, lineage: &str) -> Result<Vec<String>> {
        let sql = format!(
            "WITH tree AS (SELECT id FROM grants WHERE {LIVE_TREE})
             SELECT (SELECT lineage FROM grants WHERE id = task_grant) FROM items
             WHERE (sender IN tree OR receiver IN tree) AND task_grant IS NOT NULL AND {OPEN}"
        );
        self.database.rows(&sql, [lineage], |row| row.get(0))
    }

    /// Unread notices and answers, and open questions and tasks.
    pub(crate) fn inbox(&self, receiver: &str) -> Result<Vec<Item>> {
        self.items(&format!("receiver = ? AND {WAITING}"), [receiver])
    }

    /// The sender's lineage for each notice, question and task that waits for the receiver.
    pub(crate) fn backlog(&self, receiver: &str) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT (SELECT lineage FROM grants WHERE id = sender) FROM items
             WHERE receiver = ? AND kind != 'answer' AND {WAITING}"
        );
        self.database.rows(&sql, [receiver], |row| row.get(0))
    }

    /// Its unread answers, and its questions and tasks that will each bring one.
    pub(crate) fn answers_due(&self, grant: &str) -> Result<usize> {
        let sql = format!(
            "SELECT count(*) FROM items
             WHERE (receiver = ?1 AND kind = 'answer' AND NOT seen) OR (sender = ?1 AND {OPEN})"
        );
        Ok(self.database.value(&sql, [grant])?.unwrap_or(0))
    }

    pub(crate) fn post(&self, item: &Item) -> Result<()> {
        let Item { id, kind, sender, receiver, state, seen, answers, task_grant, text } = item;
        let values = params![
            id,
            Json(kind),
            sender,
            receiver,
            Json(state),
            seen,
            answers,
            task_grant,
            text,
            Timestamp::now().as_millisecond()
        ];
        self.execute(
            "INSERT INTO items VALUES (?, ? ->> '$', ?, ?, ? ->> '$', ?, ?, ?, ?, ?)",
            values,
        )
    }

    /// An item that is seen is not listed as new again. It keeps its text until a client has it.
    pub(crate) fn set_seen(&self, ids: &[String], seen: bool) -> Result<()> {
        self.execute(
            &format!("UPDATE items SET seen = ?2 WHERE {LISTED}"),
            params![Json(ids), seen],
        )
    }

    /// The text of a notice or answer that has been read is of no more use.
    pub(crate) fn erase_read(&self, ids: &[String]) -> Result<()> {
        self.execute(
            &format!("UPDATE items SET text = '' WHERE {LISTED} AND NOT {OPEN}"),
            [Json(ids)],
        )
    }

    /// For a broker that starts: the last one never learnt whether a client had these.
    pub(crate) fn offer_unconfirmed_again(&self) -> Result<()> {
        let unconfirmed = "seen AND text != '' AND kind IN ('notify', 'answer')";
        if self.exists(&format!("SELECT 1 FROM items WHERE {unconfirmed}"), [])? {
            self.execute(&format!("UPDATE items SET seen = 0 WHERE {unconfirmed}"), [])?;
        }
        Ok(())
    }

    pub(crate) fn accept(&self, item: &Item) -> Result<()> {
        self.execute("UPDATE items SET state = 'accepted' WHERE id = ?", [&item.id])
    }

    /// Closes a question or task, tells its sender, and ends a task's grant in `grant_state`.
    pub(crate) fn close(
        &self,
        item: &Item,
        state: InboxState,
        text: &str,
        grant_state: GrantState,
    ) -> Result<()> {
        self.transact(|| {
            let sql =
                format!("UPDATE items SET state = ? ->> '$', text = '' WHERE id = ? AND {OPEN}");
            if self.database.execute(&sql, params![Json(state), item.id])? == 0 {
                return Ok(());
            }
            self.post(&Item {
                id: new_id("msg")?,
                kind: InboxKind::Answer,
                sender: item.receiver.clone(),
                receiver: item.sender.clone(),
                state,
                seen: false,
                answers: Some(item.id.clone()),
                task_grant: None,
                text: text.to_owned(),
            })?;
            item.task_grant
                .iter()
                .try_for_each(|id| self.write_end(&self.entry(id)?.lineage, grant_state))
        })
    }

    pub(super) fn end_items_of(&self, grant: &str, state: GrantState) -> Result<()> {
        let open = self.items(
            &format!("(sender = ?1 OR receiver = ?1 OR task_grant = ?1) AND {OPEN}"),
            [grant],
        )?;
        open.iter().try_for_each(|item| {
            self.close(item, InboxState::Ended, "A grant ended before this was answered.", state)
        })?;
        // Nobody can read these any more, and they may quote mail.
        self.execute("UPDATE items SET text = '' WHERE receiver = ?", [grant])
    }
}
