//! `--depth`: how many further levels a grant may grant.

use gmail_roles_core::grant::{LimitArgs, MAX_DEPTH};
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{LimitKind, Result};
use serde::{Deserialize, Serialize};

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Depth(pub(crate) u8);

impl Limit for Depth {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--depth 0", "--depth 1", "--depth 2"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.depth.iter().min().map_or(0, |depth| MAX_DEPTH.min(*depth))))
    }

    fn narrow(&mut self, parent: &Self, asked: &Asked<'_>, excesses: &mut Excesses) {
        if asked.is_run {
            if asked.args.depth.is_empty() {
                self.0 = parent.0;
            } else if self.0 > parent.0 {
                excesses.add("D2", LimitKind::Right, format!("its own depth is {}", parent.0));
            }
        } else if parent.0 == 0 {
            excesses.add("D3", LimitKind::Right, "it has no depth left to grant onward");
        } else if self.0 >= parent.0 {
            let what = format!("the child's depth can be {} at most", parent.0 - 1);
            excesses.add("D2", LimitKind::Right, what);
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0 <= other.0
    }

    /// Granting is no effect on the mailbox.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, _: &mut Visibility) {}

    /// An unnamed depth is none.
    fn bind_task(&self, _: &mut LimitArgs) {}

    fn describe(&self) -> Description {
        Description {
            field: Some(("depth", self.0.into())),
            words: (self.0 > 0).then(|| match self.0 {
                1 => "may give grants to other agents".to_owned(),
                levels => format!("may give grants to other agents, {levels} levels deep"),
            }),
            resources: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{child, classes, owners};

    #[test]
    fn each_level_has_less_depth_and_the_last_has_no_children() {
        let top = owners("--depth 3 --depth 2");
        assert_eq!(classes(&top, "--depth 2"), ["D2"]);
        assert_eq!(child(&top, "--depth 1").policy.depth(), 1);
        assert_eq!(classes(&child(&top, ""), ""), ["D3"]);
    }
}
