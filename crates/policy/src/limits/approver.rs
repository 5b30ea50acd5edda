//! `--approver owner`: only the owner decides on the requests of a grant and its descendants.

use gmail_roles_core::Result;
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use serde::{Deserialize, Serialize};

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OwnerApproves(pub(crate) bool);

impl Limit for OwnerApproves {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--approver owner"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.approver.is_some()))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, _: &mut Excesses) {
        self.0 |= parent.0;
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0 >= other.0
    }

    /// It decides who approves, not what is done.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, _: &mut Visibility) {}

    /// The owner approves such a task, and is then its only approver anyway.
    fn bind_task(&self, _: &mut LimitArgs) {}

    fn describe(&self) -> Description {
        Description {
            field: Some(("approver", self.0.then_some("owner").into())),
            words: self.0.then(|| "leaves its requests to the owner".to_owned()),
            resources: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{child, owners};

    #[test]
    fn it_holds_for_descendants() {
        assert!(child(&owners("--approver owner --depth 1"), "").policy.owner_approves());
        assert!(!child(&owners("--depth 1"), "").policy.owner_approves());
    }
}
