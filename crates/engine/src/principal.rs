//! On whose authority a session runs. There is no default: no grant does not mean the owner.

use std::collections::HashSet;
use std::sync::Arc;

use gmail_roles_core::grant::Cap;
use gmail_roles_core::{Failure, Label, LabelId, Name, Result, Role, ThreadId};
use gmail_roles_policy::{Grant, LabelUse};
use gmail_roles_storage::journal::{Actor, CallRecord, GrantRef};

use crate::Purpose;

/// Who a session is opened for.
#[derive(Clone)]
pub enum Principal<'a> {
    /// The mailbox's owner, who may use any of its credentials.
    Owner,
    /// A role executable with its own credential.
    Role(Role),
    /// The holder of a grant, in a call that the journal already knows of.
    Grant(Box<HeldGrant>, &'a CallRecord<'a>),
    /// `watch`, which looks for mail in a grant's view. It is given no mail, so it needs no entry.
    Watcher(Box<HeldGrant>),
}

/// A grant, with the place where its accounts are kept.
#[derive(Clone)]
pub struct HeldGrant {
    /// As it stood when the call began. Its state, terms and budgets may have changed since.
    pub grant: Grant,
    pub store: Arc<dyn GrantStore>,
    /// For a task: the grant of the agent that works on it.
    pub worker: Option<Grant>,
}

impl HeldGrant {
    /// The grant as an update has left it, if there was one since the call began. Refuses if the call
    /// cannot go on: what it has found so far must still be the grant's to see.
    pub(crate) fn updated(&self, purpose: Purpose) -> Result<Option<Grant>> {
        self.worker.iter().try_for_each(|worker| self.store.changed(worker).map(drop))?;
        let Some(now) = self.store.changed(&self.grant)? else { return Ok(None) };
        if let Purpose::Command(word) = purpose {
            now.check_command(word)?;
        }
        match self.grant.policy.visibility().lies_within(&now.policy.visibility()) {
            true => Ok(Some(now)),
            false => Err(changed_meanwhile()),
        }
    }

    /// As the journal names it.
    pub fn actor(&self) -> Actor {
        let Self { grant, .. } = self;
        let (id, lineage) = (grant.identity().to_owned(), grant.identity_lineage().to_owned());
        let named = GrantRef { id, name: grant.name.to_string(), lineage };
        Actor { account: grant.account.clone(), role: grant.policy.role(), grant: Some(named) }
    }
}

pub(crate) fn changed_meanwhile() -> Failure {
    Failure::unavailable("The grants changed while this ran. Run the command again.")
}

/// Where a debit stands in the ledger, for its refund.
#[derive(Clone, Copy, Debug)]
pub enum Receipt {
    /// No budget keeps count of it.
    Uncounted,
    Counted {
        second: i64,
        latest: i64,
    },
}

/// What the gate needs of the broker's ledger. Each change is on disk when its method returns.
pub trait GrantStore {
    /// Ended or not.
    fn grant(&self, id: &str) -> Result<Grant>;

    /// The grant as it is now, unless only its spending has changed. Refuses if it has ended, is
    /// paused or has got a new handle.
    fn changed(&self, grant: &Grant) -> Result<Option<Grant>>;

    /// Refuses as [`GrantStore::debit`] would, and spends nothing.
    fn check_affordable(&self, grant: &Grant, cost: &[(Cap, u64)]) -> Result<()>;

    /// Spends the cost in one step, or refuses it.
    fn debit(&self, grant: &Grant, cost: &[(Cap, u64)]) -> Result<Receipt>;

    /// Like [`GrantStore::debit`], unless the grant has paid for that request before.
    fn debit_once(&self, grant: &Grant, request: &str, cost: &[(Cap, u64)]) -> Result<()>;

    /// Gives back what was spent on something that surely did not happen.
    fn refund(&self, grant: &Grant, receipt: Receipt, cost: &[(Cap, u64)]) -> Result<()>;

    /// The ids of the drafts and sent messages of the grant with this lineage and its descendants.
    fn authored(&self, lineage: &str) -> Result<Arc<HashSet<String>>>;

    /// Adds one to them.
    fn add_authored(&self, lineage: &str, id: &str) -> Result<()>;

    /// The threads in which a grant may have mail whose id is not among them, each with
    /// the label of that mail: SENT or DRAFT.
    fn unconfirmed_mail(&self) -> Result<HashSet<(ThreadId, LabelId)>>;

    /// Counts such mail up before the call that makes it, and down once its id is known.
    fn count_unconfirmed_mail(&self, thread: &ThreadId, label: &LabelId, change: i64)
    -> Result<()>;

    /// The labels that grants on the account show or hide, or ever did.
    fn label_uses(&self, account: &Name) -> Result<Vec<LabelUse>>;

    /// The labels that have been found below the hidden labels of this grant.
    fn hidden_sublabels(&self, grant: &str) -> Result<Vec<Label>>;

    /// Remembers, for every live grant on the account, which of these are below its hidden labels.
    fn add_hidden_sublabels(&self, account: &Name, mailbox_labels: &[Label]) -> Result<()>;

    /// Remembers that a grant made or renamed the label with this id.
    fn add_label_by_grant(&self, account: &Name, label: &str) -> Result<()>;

    /// Remembers the name of a label that a grant is about to rename or delete.
    fn add_former_name(&self, account: &Name, label: &Label) -> Result<()>;
}
