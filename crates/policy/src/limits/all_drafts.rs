//! `--all-drafts`: whether a grant sees the drafts that others made.

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{LimitKind, Result};
use serde::{Deserialize, Serialize};

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit, resources};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AllDrafts(bool);

impl Limit for AllDrafts {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--all-drafts"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.all_drafts))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, excesses: &mut Excesses) {
        if self.0 && !parent.0 {
            excesses.wider(LimitKind::Command, "it lacks --all-drafts");
        }
        self.0 = parent.0;
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0 <= other.0
    }

    /// A draft that the grant does not see is in no plan.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.only_own_drafts |= !self.0;
    }

    /// No option turns it off for a child, so the approver is shown that the task has it.
    fn bind_task(&self, _: &mut LimitArgs) {}

    fn describe(&self) -> Description {
        Description {
            field: Some(("all_drafts", self.0.into())),
            words: self.0.then(|| "sees the drafts of others".to_owned()),
            resources: resources("drafts", (!self.0).then(|| "own".to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{child, classes, owners};

    #[test]
    fn only_a_parent_that_sees_all_drafts_hands_that_on() {
        assert!(owners("").policy.visibility().only_own_drafts);
        assert_eq!(classes(&owners("--depth 1"), "--all-drafts"), ["D1"]);
        assert!(!child(&owners("--all-drafts --depth 1"), "").policy.visibility().only_own_drafts);
    }
}
