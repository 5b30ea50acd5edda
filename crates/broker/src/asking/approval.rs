//! The approver's decision: `approve` and `deny`.

use gmail_roles_core::result::{Reply, envelope, error_object};
use gmail_roles_core::{Failure, Limit, Result};
use serde_json::{Value, json};

use super::running::Approval;
use super::{Work, find, may_decide};
use crate::agents::check_text;
use crate::calls::Context;
use crate::grant::Grant;
use crate::ledger::{Ledger, Request, RequestState};

/// A pending request that this approver may decide, with the grant that it was made under.
fn take_up(
    context: &Context<'_>,
    ledger: &Ledger,
    approver: Option<&Grant>,
    id: &str,
) -> Result<(Request, Grant)> {
    let concerns = |request: &Request| {
        approver.is_none_or(|approver| {
            approver.is_above(&request.lineage) || approver.id == request.asker
        })
    };
    let request = find(ledger, id, concerns)?;
    let grant = ledger.grant(&request.grant)?;
    context.note_even_for_owner(&grant.account);
    context.about(Some(id), ledger.grant(&request.asker)?.name.as_str());
    if let (Some(approver), false) = (approver, may_decide(approver, &request, ledger)?) {
        return Err(approver.refusal(
            Limit::Right,
            "cannot decide this request: it is its own, or left to the owner. Leave it to them.",
        ));
    }
    if request.state == RequestState::Pending {
        Ok((request, grant))
    } else {
        Err(settled(id, request.state))
    }
}

fn settled(id: &str, state: RequestState) -> Failure {
    let fate =
        if state == RequestState::Running { "being run by another approver" } else { state.name() };
    Failure::usage(format!("Request {id} is already {fate}, so nothing was done."))
        .with("state", state.name())
}

/// Fails if someone else has settled it meanwhile.
pub(super) fn leave_pending(
    ledger: &Ledger,
    id: &str,
    to: RequestState,
    result: &Value,
) -> Result<()> {
    if ledger.move_request(id, RequestState::Pending, to, result)? {
        return Ok(());
    }
    Err(settled(id, find(ledger, id, |_| true)?.state))
}

pub(crate) fn deny(
    context: &Context<'_>,
    approver: Option<&Grant>,
    id: &str,
    reason: Option<String>,
) -> Result<Reply> {
    reason.as_deref().map_or(Ok(()), check_text)?;
    context.broker.amend(|ledger| {
        take_up(context, ledger, approver, id)?;
        leave_pending(ledger, id, RequestState::Denied, &json!({"reason": reason}))
    })?;
    Ok(Reply::default().with("request", id).with("state", RequestState::Denied.name()))
}

pub(crate) async fn approve(
    context: &Context<'_>,
    approver: Option<&Grant>,
    id: &str,
) -> Result<Reply> {
    let ((request, grant), work) = context
        .broker
        .ledger(|ledger| Ok((take_up(context, ledger, approver, id)?, ledger.work(id)?)))?;
    let approval = Approval { context, approver, request, grant };
    let reply =
        match work.ok_or_else(|| Failure::internal("The ledger has lost the request's plan."))? {
            Work::Write(plan) => approval.write(&plan).await?,
            Work::Read(command) => approval.read(&command).await?,
            Work::Talk(command) => approval.talk(&command).await?,
            Work::Fail(failure) => return approval.fail(failure),
        };
    Ok(Reply { shortfall: reply.shortfall.clone(), ..Reply::default() }
        .with("op", reply.text("op"))
        .with("request", id)
        .with("state", RequestState::Approved.name())
        .with("result", result_of(&approval.request, Ok(&reply))))
}

/// What the command would have printed.
pub(super) fn result_of(request: &Request, outcome: Result<&Reply, &Failure>) -> Value {
    let (word, command) = (Some(request.word), Some(request.word.name()));
    Value::Object(match outcome {
        Ok(reply) => envelope(None, word, command, reply),
        Err(failure) => error_object(None, word, command, failure),
    })
}

/// A broker that died in mid-approval may have run the plan, so it is never run again. A read
/// gave nobody anything, and waits again.
pub(crate) fn close_interrupted(ledger: &Ledger) -> Result<()> {
    let unknown = Failure::outcome_unknown(
        "The broker stopped while it ran this plan, so it may or may not have happened. The owner can tell from `gmail-roles log` and the mailbox.",
    );
    ledger.requests_in(RequestState::Running)?.iter().try_for_each(|request| {
        let (state, result) = if request.word.is_write() {
            (RequestState::Approved, result_of(request, Err(&unknown)))
        } else {
            (RequestState::Pending, Value::Null)
        };
        ledger.move_request(&request.id, RequestState::Running, state, &result).map(drop)
    })
}
