//! Why an input was not judged at all.

use std::fmt;

/// Input that cannot be judged. It displays as one line, safe for a terminal: place, then cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(String);

pub(crate) type Result<T, E = Refusal> = std::result::Result<T, E>;

impl Refusal {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    /// Puts a place in front: a file, or a position in one.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}
