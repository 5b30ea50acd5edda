//! The native format, `dgraph/1`.

use std::collections::HashMap;

use super::{read_caps, read_lists, read_purposes};
use crate::graph::{Grant, Graph, Terms, Unlinked};
use crate::json::{Document, Json, Object};
use crate::refusal::Result;
use crate::text::quoted;
use crate::time::Time;

const DATA_CLASSES: [&str; 4] = ["public", "internal", "confidential", "restricted"];
const EDGE_KEYS: [&str; 7] =
    ["id", "parent_edge", "issuer", "holder", "authority", "caveats", "evidence"];
const CAVEAT_KEYS: [&str; 6] =
    ["purposes", "issued_at", "expires_at", "redelegation", "depth_budget", "caps"];
/// A key that gives away each of the other formats.
const OTHER_FORMATS: [(&str, &str); 4] =
    [("generations", "descriptor"), ("chain", "ucan"), ("tokens", "attenu"), ("sub", "rfc8693")];

/// The trust tier of each node.
type Tiers = HashMap<String, &'static str>;

impl Graph {
    /// Reads a `dgraph/1` document.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let document = Document::from_file(bytes)?;
        let top = document.root().open_object()?;
        let other = OTHER_FORMATS.iter().find(|(key, _)| top.get(key).is_some());
        if let (None, Some((_, format))) = (top.get("schema"), other) {
            let cause = format!("the key \"schema\" is missing; did you mean --from {format}?");
            return Err(document.root().refuse(cause));
        }
        top.required("schema")?.one_of(&["dgraph/1"])?;
        let top = top.only(&["schema", "nodes", "edges"])?;
        let tiers = read_nodes(top.required("nodes")?)?;
        let list = top.required("edges")?;
        let edges = list.non_empty_array()?.into_iter().map(|edge| read_edge(edge, &tiers));
        Self::link(edges.collect::<Result<_>>()?, list)
    }
}

fn read_nodes(list: Json<'_>) -> Result<Tiers> {
    let mut tiers = Tiers::new();
    for item in list.non_empty_array()? {
        let node = item.object(&["id", "kind", "trust_tier"])?;
        let id = node.required("id")?.name()?;
        node.required("kind")?.one_of(&["human", "agent", "service"])?;
        if tiers.contains_key(&id) {
            return Err(item.refuse(format!("the node id {} is repeated", quoted(&id))));
        }
        tiers.insert(id, node.required("trust_tier")?.one_of(&["T0", "T1", "T2", "T3"])?);
    }
    Ok(tiers)
}

fn read_edge<'a>(place: Json<'a>, tiers: &Tiers) -> Result<Unlinked<'a>> {
    let edge = place.object(&EDGE_KEYS)?;
    let id = edge.required("id")?.name()?;
    let parent = edge.required("parent_edge")?.unless_null().map(Json::name).transpose()?;
    let (issuer, _) = read_party(edge.required("issuer")?, tiers)?;
    let (holder, holder_tier) = read_party(edge.required("holder")?, tiers)?;
    let mut terms = edge.optional("authority", read_authority)?.unwrap_or_default();
    if let Some(caveats) = edge.get("caveats") {
        terms = with_caveats(terms, &caveats.object(&CAVEAT_KEYS)?, parent.is_none())?;
    }
    let has_evidence = edge.optional("evidence", read_evidence)?.unwrap_or(false);
    let grant = Grant { id, issuer, holder, holder_tier, terms, has_evidence };
    Ok(Unlinked { grant, parent, place })
}

fn read_party(json: Json<'_>, tiers: &Tiers) -> Result<(String, &'static str)> {
    let id = json.name()?;
    match tiers.get(&id) {
        Some(tier) => Ok((id, tier)),
        None => Err(json.refuse(format!("{} is not among the nodes", quoted(&id)))),
    }
}

fn read_authority(json: Json<'_>) -> Result<Terms> {
    let authority = json.object(&["tools", "actions", "resources", "data_classes"])?;
    let data_classes = authority.each("data_classes", |class| class.one_of(&DATA_CLASSES))?;
    Ok(Terms { data_classes, ..read_lists(&authority)? })
}

fn with_caveats(authority: Terms, caveats: &Object<'_>, is_root: bool) -> Result<Terms> {
    let read_budget = |budget: Json<'_>| {
        if is_root {
            budget.count(1)
        } else {
            Err(budget.refuse("only the root edge may have a depth_budget"))
        }
    };
    Ok(Terms {
        purposes: read_purposes(caveats)?,
        start: caveats.optional("issued_at", Time::read)?,
        end: caveats.nullable("expires_at", Time::read)?,
        forbids_redelegation: caveats.optional("redelegation", Json::boolean)? == Some(false),
        depth_budget: caveats.optional("depth_budget", read_budget)?,
        caps: read_caps(caveats)?,
        ..authority
    })
}

/// Whether there is any evidence.
fn read_evidence(json: Json<'_>) -> Result<bool> {
    let evidence = json.object(&["kind", "ref"])?;
    if evidence.required("kind")?.one_of(&["signature", "attestation", "none"])? == "none" {
        return evidence.nullable("ref", Json::string).map(|_| false);
    }
    evidence.required("ref")?.name().map(|_| true)
}
