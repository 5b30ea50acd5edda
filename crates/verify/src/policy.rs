//! The limits that hold for every graph.

use crate::json::{Document, Json, Kind};
use crate::refusal::Result;
use crate::sets::Names;

const PROTECTED_ACTIONS: [&str; 8] = [
    "code.push_protected",
    "data.delete",
    "funds.transfer",
    "iam.grant",
    "iam.modify",
    "infra.destroy",
    "pii.export",
    "secret.read",
];

/// How deep a tree may be (D2), and which actions must not reach a deputy (D7).
#[derive(Clone, Debug)]
pub struct Policy {
    pub(crate) max_depth: usize,
    pub(crate) protected_actions: Names,
}

impl Policy {
    pub fn new<S: Into<String>>(
        max_depth: usize,
        protected_actions: impl IntoIterator<Item = S>,
    ) -> Self {
        Self { max_depth, protected_actions: protected_actions.into_iter().collect() }
    }

    /// Reads a policy file: `max_depth`, `protected_actions`, and the labels `pack` and `version`.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let document = Document::from_file(bytes)?;
        let pack =
            document.root().object(&["pack", "version", "max_depth", "protected_actions"])?;
        for label in ["pack", "version"] {
            pack.get(label).filter(|v| v.kind() != Kind::Number).map(Json::string).transpose()?;
        }
        pack.required("protected_actions")?;
        Ok(Self {
            max_depth: pack.required("max_depth")?.count(1)?,
            protected_actions: pack.each("protected_actions", Json::string)?,
        })
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::new(6, PROTECTED_ACTIONS)
    }
}
