//! The commands on grants, requests and the journal.

use gmail_roles_cli::broker::Broker;
use gmail_roles_core::command::{ManageCommand, Operations, Options, UndoArgs};
use gmail_roles_core::result::{Reply, Revoked, map_failure};
use gmail_roles_core::wire::Call;
use gmail_roles_core::{Exit, Failure, Name, Reason, Result, Seconds};
use gmail_roles_engine::{Discard, Gate, Principal, Purpose};
use gmail_roles_google::Stop;
use gmail_roles_storage::revocations::Marker;
use jiff::Timestamp;

use crate::context::Context;
use crate::decide::several;
use crate::handover::complete;
use crate::link::broker;
use crate::log::whole_log;

/// The owner's `undo` and `revoke` work without a broker.
pub(crate) async fn manage(
    command: ManageCommand,
    context: &Context,
    stop: &Stop,
) -> Result<Reply> {
    match command {
        ManageCommand::Log(args) => whole_log(args, context, stop).await,
        ManageCommand::Undo(args) if !context.is_under_grant() => {
            undo_as_owner(&args, None, context, stop).await
        }
        ManageCommand::Revoke { ref grant, .. } if !context.is_under_grant() => {
            let by_marker = |cause| revoke_by_marker(grant.as_deref(), context, cause);
            let broker = match broker(&context.environment) {
                Ok(broker) => broker,
                Err(cause) => return by_marker(cause),
            };
            match call(&broker, command.clone(), stop).await {
                Err(cause) if matches!(cause.exit, Exit::Unavailable | Exit::OutcomeUnknown) => {
                    by_marker(cause)
                }
                answer => answer,
            }
        }
        command => through_broker(command, context, stop).await,
    }
}

/// Leaves out the operations that began after `until`.
pub(crate) async fn undo_as_owner(
    args: &UndoArgs,
    until: Option<Timestamp>,
    context: &Context,
    stop: &Stop,
) -> Result<Reply> {
    let gate = Gate::new(context.owners_state()?, context.handlers, &context.environment);
    let lineage = lineage(&gate, &args.operations);
    let open = |account: &Name, options: &Options| {
        let session = gate.open(Principal::Owner, account, Purpose::Undo, options, stop)?;
        context.owner.iter().for_each(|person| session.ask(person.clone()));
        Ok(session)
    };
    let undone = gate.undo(&Principal::Owner, args, lineage, until, &Discard, open).await;
    let explain =
        |failure: Failure| match failure.is_due_to(&Reason::Approval) && context.owner.is_none() {
            true => failure.and("To answer it, run the same `undo` after `gmail-roles allow --`."),
            false => failure,
        };
    map_failure(undone, explain).map(Reply::from)
}

async fn through_broker(
    mut command: ManageCommand,
    context: &Context,
    stop: &Stop,
) -> Result<Reply> {
    use ManageCommand as M;
    if let M::Grant(args) = &mut command {
        args.offer.account = context.environment.named_account(args.offer.account.take())?;
    }
    let broker = &broker(&context.environment)?;
    let ids = |first: &String, more: &[String]| [std::slice::from_ref(first), more].concat();
    match &command {
        M::Grant(args) => {
            complete(call(broker, command.clone(), stop).await?, &broker.socket, args.mcp_config)
        }
        M::Rotate { mcp_config, .. } => {
            complete(call(broker, command.clone(), stop).await?, &broker.socket, *mcp_config)
        }
        M::Approve { id, more, choice, .. } if !more.is_empty() => {
            let one = |id| M::Approve { id, more: Vec::new(), choice: choice.clone(), shown: None };
            several(ids(id, more), one, broker, stop).await
        }
        M::Deny { id, more, reason } if !more.is_empty() => {
            let one = |id| M::Deny { id, more: Vec::new(), reason: reason.clone() };
            several(ids(id, more), one, broker, stop).await
        }
        _ => call(broker, command, stop).await,
    }
}

pub(crate) async fn call(broker: &Broker, command: ManageCommand, stop: &Stop) -> Result<Reply> {
    broker.call(&Call::Manage(command), Seconds::DEFAULT_TIMEOUT.duration(), &Discard, stop).await
}

/// Whichever broker gets to run reads the marker first. `grant` is missing for `--all`.
fn revoke_by_marker(grant: Option<&str>, context: &Context, cause: Failure) -> Result<Reply> {
    if let Err(error) = Marker::leave(&context.owners_state()?, grant) {
        return Err(cause.and(&format!(
            "Nor could the revocation be noted for the next broker ({error}), so revoke again once one starts."
        )));
    }
    let warning = format!(
        "No broker answered, so the name was not checked. The revocation is noted, and a broker applies it as soon as one runs. {cause}"
    );
    Ok(Reply::of(Revoked { revoked: Vec::new(), durable: true, warnings: vec![warning] }))
}

/// The ledger knows a grant that has done nothing yet, and which namesake is the live one.
pub(crate) fn lineage(gate: &Gate, which: &Operations) -> Option<String> {
    gmail_roles_broker::lineage(&gate.state, which.grant.as_deref()?)
}
