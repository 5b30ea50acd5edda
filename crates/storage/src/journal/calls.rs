//! The entry that every call under a grant gets before anything is done or returned.

use std::cell::{Cell, RefCell};
use std::os::unix::fs::MetadataExt;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use gmail_roles_core::grant::Cap;
use gmail_roles_core::result::{Detail, Status};
use gmail_roles_core::{Failure, MessageId, Result, Word};

use super::{Actor, Asker, Contact, Journal, Op, PATIENCE};
use crate::StateFolder;

/// Writes the entries of all a broker's calls through one connection. They survive the death of the
/// broker, but do not wait for the disk.
pub struct CallLog {
    state: StateFolder,
    /// With its file's inode: the owner may move a damaged journal away.
    journal: Mutex<Option<(Journal, Option<u64>)>>,
}

/// Proof that a call has its entry. A session under a grant cannot be opened without one.
pub struct CallRecord<'a> {
    log: &'a CallLog,
    op: Op,
    inode: Option<u64>,
    command: String,
    detail: RefCell<Detail>,
    returned: Cell<usize>,
    /// Set once a write has made the entry its own.
    taken: Cell<bool>,
}

impl CallLog {
    /// Opens no file yet.
    pub fn new(state: &StateFolder) -> Self {
        Self { state: state.clone(), journal: Mutex::default() }
    }

    /// Enters a call as `started`.
    pub fn begin(
        &self,
        actor: &Actor,
        asker: Option<&Asker>,
        command: &str,
        about: Detail,
    ) -> Result<CallRecord<'_>> {
        // Undo must not take a command that could have written for one that did.
        let detail = Detail { nothing_changed: command.parse().is_ok_and(Word::is_write), ..about };
        let (op, inode) = self.with_journal(|journal, inode| {
            journal.together(|| {
                let op = journal.record(actor, command, Status::Started, 0, &detail)?;
                asker.map_or(Ok(()), |asker| journal.set_asker(op, asker)).map(|()| (op, inode))
            })
        })?;
        let (command, detail) = (command.to_owned(), RefCell::new(detail));
        Ok(CallRecord {
            log: self,
            op,
            inode,
            command,
            detail,
            returned: Cell::new(0),
            taken: Cell::new(false),
        })
    }

    /// Enters a call that has ended, for one that had to go ahead whatever state the journal is in.
    pub fn add(
        &self,
        actor: &Actor,
        command: &str,
        failure: Option<&Failure>,
        about: Detail,
    ) -> Result<()> {
        let detail = about.ending_in(failure);
        self.with_journal(|journal, _| {
            journal.record(actor, command, Status::of(failure), 0, &detail).map(drop)
        })
    }

    /// The wait for other calls counts, so a locked journal holds up no call for longer than another.
    fn with_journal<T>(&self, work: impl FnOnce(&Journal, Option<u64>) -> Result<T>) -> Result<T> {
        let deadline = Instant::now() + PATIENCE;
        let mut held = self.journal.lock().unwrap_or_else(PoisonError::into_inner);
        let patience = deadline.saturating_duration_since(Instant::now());
        let inode = || self.state.journal().metadata().ok().map(|file| file.ino());
        let (journal, opened) = match held.take().filter(|(_, opened)| *opened == inode()) {
            Some(open) => open,
            None => {
                let journal = Journal::with_patience(&self.state, patience)?;
                journal.database.set_durable(false)?;
                (journal, inode())
            }
        };
        journal.database.set_patience(patience)?;
        let value = work(&journal, opened)?;
        *held = Some((journal, opened));
        Ok(value)
    }
}

impl CallRecord<'_> {
    /// What the entry says so far.
    pub fn detail(&self) -> Detail {
        self.detail.borrow().clone()
    }

    /// Changes what it will say.
    pub fn describe(&self, change: impl FnOnce(&mut Detail)) {
        change(&mut self.detail.borrow_mut());
    }

    /// Counts rows, bodies or files that the call returns.
    pub fn count_returned(&self, items: usize) {
        self.returned.set(self.returned.get() + items);
    }

    /// Writes down messages that the call is about to return. They must not leave if this fails.
    pub fn add_returned(&self, ids: &[&MessageId], how: Contact) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        if how == Contact::Read {
            *self.detail.borrow_mut().spent.entry(Cap::Read).or_default() += ids.len() as u64;
        }
        self.write(|journal| {
            journal.add_messages(self.op, ids, how)?;
            journal.update(self.op, Status::Started, self.returned.get(), &self.detail.borrow())
        })
    }

    /// Gives the entry to the write that this call is, so that it has one entry and not two. `None`
    /// for another command's write.
    pub fn hand_to_write(
        &self,
        journal: &Journal,
        actor: &Actor,
        command: &str,
        count: usize,
        detail: &Detail,
    ) -> Result<Option<Op>> {
        let taken =
            command == self.command && journal.describe_write(self.op, actor, count, detail)?;
        Ok(taken.then_some(self.op))
    }

    /// Says that the write's entry is on disk, and that the write will finish it.
    pub fn leave_to_write(&self, op: Op) {
        self.taken.set(self.taken.get() || op == self.op);
    }

    /// Records how the call ended. If this fails, the entry stays `started`.
    pub fn finish(&self, failure: Option<&Failure>) -> Result<()> {
        if self.taken.get() {
            return Ok(());
        }
        let detail = self.detail().ending_in(failure);
        self.write(|journal| {
            journal.update(self.op, Status::of(failure), self.returned.get(), &detail)
        })
    }

    fn write(&self, work: impl FnOnce(&Journal) -> Result<()>) -> Result<()> {
        self.log.with_journal(|journal, inode| match inode == self.inode {
            true => journal.together(|| work(journal)),
            false => Err(Failure::internal("The journal was replaced during the call. Try again.")),
        })
    }
}
