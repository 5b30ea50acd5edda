//! `pause GRANT` and `resume GRANT`.

use gmail_roles_core::Result;
use gmail_roles_core::result::PausedGrant;

use super::Caller;
use super::context::Context;

pub(super) fn set(context: &Context<'_>, given: &str, paused: bool) -> Result<PausedGrant> {
    context.ledger.amend(|ledger| {
        let grant = Caller::Owner.live_descendant(ledger, given)?;
        ledger.set_paused(&grant, paused)?;
        Ok(PausedGrant { paused: ledger.grant(&grant.id)?.paused, grant: grant.name })
    })
}
