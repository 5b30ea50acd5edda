//! Who calls, and so on whose authority something is done.

use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result};
use gmail_roles_policy::Grant;

use crate::ledger::{GrantEntry, Ledger};

#[derive(Clone)]
pub(crate) enum Caller {
    Owner,
    Holder(Box<Grant>),
}

/// An agent, and the grant that it acts under: its own, or a task's.
pub(crate) struct Agent {
    pub(super) holder: Grant,
    pub(super) acting: Grant,
}

impl Caller {
    pub(super) fn holder(grant: Grant) -> Self {
        Self::Holder(Box::new(grant))
    }

    /// The caller as the ledger has it now. Refuses one whose grant has ended.
    pub(super) fn now(&self, ledger: &Ledger) -> Result<Self> {
        match self {
            Self::Owner => Ok(Self::Owner),
            Self::Holder(grant) => ledger.live_grant(&grant.id).map(Self::holder),
        }
    }

    /// What the lineages of all its descendants start with.
    pub(super) fn lineage(&self) -> &str {
        match self {
            Self::Owner => "",
            Self::Holder(grant) => &grant.lineage,
        }
    }

    /// What its children have for a parent.
    pub(super) fn as_parent(&self) -> Option<&Grant> {
        match self {
            Self::Owner => None,
            Self::Holder(grant) => Some(grant),
        }
    }

    pub(super) fn is_above(&self, lineage: &str) -> bool {
        match self {
            Self::Owner => true,
            Self::Holder(grant) => grant.is_above(lineage),
        }
    }

    /// One of its descendants, by id or live name. Another's grant answers as one that does not exist.
    pub(super) fn descendant(&self, ledger: &Ledger, given: &str) -> Result<GrantEntry> {
        let found = ledger.find(given)?.filter(|grant| self.is_above(&grant.lineage));
        found.ok_or_else(|| no_such_grant(given))
    }
}

pub(super) fn no_such_grant(given: &str) -> Failure {
    Failure::not_found(format!(
        "There is no grant '{:.200}' below you. `gmail-roles grants` lists the live ones.",
        printable(given)
    ))
}
