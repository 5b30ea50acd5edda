//! The claims of one decoded JWT from an OAuth token exchange (RFC 8693).

use super::{Handoff, link_handoffs};
use crate::graph::{Graph, Terms};
use crate::json::{Document, Json};
use crate::refusal::Result;
use crate::time::Time;

impl Graph {
    /// Reads decoded claims: `iss` grants to `sub`, who grants to the innermost `act`, the
    /// earliest actor (RFC 8693, section 4.1), and so on outwards. No signature is checked.
    pub fn from_rfc8693(bytes: &[u8]) -> Result<Self> {
        let document = Document::from_file(bytes)?;
        let top = document.root();
        top.check_tree()?;
        let claims = top.open_object()?;
        let mut issuer = claims.required("iss")?.name()?;
        let mut terms = Terms {
            start: claims.optional("iat", Time::read_unix)?,
            end: claims.optional("exp", Time::read_unix)?,
            ..Terms::default()
        };

        let mut parties = vec![top];
        let mut actor = claims.get("act");
        while let Some(current) = actor {
            parties.push(current);
            actor = current.open_object()?.get("act");
        }
        parties[1..].reverse();

        let mut handoffs = Vec::new();
        for (index, place) in parties.into_iter().enumerate() {
            let party = place.open_object()?;
            let holder = party.required("sub")?.name()?;
            if let Some(scope) = party.optional("scope", Json::string)? {
                terms.actions = scope.split_ascii_whitespace().collect();
            }
            let issuer = std::mem::replace(&mut issuer, holder.clone());
            let parent = index.checked_sub(1);
            handoffs.push(Handoff { parent, issuer, holder, terms: terms.clone(), place });
        }
        link_handoffs(handoffs, true, top)
    }
}
