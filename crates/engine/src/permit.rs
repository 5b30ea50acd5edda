//! The only way for a handler to change the mailbox.

use std::cell::Cell;
use std::collections::HashSet;

use futures_util::future::join_all;
use gmail_roles_core::plan::Target;
use gmail_roles_core::{Exit, Failure, MessageId, Result};
use gmail_roles_google::rest::{Hub, HubResult, Recorder, Rest, Write, price};
use gmail_roles_google::{CallError, Repeat, Writes};
use gmail_roles_mailbox::Mailbox;
use gmail_roles_storage::journal::{LabelChange, Op};

use crate::check::Checked;
use crate::operation::Operation;

/// Exists only for a plan that was checked, paid for and journalled.
pub struct Permit<'a> {
    operation: &'a Operation<'a>,
    checked: &'a Checked<'a>,
    op: Op,
    mailbox: Mailbox,
    touched: Cell<usize>,
}

/// A permit on its account's route. Each action matches on it, and holds its own calls for each.
pub enum RoutePermit<'a> {
    Rest(RestPermit<'a>),
}

/// Makes the typed calls of google-gmail1 that an action brings along.
pub struct RestPermit<'a> {
    pub permit: &'a Permit<'a>,
    rest: Rest,
}

impl<'a> Permit<'a> {
    pub(crate) fn new(operation: &'a Operation<'a>, checked: &'a Checked<'a>, op: Op) -> Self {
        let connection = &operation.session.connection;
        // What was begun is confirmed even if the grant ends meanwhile; only writes stop.
        connection.watch_reads(None);
        Self {
            operation,
            checked,
            op,
            mailbox: Mailbox::new(connection, None),
            touched: Cell::new(0),
        }
    }

    /// The way to write.
    pub fn route(&self) -> RoutePermit<'_> {
        match self.operation.session.connection.writes() {
            Writes::Rest(rest) => RoutePermit::Rest(RestPermit { permit: self, rest }),
        }
    }

    /// The whole mailbox as it is now, for confirming a change.
    pub fn mailbox(&self) -> &Mailbox {
        gmail_roles_mailbox::View::refresh(&self.mailbox);
        &self.mailbox
    }

    /// Mail that is deleted for good must not live on in any role's cache.
    pub fn purge_caches(&self) -> std::io::Result<()> {
        let session = self.operation.session;
        session.gate.state.purge_mail_cache(&session.actor.account)
    }

    pub(crate) fn touched(&self) -> usize {
        self.touched.get()
    }

    fn may_write(&self) -> Result<()> {
        self.operation.may_write(self.checked)
    }

    /// Those of the targets that the principal would no longer find.
    pub(crate) async fn now_hidden(&self, targets: Vec<&Target>) -> Result<HashSet<MessageId>> {
        match self.operation.reach {
            Some(view) => view.hidden_now(targets).await,
            None => Ok(HashSet::new()),
        }
    }

    /// Journals changes before the call that makes them.
    pub(crate) fn expect(&self, changes: &[LabelChange]) -> Result<()> {
        self.may_write()?;
        self.operation.journal.expect_changes(self.op, changes)
    }

    /// If this fails the expected changes stand, and undo asks Gmail what became of them.
    pub(crate) fn settle(&self, changes: &[LabelChange]) {
        let settled = self.operation.journal.settle_changes(self.op, changes);
        self.operation.warn_unless(settled, "record the confirmed changes in the journal");
    }

    pub(crate) fn progress(&self, done: usize, total: usize) {
        self.operation.sink.progress(done, total);
    }
}

impl RestPermit<'_> {
    /// Makes one call that acts on that many messages; a draft or a label counts as one.
    pub async fn write<T>(
        &self,
        write: Write,
        messages: usize,
        call: impl AsyncFn(&Hub, &mut Recorder) -> HubResult<T>,
    ) -> Result<T, CallError> {
        let outcome = self.rest.write(write, &|| self.permit.may_write(), call).await;
        if outcome.as_ref().err().is_none_or(|error| error.maybe_done) {
            self.permit.touched.set(self.permit.touched() + messages);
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
        look: impl AsyncFnOnce(&Mailbox) -> Result<Option<T>>,
    ) -> Result<T> {
        match self.write(write, 1, call).await {
            Err(CallError { failure, maybe_done: true }) => match look(self.permit.mailbox()).await
            {
                Ok(found) => found.ok_or(failure),
                Err(_) => Err(Failure::outcome_unknown(format!(
                    "{failure} The change may or may not have been made; `labels` or `drafts` tells."
                ))),
            },
            outcome => Ok(outcome?),
        }
    }

    /// Changes labels by the call for `all` the targets, or by one for `each` where that is cheaper.
    pub async fn relabel(
        &self,
        targets: &[Target],
        all: impl AsyncFn(&Hub, &mut Recorder) -> HubResult<()>,
        each: impl AsyncFn(&Hub, &mut Recorder, &MessageId) -> HubResult<()>,
    ) -> Result<(), CallError> {
        if targets.len() >= (price::BULK_WRITE / price::RELABEL_ONE) as usize {
            return self.write(Write::repeatable(price::BULK_WRITE), targets.len(), all).await;
        }
        let calls = targets.iter().map(|target| {
            let call =
                async |hub: &Hub, recorder: &mut Recorder| each(hub, recorder, &target.id).await;
            self.write(Write::repeatable(price::RELABEL_ONE), 1, call)
        });
        let outcomes = join_all(calls).await;
        // A message that has gone is sorted out by the look that follows.
        let needs_a_look =
            |error: &CallError| error.maybe_done || error.failure.exit == Exit::NotFound;
        let maybe_done =
            outcomes.iter().any(|outcome| outcome.as_ref().err().is_none_or(needs_a_look));
        let errors = outcomes.into_iter().filter_map(Result::err);
        errors
            .min_by_key(|error| error.failure.exit == Exit::NotFound)
            .map_or(Ok(()), |error| Err(CallError { maybe_done, ..error }))
    }
}
