//! On whose authority a session runs. There is no default: no grant does not mean the owner.

use std::collections::HashSet;
use std::sync::Arc;

use gmail_roles_core::grant::Cap;
use gmail_roles_core::{Label, LabelId, Name, Result, Role, ThreadId};
use gmail_roles_policy::{Grant, LabelUse};
use gmail_roles_storage::journal::{Actor, CallRecord, GrantRef};

/// Who a session is opened for.
#[derive(Clone)]
pub enum Principal<'a> {
    /// The mailbox's owner, who may use any of its credentials.
    Owner,
    /// A role executable with its own credential.
    Role(Role),
    /// The holder of a grant, in a call that the journal already knows of.
    Grant(Box<HeldGrant>, &'a CallRecord<'a>),
}

/// A grant, with the place where its accounts are kept.
#[derive(Clone)]
pub struct HeldGrant {
    /// As it stood when the call began. Its state and budgets may have changed since.
    pub grant: Grant,
    pub store: Arc<dyn GrantStore>,
}

impl HeldGrant {
    /// The grant as it is now, if it is still live.
    pub(crate) fn now(&self) -> Result<Grant> {
        let grant = self.store.grant(&self.grant.id)?;
        grant.check_live().map(|()| grant)
    }

    /// As the journal names it.
    pub fn actor(&self) -> Actor {
        let Grant { id, name, lineage, account, policy, .. } = &self.grant;
        let grant = GrantRef { id: id.clone(), name: name.to_string(), lineage: lineage.clone() };
        Actor { account: account.clone(), role: policy.role(), grant: Some(grant) }
    }
}

/// What the gate needs of the broker's ledger. Each change is on disk when its method returns.
pub trait GrantStore {
    /// Ended or not.
    fn grant(&self, id: &str) -> Result<Grant>;

    /// Spends the cost in one step, or refuses it.
    fn debit(&self, grant: &str, cost: &[(Cap, u64)]) -> Result<()>;

    /// Like [`GrantStore::debit`], unless the grant has paid for that request before.
    fn debit_once(&self, grant: &str, request: &str, cost: &[(Cap, u64)]) -> Result<()>;

    /// Gives back what was spent on something that surely did not happen.
    fn refund(&self, grant: &str, cost: &[(Cap, u64)]) -> Result<()>;

    /// The ids of the drafts and sent messages of the grant with this lineage and its descendants.
    fn authored(&self, lineage: &str) -> Result<HashSet<String>>;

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
