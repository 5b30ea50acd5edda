//! The only way for a handler to change the mailbox.

use std::cell::Cell;

use gmail_roles_core::{Failure, Result};
use gmail_roles_google::rest::{CallError, Hub, HubResult, Recorder, Repeat, Write};
use gmail_roles_mailbox::{Mailbox, View};
use gmail_roles_storage::journal::{Journal, LabelChange, Op};

use crate::Engine;

/// Exists only for a plan that was checked, paid for and journalled.
pub struct Permit<'a> {
    engine: &'a Engine<'a>,
    journal: &'a Journal,
    op: Op,
    mailbox: Mailbox,
    touched: Cell<usize>,
}

impl<'a> Permit<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>, journal: &'a Journal, op: Op) -> Self {
        // What was begun is confirmed even if the grant ends meanwhile; only writes stop.
        engine.gmail.watch_reads(None);
        Self {
            engine,
            journal,
            op,
            mailbox: Mailbox::new(engine.gmail.clone(), None),
            touched: Cell::new(0),
        }
    }

    pub(crate) fn touched(&self) -> usize {
        self.touched.get()
    }

    /// The mailbox as it is now, for confirming a change.
    pub fn view(&self) -> &dyn View {
        self.mailbox.refresh();
        &self.mailbox
    }

    /// Makes one call that acts on that many messages; a draft or a label counts as one.
    pub async fn write<T>(
        &self,
        write: Write,
        messages: usize,
        call: impl AsyncFn(&Hub, &mut Recorder) -> HubResult<T>,
    ) -> Result<T, CallError> {
        let outcome = self.engine.gmail.write(write, &|| self.engine.may_write(), call).await;
        if outcome.as_ref().err().is_none_or(|error| error.maybe_done) {
            self.touched.set(self.touched.get() + messages);
        }
        outcome
    }

    /// Makes a call that must not be repeated. `how_to_tell` says how to learn an unknown outcome.
    pub async fn write_once<T>(
        &self,
        units: u32,
        upload_bytes: usize,
        how_to_tell: &str,
        call: impl AsyncFn(&Hub, &mut Recorder) -> HubResult<T>,
    ) -> Result<T> {
        let outcome =
            self.write(Write { repeat: Repeat::Never, units, upload_bytes }, 1, call).await;
        outcome.map_err(|CallError { failure, maybe_done }| {
            if !maybe_done {
                return failure;
            }
            Failure::outcome_unknown(format!(
                "{failure} The message was handed over and may or may not have gone through, so do not \
                 repeat the command blindly. {how_to_tell}"
            ))
        })
    }

    /// Makes a repeatable call on one draft or label. If it fails and yet may have worked, `look`
    /// asks the mailbox, and gives the result if it did.
    pub async fn write_or_look<T>(
        &self,
        write: Write,
        call: impl AsyncFn(&Hub, &mut Recorder) -> HubResult<T>,
        look: impl AsyncFnOnce(&dyn View) -> Result<Option<T>>,
    ) -> Result<T> {
        match self.write(write, 1, call).await {
            Err(CallError { failure, maybe_done: true }) => match look(self.view()).await {
                Ok(found) => found.ok_or(failure),
                Err(_) => Err(Failure::outcome_unknown(format!(
                    "{failure} The change may or may not have been made; `labels` or `drafts` tells."
                ))),
            },
            outcome => Ok(outcome?),
        }
    }

    /// Journals changes before the call that makes them.
    pub fn expect(&self, changes: &[LabelChange]) -> Result<()> {
        self.engine.may_write()?;
        self.journal.expect_changes(self.op, changes)
    }

    /// If this fails the expected changes stand, and undo asks Gmail what became of them.
    pub fn settle(&self, changes: &[LabelChange]) {
        let _ = self.journal.settle_changes(self.op, changes);
    }

    pub fn progress(&self, done: usize, total: usize) {
        self.engine.sink.progress(done, total);
    }

    /// Mail that is deleted for good must not live on in any role's cache.
    pub fn purge_caches(&self) -> std::io::Result<()> {
        self.engine.state.purge_mail_cache(&self.engine.actor.account)
    }
}
