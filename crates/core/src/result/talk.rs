//! The results of requests, and of messages between agents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ShownPlan, is_false};
use crate::grant::FullName;
use crate::{Details, Form, Name, Reason};

/// The result of `request`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Requested {
    pub request: String,
    #[schemars(skip)]
    pub state: &'static str,
    #[serde(skip_serializing_if = "is_false")]
    #[schemars(skip)]
    pub replayed: bool,
}

/// The result of `request-status`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RequestStatus {
    pub request: String,
    pub state: String,
    pub result: Option<Value>,
}

/// The result of `requests`.
#[derive(Debug, Serialize, Deserialize)]
pub struct PendingRequests {
    pub notice: String,
    pub requests: Vec<PendingRequest>,
    /// The requests that could not be read, and so are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A request, for its approver.
#[derive(Debug, Serialize, Deserialize)]
pub struct PendingRequest<Plan = ShownPlan> {
    pub id: String,
    pub from: FullName,
    /// The task that it was made under.
    pub under: Option<FullName>,
    pub account: Name,
    pub time: String,
    pub expires_at: String,
    pub reason: String,
    /// Always true.
    pub reason_is_untrusted: bool,
    pub plan: Plan,
    /// The form that Google wants answered. Only the owner gets such a request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub google: Option<Form>,
}

impl<Plan> PendingRequest<Plan> {
    /// The same request with another form of its plan, and the form that it had.
    pub fn replace_plan<New>(self, new: New) -> (PendingRequest<New>, Plan) {
        let Self {
            id,
            from,
            under,
            account,
            time,
            expires_at,
            reason,
            reason_is_untrusted,
            plan,
            google,
        } = self;
        (
            PendingRequest {
                id,
                from,
                under,
                account,
                time,
                expires_at,
                reason,
                reason_is_untrusted,
                plan: new,
                google,
            },
            plan,
        )
    }
}

/// The result of `approve` and `deny`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Decision {
    /// The journal's entry for an approved write.
    pub op: Option<String>,
    pub request: String,
    pub state: String,
    /// What the approved command would have printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}

/// The result of `approve` and `deny` with several ids.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    pub decisions: Vec<Decision>,
    pub exceptions: Vec<Undecided>,
}

/// A request that could not be decided, or whose plan was only partly done.
#[derive(Debug, Serialize, Deserialize)]
pub struct Undecided {
    pub id: String,
    pub status: Reason,
    pub message: String,
    #[serde(flatten)]
    pub details: Box<Details>,
}

/// The notice, question or task that a command made or acted on.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Posted {
    pub id: String,
}

/// An item of `agent-inbox`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct InboxItem {
    pub id: String,
    #[schemars(with = "String")]
    pub kind: InboxKind,
    pub from: String,
    pub text: String,
    /// Of an answer: the question or task that it ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answers: Option<String>,
    /// Of a task: open or accepted. Of an answer: answered, declined or ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub state: Option<InboxState>,
}

/// What one agent sent another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InboxKind {
    Notify,
    Consult,
    Task,
    Answer,
}

/// How far an item has come. An answer has the state in which it left its question or task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InboxState {
    Told,
    Open,
    Accepted,
    Answered,
    Declined,
    Ended,
}
