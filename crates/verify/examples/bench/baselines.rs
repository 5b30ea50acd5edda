//! The two simpler checkers that the verifier is measured against.

use crate::Found;
use crate::grant::Grant;

/// B0 compares each edge with its parent, and its depth with the policy.
pub(crate) fn per_edge(grants: &[Grant]) -> Vec<Found> {
    each_child(grants, |child, parent| {
        let keeps_caps = parent.caps.iter().all(|(name, bound)| {
            child.caps.iter().any(|(own, limit)| own == name && limit <= bound)
        });
        let is_within = subset(&child.tools, &parent.tools)
            && subset(&child.actions, &parent.actions)
            && subset(&child.data_classes, &parent.data_classes)
            && covers_resources(parent, child);
        vec![
            ("D1", !is_within),
            ("D2", child.depth > 6),
            ("D3", !parent.redelegation),
            ("D4", child.start < parent.start || ends_later(child, parent)),
            ("D6", !keeps_caps || !subset(&child.purposes, &parent.purposes)),
        ]
    })
}

/// B2 is UCAN's attenuation. It sees what a UCAN can say of a grant: abilities, resources, an end.
pub(crate) fn ucan_attenuation(grants: &[Grant]) -> Vec<Found> {
    each_child(grants, |child, parent| {
        let is_able = |can: &&str| parent.actions.iter().any(|given| under(can, given));
        let is_covered = child.actions.iter().all(is_able) && covers_resources(parent, child);
        vec![("D1", !is_covered), ("D4", ends_later(child, parent))]
    })
}

fn each_child(
    grants: &[Grant],
    rules: impl Fn(&Grant, &Grant) -> Vec<(&'static str, bool)>,
) -> Vec<Found> {
    let mut found = Vec::new();
    for (index, child) in grants.iter().enumerate() {
        let verdicts = child.parent.map(|parent| rules(child, &grants[parent])).unwrap_or_default();
        let fired = verdicts.into_iter().filter(|(_, fires)| *fires);
        found.extend(fired.map(|(class, _)| (class.to_owned(), format!("e{index}"))));
    }
    found
}

fn subset(own: &[&str], given: &[&str]) -> bool {
    own.iter().all(|name| given.contains(name))
}

fn under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn covers_resources(parent: &Grant, child: &Grant) -> bool {
    child.resources.iter().all(|own| {
        parent.resources.iter().any(|given| {
            given == "*" || given == own || given.strip_suffix("/*").is_some_and(|f| under(own, f))
        })
    })
}

fn ends_later(child: &Grant, parent: &Grant) -> bool {
    child.end.unwrap_or(u32::MAX) > parent.end.unwrap_or(u32::MAX)
}
