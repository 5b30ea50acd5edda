//! The results of the commands that write.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Exception, is_false};
use crate::plan::{Outgoing, Renaming};
use crate::{Address, DraftId};

/// A write that was journalled and made. An idempotency key stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Committed {
    #[serde(flatten)]
    pub result: WriteResult,
    /// Its entry in the journal.
    pub op: String,
    #[serde(default, skip_serializing_if = "is_false")]
    pub replayed: bool,
    /// What went wrong beside the write itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// What Gmail confirmed of a plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum WriteResult {
    Mail(Written),
    Bulk(Changed),
    Label(NamedLabel),
    DeletedDraft(DeletedDraft),
}

/// The result of a bulk change.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Changed {
    pub counts: Counts,
    pub exceptions: Vec<Exception>,
    /// Set when deleted mail may live on in a cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub warning: Option<String>,
}

/// How the messages of a bulk change fared.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Counts {
    pub done: usize,
    pub not_found: usize,
    pub failed: usize,
}

/// A message that was sent, or saved as a draft.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Written {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft_id: Option<String>,
    pub id: Option<String>,
    pub thread_id: Option<String>,
    // Opens a draft in Gmail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(flatten)]
    pub heading: Heading,
}

/// The addresses and the subject of a message that we wrote.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Heading {
    pub from: Option<Address>,
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    pub bcc: Vec<Address>,
    pub subject: String,
}

impl From<&Outgoing> for Heading {
    fn from(mail: &Outgoing) -> Self {
        Self {
            from: mail.from.clone(),
            to: mail.to.clone(),
            cc: mail.cc.clone(),
            bcc: mail.bcc.clone(),
            subject: mail.subject.clone(),
        }
    }
}

/// A label that was made, renamed or deleted.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NamedLabel {
    pub id: String,
    pub name: String,
    /// Of `label-create`: false if it was there already.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub created: Option<bool>,
    /// Of `label-rename`: those that followed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub sub_labels: Vec<Renaming>,
}

/// The result of `draft-delete`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeletedDraft {
    pub draft_id: DraftId,
}
