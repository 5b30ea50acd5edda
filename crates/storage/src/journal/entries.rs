//! One entry for each operation.

use std::fmt;
use std::str::FromStr;

use gmail_roles_core::{Address, DraftId, Exit, Failure, Label, Name, Result, Role};
use jiff::Timestamp;
use rusqlite::{ToSql, params};
use serde::{Deserialize, Serialize};

use crate::database::{Json, Text};
use crate::journal::{Journal, now};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Op(pub(crate) i64);

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "op-{}", self.0)
    }
}

impl FromStr for Op {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let number = text.strip_prefix("op-").unwrap_or(text).parse();
        number.map(Self).map_err(|_| Self::unknown())
    }
}

impl Op {
    pub fn unknown() -> Failure {
        Failure::not_found("There is no such operation. `gmail-roles log` lists them.")
    }
}

/// On whose authority a command runs.
#[derive(Clone, Debug)]
pub struct Actor {
    pub account: Name,
    pub role: Role,
    pub grant: Option<GrantRef>,
}

#[derive(Clone, Debug)]
pub struct GrantRef {
    pub id: String,
    pub name: String,
    /// The ids of its ancestors and its own, each followed by a slash.
    pub lineage: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Still running, or killed.
    Started,
    Ok,
    Partial,
    Refused,
    Error,
    OutcomeUnknown,
}

impl Status {
    pub fn of(failure: Option<&Failure>) -> Self {
        match failure.map(|failure| failure.exit) {
            None => Self::Ok,
            Some(Exit::Partial) => Self::Partial,
            Some(Exit::Refused) => Self::Refused,
            Some(Exit::OutcomeUnknown) => Self::OutcomeUnknown,
            Some(_) => Self::Error,
        }
    }
}

/// What an operation was about. Never a mail's body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add_labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove_labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<Address>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cc: Vec<Address>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bcc: Vec<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The label that was renamed or deleted, as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft_id: Option<DraftId>,
    /// The draft's message before the operation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_id: Option<String>,
    /// The message, label, request or item that it made or acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The other agent or grant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer: Option<String>,
    /// A dry run, a replay, or a label that was there already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nothing_changed: bool,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub op: Op,
    pub time: Timestamp,
    pub actor: Actor,
    pub command: String,
    pub status: Status,
    /// Messages.
    pub count: usize,
    pub detail: Detail,
    pub undone: bool,
}

#[derive(Debug, Default)]
pub struct Filter {
    pub op: Option<Op>,
    /// That grant and its descendants.
    pub lineage: Option<String>,
    /// Only the descendants of that grant.
    pub below: Option<String>,
    pub since: Option<Timestamp>,
    pub command: Option<String>,
    pub account: Option<Name>,
    pub newest: Option<u32>,
}

impl Journal {
    pub fn record(
        &self,
        actor: &Actor,
        command: &str,
        status: Status,
        count: usize,
        detail: &Detail,
    ) -> Result<Op> {
        let grant = actor.grant.as_ref();
        let op = self.store.write(|db| {
            db.prepare_cached(
                "INSERT INTO operations
                 (time, account, role, grant_id, grant_name, lineage, command, status, count, detail)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ? ->> '$', ?, ?)",
            )?
            .insert(params![
                now(),
                actor.account.as_str(),
                actor.role.name(),
                grant.map(|grant| &grant.id),
                grant.map(|grant| &grant.name),
                grant.map(|grant| &grant.lineage),
                command,
                Json(status),
                count,
                Json(detail),
            ])
        });
        op.map(Op)
    }

    pub fn finish(&self, op: Op, status: Status, count: usize, detail: &Detail) -> Result<()> {
        let sql = "UPDATE operations SET status = ? ->> '$', count = ?, detail = ? WHERE op = ?";
        self.afterwards(|store| {
            store.execute(sql, params![Json(status), count, Json(detail), op.0])
        })
        .map(drop)
    }

    pub fn mark_undone(&self, op: Op) -> Result<()> {
        self.store.execute("UPDATE operations SET undone = 1 WHERE op = ?", [op.0]).map(drop)
    }

    pub fn keep_replaced_draft(&self, op: Op, raw: &[u8]) -> Result<()> {
        self.store
            .execute("INSERT OR IGNORE INTO replaced_drafts VALUES (?, ?)", params![op.0, raw])
            .map(drop)
    }

    pub fn replaced_draft(&self, op: Op) -> Result<Option<Vec<u8>>> {
        self.store.value("SELECT raw FROM replaced_drafts WHERE op = ?", [op.0])
    }

    /// The lineage of the grant with this id, else of the latest with this name. It serves for
    /// ended grants too, and without a broker.
    pub fn lineage(&self, grant: &str) -> Result<Option<String>> {
        let sql = "SELECT lineage, grant_name FROM operations
                   WHERE instr('/' || lineage, '/' || ?1 || '/') OR grant_name = ?1
                      OR substr(grant_name, 1, length(?1) + 1) = ?1 || '/'
                   ORDER BY op DESC LIMIT 1";
        let found = self.store.rows(sql, [grant], |row| row.get::<_, String>(0))?.pop();
        Ok(found.map(|lineage| {
            let ids: Vec<_> = lineage.split_inclusive('/').collect();
            let by_id = ids.iter().position(|id| id.strip_suffix('/') == Some(grant));
            let depth = by_id.unwrap_or_else(|| grant.matches('/').count());
            ids.into_iter().take(depth + 1).collect()
        }))
    }

    /// Oldest first.
    pub fn entries(&self, filter: &Filter) -> Result<Vec<Entry>> {
        let (op, since) = (filter.op.map(|op| op.0), filter.since.map(Timestamp::as_millisecond));
        let account = filter.account.as_ref().map(Name::as_str);
        // A lineage holds nothing that sorts after '~'.
        let end = |lineage: &Option<String>| lineage.as_ref().map(|start| format!("{start}~"));
        let (lineage_end, below_end) = (end(&filter.lineage), end(&filter.below));
        let conditions = [
            given("op = ?", &op),
            given("time >= ?", &since),
            given("command = ?", &filter.command),
            given("account = ?", &account),
            given("lineage >= ?", &filter.lineage),
            given("lineage < ?", &lineage_end),
            given("lineage > ?", &filter.below),
            given("lineage < ?", &below_end),
        ];
        let (tests, values): (Vec<_>, Vec<_>) = conditions.into_iter().flatten().unzip();
        let sql = format!(
            "SELECT op, time, account, role, grant_id, grant_name, lineage, command, json_quote(status), count, detail, undone
             FROM operations WHERE {} ORDER BY op DESC LIMIT {}",
            std::iter::once("true").chain(tests).collect::<Vec<_>>().join(" AND "),
            filter.newest.map_or(-1, i64::from),
        );
        let mut entries = self.store.rows(&sql, &*values, entry)?;
        entries.reverse();
        Ok(entries)
    }
}

fn given<'a, T: ToSql>(
    test: &'static str,
    value: &'a Option<T>,
) -> Option<(&'static str, &'a dyn ToSql)> {
    value.as_ref().map(|value| (test, value as &dyn ToSql))
}

fn entry(row: &rusqlite::Row<'_>) -> rusqlite::Result<Entry> {
    let grant = match row.get(4)? {
        Some(id) => Some(GrantRef { id, name: row.get(5)?, lineage: row.get(6)? }),
        None => None,
    };
    Ok(Entry {
        op: Op(row.get(0)?),
        time: Timestamp::from_millisecond(row.get(1)?).unwrap_or_default(),
        actor: Actor {
            account: row.get::<_, Text<_>>(2)?.0,
            role: row.get::<_, Text<_>>(3)?.0,
            grant,
        },
        command: row.get(7)?,
        status: row.get::<_, Json<_>>(8)?.0,
        count: row.get(9)?,
        detail: row.get::<_, Json<_>>(10)?.0,
        undone: row.get(11)?,
    })
}
