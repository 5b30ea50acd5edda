//! One reader for each input format that becomes a [`Graph`], and what they share.

mod descriptor;
mod dgraph;
mod rfc8693;
mod ucan;

use std::collections::BTreeMap;

use crate::graph::{Caps, Grant, Graph, Terms, Unlinked};
use crate::json::{Json, Object};
use crate::refusal::Result;
use crate::sets::{Names, Pattern};
use crate::text::quoted;

const PURPOSES: [&str; 7] =
    ["read", "write", "communicate", "execute", "transact", "administer", "delegate"];

/// `tools`, `actions` and `resources`.
fn read_lists(object: &Object<'_>) -> Result<Terms> {
    Ok(Terms {
        tools: object.each("tools", Json::string)?,
        actions: object.each("actions", Json::string)?,
        resources: object.each("resources", Pattern::read)?,
        ..Terms::default()
    })
}

fn read_purposes(object: &Object<'_>) -> Result<Names> {
    object.each("purposes", |purpose| purpose.one_of(&PURPOSES))
}

fn read_caps(object: &Object<'_>) -> Result<Caps> {
    let mut caps = BTreeMap::new();
    for item in object.items("caps")? {
        let cap = item.object(&["name", "limit"])?;
        let (name, written) = (cap.required("name")?.name()?, cap.required("limit")?);
        let limit = written.number()?;
        if limit.is_negative() {
            return Err(written.refuse("a limit must be 0 or more"));
        }
        if caps.contains_key(&name) {
            return Err(item.refuse(format!("the cap {} is repeated; keep one", quoted(&name))));
        }
        caps.insert(name, limit);
    }
    Ok(Caps(caps.into_iter().collect()))
}

/// A grant in a format that has neither edge ids nor trust tiers.
struct Handoff<'a> {
    parent: Option<usize>,
    issuer: String,
    holder: String,
    terms: Terms,
    place: Json<'a>,
}

/// Names the handoffs `e1`, `e2`... The first issuer is T0 and everybody else T2.
fn link_handoffs(handoffs: Vec<Handoff<'_>>, has_evidence: bool, list: Json<'_>) -> Result<Graph> {
    let id = |index: usize| format!("e{}", index + 1);
    let trusted = handoffs.first().map(|root| root.issuer.clone());
    let grants = handoffs.into_iter().enumerate().map(|(index, handoff)| {
        let Handoff { parent, issuer, holder, terms, place } = handoff;
        let holder_tier = if trusted.as_ref() == Some(&holder) { "T0" } else { "T2" };
        let grant = Grant { id: id(index), issuer, holder, holder_tier, terms, has_evidence };
        Unlinked { grant, parent: parent.map(id), place }
    });
    Graph::link(grants.collect(), list)
}
