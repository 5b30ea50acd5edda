//! The one place that decides what a new grant holds. A child only narrows.

use std::collections::BTreeSet;

use gmail_roles_core::grant::{Amount, Cap, LimitArgs};
use gmail_roles_core::{Failure, LimitKind, Period, Result, whole_seconds};
use jiff::Timestamp;
use serde_json::json;

use crate::limit::Excesses;
use crate::needs::needs;
use crate::{Asked, Budget, Budgets, Grant, HeldRight, Policy, rights};

/// What a new grant holds.
#[derive(Debug)]
pub struct Terms {
    /// What it may do and see.
    pub policy: Policy,
    /// What it may spend.
    pub budgets: Budgets,
    /// When it ends.
    pub expires_at: Timestamp,
    /// Which agents it may talk to.
    pub rights: Vec<HeldRight>,
}

impl Terms {
    /// A grant from the owner, who has no limits to stay within.
    pub fn from_owner(asked: &Asked<'_>, now: Timestamp) -> Result<Self> {
        let budgets = budgets(asked.args, |cap| match cap {
            Cap::Modify => Amount::Limited(500),
            Cap::Delete => Amount::Limited(50),
            Cap::Send => Amount::Limited(10),
            Cap::Read | Cap::Recipients => Amount::Unlimited,
        });
        Ok(Self {
            policy: Policy::asked(asked)?,
            budgets,
            expires_at: named_end(asked.args, now).unwrap_or_else(|| after(now, Period::DAY)),
            rights: rights::named(asked.args),
        })
    }
}

/// A child of `parent`, which holds the rights `held`; or the refusal of one that would be wider.
pub fn narrow(
    parent: &Grant,
    held: &[HeldRight],
    asked: &Asked<'_>,
    now: Timestamp,
) -> Result<Terms> {
    let mut excesses = Excesses::default();
    let mut policy = Policy::asked(asked)?;
    policy.narrow(&parent.policy, asked, &mut excesses);
    let budgets = budgets(asked.args, |cap| share(cap, &policy, &parent.budgets));
    check_budgets(&parent.budgets, &budgets, &mut excesses);
    let mut rights = rights::named(asked.args);
    rights::hand_on(&parent.name, held, &mut rights, &mut excesses);
    let expires_at = named_end(asked.args, now).unwrap_or(parent.expires_at);
    if expires_at > parent.expires_at {
        let end = whole_seconds(parent.expires_at);
        excesses.add(
            "D4",
            LimitKind::Expired,
            format!("it would outlive yours, which ends at {end}"),
        );
    }
    refusal(parent, &excesses).map_or(Ok(Terms { policy, budgets, expires_at, rights }), Err)
}

fn refusal(parent: &Grant, Excesses(excesses): &Excesses) -> Option<Failure> {
    let reasons: Vec<_> = excesses.iter().map(|excess| excess.what.as_str()).collect();
    let classes: BTreeSet<_> = excesses.iter().map(|excess| excess.class).collect();
    let findings: Vec<_> = classes.into_iter().map(|class| json!({"class": class})).collect();
    let sentence =
        format!("can only hand on less than it holds, but {}. Ask for less.", reasons.join("; "));
    Some(parent.refusal(excesses.first()?.limit.clone(), &sentence).with("findings", findings))
}

fn named_end(args: &LimitArgs, now: Timestamp) -> Option<Timestamp> {
    args.expires.iter().min().map(|period| after(now, *period))
}

fn after(now: Timestamp, period: Period) -> Timestamp {
    now.checked_add(period.duration()).unwrap_or(now)
}

fn budgets(args: &LimitArgs, unnamed: impl Fn(Cap) -> Amount) -> Budgets {
    let amount = |cap| {
        let named = args.cap.iter().filter(|arg| arg.0 == cap).map(|arg| arg.1).min();
        named.unwrap_or_else(|| unnamed(cap))
    };
    Budgets(Cap::ALL.into_iter().map(|cap| (cap, Budget::new(amount(cap)))).collect())
}

/// A child that names no cap gets half of what is left, if it can spend it at all.
fn share(cap: Cap, child: &Policy, parent: &Budgets) -> Amount {
    let mut needed = child.commands().iter().filter_map(|word| needs(*word));
    match (needed.any(|needs| needs.caps.contains(&cap)), parent.of(cap).left()) {
        (false, _) => Amount::Limited(0),
        (true, Amount::Limited(left)) => Amount::Limited(left / 2),
        (true, Amount::Unlimited) => Amount::Unlimited,
    }
}

fn check_budgets(parent: &Budgets, child: &Budgets, excesses: &mut Excesses) {
    for cap in Cap::ALL {
        let (held, wanted) = (parent.of(cap), child.of(cap).granted);
        if wanted > held.left() {
            let class = if wanted > held.granted { "D6" } else { "D5" };
            let what = format!(
                "{}={wanted} is more than the {} that it has left",
                cap.name(),
                held.left()
            );
            excesses.add(class, LimitKind::Cap, what);
        }
    }
}
