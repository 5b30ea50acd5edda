//! `--hide-address`: a grant sees no thread that one of these addresses is on. Unlike a label, an
//! address is there from the moment that the mail arrives.

use gmail_roles_core::Result;
use gmail_roles_core::grant::{AddressPattern, LimitArgs};
use gmail_roles_core::plan::Effect;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit, listed};
use crate::visibility::hides_addresses_of;
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct HideAddress(Vec<AddressPattern>);

impl Limit for HideAddress {
    #[cfg(test)]
    const EXAMPLES: &[&str] =
        &["--hide-address *@bank.example", "--hide-address a@mail.bank.example"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.hide_address.clone()))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, _: &mut Excesses) {
        self.0.retain(|pattern| !parent.0.iter().any(|hidden| hidden.covers(pattern.as_str())));
        self.0.extend(parent.0.iter().cloned());
    }

    fn lies_within(&self, other: &Self) -> bool {
        hides_addresses_of(&self.0, &other.0)
    }

    /// Hidden mail is in no plan.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.hidden_addresses.extend(self.0.iter().cloned());
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        task.hide_address.extend(self.0.iter().cloned());
    }

    fn describe(&self) -> Description {
        Description {
            field: Some(("hide_address", json!(self.0))),
            words: (!self.0.is_empty()).then(|| format!("sees no thread with {}", listed(&self.0))),
            resources: Vec::new(),
        }
    }
}
