//! `--mask-secrets`: a grant sees no one-time code, password or sign-in link.

use gmail_roles_core::Result;
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use serde::{Deserialize, Serialize};

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MaskSecrets(bool);

impl Limit for MaskSecrets {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--mask-secrets"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.mask_secrets))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, _: &mut Excesses) {
        self.0 |= parent.0;
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0 >= other.0
    }

    /// No plan is made that would carry a secret, so no approver can send one unawares either.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.masks |= self.0;
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        task.mask_secrets |= self.0;
    }

    fn describe(&self) -> Description {
        Description {
            field: Some(("mask_secrets", self.0.into())),
            words: self.0.then(|| "sees codes, passwords and sign-in links masked".to_owned()),
            resources: Vec::new(),
        }
    }
}
