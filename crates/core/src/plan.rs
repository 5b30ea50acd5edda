//! What a write resolves into before it is made. `--dry-run` prints it, the broker checks and
//! debits it, approval stores it, and the journal records it.

use serde::{Deserialize, Serialize};

use crate::{Address, Blob, DraftId, Label, LabelId, MessageId, ThreadId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plan {
    Modify(ModifyPlan),
    Send(SendPlan),
    Delete(DeletePlan),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModifyPlan {
    Relabel(Relabel),
    CreateLabel { name: String },
    RenameLabel { label: Label, name: String },
    CreateDraft { mail: Outgoing },
    UpdateDraft { draft: StoredDraft, replaced: Blob, mail: Outgoing },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SendPlan {
    pub mail: Outgoing,
    /// The draft that these bytes come from, which sending removes.
    pub draft: Option<StoredDraft>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeletePlan {
    /// Into Trash or Spam.
    Bin(Relabel),
    Messages(Selection),
    Label(Label),
    Draft {
        draft: StoredDraft,
        subject: String,
    },
}

/// The exact messages of a bulk change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub targets: Vec<Target>,
    /// Named ids that are no message, or a draft.
    pub missing: Vec<MessageId>,
    /// Gmail's history id from before the targets were looked at.
    pub cursor: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub id: MessageId,
    pub thread_id: ThreadId,
    /// Which of the labels at stake it has now.
    pub held: Vec<LabelId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relabel {
    pub selection: Selection,
    pub add: Vec<Label>,
    pub remove: Vec<Label>,
    /// Labels that go as a consequence: mail is in one of the inbox, Spam and Trash at most.
    pub displaced: Vec<Label>,
}

impl Relabel {
    pub fn removed(&self) -> impl Iterator<Item = &Label> {
        self.remove.iter().chain(&self.displaced)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredDraft {
    pub id: DraftId,
    /// Changes with every edit, so it tells one version from another.
    pub message_id: MessageId,
}

/// A built message. The addresses and the subject were parsed back out of `raw`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outgoing {
    pub raw: Blob,
    pub thread_id: Option<ThreadId>,
    pub from: Option<Address>,
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    pub bcc: Vec<Address>,
    pub subject: String,
    /// The Message-ID that it answers.
    pub in_reply_to: Option<String>,
    pub origin: Origin,
}

impl Outgoing {
    pub fn recipients(&self) -> impl Iterator<Item = &Address> {
        self.to.iter().chain(&self.cc).chain(&self.bcc)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    New,
    Reply(MessageId),
    Forward(MessageId),
    Draft,
}

impl Plan {
    pub fn selection(&self) -> Option<&Selection> {
        match self {
            Self::Delete(DeletePlan::Messages(selection)) => Some(selection),
            _ => self.relabel().map(|relabel| &relabel.selection),
        }
    }

    pub fn relabel(&self) -> Option<&Relabel> {
        match self {
            Self::Modify(ModifyPlan::Relabel(relabel)) | Self::Delete(DeletePlan::Bin(relabel)) => {
                Some(relabel)
            }
            _ => None,
        }
    }

    pub fn mail(&self) -> Option<&Outgoing> {
        match self {
            Self::Modify(
                ModifyPlan::CreateDraft { mail } | ModifyPlan::UpdateDraft { mail, .. },
            )
            | Self::Send(SendPlan { mail, .. }) => Some(mail),
            _ => None,
        }
    }

    pub fn draft(&self) -> Option<&StoredDraft> {
        match self {
            Self::Modify(ModifyPlan::UpdateDraft { draft, .. })
            | Self::Delete(DeletePlan::Draft { draft, .. }) => Some(draft),
            Self::Send(plan) => plan.draft.as_ref(),
            _ => None,
        }
    }

    /// The label that it renames or deletes.
    pub fn label(&self) -> Option<&Label> {
        match self {
            Self::Modify(ModifyPlan::RenameLabel { label, .. })
            | Self::Delete(DeletePlan::Label(label)) => Some(label),
            _ => None,
        }
    }

    /// The name that it gives a label.
    pub fn label_name(&self) -> Option<&str> {
        match self {
            Self::Modify(
                ModifyPlan::CreateLabel { name } | ModifyPlan::RenameLabel { name, .. },
            ) => Some(name),
            _ => None,
        }
    }
}
