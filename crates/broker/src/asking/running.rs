//! Running what was approved, at most once.

use std::cell::RefCell;

use async_trait::async_trait;
use gmail_roles_core::command::{ListCommand, Options, TalkCommand};
use gmail_roles_core::grant::FullName;
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::FileName;
use gmail_roles_core::{Blob, Exit, Failure, Limit, Result};
use gmail_roles_engine::{Guard, Operation, Sink};
use gmail_roles_mailbox::View;
use gmail_roles_storage::journal::Journal;
use serde_json::Value;

use super::approval::{leave_pending, result_of};
use super::staleness::staleness;
use crate::agents::{Footing, deliver};
use crate::calls::Context;
use crate::checker::Checker;
use crate::grant::{Grant, State};
use crate::ledger::{Ledger, Request, RequestState};
use crate::mail::Desk;
use crate::narrow::NarrowView;

const MAX_RESULT_BYTES: usize = 4 << 20;

/// If an approval is refused, or Gmail surely did nothing, the request stays pending.
pub(super) struct Approval<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) approver: Option<&'a Grant>,
    pub(super) request: Request,
    /// The grant that lacked the command.
    pub(super) grant: Grant,
}

impl Approval<'_> {
    fn result(&self, outcome: Result<&Reply, &Failure>) -> Value {
        result_of(&self.request, outcome)
    }

    fn check_command(&self) -> Result<()> {
        self.approver.iter().try_for_each(|approver| approver.check_command(self.request.word))
    }

    fn desk(&self) -> Result<Desk> {
        self.check_command()?;
        let (account, word) = (&self.grant.account, self.request.word);
        Desk::open(self.context, account, self.approver, word, &Options::default())
    }

    fn leave_pending(&self, to: RequestState, result: &Value) -> Result<()> {
        self.context.broker.amend(|ledger| leave_pending(ledger, &self.request.id, to, result))
    }

    /// If this fails the request stays running, which nobody can approve again.
    fn leave_running(&self, to: RequestState, outcome: &Result<Reply>) {
        let id = &self.request.id;
        let _ = self.context.broker.amend(|ledger| {
            if to == RequestState::Pending {
                return ledger.move_request(id, RequestState::Running, to, &Value::Null);
            }
            // What has happened is recorded even if a revocation came meanwhile.
            let result = self.result(outcome.as_ref());
            Ok(ledger.move_request(id, RequestState::Running, to, &result)?
                || ledger.move_request(id, RequestState::Expired, to, &result)?)
        });
    }

    fn gone_stale(&self, why: &str) -> Failure {
        let id = &self.request.id;
        let message =
            format!("Since {id} was made, {why}. Nothing was done; it must be asked for again.");
        Failure::new(Exit::Usage, "stale", message)
    }

    fn stale(&self, why: &str) -> Result<Reply> {
        let failure = self.gone_stale(why);
        self.leave_pending(RequestState::Stale, &self.result(Err(&failure)))?;
        Err(failure)
    }

    pub(super) fn fail(&self, failure: Failure) -> Result<Reply> {
        self.check_command()?;
        self.leave_pending(RequestState::Approved, &self.result(Err(&failure)))?;
        Err(failure)
    }

    pub(super) async fn write(&self, plan: &Plan) -> Result<Reply> {
        let Self { context, approver, request, grant } = self;
        let desk = self.desk()?;
        let narrow = approver.map(|approver| {
            NarrowView::new(context.broker, &desk.mailbox, approver, Some(approver))
        });
        let view = narrow.as_ref().map_or(&desk.mailbox as &dyn View, |narrow| narrow);
        let checker =
            Checker { broker: context.broker, grant: *approver, author: &grant.lineage, view };
        let journal = Journal::open_for_writing(&context.broker.state)?;
        let askers_view = NarrowView::new(context.broker, &desk.mailbox, grant, None);
        if let Some(why) =
            context.stop.unless_requested(staleness(plan, &askers_view, &desk.mailbox)).await?
        {
            return self.stale(why);
        }
        checker.check(plan).await?;

        self.leave_pending(RequestState::Running, &Value::Null)?;
        let guard = UntilRevoked { checker, request: &request.id };
        let engine = desk.engine(context, view, &guard, context.sink);
        let operation = Operation::new(&engine, &journal, request.word.name());
        let outcome = operation.commit(plan).await;
        let ran = outcome.is_ok() || operation.touched_mail();
        let outcome = operation.finish(outcome);
        let state = if ran { RequestState::Approved } else { RequestState::Pending };
        self.leave_running(state, &outcome);
        outcome
    }

    /// Reads in the asker's view, on the approver's budget.
    pub(super) async fn read(&self, command: &ListCommand) -> Result<Reply> {
        let (Context { broker, stop, .. }, desk) = (self.context, self.desk()?);
        let view = NarrowView::new(broker, &desk.mailbox, &self.grant, self.approver);
        let items = Collected::default();
        self.leave_pending(RequestState::Running, &Value::Null)?;
        let read = stop.unless_requested(broker.handlers.list.read(command, &view, &items)).await;
        let (state, outcome) = match (read, self.request.word.items_field()) {
            (Ok(reply), Some(field)) => {
                (RequestState::Approved, Ok(reply.with(field, items.0.take().0)))
            }
            (Ok(reply), None) => (RequestState::Approved, Ok(reply)),
            (Err(failure), _) => match failure.exit {
                Exit::NotFound => {
                    (RequestState::Stale, Err(self.gone_stale("something that it names is gone")))
                }
                // Only the asker can mend it.
                Exit::Usage => (RequestState::Approved, Err(failure)),
                _ => (RequestState::Pending, Err(failure)),
            },
        };
        self.leave_running(state, &outcome);
        outcome
    }

    /// The asker speaks, on the approver's right; a task is the approver's child.
    pub(super) async fn talk(&self, command: &TalkCommand) -> Result<Reply> {
        let sender = self.context.broker.ledger(|ledger| ledger.grant(&self.request.asker))?;
        if sender.state != State::Live {
            return self.stale("the asker's grant has ended");
        }
        let reach = |ledger: &Ledger, right, name: &FullName| match self.approver {
            Some(approver) if !approver.name.covers(name) => {
                ledger.reached(&approver.id, right, name)
            }
            _ => ledger.by_name(name.as_str()),
        };
        let footing = Footing {
            sender: &sender,
            account: &self.grant.account,
            authority: self.approver,
            reach: &reach,
        };
        let settle = |ledger: &Ledger, reply: &Reply| {
            leave_pending(ledger, &self.request.id, RequestState::Approved, &self.result(Ok(reply)))
        };
        let outcome = deliver(self.context, &footing, command, settle).await;
        self.context.about(Some(&self.request.id), sender.name.as_str());
        outcome
    }
}

/// The approver's limits, and a stop before the next write once the asker is revoked.
struct UntilRevoked<'a> {
    checker: Checker<'a>,
    request: &'a str,
}

#[async_trait(?Send)]
impl Guard for UntilRevoked<'_> {
    async fn check(&self, plan: &Plan) -> Result<()> {
        self.checker.check(plan).await
    }

    fn debit(&self, plan: &Plan) -> Result<()> {
        self.checker.debit(plan)
    }

    fn proceed(&self) -> Result<()> {
        let request = self.checker.broker.ledger(|ledger| ledger.request(self.request))?;
        if request.is_some_and(|request| request.state == RequestState::Running) {
            return self.checker.proceed();
        }
        Err(Failure::grant(
            Limit::Revoked,
            "The asker's grant was revoked, which ends its request.",
        ))
    }

    fn settle(&self, plan: &Plan, touched: usize, reply: Option<&Reply>) {
        self.checker.settle(plan, touched, reply);
    }
}

/// The items of a read, with their size.
#[derive(Default)]
struct Collected(RefCell<(Vec<Value>, usize)>);

#[async_trait(?Send)]
impl Sink for Collected {
    async fn item(&self, item: Value) -> Result<()> {
        let (items, bytes) = &mut *self.0.borrow_mut();
        *bytes += item.to_string().len();
        items.push(item);
        if *bytes > MAX_RESULT_BYTES {
            return Err(Failure::too_large(format!(
                "The result passes {MAX_RESULT_BYTES} bytes. Ask for less."
            )));
        }
        Ok(())
    }

    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        Ok(vec![false; files.len()])
    }

    async fn file(&self, _: FileName, _: Option<Blob>) -> Result<()> {
        Err(Failure::internal("A request saves no files."))
    }

    fn progress(&self, _: usize, _: usize) {}
}
