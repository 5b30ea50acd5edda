//! `--hide-label`: a grant sees no thread in which a message has one of these labels, or a label
//! below one.

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{Label, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit, listed};
use crate::visibility::hides_all_of;
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HideLabel(Vec<Label>);

impl Limit for HideLabel {
    #[cfg(test)]
    const EXAMPLES: &[&str] =
        &["--hide-label Private", "--hide-label Support/Open", "--hide-label Bills"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        let labels = asked.args.hide_label.iter().map(|given| asked.hidden_label(given));
        let mut hidden = Self(Vec::new());
        labels.collect::<Result<Vec<_>>>()?.into_iter().for_each(|label| hidden.add(label));
        Ok(hidden)
    }

    /// The parent's entry wins, since the name that it was granted under hides a subtree too.
    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, _: &mut Excesses) {
        self.0.retain(|label| !parent.0.iter().any(|hidden| hidden.id == label.id));
        self.0.extend(parent.0.iter().cloned());
    }

    fn lies_within(&self, other: &Self) -> bool {
        hides_all_of(&self.0, &other.0)
    }

    /// Hidden mail is in no plan, and `guarded_labels` keeps the label on it.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.hidden.extend(self.0.iter().cloned());
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        task.hide_label.extend(self.0.iter().map(|label| label.id.to_string()));
    }

    fn describe(&self) -> Description {
        let names: Vec<_> = self.0.iter().map(|label| &label.name).collect();
        Description {
            field: Some(("hide_label", json!(names))),
            words: (!names.is_empty()).then(|| {
                format!("sees no thread labelled {}, sub-labels included", listed(&names))
            }),
            resources: Vec::new(),
        }
    }
}

impl HideLabel {
    fn add(&mut self, label: Label) {
        if !self.0.contains(&label) {
            self.0.push(label);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{child, owners, sees};

    #[test]
    fn it_hides_the_subtree_but_not_a_longer_name() {
        let grant = owners("--hide-label Private");
        assert!(!sees(&grant, &["Private"]) && !sees(&grant, &["INBOX", "private/Medical"]));
        assert!(sees(&grant, &["Privateer"]));
        assert!(sees(&owners("--hide-label private/Medical"), &["Private"]));
    }

    #[test]
    fn a_childs_labels_add_to_its_parents() {
        let grant = child(&owners("--hide-label Private/* --depth 1"), "--hide-label Bills");
        assert!(!sees(&grant, &["Private"]) && !sees(&grant, &["Bills"]));
        assert!(sees(&grant, &["Support"]));
    }
}
