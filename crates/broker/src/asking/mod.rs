//! Asking for one command that a grant lacks. The grant itself never grows.

mod approval;
mod request;
mod staleness;

use gmail_roles_core::command::{ListCommand, TalkCommand};
use gmail_roles_core::plan::Plan;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result};
use serde::{Deserialize, Serialize};

pub(crate) use self::approval::{approve, close_interrupted, deny, pending};
pub(crate) use self::request::{request, status};
use crate::ledger::{Ledger, Request};

/// What approval will run.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Work {
    Write(Box<Plan>),
    Read(Box<ListCommand>),
    Talk(TalkCommand),
}

/// Another's request answers as one that does not exist.
fn find(ledger: &Ledger, id: &str, is_theirs: impl FnOnce(&Request) -> bool) -> Result<Request> {
    let found = ledger.request(id)?.filter(is_theirs);
    found.ok_or_else(|| Failure::not_found(format!("You have no request '{:.80}'.", printable(id))))
}
