//! Results as text. Whatever came from mail or from an agent passes through `printable`.

mod grants;
mod journal;
mod margin;
mod plan;
mod requests;

use gmail_roles_core::Result;
use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::result::Reply;
use gmail_roles_core::text::printable;
use serde_json::json;

pub(crate) use self::journal::log_entry;
pub(crate) use self::requests::{decision, form, in_local_time, request};

pub(crate) fn of(command: &ManageCommand) -> fn(&Reply) -> Result<String> {
    match command {
        ManageCommand::Grant(_) => |reply| reply.parse().map(grants::granted),
        ManageCommand::Grants => |reply| reply.parse().map(grants::tree),
        ManageCommand::Revoke { .. } => |reply| reply.parse().map(grants::revoked),
        ManageCommand::Graph { .. } => |graph| Ok(format!("{:#}\n", json!(graph.fields))),
        // Its entries are shown as they come.
        ManageCommand::Log(_) => |_| Ok(String::new()),
        ManageCommand::Undo(_) => |reply| reply.parse().map(journal::undo),
        ManageCommand::Requests { .. } => |reply| in_local_time(reply).map(requests::queue),
        ManageCommand::Approve { .. } | ManageCommand::Deny { .. } => decision,
    }
}

/// A line for each warning.
pub(crate) fn notes(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("Note: {}\n", printable(warning))).collect()
}
