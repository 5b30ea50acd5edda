//! Undoing one account's operations, as one operation of its own.

use std::borrow::Borrow;
use std::collections::HashSet;

use gmail_roles_core::command::UndoArgs;
use gmail_roles_core::plan::{ModifyPlan, Plan};
use gmail_roles_core::result::{Miss, Outcome, SkipReason, Skipped, UndoReport, WriteResult};
use gmail_roles_core::{Exit, LimitKind, MessageId, Reason, Result};
use gmail_roles_mailbox::{Labels, View};
use gmail_roles_storage::journal::{Entry, Journal};

use super::labels::{Reversal, changes, reversal};
use super::others::{Back, Walk, has_failed, subject};
use super::{COMMAND, drafts, others, query, reach, renames};
use crate::grant_view::GrantView;
use crate::operation::Operation;
use crate::{Session, Sink};

/// What an undo has done so far.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) report: UndoReport,
    pub(super) touched_mail: bool,
}

/// Opens a session only if there is something to take back.
pub(super) async fn restore<'a, S: Borrow<Session<'a>>>(
    entries: &[Entry],
    args: &UndoArgs,
    open: impl FnOnce() -> Result<S>,
    journal: &Journal,
    sink: &dyn Sink,
    progress: &mut Progress,
) -> Result<()> {
    let mut changes = changes(entries, journal)?;
    let chains = if args.query.is_some() { Vec::new() } else { others::chains(entries) };
    if changes.is_empty() && chains.is_empty() {
        return Ok(());
    }
    let opened = open()?;
    let session: &Session<'_> = opened.borrow();
    // A holder may put back mail that has left its view.
    let within_reach = session.grant_view().map(GrantView::unhidden);
    let view = within_reach.map_or(session.view(), |view| view as &dyn View);
    let mut operation = Operation::new(session, journal, COMMAND, sink);
    operation.reach = within_reach;
    let mut run =
        Restoring { operation: &operation, report: &mut progress.report, restored: HashSet::new() };
    let work = async {
        let planning = async {
            if let Some(query) = &args.query {
                query::narrow(&mut changes, query, &operation).await?;
            }
            let mut reversal = reversal(&changes, args.force, journal, session, view).await?;
            if let Some(own_view) = session.grant_view() {
                reach::keep_within(&mut reversal, own_view, journal).await?;
            }
            Ok(reversal)
        };
        run.labels(session.stop().unless_requested(planning).await?).await?;
        run.chains(&chains, view).await?;
        Result::<()>::Ok(())
    };
    let outcome = work.await;
    operation.finish(outcome.as_ref().err());
    progress.touched_mail |= operation.touched_mail();
    progress.report.warnings.extend(operation.take_warnings());
    let Some(op) = operation.op().map(|op| op.to_string()) else { return outcome };
    progress.report.op = Some(op.clone());
    outcome.map_err(|failure| failure.with("op", op))
}

struct Restoring<'a> {
    operation: &'a Operation<'a>,
    report: &'a mut UndoReport,
    /// The labels and drafts that it has put back.
    restored: HashSet<Option<String>>,
}

/// What came of one plan.
enum Step {
    /// The holder's limits, or the route, do not allow it.
    Refused,
    /// It would be made, but this is a dry run.
    Allowed,
    Made(Box<Outcome<WriteResult>>),
}

impl Restoring<'_> {
    async fn labels(&mut self, reversal: Reversal) -> Result<()> {
        let Reversal { plans, reverses, already_back, skipped, since: _ } = reversal;
        skipped.into_iter().for_each(|(id, why)| self.skip(id, why));
        let mark_undone = |run: &Self, ids: &[MessageId]| {
            let ops = |id| reverses.get(id).into_iter().flatten().map(move |op| (*op, id));
            let undone: Vec<_> = ids.iter().flat_map(ops).collect();
            if run.report.dry_run {
                Ok(())
            } else {
                run.operation.journal.mark_changes_undone(&undone)
            }
        };
        self.report.counts.unchanged += already_back.len();
        mark_undone(self, &already_back)?;
        for relabel in plans {
            let mut ids: Vec<_> =
                relabel.selection.targets.iter().map(|target| target.id.clone()).collect();
            let (missed, shortfall) = match self.step(ModifyPlan::Relabel(relabel)).await? {
                Step::Refused => {
                    ids.into_iter().for_each(|id| self.skip(id, SkipReason::Refused));
                    continue;
                }
                Step::Made(made) => {
                    let missed = if let WriteResult::Bulk(changed) = made.result {
                        changed.exceptions
                    } else {
                        Vec::new()
                    };
                    (missed, made.shortfall)
                }
                Step::Allowed => (Vec::new(), None),
            };
            let left_out: HashSet<_> = missed.iter().map(|exception| &exception.id).collect();
            ids.retain(|id| !left_out.contains(id));
            self.report.counts.restored += ids.len();
            mark_undone(self, &ids)?;
            if let Some(shortfall) =
                shortfall.filter(|_| missed.iter().any(|it| it.status == Miss::Failed))
            {
                return Err(shortfall);
            }
            missed.into_iter().for_each(|exception| self.skip(exception.id, SkipReason::Gone));
        }
        Ok(())
    }

    async fn chains(&mut self, chains: &[Vec<&Entry>], view: &dyn View) -> Result<()> {
        let Operation { session, journal, .. } = self.operation;
        // Taking back one chain may free a name for the next, or take it.
        let mut rehearsed = None;
        for chain in chains {
            if chain.iter().all(|entry| entry.detail.label.is_none()) {
                self.chain(chain, drafts::step_back(chain, journal, view).await?).await?;
                continue;
            }
            let mut labels = match rehearsed.take() {
                Some(labels) => labels,
                None => {
                    session.mailbox.refresh();
                    Labels(session.mailbox.labels().await?.0.clone())
                }
            };
            if let Some(plan) = self.chain(chain, renames::step_back(chain, &labels)).await? {
                renames::rehearse(&plan, &mut labels);
            }
            rehearsed = self.report.dry_run.then_some(labels);
        }
        Ok(())
    }

    /// Gives the plan back if it was made, or would be.
    async fn chain(&mut self, chain: &[&Entry], back: Back) -> Result<Option<ModifyPlan>> {
        let why = match back {
            Back::Nothing => return Ok(None),
            Back::ChangedSince => SkipReason::ChangedSince,
            Back::Already(walk) => {
                self.report.counts.unchanged += 1;
                return self.mark_undone(chain, walk, None).map(|()| None);
            }
            Back::By(plan, walk) => match self.step((*plan).clone()).await {
                Ok(Step::Made(made)) => {
                    made.shortfall.map_or(Ok(()), Err)?;
                    let new_version = match &made.result {
                        WriteResult::Mail(written) => written.id.as_deref(),
                        WriteResult::Bulk(_)
                        | WriteResult::Label(_)
                        | WriteResult::DeletedDraft(_) => None,
                    };
                    self.count_once(chain);
                    return self.mark_undone(chain, walk, new_version).map(|()| Some(*plan));
                }
                Ok(Step::Allowed) => {
                    self.count_once(chain);
                    return Ok(Some(*plan));
                }
                Ok(Step::Refused) => SkipReason::Refused,
                // The old name has been taken since.
                Err(failure) if failure.exit == Exit::Usage => SkipReason::ChangedSince,
                Err(failure) => return Err(failure),
            },
        };
        if let Some(newest) = chain.iter().find(|entry| !has_failed(entry)) {
            self.skip(newest.op, why);
        }
        Ok(None)
    }

    /// A label can go back by several chains.
    fn count_once(&mut self, chain: &[&Entry]) {
        let is_new = self.restored.insert(chain.first().and_then(|entry| subject(entry)));
        self.report.counts.restored += usize::from(is_new);
    }

    fn mark_undone(&self, chain: &[&Entry], walk: Walk, new_version: Option<&str>) -> Result<()> {
        if self.report.dry_run {
            return Ok(());
        }
        let journal = self.operation.journal;
        journal.together(|| {
            chain[..walk.count].iter().enumerate().try_for_each(|(place, entry)| {
                journal.mark_undone(entry.op, new_version.filter(|_| place == walk.earliest))
            })
        })
    }

    /// Only a limit skips a plan. An outage, or the end of the grant, stops the undo.
    async fn step(&self, plan: ModifyPlan) -> Result<Step> {
        let (plan, session) = (Plan::Modify(plan), self.operation.session);
        let ended = [LimitKind::Expired, LimitKind::Revoked];
        match session.stop().unless_requested(session.check(&plan)).await {
            Err(refusal)
                if [Reason::Grant, Reason::Route].contains(&refusal.reason)
                    && !ended.iter().any(|it| refusal.is_limit(it)) =>
            {
                Ok(Step::Refused)
            }
            Err(failure) => Err(failure),
            Ok(_) if self.report.dry_run => Ok(Step::Allowed),
            Ok(checked) => Ok(Step::Made(Box::new(self.operation.commit(&checked).await?))),
        }
    }

    fn skip(&mut self, id: impl ToString, status: SkipReason) {
        self.report.exceptions.push(Skipped { id: id.to_string(), status });
    }
}
