//! What the verifier reports.

use std::fmt;

/// The ways in which a delegation can fail to narrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Class {
    /// A tool, action, data class or resource that the parent lacks.
    D1,
    /// Deeper than the policy or the root's budget allows.
    D2,
    /// The parent forbids onward grants.
    D3,
    /// Starts before the parent or ends after it.
    D4,
    /// The children's limits together pass this edge's own.
    D5,
    /// A cap dropped or raised, or a purpose added.
    D6,
    /// A protected action reaches a little-trusted holder at second hand.
    D7,
    /// No evidence binds the grant to its issuer.
    D8,
}

impl Class {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::D1 => "widening",
            Self::D2 => "too deep",
            Self::D3 => "no onward grant",
            Self::D4 => "outlives",
            Self::D5 => "overspent",
            Self::D6 => "loosened",
            Self::D7 => "deputy",
            Self::D8 => "unbound",
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    pub class: Class,
    /// The edge's id, exactly as in the input: escape it before showing it.
    pub edge: String,
    /// What was exceeded and by how much, as one line that is safe for a terminal.
    pub explanation: String,
}
