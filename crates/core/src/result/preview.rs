//! A plan as `--dry-run` shows it, and as an approver is shown it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::{Attachment, Exception, Heading, Reply, Row, is_false};
use crate::command::is_unset;
use crate::grant::{FullName, LimitArgs};
use crate::plan::Renaming;
use crate::{Address, DraftId, Label, Role, ThreadId};

/// The result of `--dry-run`.
#[derive(Debug, Serialize)]
pub struct DryRun {
    #[serde(flatten)]
    pub preview: Preview,
    /// Always true.
    pub dry_run: bool,
    /// The fields that were emptied, because the grant may not read them for nothing.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub withheld: &'static [&'static str],
    /// What the write would cost of Google's requests for the day, on the MCP route.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub daily_requests_needed: Option<usize>,
}

/// What a plan would do.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Preview {
    Bulk(BulkPreview),
    Mail(MailPreview),
    NewLabel {
        name: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    RenamedLabel {
        label: Label,
        name: String,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        sub_labels: Vec<Renaming>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    DeletedLabel {
        label: Label,
    },
    DeletedDraft {
        draft_id: DraftId,
        subject: String,
    },
}

/// What a bulk change would do.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BulkPreview {
    pub count: usize,
    pub add_labels: Vec<String>,
    pub remove_labels: Vec<String>,
    pub sample: Vec<Row>,
    pub exceptions: Vec<Exception>,
}

/// What would be sent or saved.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MailPreview {
    #[serde(flatten)]
    pub heading: Heading,
    pub thread_id: Option<ThreadId>,
    pub attachments: Vec<Attachment>,
    pub size: usize,
    /// The draft that is replaced or sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub draft_id: Option<DraftId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub warnings: Vec<String>,
}

/// The `plan` of a request. Pending requests store it, so its JSON may only be added to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShownPlan {
    /// A role's word, or `undo`, `grant`, `run` or `approve` where one of Google's forms stopped it.
    pub command: String,
    #[serde(flatten)]
    pub proposal: Proposal,
    /// Whether mail was left out, because the approver may not read it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub withheld: bool,
}

/// What approving a request would do. No variant takes another's fields, so a damaged one is an
/// error and never a milder plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Proposal {
    Bulk(BulkProposal),
    Mail(Box<MailProposal>),
    NewLabel {
        name: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    RenamedLabel {
        label: Label,
        name: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        sub_labels: Vec<Renaming>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    },
    DeletedLabel {
        label: Label,
        /// How many messages would lose it.
        #[serde(skip_serializing_if = "Option::is_none")]
        messages: Option<usize>,
    },
    DeletedDraft {
        draft_id: DraftId,
        subject: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        destroys: Option<Box<DraftContent>>,
    },
    /// A command as it was typed: a read, or a write that is known to fail.
    Typed {
        arguments: Vec<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        fails: Option<String>,
        /// The messages whose secrets a `read --unmask` would give away, still masked.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        unmasks: Vec<Row>,
    },
    /// A notice, a question or a task.
    Talk {
        agent: FullName,
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        role: Option<Role>,
        #[serde(skip_serializing_if = "Option::is_none", serialize_with = "given_options")]
        limits: Option<Box<LimitArgs>>,
    },
    /// The approver may know nothing of it.
    Unseen {},
}

fn given_options<S: Serializer>(limits: &Option<Box<LimitArgs>>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(Reply::of(limits).fields.into_iter().filter(|(_, value)| !is_unset(value)))
}

/// A bulk change, for an approver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BulkProposal {
    pub count: usize,
    pub add_labels: Vec<String>,
    pub remove_labels: Vec<String>,
    /// Who sent the messages, the most frequent first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_sender: Option<Vec<SenderCount>>,
    /// How many messages, picked at random, `by_sender` counts, where that is not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<Vec<Row>>,
    pub exceptions: Vec<Exception>,
}

/// How many messages of a plan one address sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SenderCount {
    /// Empty for messages that name no sender.
    pub email: String,
    pub count: usize,
}

/// A message to send or save, for an approver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MailProposal {
    #[serde(flatten)]
    pub preview: MailPreview,
    pub reply_to: Vec<Address>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// The text of the HTML form, where it says something else.
    pub html_body: Option<String>,
    pub html_source: Option<String>,
    pub hidden_chars: usize,
    /// Whether more would leave than is shown.
    pub truncated: bool,
    /// The draft that it overwrites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<DraftContent>,
}

/// A draft that a plan would overwrite or destroy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DraftContent {
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    pub bcc: Vec<Address>,
    pub subject: String,
    pub body: String,
    /// Whether the body is longer than is shown.
    pub truncated: bool,
    pub attachments: Vec<Attachment>,
}
