//! The commands on grants, requests and the journal.

use gmail_roles_cli::broker::{Discard, under_grant};
use gmail_roles_core::command::{ManageCommand, Operations};
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::{Call, HANDLE_VARIABLE, SOCKET_VARIABLE};
use gmail_roles_core::{Result, Role, Seconds};
use gmail_roles_engine::{Handlers, Unguarded};
use gmail_roles_google::rest::Stop;
use gmail_roles_storage::StateFolder;
use gmail_roles_undo::{Standpoint, Undoer};
use serde_json::json;

use crate::link::{broker, sibling};

/// The owner's `log` and `undo` need no broker.
pub(crate) async fn manage(
    mut command: ManageCommand,
    handlers: Handlers,
    stop: &Stop,
) -> Result<Reply> {
    match &mut command {
        ManageCommand::Log(args) if !under_grant() => {
            let state = StateFolder::locate()?;
            gmail_roles_undo::log(&state, args, &owners_standpoint(&state, &args.operations))
        }
        ManageCommand::Undo(args) if !under_grant() => {
            let state = &StateFolder::locate()?;
            let from = owners_standpoint(state, &args.operations);
            let undoer = Undoer {
                state,
                handlers,
                from,
                widest_role: Role::Admin,
                guard: &Unguarded,
                sink: &Discard,
                stop: stop.clone(),
            };
            gmail_roles_undo::undo(args, &undoer).await
        }
        ManageCommand::Grant(args) => {
            args.offer.account = StateFolder::named_account(args.offer.account.take())?;
            let server =
                args.mcp_config.then(|| sibling(args.offer.role.executable())).transpose()?;
            let broker = broker()?;
            let reply = broker
                .call(&Call::Manage(command), Seconds::DEFAULT_TIMEOUT.duration(), &Discard, stop)
                .await?;
            let handle = reply.fields.get("grant").map(|grant| grant["handle"].clone());
            let reply = reply.with("socket", &broker.socket);
            let Some(server) = server else { return Ok(reply) };
            let env = json!({HANDLE_VARIABLE: handle, SOCKET_VARIABLE: broker.socket});
            Ok(reply.with("mcp", json!({"command": server, "args": ["mcp"], "env": env})))
        }
        _ => {
            broker()?
                .call(&Call::Manage(command), Seconds::DEFAULT_TIMEOUT.duration(), &Discard, stop)
                .await
        }
    }
}

/// The ledger knows a grant that has done nothing yet, and which namesake is the live one.
fn owners_standpoint(state: &StateFolder, which: &Operations) -> Standpoint {
    let lineage =
        which.grant.as_deref().and_then(|grant| gmail_roles_broker::lineage(state, grant));
    Standpoint { holder: None, lineage }
}
