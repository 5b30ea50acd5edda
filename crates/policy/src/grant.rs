//! A grant: who holds a policy, on which account, for how long and with what budgets.

use gmail_roles_core::grant::{Cap, FullName};
use gmail_roles_core::result::GrantInfo;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, LimitKind, Name, Result, Word, whole_seconds};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::limit::listed;
use crate::{Budgets, HeldRight, Policy, Right};

/// A grant as it stood when it was read from the ledger.
#[derive(Clone, Debug)]
pub struct Grant {
    /// Never used for another grant.
    pub id: String,
    /// The id of the grant that made it; none if the owner did.
    pub parent: Option<String>,
    /// Unique among live grants.
    pub name: FullName,
    /// The ids of its ancestors and its own, each followed by a slash.
    pub lineage: String,
    /// The one account that it is for.
    pub account: Name,
    /// Whether it is live.
    pub state: GrantState,
    /// When it was made.
    pub issued_at: Timestamp,
    /// When it ends at the latest.
    pub expires_at: Timestamp,
    /// What it may do and see.
    pub policy: Policy,
    /// What it may spend.
    pub budgets: Budgets,
}

/// Whether a grant holds, or why not. Each state goes further than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GrantState {
    /// It holds.
    Live,
    /// Its time, its `run` or its task is over.
    Ended,
    /// It was taken away, which also cancels its requests.
    Revoked,
}

impl Grant {
    /// Whether the grant with that lineage is one of its descendants.
    pub fn is_above(&self, lineage: &str) -> bool {
        lineage.starts_with(&self.lineage) && lineage != self.lineage
    }

    /// The lineage of the owner's grant that it descends from.
    pub fn tree(&self) -> &str {
        self.lineage.split_inclusive('/').next().unwrap_or(&self.lineage)
    }

    /// Refuses once it has ended.
    pub fn check_live(&self) -> Result<()> {
        let (limit, fate) = match self.state {
            GrantState::Live => return Ok(()),
            GrantState::Ended => (LimitKind::Expired, "has expired or ended"),
            GrantState::Revoked => (LimitKind::Revoked, "was revoked"),
        };
        let message = format!(
            "Grant '{}' {fate}, so nothing is left of it, not even `request`. Stop and report back; \
             whoever gave you this task can give you a new grant.",
            self.name
        );
        Err(Failure::grant(limit, message))
    }

    /// Refuses a mail command that it does not have.
    pub fn check_command(&self, word: Word) -> Result<()> {
        if self.policy.commands().contains(&word) {
            return Ok(());
        }
        let words = listed(self.policy.commands());
        Err(self.refusal(
            LimitKind::Command,
            &format!("does not include `{word}`. Its commands: {words}."),
        ))
    }

    /// Refuses another account than its own.
    pub fn check_account(&self, named: Option<&Name>) -> Result<()> {
        let Some(other) = named.filter(|named| **named != self.account) else { return Ok(()) };
        let sentence = format!(
            "is for the account '{}', not '{other}', and no `request` can cross accounts. Leave out --account.",
            self.account
        );
        Err(self.refusal(LimitKind::Account, &sentence))
    }

    /// Refuses what it cannot pay for.
    pub fn check_affordable(&self, cost: &[(Cap, u64)]) -> Result<()> {
        let Some((cap, needed)) = self.budgets.shortage(cost) else { return Ok(()) };
        let budget = self.budgets.of(cap);
        let sentence = format!(
            "has {} left of its {} budget of {}, and this needs {needed}. Nothing was done.",
            budget.left(),
            cap.name(),
            budget.granted
        );
        Err(self.refusal(LimitKind::Cap, &sentence).with("cap", cap).with("needed", needed))
    }

    /// `sentence` goes on from the grant's name. It may quote labels and addresses.
    pub fn refusal(&self, limit: LimitKind, sentence: &str) -> Failure {
        Failure::grant(limit, format!("Grant '{}' {}", self.name, printable(sentence)))
            .with("left", self.budgets.left())
    }

    /// As `grant`, `grants` and `whoami` show it.
    pub fn describe(&self, rights: &[HeldRight]) -> GrantInfo {
        let mut info = GrantInfo {
            id: self.id.clone(),
            name: self.name.clone(),
            parent: self.parent.clone(),
            account: self.account.clone(),
            role: self.policy.role(),
            expires_at: whole_seconds(self.expires_at),
            caps: self.budgets.left(),
            caps_granted: self.budgets.granted(),
            commands: self.policy.commands().iter().map(ToString::to_string).collect(),
            limits: serde_json::Map::new(),
            limits_in_words: Vec::new(),
            handle: None,
        };
        for limit in self.policy.descriptions() {
            info.limits.extend(limit.field.map(|(name, value)| (name.to_owned(), value)));
            info.limits_in_words.extend(limit.words);
        }
        for right in Right::ALL {
            let held = rights.iter().filter(|held| held.right == right);
            let names: Vec<_> = held.map(|held| &held.toward).collect();
            if !names.is_empty() {
                info.limits_in_words.push(format!("{} {}", right.in_words(), listed(&names)));
            }
            info.limits.insert(right.name().to_owned(), json!(names));
        }
        info
    }
}
