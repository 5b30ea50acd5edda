//! The one error type. Its reader is a model deciding what to do next, so each message names the
//! cause and the remedy.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Word;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// What a caller can conclude from a failure; each has its own exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    Internal = 1,
    Usage = 2,
    Partial = 3,
    Credential = 4,
    NotFound = 5,
    Refused = 6,
    RateLimited = 7,
    Unavailable = 8,
    OutcomeUnknown = 9,
}

impl Exit {
    pub const ALL: [Self; 9] = [
        Self::Internal,
        Self::Usage,
        Self::Partial,
        Self::Credential,
        Self::NotFound,
        Self::Refused,
        Self::RateLimited,
        Self::Unavailable,
        Self::OutcomeUnknown,
    ];

    /// What it means, and what to do.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Internal => "Something else went wrong. Report the message.",
            Self::Usage => "Bad input; nothing was changed. Correct it as the message says.",
            Self::Partial => {
                "Partly done. Standard output has what succeeded, and `exceptions` the rest."
            }
            Self::Credential => {
                "The credential or handle is missing, dead or of the wrong scope. Tell the owner."
            }
            Self::NotFound => {
                "No such message, draft, label, grant, request or task. List again for current ids."
            }
            Self::Refused => "Refused. Do not retry or work round it; ask, as the message says.",
            Self::RateLimited => "Rate limited. Try again after `retry_after` seconds.",
            Self::Unavailable => {
                "The network, Gmail or the broker is down; nothing was changed. Safe to retry."
            }
            Self::OutcomeUnknown => {
                "It may or may not have happened. Find out as the message says before repeating it."
            }
        }
    }

    /// The `code` and `error` fields.
    pub fn status(self) -> (u16, &'static str) {
        match self {
            Self::Internal => (500, "Internal Server Error"),
            Self::Usage => (400, "Bad Request"),
            Self::Partial => (207, "Multi-Status"),
            Self::Credential => (401, "Unauthorized"),
            Self::NotFound => (404, "Not Found"),
            Self::Refused => (403, "Forbidden"),
            Self::RateLimited => (429, "Too Many Requests"),
            Self::Unavailable => (503, "Service Unavailable"),
            Self::OutcomeUnknown => (504, "Gateway Timeout"),
        }
    }
}

/// The part of a grant that refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Command,
    Label,
    Recipient,
    Cap,
    Account,
    Expired,
    Revoked,
    Right,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub exit: Exit,
    pub reason: Box<str>,
    pub message: String,
    /// Further fields of the error object, such as `matched` or `retry_after`.
    pub details: Box<Map<String, Value>>,
}

impl Failure {
    pub fn new(exit: Exit, reason: &str, message: impl Into<String>) -> Self {
        Self { exit, reason: reason.into(), message: message.into(), details: Box::default() }
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(Exit::Internal, "internal", message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Exit::Usage, "usage", message)
    }

    pub fn too_many(matched: usize, message: impl Into<String>) -> Self {
        Self::new(Exit::Usage, "too_many", message).with("matched", matched)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(Exit::Usage, "too_large", message)
    }

    pub fn partial(message: impl Into<String>) -> Self {
        Self::new(Exit::Partial, "partial", message)
    }

    /// Part of the work is done; `cause` stopped the rest, and its reason becomes a field.
    pub fn partial_because(summary: &str, cause: Self) -> Self {
        let reason = cause.details.get("cause").cloned().unwrap_or_else(|| (*cause.reason).into());
        let partial = Self::partial(summary).and(&cause.message);
        Self { details: cause.details, ..partial }.with("cause", reason)
    }

    pub fn credential(message: impl Into<String>) -> Self {
        Self::new(Exit::Credential, "credential", message)
    }

    pub fn scope_mismatch(message: impl Into<String>) -> Self {
        Self::new(Exit::Credential, "scope_mismatch", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(Exit::NotFound, "not_found", message)
    }

    pub fn grant(limit: Limit, message: impl Into<String>) -> Self {
        Self::new(Exit::Refused, "grant", message).with("limit", limit)
    }

    pub fn rate_limited(retry_after_seconds: u64, message: impl Into<String>) -> Self {
        Self::new(Exit::RateLimited, "rate_limited", message)
            .with("retry_after", retry_after_seconds)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(Exit::Unavailable, "unavailable", message)
    }

    pub fn outcome_unknown(message: impl Into<String>) -> Self {
        Self::new(Exit::OutcomeUnknown, "outcome_unknown", message)
    }

    /// Adds a field to the error object.
    #[must_use]
    pub fn with(mut self, field: &str, value: impl Serialize) -> Self {
        self.details.insert(field.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Names the command that does what was asked.
    #[must_use]
    pub fn instead(self, word: Word) -> Self {
        self.with("instead", word)
    }

    pub fn word_instead(&self) -> Option<Word> {
        self.details.get("instead")?.as_str()?.parse().ok()
    }

    /// Adds a sentence to the message.
    #[must_use]
    pub fn and(mut self, sentence: &str) -> Self {
        self.message.push(' ');
        self.message.push_str(sentence);
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
