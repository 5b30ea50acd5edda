//! Asking for one command that a grant lacks. The grant itself never grows.

mod approval;
mod planning;
mod queue;
mod request;
mod running;
mod staleness;

use gmail_roles_core::command::{ListCommand, TalkCommand};
use gmail_roles_core::plan::Plan;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result, Word};
use serde::{Deserialize, Serialize};

pub(crate) use self::approval::{approve, close_interrupted, deny};
pub(crate) use self::queue::pending;
pub(crate) use self::request::{request, status};
use crate::grant::Grant;
use crate::ledger::{Ledger, Request};

/// What approval will run.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Work {
    Write(Box<Plan>),
    Read(Box<ListCommand>),
    Talk(TalkCommand),
    /// A failure that would tell the asker about mail, so it waits for approval like a result.
    Fail(Failure),
}

/// Another's request answers as one that does not exist.
fn find(ledger: &Ledger, id: &str, is_theirs: impl FnOnce(&Request) -> bool) -> Result<Request> {
    let found = ledger.request(id)?.filter(is_theirs);
    found.ok_or_else(|| Failure::not_found(format!("You have no request '{:.80}'.", printable(id))))
}

/// The owner (`None`), or an ancestor of the grant. Under a task the asker can itself be one.
fn may_decide(approver: Option<&Grant>, request: &Request, ledger: &Ledger) -> Result<bool> {
    let Some(approver) = approver else { return Ok(true) };
    let is_askers_own = approver.lineage.starts_with(&ledger.grant(&request.asker)?.lineage);
    Ok(approver.is_above(&request.lineage) && !request.owner_only && !is_askers_own)
}

fn holds_any(grant: &Grant, words: &[Word]) -> bool {
    words.iter().any(|word| grant.limits().commands.contains(word))
}
