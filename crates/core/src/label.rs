//! A label, and how Gmail compares label names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::LabelId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Label {
    pub id: LabelId,
    pub name: String,
}

impl Label {
    /// A system label's name is its id.
    pub fn system(id: LabelId) -> Self {
        Self { name: id.to_string(), id }
    }

    pub fn is_system(&self) -> bool {
        self.name == self.id.as_str() && !self.name.starts_with("Label_")
    }
}

/// Names that differ only in letter case, or in spaces round a slash, are one name to Gmail.
pub fn label_key(name: &str) -> String {
    name.split('/').map(str::trim).collect::<Vec<_>>().join("/").to_lowercase()
}
