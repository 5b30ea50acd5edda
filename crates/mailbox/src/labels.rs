//! A mailbox's labels, by id and by name.

use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Label, LabelId, Result, label_key};

#[derive(Debug)]
pub struct Labels(pub Vec<Label>);

impl Labels {
    pub fn by_id(&self, id: &LabelId) -> Option<&Label> {
        self.0.iter().find(|label| label.id == *id)
    }

    pub fn by_name(&self, name: &str) -> Option<&Label> {
        let key = label_key(name);
        let exact = self.0.iter().find(|label| label.name == name);
        exact.or_else(|| self.0.iter().find(|label| label_key(&label.name) == key))
    }

    /// By exact id, else by name in any letter case.
    pub fn resolve(&self, given: &str) -> Result<&Label> {
        let by_id = self.0.iter().find(|label| label.id.as_str() == given);
        by_id.or_else(|| self.by_name(given)).ok_or_else(|| {
            Failure::not_found(format!(
                "There is no label '{}'. `labels` lists them, and `label-create` makes one.",
                printable(given)
            ))
        })
    }

    pub fn resolve_all(&self, given: &[String]) -> Result<Vec<Label>> {
        let mut labels: Vec<Label> = Vec::new();
        for name in given {
            let label = self.resolve(name)?;
            if !labels.contains(label) {
                labels.push(label.clone());
            }
        }
        Ok(labels)
    }

    /// In the order of the label list, so that cached and fresh answers are the same. Deleting a
    /// label need not show in history, so a user label that is gone is dropped here.
    pub fn names(&self, ids: &[LabelId]) -> Vec<String> {
        let known = self.0.iter().filter(|label| ids.contains(&label.id));
        let mut unlisted: Vec<_> = ids
            .iter()
            .filter(|id| self.by_id(id).is_none() && !id.as_str().starts_with("Label_"))
            .map(LabelId::to_string)
            .collect();
        unlisted.sort();
        known.map(|label| label.name.clone()).chain(unlisted).collect()
    }
}
