//! Budgets. A child's is reserved from its parent's when it is made, so no grant needs to look up
//! the tree when it spends, and siblings cannot add up to more than their parent has.

use std::collections::BTreeMap;

use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::plan::{DraftEffect, Effect, LabelEffect, MailEffect, MessagesEffect, Plan};
use serde::{Deserialize, Serialize};

/// How much of each budget something takes.
pub type Cost = Vec<(Cap, u64)>;

/// What a plan costs.
pub fn cost(plan: &Plan) -> Cost {
    let mut total = BTreeMap::new();
    for (cap, amount) in plan.effects().into_iter().flat_map(price) {
        *total.entry(cap).or_default() += amount as u64;
    }
    total.into_iter().collect()
}

fn price(effect: Effect<'_>) -> Vec<(Cap, usize)> {
    use DraftEffect as D;
    use LabelEffect as L;
    use MailEffect as M;
    match effect {
        Effect::Messages(MessagesEffect::Relabel, selection) => {
            vec![(Cap::Modify, selection.targets.len())]
        }
        Effect::Messages(MessagesEffect::Bin | MessagesEffect::Erase, selection) => {
            vec![(Cap::Delete, selection.targets.len())]
        }
        Effect::Label(L::Create { .. } | L::Rename { .. } | L::Delete(_))
        | Effect::Draft(D::Create | D::Replace(_) | D::Delete(_)) => vec![(Cap::Modify, 1)],
        Effect::Mail(M::Forward(_)) => vec![(Cap::Read, 1)],
        Effect::Mail(M::Send(mail)) => {
            vec![(Cap::Send, 1), (Cap::Recipients, mail.recipients().count())]
        }
        // These are paid for with the messages, the draft or the send that they belong to.
        Effect::Label(L::Add(_) | L::Remove(_) | L::Displace(_))
        | Effect::Draft(D::Send(_))
        | Effect::Mail(M::Write(_) | M::To(_) | M::From(_)) => Vec::new(),
    }
}

/// One kind of budget of one grant.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// What it was given.
    pub granted: Amount,
    spent: u64,
    spent_by_ended_children: u64,
    reserved: u64,
}

impl Budget {
    pub(crate) fn new(granted: Amount) -> Self {
        Self { granted, spent: 0, spent_by_ended_children: 0, reserved: 0 }
    }

    /// What it can still spend or hand on.
    pub fn left(&self) -> Amount {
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

/// All budgets of one grant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Budgets(pub(crate) BTreeMap<Cap, Budget>);

impl Budgets {
    /// A cap that a later release adds is nothing to a grant from before it.
    pub fn of(&self, cap: Cap) -> Budget {
        self.0.get(&cap).copied().unwrap_or(Budget::new(Amount::Limited(0)))
    }

    /// What is left of each.
    pub fn left(&self) -> BTreeMap<Cap, Amount> {
        self.0.iter().map(|(cap, budget)| (*cap, budget.left())).collect()
    }

    /// What was given of each.
    pub fn granted(&self) -> BTreeMap<Cap, Amount> {
        self.0.iter().map(|(cap, budget)| (*cap, budget.granted)).collect()
    }

    /// The first cap that the cost would pass, with what it needs of it.
    pub fn shortage(&self, cost: &[(Cap, u64)]) -> Option<(Cap, u64)> {
        cost.iter().copied().find(|(cap, needed)| Amount::Limited(*needed) > self.of(*cap).left())
    }

    /// Whether the cost touches a limited budget; the others need no accounts.
    pub fn counts(&self, cost: &[(Cap, u64)]) -> bool {
        cost.iter().any(|(cap, amount)| *amount > 0 && self.of(*cap).granted != Amount::Unlimited)
    }

    /// Takes the cost, which must have been found affordable.
    pub fn spend(&mut self, cost: &[(Cap, u64)]) {
        self.each(cost, |budget, amount| budget.spent += amount);
    }

    /// Gives back what was spent on something that did not happen.
    pub fn refund(&mut self, cost: &[(Cap, u64)]) {
        self.each(cost, |budget, amount| budget.spent = budget.spent.saturating_sub(amount));
    }

    /// For a refund that comes after the child has ended.
    pub fn refund_ended_child(&mut self, cost: &[(Cap, u64)]) {
        self.each(cost, |budget, amount| {
            budget.spent_by_ended_children = budget.spent_by_ended_children.saturating_sub(amount);
        });
    }

    /// Sets aside all that a new child is given.
    pub fn reserve_for(&mut self, child: &Self) {
        for (cap, budget) in &mut self.0 {
            budget.reserved = budget.reserved.saturating_add(child.of(*cap).reservation());
        }
    }

    /// Takes back what an ended child leaves. Its own children must have ended first.
    pub fn release(&mut self, child: &Self) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{child, owners, rename, send, trash};

    #[test]
    fn a_plan_costs_its_messages_and_addresses() {
        assert_eq!(cost(&trash()), [(Cap::Delete, 2)]);
        assert_eq!(cost(&rename("Bills", "Paid")), [(Cap::Modify, 1)]);
        assert_eq!(cost(&send("ann@example.org")), [(Cap::Send, 1), (Cap::Recipients, 1)]);
    }

    #[test]
    fn what_an_ended_child_leaves_returns_and_what_it_spent_does_not() {
        let parent = owners("--cap send=10 --depth 1");
        let (mut own, mut childs) =
            (parent.budgets.clone(), child(&parent, "--cap send=4").budgets);
        own.reserve_for(&childs);
        assert_eq!(own.shortage(&[(Cap::Send, 7)]), Some((Cap::Send, 7)));
        childs.spend(&[(Cap::Send, 3)]);
        own.release(&childs);
        assert_eq!(own.of(Cap::Send).left(), Amount::Limited(7));
    }
}
