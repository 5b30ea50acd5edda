//! The broker's memory: grants, budgets, requests and messages between agents. It holds digests of
//! handles, never a handle.

mod budgets;
mod grants;
mod items;
mod requests;
mod rights;

use std::time::Duration;

use gmail_roles_core::{Failure, Result};
use gmail_roles_storage::database::{Format, Store};
use gmail_roles_storage::{StateFolder, random_hex};
use jiff::Timestamp;

pub(crate) use self::grants::Tenure;
pub(crate) use self::items::{Item, ItemKind, ItemState};
pub(crate) use self::requests::{Request, RequestState};

const FORMAT: Format = Format { name: "ledger", migrations: &[include_str!("schema-1.sql")] };
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Ledger(Store);

impl Ledger {
    pub(crate) fn open(state: &StateFolder) -> Result<Self> {
        Store::open(&state.ledger(), &FORMAT, PATIENCE).map(Self)
    }

    /// Damage to a page that is seldom read would else be written round, and found too late.
    pub(crate) fn check_whole(&self, state: &StateFolder) -> Result<()> {
        match self.0.value::<String>("PRAGMA quick_check(1)", [])?.as_deref() {
            Some("ok") => Ok(()),
            _ => Err(Failure::internal(format!(
                "The ledger {} is damaged and was left as it is. Move it away to start without \
                 grants; a backup would bring back revoked grants and spent budgets.",
                state.ledger().display()
            ))),
        }
    }

    /// All or nothing, and durable.
    pub(crate) fn transact<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.0.transact(work)
    }

    fn exists(&self, sql: &str, values: impl rusqlite::Params) -> Result<bool> {
        Ok(self.0.value::<i64>(sql, values)?.is_some())
    }
}

/// The lineage of a grant, by its id or live name, for choosing entries of the journal without a
/// broker. `None` also where the ledger cannot tell; the journal then may.
pub fn lineage(state: &StateFolder, grant: &str) -> Option<String> {
    let ledger = state.ledger().exists().then(|| Ledger::open(state).ok())??;
    Some(ledger.find(grant).ok()??.lineage)
}

pub(crate) fn new_id(prefix: &str) -> Result<String> {
    Ok(format!("{prefix}-{}", random_hex(6)?))
}

fn time(row: &rusqlite::Row<'_>, column: &str) -> rusqlite::Result<Timestamp> {
    Ok(Timestamp::from_millisecond(row.get(column)?).unwrap_or_default())
}
