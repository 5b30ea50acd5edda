//! What was done to each mailbox, written before it is done; idempotency keys; and the pause.

mod changes;
mod entries;
mod keys;
pub mod pause;

use std::time::Duration;

pub use changes::{LabelChange, Standing};
pub use entries::{Actor, Detail, Entry, Filter, GrantRef, Op, Status};
use gmail_roles_core::Result;
pub use keys::{Claim, Key};

use crate::StateFolder;
use crate::database::{Format, Store};

const FORMAT: Format = Format { name: "journal", migrations: &[include_str!("schema-1.sql")] };
const PATIENCE: Duration = Duration::from_secs(8);
/// A read must not wait long for its note.
const NOTE_PATIENCE: Duration = Duration::from_millis(500);

pub struct Journal {
    store: Store,
    state: StateFolder,
}

impl Journal {
    pub fn open(state: &StateFolder) -> Result<Self> {
        Self::with_patience(state, PATIENCE)
    }

    /// Also proves that the journal is not locked, nor damaged where the next entry will go, so
    /// that a write fails before Gmail is called.
    pub fn open_for_writing(state: &StateFolder) -> Result<Self> {
        let journal = Self::open(state)?;
        let ends = "SELECT (SELECT max(op) FROM operations), (SELECT max(op) FROM changes)";
        journal.store.write(|db| db.query_row(ends, [], |_| Ok(())))?;
        Ok(journal)
    }

    /// For noting calls that change nothing, which need not wait for the disk.
    pub fn open_for_notes(state: &StateFolder) -> Result<Self> {
        let journal = Self::with_patience(state, NOTE_PATIENCE)?;
        journal.store.set_durable(false)?;
        Ok(journal)
    }

    fn with_patience(state: &StateFolder, patience: Duration) -> Result<Self> {
        Ok(Self { store: Store::open(&state.journal(), &FORMAT, patience)?, state: state.clone() })
    }

    /// Records an outcome without waiting for the disk: losing it to a power cut leaves the
    /// durable record of the intent, which is all that undo and keys need to be safe.
    fn afterwards<T>(&self, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        self.store.set_durable(false)?;
        let outcome = self.store.transact(|| work(&self.store));
        self.store.set_durable(true)?;
        outcome
    }

    /// Makes several records durable at once.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.store.transact(work)
    }
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
