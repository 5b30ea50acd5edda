//! The commands on grants, requests and the journal.

use gmail_roles_cli::broker::Broker;
use gmail_roles_core::command::{GrantArgs, ManageCommand, Operations, Options};
use gmail_roles_core::result::{Granted, Reply, Revoked, map_failure};
use gmail_roles_core::wire::{Call, HANDLE_VARIABLE, SOCKET_VARIABLE};
use gmail_roles_core::{Exit, Failure, Name, Reason, Result, Seconds};
use gmail_roles_engine::{Discard, Gate, Principal, Purpose};
use gmail_roles_google::Stop;
use gmail_roles_storage::revocations::Marker;
use serde_json::json;

use crate::context::Context;
use crate::link::{broker, sibling};
use crate::log::whole_log;

/// The owner's `undo` and `revoke` work without a broker.
pub(crate) async fn manage(
    command: ManageCommand,
    context: &Context,
    stop: &Stop,
) -> Result<Reply> {
    let gate = || {
        Ok::<_, Failure>(Gate::new(context.owners_state()?, context.handlers, &context.environment))
    };
    match command {
        ManageCommand::Log(args) => whole_log(args, context, stop).await,
        ManageCommand::Undo(args) if !context.is_under_grant() => {
            let gate = gate()?;
            let lineage = lineage(&gate, &args.operations);
            let open = |account: &Name, options: &Options| {
                let session = gate.open(Principal::Owner, account, Purpose::Undo, options, stop)?;
                context.owner.iter().for_each(|person| session.ask(person.clone()));
                Ok(session)
            };
            let undone = gate.undo(&Principal::Owner, &args, lineage, None, &Discard, open).await;
            let explain = |failure: Failure| match failure.is_due_to(&Reason::Approval)
                && context.owner.is_none()
            {
                true => {
                    failure.and("To answer it, run the same `undo` after `gmail-roles allow --`.")
                }
                false => failure,
            };
            map_failure(undone, explain).map(Reply::from)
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
        ManageCommand::Grant(args) => grant(args, context, stop).await,
        command => call(&broker(&context.environment)?, command, stop).await,
    }
}

async fn call(broker: &Broker, command: ManageCommand, stop: &Stop) -> Result<Reply> {
    broker.call(&Call::Manage(command), Seconds::DEFAULT_TIMEOUT.duration(), &Discard, stop).await
}

async fn grant(mut args: Box<GrantArgs>, context: &Context, stop: &Stop) -> Result<Reply> {
    args.offer.account = context.environment.named_account(args.offer.account.take())?;
    let server = args.mcp_config.then(|| sibling(args.offer.role.executable())).transpose()?;
    let broker = broker(&context.environment)?;
    let reply =
        call(&broker, ManageCommand::Grant(args), stop).await?.with("socket", &broker.socket);
    let Some(server) = server else { return Ok(reply) };
    let Granted { grant, .. } = reply.parse()?;
    let env = json!({HANDLE_VARIABLE: grant.handle, SOCKET_VARIABLE: broker.socket});
    Ok(reply.with("mcp", json!({"command": server, "args": ["mcp"], "env": env})))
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
