//! Showing grants: `whoami`, `grants` and `graph`.

use gmail_roles_core::result::{GrantIdentity, GrantTree};
use gmail_roles_core::{Result, Word};
use gmail_roles_policy::{Grant, GraphMember, Right};

use super::Caller;
use super::caller::{Agent, no_such_grant};
use super::context::Context;
use crate::ledger::readable;

pub(super) fn whoami(
    context: &Context<'_>,
    Agent { holder, acting }: &Agent,
) -> Result<GrantIdentity> {
    let route = context.service.gate.route(&acting.account, acting.policy.role());
    context.ledger.with(|ledger| {
        let rights = ledger.rights(&acting.id)?;
        let mut words = acting.policy.commands().clone();
        words.retain(|word| route.is_none_or(|route| route.check(*word).is_ok()));
        for held in ledger.rights(&holder.id)?.iter().chain(&rights) {
            words.extend(match held.right {
                Right::Notify => Some(Word::AgentNotify),
                Right::Consult => Some(Word::AgentConsult),
                Right::Delegate => Some(Word::AgentDelegate),
                Right::AcceptTasks => None,
            });
        }
        if holder.policy.depth().max(acting.policy.depth()) > 0 {
            words.extend([Word::AgentNotify, Word::AgentConsult, Word::AgentDelegate]);
        }
        if ledger.talks(holder)? {
            words.extend([
                Word::AgentInbox,
                Word::AgentAccept,
                Word::AgentAnswer,
                Word::AgentDecline,
            ]);
        }
        Ok(GrantIdentity {
            account: acting.account.clone(),
            commands: words.iter().map(ToString::to_string).collect(),
            route,
            grant: acting.describe(&rights),
        })
    })
}

pub(super) fn tree(context: &Context<'_>, caller: &Caller) -> Result<GrantTree> {
    context.ledger.with(|ledger| {
        let mut warnings = Vec::new();
        let mut grants = readable(ledger.live_tree(caller.lineage())?, &mut warnings);
        grants.retain(|grant| is_listed(grant, caller.lineage()));
        sort_as_tree(&mut grants);
        let described = grants.iter().map(|grant| Ok(grant.describe(&ledger.rights(&grant.id)?)));
        Ok(GrantTree { grants: described.collect::<Result<_>>()?, warnings })
    })
}

/// By name, each after its parent.
pub(super) fn sort_as_tree(grants: &mut [Grant]) {
    grants.sort_by(|one, other| one.name.as_str().split('/').cmp(other.name.as_str().split('/')));
}

/// A run is its grant, so it is listed only where it stands in for that, at the top.
fn is_listed(grant: &Grant, top: &str) -> bool {
    grant.run.is_none() || grant.lineage == top
}

/// A graph with a grant left out would prove too much, so one that cannot be read is an error.
pub(super) fn graph(
    context: &Context<'_>,
    caller: &Caller,
    given: &str,
) -> Result<serde_json::Value> {
    context.ledger.with(|ledger| {
        let root = match caller {
            Caller::Holder(own) if own.identity() == given || own.name.as_str() == given => {
                caller.lineage().to_owned()
            }
            _ => caller.descendant(ledger, given)?.lineage,
        };
        let mut tree = ledger.live_tree(&root)?.into_iter().collect::<Result<Vec<_>>>()?;
        tree.retain(|grant| is_listed(grant, &root));
        let member = |grant: Grant| {
            let holder = match ledger.task_of(&grant.id)? {
                Some(task) => ledger.entry(&task.receiver)?.name,
                None => grant.name.to_string(),
            };
            Ok(GraphMember { rights: ledger.rights(&grant.id)?, holder, grant })
        };
        match &tree.into_iter().map(member).collect::<Result<Vec<_>>>()?[..] {
            [] => Err(no_such_grant(given)),
            members => Ok(gmail_roles_policy::graph(members)),
        }
    })
}
