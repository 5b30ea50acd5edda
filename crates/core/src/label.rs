//! A label, and how Gmail compares label names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::printable;
use crate::{Failure, LabelId};

/// A label under the name that it had when it was looked up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Label {
    pub id: LabelId,
    pub name: String,
}

impl Label {
    /// A system label's name is its id.
    pub fn system(id: LabelId) -> Self {
        Self { name: id.to_string(), id }
    }

    /// Whether it is one of Gmail's own.
    pub fn is_system(&self) -> bool {
        self.name == self.id.as_str() && self.id.is_system()
    }
}

/// Names that differ only in letter case, or in spaces round a slash, are one name to Gmail.
pub fn label_key(name: &str) -> String {
    name.split('/').map(str::trim).collect::<Vec<_>>().join("/").to_lowercase()
}

/// Whether `name` is a sub-label of `parent`, at any depth.
pub fn is_sublabel(name: &str, parent: &str) -> bool {
    label_key(name).strip_prefix(&label_key(parent)).is_some_and(|rest| rest.starts_with('/'))
}

/// For a new name that Gmail takes for that of `other`.
pub fn label_conflict(name: &str, other: &Label) -> Failure {
    Failure::usage(format!(
        "Gmail refuses the name '{name}' because it conflicts with the label '{}'. Use that label, or another name.",
        printable(&other.name)
    ))
    .with("conflicts_with", other)
}

/// For a label that is absent, and for one that is hidden.
pub fn no_such_label(given: &str) -> Failure {
    Failure::not_found(format!(
        "There is no label '{:.225}'. `labels` lists them, and `label-create` makes one.",
        printable(given)
    ))
}
