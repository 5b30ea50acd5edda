//! Finding entries, and adding them up.

use std::ops::Range;

use gmail_roles_core::result::Activity;
use gmail_roles_core::{MessageId, Name, Result};
use jiff::Timestamp;
use rusqlite::types::Value;

use crate::journal::{Journal, Op};

/// Some grants with their descendants.
#[derive(Clone, Debug)]
pub enum Grants {
    /// The one with this lineage.
    One(String),
    /// All that have borne this full name.
    Named(String),
}

/// Which entries; every field that is set must hold. What was done on approval counts as the
/// asker's, and as the approver's.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub op: Option<Op>,
    pub grants: Option<Grants>,
    /// Only the descendants of the grant with this lineage.
    pub below: Option<String>,
    pub since: Option<Timestamp>,
    pub command: Option<String>,
    pub account: Option<Name>,
    /// Those that read, changed or wrote it.
    pub message: Option<MessageId>,
    pub newest: Option<u32>,
}

/// What one grant has done, without its descendants.
pub struct Tally {
    /// `None` for the owner and the role executables.
    pub lineage: Option<String>,
    pub activity: Activity,
    /// How many of its writes may or may not have happened.
    pub unknown: u64,
}

impl Tally {
    /// What the grant with this id and its descendants have done.
    pub fn sum(tallies: &[Self], grant: &str) -> Activity {
        let is_its =
            |tally: &&Self| tally.lineage.iter().flat_map(|it| it.split('/')).any(|id| id == grant);
        tallies.iter().filter(is_its).fold(Activity::default(), |sum, Self { activity, .. }| {
            Activity {
                read: sum.read + activity.read,
                modify: sum.modify + activity.modify,
                delete: sum.delete + activity.delete,
                send: sum.send + activity.send,
                refused: sum.refused + activity.refused,
            }
        })
    }
}

/// Conditions in SQL, with their values.
#[derive(Clone, Default)]
pub(super) struct Conditions {
    tests: Vec<String>,
    values: Vec<Value>,
}

impl Conditions {
    /// Each `?` in the test stands for the value.
    pub(super) fn add(&mut self, test: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            self.values.push(value.into());
            self.tests.push(format!("({})", test.replace('?', &format!("?{}", self.values.len()))));
        }
    }
}

// A lineage holds nothing that sorts after '~', and '0' comes right after '/'.
const IN_TREE: &str =
    "lineage >= ? AND lineage < ? || '~' OR asker_lineage >= ? AND asker_lineage < ? || '~'";
const BELOW: &str =
    "lineage > ? AND lineage < ? || '~' OR asker_lineage > ? AND asker_lineage < ? || '~'";
pub(super) const NAMED: &str = "grant_name = ? OR grant_name > ? || '/' AND grant_name < ? || '0'
                     OR asker_name = ? OR asker_name > ? || '/' AND asker_name < ? || '0'";
pub(super) const OF_MESSAGE: &str = "op IN (SELECT op FROM messages WHERE message = ? AND how != 'listed'
                          UNION SELECT op FROM changes WHERE message = ? AND standing != 'not_done')";

impl Journal {
    /// The lineage of the grant with this id, else of the latest with this name. It serves for
    /// ended grants too, and without a broker.
    pub fn lineage(&self, grant: &str) -> Result<Option<String>> {
        let sql = "SELECT lineage, grant_name FROM operations
                   WHERE instr('/' || lineage, '/' || ?1 || '/') OR grant_name = ?1
                      OR substr(grant_name, 1, length(?1) + 1) = ?1 || '/'
                   ORDER BY op DESC LIMIT 1";
        let found = self.database.rows(sql, [grant], |row| row.get::<_, String>(0))?.pop();
        Ok(found.map(|lineage| {
            let ids: Vec<_> = lineage.split_inclusive('/').collect();
            let by_id = ids.iter().position(|id| id.strip_suffix('/') == Some(grant));
            let depth = by_id.unwrap_or_else(|| grant.matches('/').count());
            ids.into_iter().take(depth + 1).collect()
        }))
    }

    /// Oldest first. A journal can hold millions, so [`Self::entries`] gives them a few at a time.
    pub fn ops(&self, filter: &Filter) -> Result<Vec<Op>> {
        let Filter { op, grants, below, since, command, account, message, newest } = filter.clone();
        let mut conditions = Conditions::default();
        conditions.add("op = ?", op.map(|op| op.0));
        conditions.add("time >= ?", since.map(Timestamp::as_millisecond));
        conditions.add("command = ?", command);
        conditions.add("account = ?", account.map(|account| account.to_string()));
        conditions.add(OF_MESSAGE, message.map(|id| id.to_string()));
        conditions.add(BELOW, below);
        match grants {
            Some(Grants::One(lineage)) => conditions.add(IN_TREE, Some(lineage)),
            Some(Grants::Named(name)) => conditions.add(NAMED, Some(name)),
            None => {}
        }
        let mut ops = self.newest("", conditions, newest)?;
        ops.reverse();
        Ok(ops)
    }

    /// Newest first. `index` is empty, or a clause that chooses one.
    pub(super) fn newest(
        &self,
        index: &str,
        conditions: Conditions,
        most: Option<u32>,
    ) -> Result<Vec<Op>> {
        let Conditions { tests, values } = conditions;
        let sql = format!(
            "SELECT op FROM operations {index} WHERE {} ORDER BY op DESC LIMIT {}",
            if tests.is_empty() { "true".to_owned() } else { tests.join(" AND ") },
            most.map_or(-1, i64::from),
        );
        self.database.rows(&sql, rusqlite::params_from_iter(values), |row| row.get(0).map(Op))
    }

    /// What each grant has done in that period.
    pub fn tallies(&self, period: Range<Timestamp>) -> Result<Vec<Tally>> {
        let sql = "SELECT coalesce(asker_lineage, lineage) AS whose,
                       sum(detail ->> '$.spent.read'), sum(detail ->> '$.spent.modify'),
                       sum(detail ->> '$.spent.delete'), sum(detail ->> '$.spent.send'),
                       sum(status = 'refused' AND detail ->> 'reason' IS NOT 'approval'), sum(status = 'outcome_unknown')
                   FROM operations WHERE time >= ? AND time < ? AND json_valid(detail) GROUP BY whose";
        self.database.rows(sql, [period.start, period.end].map(Timestamp::as_millisecond), |row| {
            let sum = |column| row.get::<_, Option<u64>>(column).map(Option::unwrap_or_default);
            let activity = Activity {
                read: sum(1)?,
                modify: sum(2)?,
                delete: sum(3)?,
                send: sum(4)?,
                refused: sum(5)?,
            };
            Ok(Tally { lineage: row.get(0)?, activity, unknown: sum(6)? })
        })
    }
}
