//! Rates: budgets over a rolling window. They are not reserved, so each spend is checked against
//! those of the grant and of every ancestor.

use std::fmt;

use gmail_roles_core::grant::{Amount, Cap, CapArg, FullName, LimitArgs, Per};
use serde::{Deserialize, Serialize};

/// At most `limit` in any window of that length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    /// What is counted.
    pub cap: Cap,
    /// The window's length.
    pub per: Per,
    /// How much fits in it.
    pub limit: u64,
}

impl Rate {
    /// Of two for one window, the smaller holds.
    pub(crate) fn named(args: &LimitArgs) -> Vec<Self> {
        let rate = |arg: &CapArg| match *arg {
            CapArg(cap, Amount::Limited(limit), Some(per)) => Some(Self { cap, per, limit }),
            CapArg(..) => None,
        };
        let mut rates: Vec<_> = args.cap.iter().filter_map(rate).collect();
        rates.sort();
        rates.dedup_by_key(|rate| (rate.cap, rate.per));
        rates
    }

    /// Whether it promises more than `other` would ever let it have.
    pub(crate) fn exceeds(&self, other: &Self) -> bool {
        self.cap == other.cap && self.per <= other.per && self.limit > other.limit
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        CapArg(self.cap, Amount::Limited(self.limit), Some(self.per)).fmt(f)
    }
}

/// A rate that binds a grant, and how full it is.
#[derive(Clone, Debug)]
pub struct Window {
    /// The rate.
    pub rate: Rate,
    /// The id of the grant that has it.
    pub grant: String,
    /// That grant's name.
    pub name: FullName,
    /// What that grant and its descendants have spent in it.
    pub used: u64,
}

impl Window {
    pub(crate) fn left(&self) -> u64 {
        self.rate.limit.saturating_sub(self.used)
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::grant::{Amount, Cap};

    use crate::testing::{child, classes, owners};

    #[test]
    fn a_rate_replaces_the_default_total_and_not_a_named_one() {
        let total = |line| owners(line).budgets.of(Cap::Send).granted;
        assert_eq!(total("--cap modify=5/day"), Amount::Limited(10));
        assert_eq!(total("--cap send=20/day"), Amount::Unlimited);
        assert_eq!(total("--cap send=20/day,send=50"), Amount::Limited(50));
    }

    #[test]
    fn of_two_rates_for_one_window_the_smaller_holds() {
        let rates = owners("--cap send=9/day,send=2/hour,send=5/day").rates;
        assert_eq!(crate::limit::listed(rates), "send=2/hour, send=5/day");
    }

    #[test]
    fn a_childs_rate_lifts_neither_a_total_nor_a_rate() {
        let parent = owners("--depth 1 --cap send=4,modify=5/day");
        let total = child(&parent, "--cap send=99/day").budgets.of(Cap::Send).granted;
        assert_eq!(total, Amount::Limited(2));
        assert_eq!(classes(&parent, "--cap modify=6/day"), ["D6"]);
        assert_eq!(classes(&parent, "--cap modify=6/hour"), ["D6"]);
        child(&parent, "--cap modify=5/hour,modify=30/week");
    }
}
