//! Budgets. A child's is reserved from its parent's when it is made, so no grant needs to look up
//! the tree when it spends, and siblings cannot add up to more than their parent has.

use std::collections::BTreeMap;

use gmail_roles_core::grant::{Amount, Cap};
use serde::{Deserialize, Serialize};

pub(crate) type Cost = Vec<(Cap, u64)>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Budget {
    pub(crate) granted: Amount,
    pub(crate) spent: u64,
    pub(crate) spent_by_ended_children: u64,
    pub(crate) reserved: u64,
}

impl Budget {
    pub(crate) fn new(granted: Amount) -> Self {
        Self { granted, spent: 0, spent_by_ended_children: 0, reserved: 0 }
    }

    pub(crate) fn left(&self) -> Amount {
        less(self.granted, self.spent + self.spent_by_ended_children + self.reserved)
    }

    /// What it and its live descendants share.
    pub(crate) fn of_live_tree(&self) -> Amount {
        less(self.granted, self.spent_by_ended_children)
    }

    fn reservation(&self) -> u64 {
        match self.granted {
            Amount::Limited(number) => number,
            Amount::Unlimited => 0,
        }
    }
}

fn less(amount: Amount, used: u64) -> Amount {
    match amount {
        Amount::Limited(number) => Amount::Limited(number.saturating_sub(used)),
        Amount::Unlimited => Amount::Unlimited,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Budgets(pub(super) BTreeMap<Cap, Budget>);

impl Budgets {
    /// A cap that a later release adds is nothing to a grant from before it.
    pub(crate) fn of(&self, cap: Cap) -> Budget {
        self.0.get(&cap).copied().unwrap_or(Budget::new(Amount::Limited(0)))
    }

    pub(crate) fn left(&self) -> BTreeMap<Cap, Amount> {
        self.0.iter().map(|(cap, budget)| (*cap, budget.left())).collect()
    }

    pub(crate) fn granted(&self) -> BTreeMap<Cap, Amount> {
        self.0.iter().map(|(cap, budget)| (*cap, budget.granted)).collect()
    }

    /// The first cap that the cost would pass, with what it needs of it.
    pub(crate) fn shortage(&self, cost: &[(Cap, u64)]) -> Option<(Cap, u64)> {
        cost.iter().copied().find(|(cap, needed)| Amount::Limited(*needed) > self.of(*cap).left())
    }

    /// Whether the cost touches a limited budget; the others need no accounts.
    pub(crate) fn counts(&self, cost: &[(Cap, u64)]) -> bool {
        cost.iter().any(|(cap, amount)| *amount > 0 && self.of(*cap).granted != Amount::Unlimited)
    }

    pub(crate) fn spend(&mut self, cost: &[(Cap, u64)]) {
        self.each(cost, |budget, amount| budget.spent += amount);
    }

    pub(crate) fn refund(&mut self, cost: &[(Cap, u64)]) {
        self.each(cost, |budget, amount| budget.spent = budget.spent.saturating_sub(amount));
    }

    /// For a refund that comes after the child has ended.
    pub(crate) fn refund_ended_child(&mut self, cost: &[(Cap, u64)]) {
        self.each(cost, |budget, amount| {
            budget.spent_by_ended_children = budget.spent_by_ended_children.saturating_sub(amount);
        });
    }

    pub(crate) fn reserve_for(&mut self, child: &Self) {
        for (cap, budget) in &mut self.0 {
            budget.reserved = budget.reserved.saturating_add(child.of(*cap).reservation());
        }
    }

    /// Takes back what an ended child leaves. Its own children must have ended first.
    pub(crate) fn release(&mut self, child: &Self) {
        for (cap, budget) in &mut self.0 {
            let child = child.of(*cap);
            budget.reserved = budget.reserved.saturating_sub(child.reservation());
            budget.spent_by_ended_children += child.spent + child.spent_by_ended_children;
        }
    }

    fn each(&mut self, cost: &[(Cap, u64)], change: impl Fn(&mut Budget, u64)) {
        for (cap, amount) in cost {
            self.0.entry(*cap).and_modify(|budget| change(budget, *amount));
        }
    }
}
