//! A grant, as the ledger holds it.

mod budget;
mod graph;
mod mentions;
mod narrowing;
mod needs;

use std::collections::BTreeSet;

use gmail_roles_core::grant::{FullName, LabelPattern, RecipientPattern};
use gmail_roles_core::{Failure, Label, Limit, Name, Result, Role, Word, whole_seconds};
use gmail_roles_storage::journal::{Actor, GrantRef};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use self::budget::{Budgets, Cost};
pub(crate) use self::graph::{Member, graph};
pub(crate) use self::mentions::{draws_on_others_mail, labels_given};
pub(crate) use self::narrowing::{Asked, Terms, narrow};
pub(crate) use self::needs::{cost, needs};

#[derive(Clone, Debug)]
pub(crate) struct Grant {
    pub(crate) id: String,
    pub(crate) parent: Option<String>,
    pub(crate) name: FullName,
    /// The ids of its ancestors and its own, each followed by a slash.
    pub(crate) lineage: String,
    pub(crate) account: Name,
    pub(crate) state: State,
    pub(crate) issued_at: Timestamp,
    pub(crate) terms: Terms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Live,
    /// Its time, its `run` or its task is over.
    Ended,
    Revoked,
}

/// An empty list of labels or recipients sets no limit. A limit that this release does not know
/// fails to load, so it cannot be dropped in silence.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Limits {
    pub(crate) role: Role,
    pub(crate) commands: BTreeSet<Word>,
    pub(crate) show: Vec<Label>,
    pub(crate) hide: Vec<Label>,
    pub(crate) write: Vec<LabelPattern>,
    /// Whether `write` goes back to the owner. Only then does it allow adding a label that a grant
    /// shows; else a holder could give a child what it lacks itself, just by naming the label.
    pub(crate) write_from_owner: bool,
    pub(crate) recipients: Vec<RecipientPattern>,
    pub(crate) reply_only: bool,
    pub(crate) all_drafts: bool,
    pub(crate) owner_approves: bool,
    pub(crate) depth: u8,
}

impl Limits {
    pub(crate) fn hides_threads(&self) -> bool {
        !self.show.is_empty() || !self.hide.is_empty()
    }

    pub(crate) fn hides_anything(&self) -> bool {
        self.hides_threads() || !self.all_drafts
    }

    pub(crate) fn may_read(&self) -> bool {
        [Word::List, Word::Read, Word::Thread].iter().any(|word| self.commands.contains(word))
    }

    pub(crate) fn names_label(&self, name: &str) -> bool {
        self.write.iter().any(|pattern| pattern.covers(name))
    }
}

/// What one agent may do to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Right {
    Notify,
    Consult,
    Delegate,
    AcceptTasks,
}

impl Right {
    pub(crate) const ALL: [Self; 4] =
        [Self::Notify, Self::Consult, Self::Delegate, Self::AcceptTasks];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Notify => "may_notify",
            Self::Consult => "may_consult",
            Self::Delegate => "may_delegate",
            Self::AcceptTasks => "accept_tasks_from",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct HeldRight {
    pub(crate) right: Right,
    pub(crate) toward: FullName,
    /// The first grant that bore the name, once there is one.
    pub(crate) bound: Option<String>,
}

impl Grant {
    pub(crate) fn limits(&self) -> &Limits {
        &self.terms.limits
    }

    pub(crate) fn is_above(&self, lineage: &str) -> bool {
        lineage.starts_with(&self.lineage) && lineage != self.lineage
    }

    pub(crate) fn reference(&self) -> GrantRef {
        GrantRef { id: self.id.clone(), name: self.name.to_string(), lineage: self.lineage.clone() }
    }

    pub(crate) fn actor(&self) -> Actor {
        Actor {
            account: self.account.clone(),
            role: self.limits().role,
            grant: Some(self.reference()),
        }
    }

    pub(crate) fn check_live(&self) -> Result<()> {
        let (limit, fate) = match self.state {
            State::Live => return Ok(()),
            State::Ended => (Limit::Expired, "has expired or ended"),
            State::Revoked => (Limit::Revoked, "was revoked"),
        };
        let message = format!(
            "Grant '{}' {fate}, so nothing is left of it, not even `request`. Stop and report back; \
             whoever gave you this task can give you a new grant.",
            self.name
        );
        Err(Failure::grant(limit, message))
    }

    pub(crate) fn check_command(&self, word: Word) -> Result<()> {
        if self.limits().commands.contains(&word) {
            return Ok(());
        }
        let words: Vec<_> = self.limits().commands.iter().map(|word| word.name()).collect();
        Err(self.refusal(
            Limit::Command,
            &format!("does not include `{word}`. Its commands: {}.", words.join(", ")),
        ))
    }

    pub(crate) fn check_account(&self, named: Option<&Name>) -> Result<()> {
        match named.filter(|named| **named != self.account) {
            Some(other) => Err(self.refusal(
                Limit::Account,
                &format!("is for the account '{}', not '{other}', and no `request` can cross accounts. Leave out --account.", self.account),
            )),
            None => Ok(()),
        }
    }

    /// `sentence` goes on from the grant's name.
    pub(crate) fn refusal(&self, limit: Limit, sentence: &str) -> Failure {
        Failure::grant(limit, format!("Grant '{}' {sentence}", self.name))
            .with("left", self.terms.budgets.left())
    }

    /// As `grant`, `grants` and `whoami` show it. `caps` is what is left.
    pub(crate) fn describe(&self, rights: &[HeldRight]) -> Value {
        let limits = self.limits();
        let names =
            |labels: &[Label]| labels.iter().map(|label| label.name.clone()).collect::<Vec<_>>();
        let mut described = json!({
            "id": self.id,
            "name": self.name,
            "parent": self.parent,
            "account": self.account,
            "role": limits.role,
            "expires_at": whole_seconds(self.terms.expires_at),
            "caps": self.terms.budgets.left(),
            "caps_granted": self.terms.budgets.granted(),
            "commands": limits.commands,
            "depth": limits.depth,
            "show_label": names(&limits.show),
            "hide_label": names(&limits.hide),
            "write_label": limits.write,
            "recipient": limits.recipients,
            "reply_only": limits.reply_only,
            "all_drafts": limits.all_drafts,
            "approver": limits.owner_approves.then_some("owner"),
        });
        for right in Right::ALL {
            described[right.name()] = rights
                .iter()
                .filter(|held| held.right == right)
                .map(|held| held.toward.as_str())
                .collect();
        }
        described
    }
}
