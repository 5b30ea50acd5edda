//! Making a bulk change, and learning what Gmail did. It skips unknown ids in silence, and a failed
//! call may have worked, so its answer proves nothing: history does, and failing that a fresh look.

use gmail_roles_core::plan::{Selection, Target};
use gmail_roles_core::result::{Changed, Counts, Exception, Reply};
use gmail_roles_core::{Failure, LabelId, MessageId, Result};
use gmail_roles_engine::Permit;
use gmail_roles_google::rest::CallError;
use gmail_roles_mailbox::{History, history_since, probe};
use gmail_roles_storage::journal::{LabelChange, Standing};

/// Half of what Gmail takes, so that a pause or a revocation bites twice as soon.
const CHUNK: usize = 500;

/// One kind of change to many messages.
#[expect(async_fn_in_trait, reason = "a command stays on one thread")]
pub trait BulkChange {
    /// What it should do to this message.
    fn expected(&self, target: &Target, cursor: u64) -> LabelChange;

    async fn call(&self, targets: &[Target], permit: &Permit<'_>) -> Result<(), CallError>;

    /// What history shows that it did, if that is all that was expected.
    fn witnessed(&self, expected: &LabelChange, history: &History) -> Option<LabelChange>;

    /// The labels that [`BulkChange::fate`] needs to know of.
    fn labels(&self) -> Vec<LabelId>;

    /// Judges a fresh look at the message, which is `None` when it is gone.
    fn fate(&self, now: Option<&Target>) -> Fate;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Done,
    NotFound,
    Failed,
}

struct Tally {
    done: usize,
    exceptions: Vec<Exception>,
    cause: Option<Failure>,
    /// Whether a call may have worked without our learning of it.
    in_doubt: bool,
}

pub async fn in_chunks(
    change: &impl BulkChange,
    selection: &Selection,
    permit: &Permit<'_>,
) -> Result<Reply> {
    let mut tally = Tally { done: 0, exceptions: Vec::new(), cause: None, in_doubt: false };
    selection.missing.iter().for_each(|id| tally.add(id, Fate::NotFound));
    // What others have done since the plan was made, to messages whose turn is still to come.
    let mut meanwhile = History::starting_at(selection.cursor);
    for (index, chunk) in selection.targets.chunks(CHUNK).enumerate() {
        let fates = match tally.cause {
            None => apply(change, chunk, &mut meanwhile, &mut tally, permit).await,
            Some(_) => vec![Fate::Failed; chunk.len()],
        };
        chunk.iter().zip(fates).for_each(|(target, fate)| tally.add(&target.id, fate));
        permit.progress(index * CHUNK + chunk.len(), selection.targets.len());
    }
    tally.close()
}

async fn apply(
    change: &impl BulkChange,
    chunk: &[Target],
    meanwhile: &mut History,
    tally: &mut Tally,
    permit: &Permit<'_>,
) -> Vec<Fate> {
    let expect = |target| change.expected(&brought_up_to_date(target, meanwhile), meanwhile.latest);
    let mut changes: Vec<_> = chunk.iter().map(expect).collect();
    let mut fates = vec![Fate::Failed; chunk.len()];
    if let Err(failure) = permit.expect(&changes) {
        tally.cause = Some(failure);
        return fates;
    }
    let error = change.call(chunk, permit).await.err();
    if let Some(CallError { failure, maybe_done: false }) = error {
        changes.iter_mut().for_each(|change| change.standing = Standing::NotDone);
        permit.settle(&changes);
        tally.cause = Some(failure);
        return fates;
    }

    if let Ok(Some(history)) = history_since(permit.view(), meanwhile.latest).await {
        for (expected, fate) in changes.iter_mut().zip(&mut fates) {
            // That nothing shows proves a message's state only if the call went through.
            if let Some(seen) = change
                .witnessed(expected, &history)
                .filter(|seen| error.is_none() || seen.after.is_some())
                .filter(|seen| !meanwhile.was_deleted(&seen.id))
            {
                (*expected, *fate) = (seen, Fate::Done);
            }
        }
        meanwhile.extend(history, chunk.iter().map(|target| &target.id));
    }
    let open: Vec<_> = changes
        .iter()
        .filter(|it| it.standing == Standing::Planned)
        .map(|it| it.id.clone())
        .collect();
    let look = probe(permit.view(), &open, &change.labels(), None).await;
    for (expected, fate) in changes.iter_mut().zip(&mut fates) {
        if let (Standing::Planned, Ok(found)) = (expected.standing, &look) {
            *fate = change.fate(found.get(&expected.id));
            expected.standing = match fate {
                Fate::Done => Standing::Done,
                Fate::NotFound => Standing::NotDone,
                // A call that timed out can still land.
                Fate::Failed => Standing::Planned,
            };
        }
    }
    permit.settle(&changes);
    if fates.contains(&Fate::Failed) {
        tally.in_doubt = look.is_err() || error.is_none();
        let unconfirmed = || {
            Failure::unavailable(
                "Gmail took the change but does not show it; another program may have reversed it.",
            )
        };
        tally.cause = Some(error.map(Failure::from).or(look.err()).unwrap_or_else(unconfirmed));
    }
    fates
}

fn brought_up_to_date(target: &Target, history: &History) -> Target {
    let mut target = target.clone();
    for event in history.of(&target.id) {
        target.held.retain(|label| !event.removed.contains(label));
        target.held.extend(event.added.iter().cloned());
    }
    target
}

impl Tally {
    fn add(&mut self, id: &MessageId, fate: Fate) {
        let status = match fate {
            Fate::Done => return self.done += 1,
            Fate::NotFound => "not_found",
            Fate::Failed => "failed",
        };
        self.exceptions.push(Exception { id: id.clone(), status });
    }

    fn close(self) -> Result<Reply> {
        let Self { done, exceptions, cause, in_doubt } = self;
        let failed = exceptions.iter().filter(|exception| exception.status == "failed").count();
        let not_found = exceptions.len() - failed;
        let cause = cause.or_else(|| {
            exceptions.first().map(|first| gmail_roles_mailbox::no_such_message(&first.id))
        });
        let shortfall = match cause {
            Some(cause) if done == 0 && !in_doubt => return Err(cause),
            Some(cause) => {
                let summary = format!(
                    "{done} done, {not_found} not found, {failed} failed or unconfirmed; `exceptions` names them. \
                     Repeating the command is safe."
                );
                Some(Failure::partial_because(&summary, cause))
            }
            None => None,
        };
        Ok(Reply {
            shortfall,
            ..Reply::of(Changed { counts: Counts { done, not_found, failed }, exceptions })
        })
    }
}
