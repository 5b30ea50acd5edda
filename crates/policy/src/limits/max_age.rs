//! `--max-age`: a grant sees no message that is older, so years of mail are not at stake.

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{LimitKind, Period, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit};
use crate::visibility::is_no_longer;
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MaxAge(Option<Period>);

impl Limit for MaxAge {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--max-age 30d", "--max-age 12h"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.max_age.iter().min().copied()))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, excesses: &mut Excesses) {
        self.0 = self.0.or(parent.0);
        if let Some(held) = parent.0.filter(|_| !self.lies_within(parent)) {
            excesses.wider(LimitKind::Age, format!("it sees no mail older than {held}"));
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        is_no_longer(self.0, other.0)
    }

    /// Hidden mail is in no plan.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.max_age = self.0;
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        task.max_age.extend(self.0);
    }

    fn describe(&self) -> Description {
        Description {
            field: Some(("max_age", json!(self.0.map(|age| age.to_string())))),
            words: self.0.map(|age| format!("sees no message older than {age}")),
            resources: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{child, classes, owners};

    #[test]
    fn a_child_sees_no_further_back_than_its_parent() {
        let parent = owners("--max-age 30d --depth 1");
        let age =
            |options| child(&parent, options).policy.visibility().max_age.unwrap().to_string();
        assert_eq!([age(""), age("--max-age 2d --max-age 9d")], ["30d", "2d"]);
        assert_eq!(classes(&parent, "--max-age 31d"), ["D1"]);
    }
}
