//! A policy: all the limits of one grant.

use std::collections::{BTreeSet, HashMap};

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Plan;
use gmail_roles_core::{Failure, MessageId, Role, Word};
use serde::{Deserialize, Serialize};

use crate::needs::{Tells, needs};
use crate::{Asked, Facts, Objection, Policy, guarded_labels, sender_name};

/// The version of a stored policy. Another one fails to load, as a limit that this release does
/// not know does, so nothing can be dropped in silence.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = &'static str;

    fn try_from(found: u32) -> Result<Self, Self::Error> {
        (found == u32::from(Self)).then_some(Self).ok_or("a policy of another release")
    }
}

/// Makes [`Policy`] from the list in `limits/mod.rs`.
macro_rules! policy {
    ($($(#[$attribute:meta])* $field:ident: $limit:ty = [$($option:ident),*],)*) => {
        use gmail_roles_core::Result;
        use gmail_roles_core::grant::LimitArgs;
        use gmail_roles_core::plan::Effect;

        use crate::facts::Verdict;
        use crate::limit::{Description, Excesses, Limit};
        use crate::policy::Version;
        use crate::{Asked, Facts, Visibility};

        /// What a grant may do and see.
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct Policy {
            version: Version,
            $($(#[$attribute])* pub(crate) $field: $limit,)*
        }

        // Every option must be claimed by a limit. Time, budgets and rights are kept beside the
        // policy, as they change or bind later.
        const _: fn(LimitArgs) -> LimitArgs = |all| LimitArgs { // Missing? List it in limits/mod.rs.
            $($($option: all.$option,)*)*
            expires: all.expires, cap: all.cap,
            may_notify: all.may_notify, may_consult: all.may_consult,
            may_delegate: all.may_delegate, accept_tasks_from: all.accept_tasks_from,
        };

        impl Policy {
            #[cfg(test)]
            pub(crate) const EXAMPLES: &[&[&str]] = &[$(<$limit>::EXAMPLES),*];

            pub(crate) fn asked(asked: &Asked<'_>) -> Result<Self> {
                Ok(Self { version: Version, $($field: Limit::asked(asked)?,)* })
            }

            pub(crate) fn narrow(&mut self, parent: &Self, asked: &Asked<'_>, found: &mut Excesses) {
                $(self.$field.narrow(&parent.$field, asked, found);)*
            }

            /// Whether it allows nothing that `other` does not.
            pub fn lies_within(&self, other: &Self) -> bool {
                $(self.$field.lies_within(&other.$field))&&*
            }

            pub(crate) fn judge_effect(&self, effect: Effect<'_>, facts: &Facts) -> Verdict {
                $(self.$field.judge(effect, facts)?;)*
                Ok(())
            }

            /// What it hides.
            pub fn visibility(&self) -> Visibility {
                let mut visibility = Visibility::everything();
                $(self.$field.restrict(&mut visibility);)*
                visibility
            }

            /// Keeps a task that this policy's grant requests within this policy.
            pub fn bind_task(&self, task: &mut LimitArgs) {
                $(self.$field.bind_task(task);)*
            }

            pub(crate) fn descriptions(&self) -> Vec<Description> {
                vec![$(self.$field.describe()),*]
            }
        }
    };
}

pub(crate) use policy;

impl Policy {
    /// Whether every limit allows every effect of the plan, and no other grant is harmed.
    pub fn judge(&self, plan: &Plan, facts: &Facts) -> Result<(), Objection> {
        sender_name::judge(plan)?;
        let effects = plan.effects();
        effects.iter().try_for_each(|effect| self.judge_effect(*effect, facts))?;
        effects.iter().try_for_each(|effect| guarded_labels::judge(self, *effect, facts))
    }

    /// What stands for the policy of an ended grant once that is forgotten: no command, and no
    /// label or address.
    pub fn nothing() -> Result<Self, Failure> {
        let args = LimitArgs::default();
        let asked = Asked {
            role: Role::Readonly,
            args: &args,
            found: HashMap::new(),
            mailbox_labels: &[],
            is_run: false,
        };
        let mut policy = Self::asked(&asked)?;
        policy.commands.0.clear();
        Ok(policy)
    }

    /// The widest credential that it may use.
    pub fn role(&self) -> Role {
        self.role.0
    }

    /// The mail commands that it may run.
    pub fn commands(&self) -> &BTreeSet<Word> {
        &self.commands.0
    }

    /// Whether it has at least one of these commands.
    pub fn has_any(&self, words: &[Word]) -> bool {
        words.iter().any(|word| self.commands().contains(word))
    }

    /// Whether any of its commands returns the rows of messages.
    pub fn may_read(&self) -> bool {
        self.is_told(Tells::Rows)
    }

    /// Whether any of its commands tells how much a search finds.
    pub fn may_search(&self) -> bool {
        self.is_told(Tells::Matches)
    }

    fn is_told(&self, what: Tells) -> bool {
        self.commands().iter().copied().filter_map(needs).any(|needs| needs.tells.contains(&what))
    }

    /// The message whose conversation it is bound to.
    pub fn conversation(&self) -> Option<&MessageId> {
        self.conversation.0.as_ref()
    }

    /// Whether only the owner decides on its requests.
    pub fn owner_approves(&self) -> bool {
        self.owner_approves.0
    }

    /// How many further levels it may grant.
    pub fn depth(&self) -> u8 {
        self.depth.0
    }
}
