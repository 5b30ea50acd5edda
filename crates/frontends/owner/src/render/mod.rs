//! Results as text. Whatever came from mail or from an agent passes through `printable`.

mod grants;
mod journal;
mod margin;
mod requests;

use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::result::Reply;
use serde_json::Value;

pub(crate) use self::requests::{decision, request};

pub(crate) fn of(command: &ManageCommand) -> fn(&Reply) -> String {
    match command {
        ManageCommand::Grant(_) => grants::granted,
        ManageCommand::Grants => grants::tree,
        ManageCommand::Revoke { .. } => grants::revoked,
        ManageCommand::Graph { .. } => {
            |graph| format!("{:#}\n", Value::Object(graph.fields.clone()))
        }
        ManageCommand::Log(_) => journal::log,
        ManageCommand::Undo(_) => journal::undo,
        ManageCommand::Requests { .. } => requests::queue,
        ManageCommand::Approve { .. } | ManageCommand::Deny { .. } => decision,
    }
}

pub(crate) fn list<'a>(reply: &'a Reply, field: &str) -> &'a [Value] {
    reply.fields.get(field).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
