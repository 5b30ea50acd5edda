//! The bench's own picture of a grant, and how it is written as `dgraph/1`.

use fastrand::Rng;
use serde_json::{Value, json};

/// Grant `i` is the edge `e{i}`. Node `n0` issues the root, which is grant 0.
#[derive(Clone)]
pub(crate) struct Grant {
    pub(crate) parent: Option<usize>,
    pub(crate) depth: usize,
    pub(crate) issuer: usize,
    pub(crate) holder: usize,
    pub(crate) holder_tier: u8,
    pub(crate) tools: Vec<&'static str>,
    pub(crate) actions: Vec<&'static str>,
    pub(crate) resources: Vec<String>,
    pub(crate) data_classes: Vec<&'static str>,
    pub(crate) purposes: Vec<&'static str>,
    /// Seconds into one day.
    pub(crate) start: Option<u32>,
    pub(crate) end: Option<u32>,
    pub(crate) redelegation: bool,
    pub(crate) depth_budget: Option<usize>,
    pub(crate) caps: Vec<(String, u64)>,
    pub(crate) evidence: &'static str,
}

/// The document, with its edges in the given order and its sets in any.
pub(crate) fn document(grants: &[Grant], order: &[usize], rng: &mut Rng) -> String {
    let node = |id, tier| json!({"id": format!("n{id}"), "kind": "agent", "trust_tier": format!("T{tier}")});
    let holders = grants.iter().filter(|grant| grant.holder != 0);
    let nodes = holders.map(|grant| node(grant.holder, grant.holder_tier)).chain([node(0, 0)]);
    let edges: Vec<_> = order.iter().map(|&index| edge(index, &grants[index], rng)).collect();
    json!({"schema": "dgraph/1", "nodes": nodes.collect::<Vec<_>>(), "edges": edges}).to_string()
}

fn edge(index: usize, grant: &Grant, rng: &mut Rng) -> Value {
    let time = |s: u32| format!("2026-03-01T{:02}:{:02}:{:02}Z", s / 3600, s / 60 % 60, s % 60);
    let mut caps = grant.caps.clone();
    rng.shuffle(&mut caps);
    let caps: Vec<_> =
        caps.iter().map(|(name, limit)| json!({"name": name, "limit": limit})).collect();
    let mut caveats = json!({
        "purposes": restated(&grant.purposes, rng),
        "expires_at": grant.end.map(time),
        "redelegation": grant.redelegation,
        "caps": caps,
    });
    if let Some(start) = grant.start {
        caveats["issued_at"] = time(start).into();
    }
    if let Some(budget) = grant.depth_budget {
        caveats["depth_budget"] = budget.into();
    }
    json!({
        "id": format!("e{index}"),
        "parent_edge": grant.parent.map(|parent| format!("e{parent}")),
        "issuer": format!("n{}", grant.issuer),
        "holder": format!("n{}", grant.holder),
        "authority": {
            "tools": restated(&grant.tools, rng),
            "actions": restated(&grant.actions, rng),
            "resources": restated(&grant.resources, rng),
            "data_classes": restated(&grant.data_classes, rng),
        },
        "caveats": caveats,
        "evidence": {"kind": grant.evidence, "ref": format!("ref:{index}")},
    })
}

/// The same set, shuffled and perhaps with a repeat.
fn restated<T: Clone>(set: &[T], rng: &mut Rng) -> Vec<T> {
    let mut restated = set.to_vec();
    restated.extend(set.first().filter(|_| rng.bool()).cloned());
    rng.shuffle(&mut restated);
    restated
}
