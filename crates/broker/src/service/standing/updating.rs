//! Giving a standing grant its new terms.

use gmail_roles_core::{Label, Result};
use gmail_roles_policy::{Grant, GrantState, Policy, Terms, changes, lies_under};

use super::Table;
use crate::service::granting::NewGrant;

impl Table<'_> {
    /// Returns the grant as it is then, and the changes in words.
    pub(super) fn update(
        &self,
        new: &NewGrant<'_>,
        old: &Grant,
        terms: &Terms,
        warnings: &mut Vec<String>,
    ) -> Result<(Grant, Vec<String>)> {
        let (ledger, labels) = (self.ledger, new.labels.mailbox_labels());
        let Grant { policy, budgets, rates, expires_at, .. } = old.clone();
        let before = Terms { policy, budgets, rates, expires_at, rights: ledger.rights(&old.id)? };
        let mut changes = changes(Some(&before), terms);
        for held in &before.rights {
            let stays =
                terms.rights.iter().any(|it| it.right == held.right && it.toward == held.toward);
            if let Some(bound) = held.bound.as_ref().filter(|_| stays)
                && ledger.grant(bound).is_ok_and(|other| other.state != GrantState::Live)
            {
                changes.push(format!(
                    "{}: '{}' now means the next grant of that name",
                    held.right.name(),
                    held.toward
                ));
            }
        }
        let mut hidden = self.still_hidden(old, &terms.policy, labels)?;
        let is_deleted = |label: &Label| !labels.iter().any(|it| it.id == label.id);
        for label in hidden.iter().filter(|label| is_deleted(label)) {
            match self.options.rebind {
                true => changes.push(format!("does without the deleted label '{}'", label.name)),
                false => warnings.push(format!(
                    "The hidden label '{}' has been deleted, so the grant sees no mail. Check that its mail has another hidden label, and give --rebind.",
                    label.name
                )),
            }
        }
        hidden.retain(|label| !(self.options.rebind && is_deleted(label)));
        let grant = ledger.update(old, terms, &hidden)?;
        if !old.policy.visibility().lies_within(&grant.policy.visibility()) {
            ledger.forget_read_results(&grant.lineage)?;
        }
        ledger.replace_rights(&grant, &terms.rights)?;
        new.hide_sublabels(ledger, &grant)?;
        let ended = self.fit_descendants(&grant.id, labels)?;
        changes.extend(
            ended.iter().map(|what| format!("ends {what}, which no longer lies within it")),
        );
        Ok((grant, changes))
    }

    /// Of the labels that were found below the old hidden ones: all but those that only a label
    /// which is hidden no more accounts for.
    pub(super) fn still_hidden(
        &self,
        old: &Grant,
        new: &Policy,
        labels: &[Label],
    ) -> Result<Vec<Label>> {
        let (before, now) = (old.policy.visibility(), new.visibility());
        let is_under = |label: &Label, roots: &[&Label]| {
            roots.iter().any(|root| lies_under(label, root, labels))
        };
        let kept: Vec<_> = now.hidden.iter().collect();
        let freed: Vec<_> =
            before.hidden.iter().filter(|it| !now.was_told_to_hide(&it.id)).collect();
        let mut hidden = self.ledger.hidden_sublabels(&old.id)?;
        hidden.retain(|label| {
            !kept.is_empty() && (is_under(label, &kept) || !is_under(label, &freed))
        });
        Ok(hidden)
    }
}
