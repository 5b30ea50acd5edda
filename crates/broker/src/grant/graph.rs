//! A live tree of grants as `dgraph/1`. The format cannot say hidden labels or reply-only.

use std::collections::{BTreeMap, BTreeSet};

use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::{Action, label_key, whole_seconds};
use serde_json::{Value, json};

use super::{Grant, HeldRight, Right};

/// No grant can bear this name.
const OWNER: &str = "(owner)";

/// A grant with its rights, and the name of the agent that works under it: its own, or for a task
/// the receiver's.
pub(crate) struct Member {
    pub(crate) grant: Grant,
    pub(crate) rights: Vec<HeldRight>,
    pub(crate) holder: String,
}

/// Parents come before their children; the first is the root.
pub(crate) fn graph(tree: &[Member]) -> Value {
    let mut holders = BTreeMap::new();
    let mut parties = BTreeSet::new();
    let mut edges = Vec::new();
    for Member { grant, rights, holder } in tree {
        let parent = grant.parent.as_ref().and_then(|id| holders.get_key_value(id));
        let above = grant.name.as_str().rsplit_once('/').map_or(OWNER, |(above, _)| above);
        let issuer: &str = parent.map_or(above, |(_, issuer)| *issuer);
        parties.extend([issuer, holder.as_str()]);
        let mut caveats = caveats(grant);
        if parent.is_none() {
            caveats["depth_budget"] = json!(grant.limits().depth + 1);
        }
        edges.push(json!({
            "id": grant.id,
            "parent_edge": parent.map(|(id, _)| id),
            "issuer": issuer,
            "holder": holder,
            "authority": {"tools": grant.limits().commands, "actions": actions(grant), "resources": resources(grant, rights)},
            "caveats": caveats,
            "evidence": {"kind": "attestation", "ref": format!("ledger:{}", grant.id)},
        }));
        holders.insert(&grant.id, holder.as_str());
    }
    let node = |id: &str| match id {
        OWNER => json!({"id": id, "kind": "human", "trust_tier": "T0"}),
        _ => json!({"id": id, "kind": "agent", "trust_tier": "T2"}),
    };
    json!({"schema": "dgraph/1", "nodes": parties.into_iter().map(node).collect::<Vec<_>>(), "edges": edges})
}

fn actions(grant: &Grant) -> BTreeSet<&'static str> {
    let commands = &grant.limits().commands;
    // The default policy protects this action, so `verify` checks that only the owner gave it.
    let for_good = commands.iter().any(|word| word.deletes_for_good()).then_some("data.delete");
    commands.iter().filter_map(|word| word.action()).map(Action::name).chain(for_good).collect()
}

fn resources(grant: &Grant, rights: &[HeldRight]) -> Vec<String> {
    let limits = grant.limits();
    let under = |root: &str, names: Vec<String>| match &names[..] {
        [] => vec![format!("{root}/*")],
        _ => names.iter().map(|name| format!("{root}/{name}")).collect(),
    };
    let recipients = limits.recipients.iter().filter_map(|pattern| {
        let (local, domain) = pattern.as_str().split_once('@')?;
        Some(format!("{domain}/{local}").to_lowercase())
    });
    let mut resources = [
        under("show", limits.show.iter().map(|label| label.id.to_string()).collect()),
        under("write", limits.write.iter().map(|pattern| label_key(pattern.as_str())).collect()),
        under("recipient", recipients.collect()),
        under("drafts", (!limits.all_drafts).then(|| "own".to_owned()).into_iter().collect()),
    ]
    .concat();
    resources.extend(rights.iter().map(|held| format!("{}/{}", held.right.name(), held.toward)));
    if limits.depth > 0 {
        // It may give any right toward itself and its descendants.
        resources.extend(Right::ALL.map(|right| format!("{}/{}/*", right.name(), grant.name)));
    }
    resources
}

fn caveats(grant: &Grant) -> Value {
    let caps =
        Cap::ALL.into_iter().filter_map(|cap| match grant.terms.budgets.of(cap).of_live_tree() {
            Amount::Limited(limit) => Some(json!({"name": cap.name(), "limit": limit})),
            Amount::Unlimited => None,
        });
    json!({
        "issued_at": whole_seconds(grant.issued_at),
        "expires_at": whole_seconds(grant.terms.expires_at),
        "redelegation": grant.limits().depth > 0,
        "caps": caps.collect::<Vec<_>>(),
    })
}
