//! Changing labels on the MCP route, which has no bulk call and no history. Its tools for whole
//! threads are never used: they would reach mail that arrives meanwhile, and mail that it withholds.

use std::cell::RefCell;

use futures_util::StreamExt;
use gmail_roles_core::plan::{Relabel, Target};
use gmail_roles_core::result::{ChangeStatus, Changed, Outcome};
use gmail_roles_core::{Exit, Failure, LabelId, Reason, Result};
use gmail_roles_google::CallError;
use gmail_roles_mailbox::{Depth, View};
use gmail_roles_storage::journal::LabelChange;
use jiff::Timestamp;

use super::tally::{Tally, unconfirmed};
use super::{BulkChange, Delta, Fate};
use crate::Permit;

/// One of Google's pages. A grant's targets are looked at again before each further chunk.
const CHUNK: usize = 50;
const CALLS_AT_ONCE: usize = 10;

/// `call` makes one message's change, and gives its labels afterwards if Google tells them.
pub async fn one_by_one(
    plan: &Relabel,
    permit: &Permit<'_>,
    call: impl AsyncFn(&LabelChange) -> Result<Option<Vec<LabelId>>, CallError>,
) -> Result<Outcome<Changed>> {
    let (delta, targets) = (Delta::from(plan), &plan.selection.targets);
    let mut tally = Tally::of(&plan.selection);
    for (index, whole) in targets.chunks(CHUNK).enumerate() {
        let doubtful = whole.iter().filter(|_| index > 0 && tally.cause.is_none()).collect();
        let chunk = tally.without_hidden(whole, doubtful, permit).await;
        // Undo orders changes by their history ids, and the clock stands in for those.
        let now = Timestamp::now().as_microsecond().unsigned_abs();
        let mut changes: Vec<_> = chunk.iter().map(|target| delta.expected(target, now)).collect();
        let cause = tally.cause.take().or_else(|| permit.expect(&changes).err());
        let (is_journalled, cause) = (cause.is_none(), RefCell::new(cause));
        let calls = changes.iter_mut().map(|change| apply(change, &cause, permit, &call));
        let fates: Vec<_> =
            futures_util::stream::iter(calls).buffered(CALLS_AT_ONCE).collect().await;
        if is_journalled {
            permit.settle(&changes);
        }
        tally.cause = cause.into_inner();
        tally.in_doubt |= changes
            .iter()
            .zip(&fates)
            .any(|(change, fate)| *fate == Fate::Failed && change.status != ChangeStatus::NotDone);
        chunk.iter().zip(fates).for_each(|(Target { id, .. }, fate)| tally.add(id, fate));
        permit.progress(index * CHUNK + whole.len(), targets.len());
    }
    tally.close()
}

/// Turns the expected change into the one that was made. The first failure stops the others.
async fn apply(
    change: &mut LabelChange,
    cause: &RefCell<Option<Failure>>,
    permit: &Permit<'_>,
    call: &impl AsyncFn(&LabelChange) -> Result<Option<Vec<LabelId>>, CallError>,
) -> Fate {
    let fail = |failure: Failure| {
        // A form must not hide that something went wrong as well.
        let mut cause = cause.borrow_mut();
        cause.take_if(|earlier| {
            earlier.reason == Reason::Approval && failure.reason != Reason::Approval
        });
        cause.get_or_insert(failure);
        Fate::Failed
    };
    if cause.borrow().is_some() {
        change.status = ChangeStatus::NotDone;
        return Fate::Failed;
    }
    let outcome = if change.is_empty() { Ok(None) } else { call(change).await };
    if outcome.as_ref().err().is_none_or(|error| error.maybe_done) {
        permit.touch(1);
    }
    let (after, failure) = match outcome {
        Ok(None) => {
            change.status = ChangeStatus::Done;
            return Fate::Done;
        }
        Ok(Some(after)) => (after, None),
        Err(CallError { failure, maybe_done: false }) => {
            change.status = ChangeStatus::NotDone;
            return if failure.exit == Exit::NotFound { Fate::NotFound } else { fail(failure) };
        }
        // A form stops a call before it acts, so only the call that leaves Trash or Spam was made.
        Err(CallError { failure, maybe_done: true })
            if failure.reason == Reason::Approval && change.removed.iter().any(LabelId::is_bin) =>
        {
            change.added.clear();
            change.removed.retain(LabelId::is_bin);
            change.status = ChangeStatus::Done;
            return fail(failure);
        }
        Err(CallError { failure, maybe_done: true }) => {
            match permit.mailbox().message(&change.id, Depth::Labels).await {
                Ok(Some(now)) => (now.label_ids, Some(failure)),
                Ok(None) | Err(_) => return fail(failure),
            }
        }
    };
    let expected = change.added.len() + change.removed.len();
    let made = LabelChange {
        added: change.added.iter().filter(|label| after.contains(label)).cloned().collect(),
        removed: change.removed.iter().filter(|label| !after.contains(label)).cloned().collect(),
        after: Some(after),
        status: ChangeStatus::Done,
        ..change.clone()
    };
    // Else it stays expected, as a call that timed out can still land.
    if !made.is_empty() {
        *change = made;
    }
    match change.status == ChangeStatus::Done
        && change.added.len() + change.removed.len() == expected
    {
        true => Fate::Done,
        false => fail(failure.unwrap_or_else(unconfirmed)),
    }
}
