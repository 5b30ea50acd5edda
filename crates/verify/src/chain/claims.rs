//! What a token grants, and whether that lies within its parent's.

use std::collections::BTreeMap;

use super::ChainReason::{Expired, NotNarrower};
use super::{Flaw, ensure};
use crate::json::{Json, Kind};
use crate::number::Number;
use crate::refusal::Result;
use crate::sets::{Names, Prefixes};
use crate::text::{clipped, quoted};

/// From the tightest to the loosest.
const RANKS: [&str; 3] = ["none", "internal", "any"];

pub(super) struct Claims {
    issued: Number,
    not_before: Option<Number>,
    expires: Number,
    scopes: Names,
    constraints: BTreeMap<String, Constraint>,
}

enum Constraint {
    Max(Number),
    Rank(usize),
    /// Its canonical text: a kind that has no order can only be repeated.
    Other(String),
}

impl Claims {
    pub(super) fn read(payload: Json<'_>) -> Result<Self> {
        let claims = payload.open_object()?;
        let list = claims.required("authorization_details")?;
        let [details] = list.array()?[..] else {
            return Err(list.refuse("expected exactly one object"));
        };
        let details = details.object(&["type", "scopes", "constraints"])?;
        details.required("type")?.one_of(&["agent_delegation"])?;
        let scopes = details.required("scopes")?.array()?.into_iter().map(read_scope);
        let mut constraints = BTreeMap::new();
        for item in details.required("constraints")?.array()? {
            let (key, constraint) = Constraint::read(item)?;
            if constraints.insert(key, constraint).is_some() {
                return Err(item.refuse("two constraints have this key"));
            }
        }
        Ok(Self {
            issued: claims.required("iat")?.number()?,
            not_before: claims.optional("nbf", Json::number)?,
            expires: claims.required("exp")?.number()?,
            scopes: scopes.collect::<Result<_>>()?,
            constraints,
        })
    }

    pub(super) fn check_within(&self, parent: &Self) -> Result<(), Flaw> {
        let families = Prefixes::of(&parent.scopes);
        for scope in self.scopes.outside(&parent.scopes) {
            let lacking = || format!("its parent lacks the scope {}", quoted(scope));
            ensure(families.begin(scope), NotNarrower, lacking)?;
        }
        for (key, bound) in &parent.constraints {
            let own = self.constraints.get(key);
            if let Some(how) = own.map_or(Some("is dropped".into()), |own| own.looser_than(bound)) {
                return Err(Flaw(NotNarrower, format!("the constraint {} {how}", quoted(key))));
            }
        }
        let (own, bound) = (&self.expires - &self.issued, &parent.expires - &parent.issued);
        ensure(own <= bound, NotNarrower, || {
            format!("it lasts {own} s, {} s longer than its parent", &own - &bound)
        })
    }

    pub(super) fn check_time(&self, now: &Number, parent: Option<&Self>) -> Result<(), Flaw> {
        let end = &self.expires;
        if let Some(start) = &self.not_before {
            ensure(start <= now, Expired, || format!("it starts {} s after now", start - now))?;
        }
        ensure(now <= end, Expired, || format!("it ended {} s before now", now - end))?;
        let bound = parent.map_or(end, |parent| &parent.expires);
        ensure(end <= bound, Expired, || format!("it ends {} s after its parent", end - bound))
    }
}

impl Constraint {
    fn read(json: Json<'_>) -> Result<(String, Self)> {
        let object = json.open_object()?;
        let rank = object.get("rank").and_then(|rank| rank.string().ok());
        let rank = RANKS.iter().position(|known| rank.as_deref() == Some(known));
        let constraint = match (object.members().len(), object.get("max"), rank) {
            (2, Some(max), _) if max.kind() == Kind::Number => Self::Max(max.number()?),
            (2, _, Some(rank)) => Self::Rank(rank),
            _ => Self::Other(json.source().to_owned()),
        };
        Ok((object.required("key")?.string()?, constraint))
    }

    fn looser_than(&self, bound: &Self) -> Option<String> {
        match (self, bound) {
            (Self::Max(own), Self::Max(bound)) => {
                (own > bound).then(|| format!("is {own} against {bound} ({} over)", own - bound))
            }
            (Self::Rank(own), Self::Rank(bound)) => {
                (own > bound).then(|| format!("is {} against {}", RANKS[*own], RANKS[*bound]))
            }
            (Self::Other(own), Self::Other(bound)) => {
                (own != bound).then(|| format!("must stay {}", clipped(bound)))
            }
            _ => Some("changes its kind".into()),
        }
    }
}

fn read_scope(json: Json<'_>) -> Result<String> {
    let is_segment = |segment: &str| {
        segment.starts_with(|c: char| c.is_ascii_lowercase())
            && segment.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
    };
    let scope = json.string()?;
    if scope.contains('.') && scope.strip_suffix(".*").unwrap_or(&scope).split('.').all(is_segment)
    {
        return Ok(scope);
    }
    Err(json.refuse(format!("{} is not a scope such as \"crm.read\" or \"crm.*\"", quoted(&scope))))
}
