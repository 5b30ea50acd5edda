//! Asking for one command that a grant lacks. The grant itself never grows.

mod approval;
mod collected;
mod google;
mod planning;
mod queue;
mod request;
mod running;

use gmail_roles_core::command::{ListCommand, MailCommand, Options, TalkCommand, UndoArgs};
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::Detail;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result};
use gmail_roles_engine::{KeyUse, Purpose, attempt};
use gmail_roles_google::mcp::StoppedCall;
use serde::{Deserialize, Serialize};

pub(super) use self::approval::{approve, close_interrupted, deny};
use self::google::Waiting;
pub(super) use self::google::{AllowedReads, LookUp, SeenByOwner, run_mail, undo};
pub use self::queue::fingerprint;
pub(super) use self::queue::pending;
pub(super) use self::request::{request, status};
use self::running::Approving;
use super::Caller;
use crate::ledger::{Ledger, Request};

/// What approval will run.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Work {
    Write(Box<Plan>),
    /// The same under the asker's key, so that it and the asker's own retry are made only once.
    Keyed(Box<Plan>, KeyUse),
    Read(Box<ListCommand>),
    Talk(TalkCommand),
    /// A failure that would tell the asker about mail, so it waits for approval like a result.
    Fail(Failure),
    /// A holder's own call, which Google stopped before it had a plan to write.
    Call(Box<MailCommand>, Options),
    /// A holder's `undo`, which Google stopped.
    Undo(Box<UndoArgs>),
    /// One read of a command that the holder must then run again.
    LookUp(StoppedCall),
    /// Other work, behind one of Google's forms.
    Google(Box<Waiting>),
}

impl Work {
    /// What the journal says of it before it has done anything.
    fn attempt(&self) -> Detail {
        match self {
            Self::Read(command) => attempt(&MailCommand::List((**command).clone())),
            Self::Call(command, options) => Detail { dry_run: options.dry_run, ..attempt(command) },
            _ => Detail::default(),
        }
    }

    fn purpose(&self, approving: &Approving<'_>) -> Result<Purpose> {
        match self {
            Self::Undo(_) => Ok(Purpose::Undo),
            Self::LookUp(_) => Ok(Purpose::LookUp),
            _ => approving.word().map(Purpose::Command),
        }
    }
}

/// Another's request answers as one that does not exist.
fn find(ledger: &Ledger, id: &str, is_theirs: impl FnOnce(&Request) -> bool) -> Result<Request> {
    let found = ledger.request(id)?.filter(is_theirs);
    found.ok_or_else(|| Failure::not_found(format!("You have no request '{:.80}'.", printable(id))))
}

/// The owner, or an ancestor of the grant. Under a task the asker can itself be one.
fn may_decide(approver: &Caller, request: &Request) -> bool {
    match approver {
        Caller::Owner => true,
        Caller::Holder(grant) => {
            let is_askers_own = grant.lineage.starts_with(&request.asker_lineage);
            grant.is_above(&request.lineage) && !request.owner_only && !is_askers_own
        }
    }
}
