//! The results of `log` and `undo`, and the parts of them that the journal stores.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Fate, is_false};
use crate::command::Unanswered;
use crate::grant::Cap;
use crate::plan::Renaming;
use crate::{
    Address, DraftId, Exit, Failure, Label, LabelId, LimitKind, MessageId, Name, Reason, Role,
};

/// How an operation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Still running, or killed.
    Started,
    Ok,
    Partial,
    Refused,
    Error,
    OutcomeUnknown,
}

impl Status {
    /// For an operation that has ended with this failure, or none.
    pub fn of(failure: Option<&Failure>) -> Self {
        match failure.map(|failure| failure.exit) {
            None => Self::Ok,
            Some(Exit::Partial) => Self::Partial,
            Some(Exit::Refused) => Self::Refused,
            Some(Exit::OutcomeUnknown) => Self::OutcomeUnknown,
            Some(
                Exit::Internal
                | Exit::Usage
                | Exit::Credential
                | Exit::NotFound
                | Exit::RateLimited
                | Exit::Unavailable,
            ) => Self::Error,
        }
    }
}

/// What an operation was about. Never a mail's body. A field with text from mail or from an agent's
/// search must also be among those that the journal forgets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add_labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove_labels: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to: Vec<Address>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cc: Vec<Address>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bcc: Vec<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The host and port that a run was not let through to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Why `watch` made no run for a message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<Unanswered>,
    /// What came of one that it made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fate: Option<Fate>,
    /// The ids that a call named and did not get to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<String>,
    /// The message that was answered or forwarded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<String>,
    /// The label that was renamed or deleted, as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_name: Option<String>,
    /// The sub-labels that were to follow it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sub_labels: Vec<Renaming>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft_id: Option<DraftId>,
    /// The draft's message before the operation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_id: Option<String>,
    /// The message with which undo brought back `replaced_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored_as: Option<String>,
    /// The message, label, request or item that it made or acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The other agent or grant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer: Option<String>,
    /// A dry run, a replay, or a label that was there already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nothing_changed: bool,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The part of a grant that refused it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<LimitKind>,
    #[serde(skip_serializing_if = "is_false")]
    pub dry_run: bool,
    /// Whether its idempotency key had a result already.
    #[serde(skip_serializing_if = "is_false")]
    pub replayed: bool,
    /// What it cost, as a grant's budgets count.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub spent: BTreeMap<Cap, u64>,
    /// The `run --as` that made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// The request that it was done for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// `owner`, or the name of a grant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// Whether `forget` has erased its subject, addresses and query.
    #[serde(skip_serializing_if = "is_false")]
    pub forgotten: bool,
    /// Only of a write, and never in the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
}

impl Detail {
    /// With how the operation ended.
    #[must_use]
    pub fn ending_in(self, failure: Option<&Failure>) -> Self {
        Self {
            reason: failure.map(|failure| failure.reason.clone()),
            limit: failure.and_then(|failure| failure.details.limit.clone()),
            tried: if failure.is_some() || self.dry_run { self.tried } else { Vec::new() },
            ..self
        }
    }

    /// For a write: whether its `id` is that of a message.
    pub fn is_of_mail(&self) -> bool {
        self.subject.is_some() || self.forgotten
    }
}

/// What undo needs to find a write's work if it was killed, or raced with others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// Epoch microseconds, from before it first read the mailbox.
    pub began: i64,
    /// The same, from after its last write. `None` while it runs, and if it was killed.
    pub ended: Option<i64>,
    /// A history id from before it first read the mailbox.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<u64>,
    /// The labels that its calls add to a message that lacks them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add: Vec<LabelId>,
    /// Those that they take away, asked for or not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove: Vec<LabelId>,
    /// A digest of what it writes into a draft.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wording: Option<String>,
}

/// What became of the change to one message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeStatus {
    /// Written before the call; Gmail may or may not have made the change.
    Planned,
    Done,
    NotDone,
    Undone,
}

/// The result of `log`, oldest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Log {
    pub entries: Vec<LogEntry>,
}

/// One operation.
#[derive(Debug, Serialize, Deserialize)]
pub struct LogEntry {
    pub op: String,
    pub time: String,
    pub account: Name,
    pub role: Role,
    pub grant: Option<String>,
    pub grant_id: Option<String>,
    /// For what was done on approval; `grant` is then the one that paid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<String>,
    pub command: String,
    pub status: Status,
    pub count: usize,
    #[serde(flatten)]
    pub detail: Detail,
    /// Only for `log OP`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ids: Option<Vec<String>>,
    /// Only for `log OP`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<LoggedChange>>,
}

/// What an operation did to one message's labels.
#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedChange {
    pub id: MessageId,
    pub added: Vec<LabelId>,
    pub removed: Vec<LabelId>,
    pub status: ChangeStatus,
}

/// The result of `undo`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct UndoReport {
    pub counts: UndoCounts,
    pub exceptions: Vec<Skipped>,
    pub not_undone: Vec<NotUndone>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub dry_run: bool,
    /// The undo's own entry, if it changed anything.
    pub op: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// How many messages, labels and drafts were put back, and how many were not.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct UndoCounts {
    pub restored: usize,
    /// Those that were as before already, since their changes cancel out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unchanged: usize,
    pub skipped: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A message, or the operation on a label or draft, that was not put back.
#[derive(Debug, Serialize, Deserialize)]
pub struct Skipped {
    pub id: String,
    pub status: SkipReason,
}

/// Why undo left something as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    ChangedSince,
    WouldTrash,
    Gone,
    Refused,
}

/// An operation that nothing can take back.
#[derive(Debug, Serialize, Deserialize)]
pub struct NotUndone {
    pub op: String,
    pub command: String,
    pub count: usize,
    pub why: String,
}
