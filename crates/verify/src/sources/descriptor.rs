//! A description of how an agent framework hands work from one generation of agents to the next.

use super::{Handoff, link_handoffs, read_caps, read_lists, read_purposes};
use crate::graph::{Graph, Terms};
use crate::json::Document;
use crate::refusal::Result;

/// Under `inherit` every generation is a copy of the first, so their number bounds the memory.
const MAX_GENERATIONS: usize = 128;
const GENERATION_KEYS: [&str; 6] = ["node", "tools", "actions", "resources", "caps", "purposes"];

impl Graph {
    /// Reads a framework descriptor. Generation 0 grants to itself, and each to the next.
    pub fn from_descriptor(bytes: &[u8]) -> Result<Self> {
        let document = Document::from_file(bytes)?;
        document.root().check_tree()?;
        let top = document.root().open_object()?;
        top.required("framework")?.name()?;
        let credentials =
            top.required("child_credentials")?.one_of(&["inherit", "scoped", "none"])?;
        let evidence = top.required("handoff_evidence")?;
        let evidence = evidence.one_of(&["signed token", "logged attestation", "none"])?;
        let list = top.required("generations")?;

        let mut handoffs: Vec<Handoff<'_>> = Vec::new();
        for (index, place) in list.non_empty_array()?.into_iter().enumerate() {
            if index == MAX_GENERATIONS {
                let cause = format!("there are more than {MAX_GENERATIONS} generations");
                return Err(list.refuse(cause));
            }
            let generation = place.object(&GENERATION_KEYS)?;
            let holder = generation.required("node")?.name()?;
            let own = Terms {
                purposes: read_purposes(&generation)?,
                caps: read_caps(&generation)?,
                ..read_lists(&generation)?
            };
            let terms = match (handoffs.first(), credentials) {
                (Some(root), "inherit") => root.terms.clone(),
                (Some(_), "none") => Terms::default(),
                _ => own,
            };
            let issuer = handoffs.last().map_or(&holder, |previous| &previous.holder).clone();
            handoffs.push(Handoff { parent: index.checked_sub(1), issuer, holder, terms, place });
        }
        link_handoffs(handoffs, evidence != "none", list)
    }
}
