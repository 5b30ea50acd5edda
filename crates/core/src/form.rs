//! An approval form of Google's MCP server.

use serde::{Deserialize, Serialize};

use crate::text::printable;
use crate::{Failure, Result};

/// What Google asks a person before it makes a call. It can quote any mail, so no holder of a grant
/// may see it. It is never part of a [`Failure`], which holders do see.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Form {
    /// Markdown.
    pub message: String,
    pub question: String,
    /// Such as `ALLOW_ONCE`.
    pub choices: Vec<String>,
    /// Google's words for each choice.
    pub choice_names: Vec<String>,
}

impl Form {
    /// The reason of a request that a form has made, rather than an agent.
    pub const REASON: &str = "Google wants your approval for this call.";
    pub const REASON_OF_LOOK_UP: &str = "Google wants your approval for a read that this command needs. \
        Approving makes only that read; the agent then runs the command again.";
    /// The choice of `approve` where it is given none.
    pub const ALLOW_ONCE: &str = "ALLOW_ONCE";
    pub const ALLOW_TOOL_ALWAYS: &str = "ALLOW_TOOL_ALWAYS";

    /// No agent may give such a reason, so it tells who made a request.
    pub fn is_our_reason(reason: &str) -> bool {
        [Self::REASON, Self::REASON_OF_LOOK_UP].contains(&reason)
    }

    /// Google may add choices, so one that does not say that it allows is taken for a no.
    pub fn allows(choice: &str) -> bool {
        choice.starts_with("ALLOW")
    }

    /// The choice that a person named, in any letter case.
    pub fn choice(&self, given: &str) -> Result<&str> {
        let known = self.choices.iter().find(|choice| choice.eq_ignore_ascii_case(given));
        known.map(String::as_str).ok_or_else(|| {
            Failure::usage(format!(
                "Google's form has no choice '{:.60}', so it was not answered. Its choices are: {}.",
                printable(given),
                self.choices.join(", ")
            ))
        })
    }
}

/// It quotes mail, which has no place in a log.
impl std::fmt::Debug for Form {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Form({:?})", self.choices)
    }
}
