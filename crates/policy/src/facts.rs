//! What a judgement may need to know beyond the plan. Most facts cost a call to Gmail, so a limit
//! asks for the one that it lacks, and a fact that nobody supplied can never allow anything.

use std::collections::HashMap;

use gmail_roles_core::{Address, Label, LimitKind};

use crate::LabelUse;

/// What is known about one plan.
#[derive(Clone, Debug)]
pub struct Facts {
    /// Whether the plan only puts back what a descendant of the grant changed.
    pub undoing: bool,
    /// The labels that grants on the account show or hide, or ever did.
    pub label_uses: Vec<LabelUse>,
    /// See [`Fact::MailboxLabels`].
    pub mailbox_labels: Option<Vec<Label>>,
    /// See [`Fact::DefaultSender`].
    pub default_sender: Option<String>,
    /// See [`Fact::Answered`].
    pub answered: Option<Option<Vec<Address>>>,
    /// See [`Fact::Readers`].
    pub readers: Option<Vec<Address>>,
    /// See [`Fact::SeesLabel`].
    pub sees_label: Option<bool>,
    /// See [`Fact::SeesThreads`].
    pub sees_threads: Option<bool>,
    /// See [`Fact::IsOwn`].
    pub own: HashMap<String, bool>,
    /// See [`Fact::IsKnown`].
    pub known: HashMap<String, bool>,
}

impl Facts {
    /// With nothing known of the mailbox yet.
    pub fn new(undoing: bool, label_uses: Vec<LabelUse>) -> Self {
        Self {
            undoing,
            label_uses,
            mailbox_labels: None,
            default_sender: None,
            answered: None,
            readers: None,
            sees_label: None,
            sees_threads: None,
            own: HashMap::new(),
            known: HashMap::new(),
        }
    }
}

/// A fact that must be looked up in the mailbox.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// All labels, hidden ones too.
    MailboxLabels,
    /// The address that mail goes out from unless another is named.
    DefaultSender,
    /// The From, Reply-To, To and Cc of the message that the plan's mail answers, if it is a reply.
    Answered,
    /// The addresses that are on every message of the grant's conversation.
    Readers,
    /// Whether the grant sees the label that the plan renames or deletes, other than on mail that
    /// grants put it on.
    SeesLabel,
    /// Whether the grant sees the whole thread of each target, and not just its own mail in it.
    SeesThreads,
    /// Whether mail to this address stays with the owner.
    IsOwn(String),
    /// Whether the owner has written to this address, in mail that the grant sees.
    IsKnown(String),
}

impl Fact {
    /// The fact's value, or else the demand for it.
    pub(crate) fn of<T>(self, known: &Option<T>) -> Result<&T, Objection> {
        known.as_ref().ok_or(Objection::Needs(self))
    }
}

/// Why a plan may not go ahead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    /// With a sentence that goes on from the grant's name.
    Refused(LimitKind, String),
    /// Ask again once this is known.
    Needs(Fact),
}

pub(crate) type Verdict = Result<(), Objection>;

/// Allows only if `allowed`.
pub(crate) fn require(
    allowed: bool,
    limit: LimitKind,
    sentence: impl FnOnce() -> String,
) -> Verdict {
    if allowed { Ok(()) } else { Err(Objection::Refused(limit, sentence())) }
}
