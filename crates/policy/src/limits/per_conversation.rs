//! `--per-conversation`: a grant does nothing but in runs that each have a conversation.

use gmail_roles_core::Result;
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use serde::{Deserialize, Serialize};

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PerConversation(pub(crate) bool);

impl Limit for PerConversation {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--per-conversation"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.per_conversation))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, _: &mut Excesses) {
        self.0 |= parent.0;
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0 >= other.0
    }

    /// Without a conversation no session opens: see [`Grant::check_conversation`](crate::Grant::check_conversation).
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    /// `watch` must find the mail that its runs are for.
    fn restrict(&self, _: &mut Visibility) {}

    fn bind_task(&self, task: &mut LimitArgs) {
        task.per_conversation |= self.0;
    }

    fn describe(&self) -> Description {
        Description {
            field: Some(("per_conversation", self.0.into())),
            words: self.0.then(|| "acts only in one conversation at a time".to_owned()),
            resources: Vec::new(),
        }
    }
}
