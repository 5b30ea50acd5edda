//! What a grant can spend just now: the least that its totals and its rates allow.

use std::collections::BTreeMap;

use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::result::BudgetInfo;
use gmail_roles_core::{Failure, LimitKind, Result};

use crate::{Budget, Grant, Window};

impl Grant {
    /// Of a run's own total and its grant's, the one with less left.
    pub fn total(&self, cap: Cap) -> Budget {
        let (own, shared) = (self.budgets.of(cap), self.run.as_ref().map(|it| it.budgets.of(cap)));
        shared.filter(|shared| shared.left() < own.left()).unwrap_or(own)
    }

    /// How much it could spend at once.
    pub fn left(&self, cap: Cap) -> Amount {
        let windows = self.windows_of(cap).map(|window| Amount::Limited(window.left()));
        windows.fold(self.total(cap).left(), Amount::min)
    }

    /// The same, had nothing been spent.
    pub fn granted(&self, cap: Cap) -> Amount {
        let windows = self.windows_of(cap).map(|window| Amount::Limited(window.rate.limit));
        windows.fold(self.total(cap).granted, Amount::min)
    }

    /// Whether a spend must be written down. An update can give a standing grant a rate, which then
    /// counts what went before; that is not worth a write to disk for each unlimited read.
    pub fn counts(&self, cost: &[(Cap, u64)]) -> bool {
        let is_counted = |cap| {
            self.granted(cap) != Amount::Unlimited || self.in_standing_tree && cap != Cap::Read
        };
        cost.iter().any(|(cap, amount)| *amount > 0 && is_counted(*cap))
    }

    /// Refuses what it cannot pay for. `wait` tells in how many seconds that much will have left a
    /// window.
    pub fn check_affordable(
        &self,
        cost: &[(Cap, u64)],
        wait: impl Fn(&Window, u64) -> Result<u64>,
    ) -> Result<()> {
        let mut longest: Option<(u64, &Window, u64)> = None;
        for &(cap, needed) in cost {
            let total = self.total(cap);
            if Amount::Limited(needed) > total.left() {
                let (left, kind, granted) = (total.left(), cap.name(), total.granted);
                let has = format!("has {left} left of its {kind} budget of {granted}");
                return Err(self.shortage(&has, cap, needed));
            }
            for window in self.windows_of(cap).filter(|window| needed > window.left()) {
                if needed > window.rate.limit {
                    let refusal = self.shortage(&self.has_left(window), cap, needed);
                    return Err(refusal.and("So much never fits at once."));
                }
                let seconds = wait(window, window.used + needed - window.rate.limit)?;
                longest = longest.filter(|it| it.0 >= seconds).or(Some((seconds, window, needed)));
            }
        }
        longest.map_or(Ok(()), |(seconds, window, needed)| {
            let refusal = self.shortage(&self.has_left(window), window.rate.cap, needed);
            Err(refusal
                .and(&format!("It fits again in {seconds} seconds."))
                .with("retry_after", seconds))
        })
    }

    fn has_left(&self, window: &Window) -> String {
        match window.name == self.name {
            true => format!("has {} left of its rate {}", window.left(), window.rate),
            false => {
                format!(
                    "has {} left of the rate {} of '{}'",
                    window.left(),
                    window.rate,
                    window.name
                )
            }
        }
    }

    fn shortage(&self, has: &str, cap: Cap, needed: u64) -> Failure {
        let sentence = format!("{has}, and this needs {needed}. Nothing was done.");
        self.refusal(LimitKind::Cap, &sentence).with("cap", cap).with("needed", needed)
    }

    fn windows_of(&self, cap: Cap) -> impl Iterator<Item = &Window> {
        self.windows.iter().filter(move |window| window.rate.cap == cap)
    }

    pub(crate) fn of_each_cap(&self, amount: fn(&Self, Cap) -> Amount) -> BTreeMap<Cap, Amount> {
        Cap::ALL.into_iter().map(|cap| (cap, amount(self, cap))).collect()
    }

    pub(crate) fn budget_infos(&self) -> Vec<BudgetInfo> {
        let mut infos = Vec::new();
        for cap in Cap::ALL {
            let total = self.total(cap);
            if let (Amount::Limited(limit), Amount::Limited(left)) = (total.granted, total.left()) {
                infos.push(BudgetInfo { cap, limit, per: None, left, of: None });
            }
            infos.extend(self.windows_of(cap).map(|window| BudgetInfo {
                cap,
                limit: window.rate.limit,
                per: Some(window.rate.per),
                left: window.left(),
                of: Some(window.name.clone()).filter(|name| *name != self.name),
            }));
        }
        infos
    }
}
