//! Requests at the gate: what an approver is shown of a plan, and running what was approved. The
//! asker's view decides what is there; the approver's limits and budget decide what may be done.

mod proposal;
mod reads;
mod sealed;
mod staleness;

use gmail_roles_core::command::ListCommand;
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::{Committed, Outcome, ReadResult};
use gmail_roles_core::{Failure, Reason, Result, Word};
use gmail_roles_storage::journal::Journal;

pub use self::sealed::SealedProposal;
use self::staleness::staleness;
use crate::grant_view::GrantView;
use crate::operation::Operation;
use crate::{HeldGrant, KeyUse, Output, Purpose, Session, Sink};

/// An approver's session, turned to one request.
pub struct Approval<'a> {
    session: &'a Session<'a>,
    word: Word,
    asker: GrantView,
}

/// What came of an approved write.
pub enum Approved {
    /// Gmail has or may have made it, now or earlier under its key.
    Ran(Box<Result<Outcome<Committed>>>),
    NothingDone(Failure),
    /// The plan is no longer what the approver was shown, and this is what has changed.
    Stale(&'static str),
}

impl Session<'_> {
    /// For a request of `word` that was made under `asker`, which may have ended since.
    pub fn approval(&self, word: Word, asker: HeldGrant) -> Result<Approval<'_>> {
        self.check_purpose(Purpose::Command(word))?;
        asker.grant.check_account(Some(&self.actor.account))?;
        Ok(Approval { session: self, word, asker: GrantView::new(self.mailbox.clone(), asker) })
    }
}

impl Approval<'_> {
    /// Makes the plan. `take_up` is called once it has passed the approver's limits, and
    /// `still_wanted` before each call to Gmail.
    pub async fn write(
        &self,
        plan: &Plan,
        key: Option<KeyUse>,
        take_up: impl FnOnce() -> Result<()>,
        still_wanted: &dyn Fn() -> Result<()>,
        sink: &dyn Sink,
    ) -> Result<Approved> {
        let session = self.session;
        let journal = Journal::open_for_writing(&session.gate.state)?;
        let mut operation = Operation::new(session, &journal, self.word.name(), sink);
        // First, since a draft that has gone out under the key is no longer there.
        if let Some(key) = key {
            match operation.claim(key).await.transpose() {
                None => {}
                Some(Err(failure)) if failure.reason != Reason::OutcomeUnknown => {
                    return Err(failure);
                }
                Some(first) => {
                    return take_up().map(|()| Approved::Ran(Box::new(first.map(Outcome::whole))));
                }
            }
        }
        if let Some(why) = session.stop().unless_requested(staleness(plan, &self.asker)).await? {
            return Ok(Approved::Stale(why));
        }
        let checked = session.stop().unless_requested(session.check(plan)).await?;
        take_up()?;
        (operation.author, operation.reach) = (Some(&self.asker.held), Some(&self.asker));
        operation.still_wanted = still_wanted;
        Ok(match operation.commit_alone(&checked).await {
            Err(failure) if !operation.touched_mail() => Approved::NothingDone(failure),
            outcome => Approved::Ran(Box::new(outcome)),
        })
    }

    /// Reads in the asker's view, on the approver's budget.
    pub async fn read(
        &self,
        command: &ListCommand,
        sink: &dyn Sink,
    ) -> Result<Outcome<ReadResult>> {
        self.session.check_purpose(Purpose::Command(command.word()))?;
        let output = Output::new(self.session, sink);
        let unmasked = self.session.check_unmasking(command)?.then(|| self.asker.unmasked());
        let view = unmasked.as_ref().unwrap_or(&self.asker);
        let read = self.session.gate.handlers.read.read(command, view, &output);
        self.session.stop().unless_requested(read).await
    }
}
