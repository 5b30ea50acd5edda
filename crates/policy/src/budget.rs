//! What plans cost, and totals. A child's total is reserved from its parent's when it is made, so
//! siblings cannot add up to more than their parent has.

use std::collections::BTreeMap;

use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::plan::{DraftEffect, Effect, LabelEffect, MailEffect, MessagesEffect, Plan};
use serde::{Deserialize, Serialize};

/// How much of each budget something takes.
pub type Cost = Vec<(Cap, u64)>;

/// What a plan costs.
pub fn cost(plan: &Plan) -> Cost {
    let mut total = BTreeMap::new();
    for (cap, amount) in plan.effects().into_iter().flat_map(|effect| price(effect, plan)) {
        *total.entry(cap).or_default() += amount as u64;
    }
    total.into_iter().collect()
}

fn price(effect: Effect<'_>, plan: &Plan) -> Vec<(Cap, usize)> {
    use DraftEffect as D;
    use LabelEffect as L;
    use MailEffect as M;
    match effect {
        Effect::Messages(MessagesEffect::Relabel, _) => {
            vec![(Cap::Modify, plan.messages_to_change())]
        }
        Effect::Messages(MessagesEffect::Bin | MessagesEffect::Erase, _) => {
            vec![(Cap::Delete, plan.messages_to_change())]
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
        less(self.granted, self.used())
    }

    fn used(&self) -> u64 {
        self.spent + self.spent_by_ended_children + self.reserved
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

    /// Takes the amounts of `new`, and keeps what was spent and reserved.
    pub fn regrant(&mut self, new: &Self) {
        for (cap, budget) in &new.0 {
            self.0.entry(*cap).or_insert(*budget).granted = budget.granted;
        }
    }

    /// Whether a child that has reserved from these can keep all that it was given.
    pub fn can_carry(&self, child: &Self) -> bool {
        Cap::ALL.into_iter().all(|cap| match (self.of(cap), child.of(cap).granted) {
            (Budget { granted: Amount::Unlimited, .. }, _) | (_, Amount::Limited(0)) => true,
            (own, Amount::Limited(_)) => Amount::Limited(own.used()) <= own.granted,
            (_, Amount::Unlimited) => false,
        })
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
    use crate::testing::{add, child, owners, remove, rename, send, trash};

    #[test]
    fn a_plan_costs_its_messages_and_addresses() {
        assert_eq!(cost(&trash()), [(Cap::Delete, 2)]);
        assert_eq!(cost(&rename("Bills", "Paid")), [(Cap::Modify, 1)]);
        assert_eq!(cost(&send("ann@example.org")), [(Cap::Send, 1), (Cap::Recipients, 1)]);
    }

    #[test]
    fn a_message_that_is_as_wanted_already_costs_nothing() {
        assert_eq!(cost(&add("Bills")), [(Cap::Modify, 2)]);
        assert_eq!(cost(&remove("Bills")), [(Cap::Modify, 0)]);
    }

    #[test]
    fn what_an_ended_child_leaves_returns_and_what_it_spent_does_not() {
        let parent = owners("--cap send=10 --depth 1");
        let (mut own, mut childs) =
            (parent.budgets.clone(), child(&parent, "--cap send=4").budgets);
        own.reserve_for(&childs);
        assert_eq!(own.of(Cap::Send).left(), Amount::Limited(6));
        childs.spend(&[(Cap::Send, 3)]);
        own.release(&childs);
        assert_eq!(own.of(Cap::Send).left(), Amount::Limited(7));
    }
}
