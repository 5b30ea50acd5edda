//! `--role`: the widest credential that a grant may use.

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{LimitKind, Result, Role};
use serde::{Deserialize, Serialize};

use crate::facts::{Verdict, require};
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WidestRole(pub(crate) Role);

impl Limit for WidestRole {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--role readonly", "--role modify_no_delete"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.role))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, excesses: &mut Excesses) {
        if self.0 > parent.0 {
            let what = format!("the role {} is wider than {}", self.0, parent.0);
            excesses.wider(LimitKind::Command, what);
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0 <= other.0
    }

    /// The command's word has been checked; this holds whatever plan came of it.
    fn judge(&self, effect: Effect<'_>, _: &Facts) -> Verdict {
        require(self.0.permits(effect.action()), LimitKind::Command, || {
            format!("has the role {}, which does not permit '{}'.", self.0, effect.action().name())
        })
    }

    fn restrict(&self, _: &mut Visibility) {}

    /// A task always names its role, and the approver sees it.
    fn bind_task(&self, _: &mut LimitArgs) {}

    fn describe(&self) -> Description {
        Description { field: None, words: None, resources: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::LimitKind;

    use crate::testing::{child, classes, owners, refusal, send, trash};

    #[test]
    fn a_role_allows_only_the_effects_of_its_actions() {
        let grant = owners("--role modify_no_delete");
        assert_eq!(refusal(&grant, &trash()), Some(LimitKind::Command));
        assert_eq!(refusal(&grant, &send("ann@example.org")), None);
        assert_eq!(refusal(&owners("--role admin"), &trash()), None);
    }

    #[test]
    fn a_child_has_no_wider_role() {
        let parent = owners("--role modify_no_delete --depth 1");
        assert_eq!(classes(&parent, "--role admin"), ["D1"]);
        child(&parent, "--role readonly");
    }
}
