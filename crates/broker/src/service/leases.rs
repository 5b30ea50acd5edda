//! The grant of a `run`, which ends when its caller goes.

use gmail_roles_core::command::Offer;
use gmail_roles_core::result::{GrantId, Granted};
use gmail_roles_core::{Failure, Name, Result};
use gmail_roles_policy::GrantState;
use gmail_roles_storage::OrLog;

use super::caller::no_such_grant;
use super::context::Context;
use super::{Caller, FollowUp, Service, granting};
use crate::ledger::new_id;
use crate::lock;

pub(super) async fn lease(
    context: &Context<'_>,
    issuer: &Caller,
    name: Option<Name>,
    offer: &Offer,
) -> Result<Granted> {
    let name = name.map_or_else(|| new_id("run")?.parse().map_err(Failure::internal), Ok)?;
    let granted = granting::grant(context, issuer, &name, offer, true).await?;
    context.follow_up(FollowUp::Lease(granted.grant.id.clone()));
    Ok(granted)
}

/// Only a lease from before the broker's start can be taken up, once, by its issuer.
pub(super) fn renew(context: &Context<'_>, issuer: &Caller, id: &str) -> Result<GrantId> {
    let grant = context.ledger.with(|ledger| issuer.descendant(ledger, id))?;
    if grant.parent.as_ref() != issuer.as_parent().map(|parent| &parent.id)
        || !lock(&context.service.orphans).remove(&grant.id)
    {
        return Err(no_such_grant(id));
    }
    context.follow_up(FollowUp::Lease(grant.id.clone()));
    Ok(GrantId { id: grant.id })
}

impl Service {
    /// If the end cannot be written it holds all the same, and the next broker finds an orphan.
    pub(crate) fn end_lease(&self, id: &str) {
        let Some(grant) = self.ledger.with(|ledger| ledger.entry(id)).or_log("find a lease") else {
            lock(&self.orphans).insert(id.to_owned());
            return;
        };
        self.ledger.end(&[grant], GrantState::Ended).or_log("write down the end of a lease");
    }

    /// Ends the leases that nobody has taken up again.
    pub(crate) fn end_orphans(&self) {
        let orphans = std::mem::take(&mut *lock(&self.orphans));
        orphans.iter().for_each(|id| self.end_lease(id));
    }
}
