//! Running what was approved, at most once.

use std::cell::RefCell;

use async_trait::async_trait;
use gmail_roles_core::command::{ListCommand, Options, TalkCommand};
use gmail_roles_core::grant::FullName;
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::{Committed, Item, Outcome, Posted, Reply};
use gmail_roles_core::wire::FileName;
use gmail_roles_core::{Blob, Exit, Failure, LimitKind, Reason, Result};
use gmail_roles_engine::{Purpose, Session, Sink};
use gmail_roles_policy::{Grant, GrantState};
use gmail_roles_storage::OrLog;
use serde_json::{Value, json};

use super::approval::{leave_pending, result_of};
use crate::ledger::{Ledger, Request, RequestState};
use crate::service::Caller;
use crate::service::agents::{Dispatch, deliver};
use crate::service::context::Context;

const MAX_RESULT_BYTES: usize = 4 << 20;

/// If an approval is refused, or Gmail surely did nothing, the request stays pending.
pub(super) struct Approving<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) approver: &'a Caller,
    pub(super) request: Request,
    /// The grant that lacked the command.
    pub(super) grant: Grant,
}

impl Approving<'_> {
    fn session(&self) -> Result<Session<'_>> {
        let purpose = Purpose::Command(self.request.word);
        self.context.open(self.approver, &self.grant.account, purpose, &Options::default())
    }

    fn leave_pending(&self, to: RequestState, result: &Value) -> Result<()> {
        self.context.ledger.amend(|ledger| leave_pending(ledger, &self.request.id, to, result))
    }

    /// If this fails the request stays running, which nobody can approve again.
    fn leave_running(&self, to: RequestState, outcome: Result<&Reply, &Failure>) {
        let id = &self.request.id;
        let moved = self.context.ledger.amend(|ledger| {
            if to == RequestState::Pending {
                return ledger.move_request(id, RequestState::Running, to, &Value::Null);
            }
            // What has happened is recorded even if a revocation came meanwhile.
            let result = result_of(&self.request, outcome);
            Ok(ledger.move_request(id, RequestState::Running, to, &result)?
                || ledger.move_request(id, RequestState::Expired, to, &result)?)
        });
        moved.or_log("record how a request ended");
    }

    fn gone_stale(&self, why: &str) -> Failure {
        let id = &self.request.id;
        let message =
            format!("Since {id} was made, {why}. Nothing was done; it must be asked for again.");
        Failure::new(Reason::Stale, message)
    }

    fn settle_with<T>(&self, state: RequestState, failure: Failure) -> Result<T> {
        self.leave_pending(state, &result_of(&self.request, Err(&failure)))?;
        Err(failure)
    }

    pub(super) fn fail<T>(&self, failure: Failure) -> Result<T> {
        self.session()?;
        self.settle_with(RequestState::Approved, failure)
    }

    pub(super) async fn write(&self, plan: &Plan) -> Result<Outcome<Committed>> {
        let Self { context, request, grant, .. } = self;
        let session = self.session()?;
        let approval = session.approval(request.word, context.service.held(grant))?;
        if let Some(why) = approval.staleness(plan).await? {
            return self.settle_with(RequestState::Stale, self.gone_stale(why));
        }
        let take_up = || self.leave_pending(RequestState::Running, &Value::Null);
        let still_wanted = || match context.ledger.with(|ledger| ledger.request(&request.id))? {
            Some(Request { state: RequestState::Running, .. }) => Ok(()),
            _ => Err(Failure::grant(
                LimitKind::Revoked,
                "The asker's grant was revoked, which ends its request.",
            )),
        };
        let (outcome, ran) = approval.write(plan, take_up, &still_wanted, context.sink).await?;
        let state = if ran { RequestState::Approved } else { RequestState::Pending };
        self.leave_running(state, outcome.clone().map(Reply::from).as_ref());
        outcome
    }

    pub(super) async fn read(&self, command: &ListCommand) -> Result<Reply> {
        let (session, word, items) = (self.session()?, self.request.word, Collected::default());
        let approval = session.approval(word, self.context.service.held(&self.grant))?;
        self.leave_pending(RequestState::Running, &Value::Null)?;
        let read = approval.read(command, &items).await.map(Reply::from);
        let (state, outcome) = match (read, word.items_field()) {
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
        self.leave_running(state, outcome.as_ref());
        outcome
    }

    /// The asker speaks, on the approver's right; a task is the approver's child.
    pub(super) async fn talk(&self, command: &TalkCommand) -> Result<Posted> {
        let Self { context, approver, request, grant } = self;
        let sender = context.ledger.with(|ledger| ledger.grant(&request.asker))?;
        if sender.state != GrantState::Live {
            return self
                .settle_with(RequestState::Stale, self.gone_stale("the asker's grant has ended"));
        }
        let reach = |ledger: &Ledger, right, name: &FullName| match approver {
            Caller::Holder(holder) if !holder.name.covers(name) => {
                ledger.reached(&holder.id, right, name)
            }
            Caller::Holder(_) | Caller::Owner => {
                ledger.by_name(name.as_str())?.map(|found| ledger.grant(&found.id)).transpose()
            }
        };
        let dispatch =
            Dispatch { sender: &sender, acting: grant, authority: approver, reach: &reach };
        let settle = |ledger: &Ledger, posted: &Posted| {
            let result = result_of(request, Ok(&Reply::of(posted)));
            leave_pending(ledger, &request.id, RequestState::Approved, &result)
        };
        let outcome = deliver(context, &dispatch, command, settle).await;
        context.about(Some(&request.id), sender.name.as_str());
        outcome
    }
}

/// The items of a read, with their size.
#[derive(Default)]
struct Collected(RefCell<(Vec<Value>, usize)>);

#[async_trait(?Send)]
impl Sink for Collected {
    async fn item(&self, item: Item) -> Result<()> {
        let ((items, bytes), item) = (&mut *self.0.borrow_mut(), json!(item));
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
