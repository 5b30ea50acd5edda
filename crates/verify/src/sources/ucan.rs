//! Decoded UCAN payloads from before version 1.0.

use super::{Handoff, link_handoffs};
use crate::graph::{Graph, Terms};
use crate::json::{Document, Json, Object};
use crate::refusal::Result;
use crate::sets::Pattern;
use crate::time::Time;

impl Graph {
    /// Reads `{"chain": [...]}`, root first. No signature is checked.
    pub fn from_ucan(bytes: &[u8]) -> Result<Self> {
        let document = Document::from_file(bytes)?;
        document.root().check_tree()?;
        let list = document.root().open_object()?.required("chain")?;
        let mut handoffs: Vec<Handoff<'_>> = Vec::new();
        for place in list.non_empty_array()? {
            let token = place.open_object()?;
            let parent = read_proof(&token, handoffs.len())?;
            let inherited = parent.and_then(|parent| handoffs[parent].terms.start);
            let start = token.optional("nbf", Time::read_unix)?.or(inherited);
            let terms = Terms {
                start: Some(start.unwrap_or(Time::ASSUMED_START)),
                end: token.nullable("exp", Time::read_unix)?,
                ..read_capabilities(token.required("att")?)?
            };
            let (issuer, holder) = (token.required("iss")?.name()?, token.required("aud")?.name()?);
            handoffs.push(Handoff { parent, issuer, holder, terms, place });
        }
        link_handoffs(handoffs, true, list)
    }
}

fn read_proof(token: &Object<'_>, own_index: usize) -> Result<Option<usize>> {
    match token.items("prf")?[..] {
        [] => Ok(None),
        [proof] => match proof.count(0)? {
            index if index < own_index => Ok(Some(index)),
            _ => Err(proof.refuse("a proof must be the index of an earlier token, from 0")),
        },
        [_, second, ..] => Err(second.refuse("a token may have only one proof")),
    }
}

fn read_capabilities(list: Json<'_>) -> Result<Terms> {
    let read = |item: Json<'_>| {
        let capability = item.open_object()?;
        let with = capability.required("with")?;
        let uri = with.string()?;
        let resource = uri.split_once("://").filter(|(scheme, _)| !scheme.contains('/'));
        let resource = resource.map_or(uri.as_str(), |(_, rest)| rest).to_owned();
        Ok((capability.required("can")?.string()?, Pattern::new(resource, with)?))
    };
    let (actions, resources): (Vec<_>, Vec<_>) =
        list.array()?.into_iter().map(read).collect::<Result<_>>()?;
    Ok(Terms {
        actions: actions.into_iter().collect(),
        resources: resources.into_iter().collect(),
        ..Terms::default()
    })
}
