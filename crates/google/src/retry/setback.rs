//! What can go wrong with one try of a call, on any route.

use std::time::Duration;

use gmail_roles_core::{Exit, Failure};

use crate::net::Fault;

#[derive(Debug, PartialEq)]
pub(crate) enum Setback {
    /// The access token was refused.
    Expired,
    /// Too many requests at once, or a wait that Gmail names.
    Crowded(Option<Duration>),
    OutOfQuota,
    /// The reply was dropped, as this process holds too much large mail.
    NoRoom,
    /// Surely nothing was done, and it may pass.
    Unreached(Failure),
    /// The work may or may not have been done.
    Broken(String),
    /// The same, where another try would fare no better.
    Unclear(Failure),
    Final(Failure),
}

impl From<Fault> for Setback {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Connect(_) => Self::unreached(&fault.to_string()),
            Fault::TooLarge => {
                Self::Final(Failure::internal("Gmail's reply is larger than any message can be."))
            }
            Fault::Dropped | Fault::Silent => Self::Broken(fault.to_string()),
        }
    }
}

impl Setback {
    /// Whether Gmail looked at the call, which costs its units.
    pub(crate) fn is_charged(&self) -> bool {
        *self == Self::NoRoom
            || matches!(self, Self::Final(failure) if matches!(failure.exit, Exit::NotFound | Exit::Usage))
    }

    pub(crate) fn unreached(cause: &str) -> Self {
        Self::Unreached(Failure::unavailable(format!(
            "Gmail could not be reached ({cause}). Check the network; it is safe to retry."
        )))
    }

    /// Gmail's own words can quote mail, so only ours are logged.
    pub(crate) fn log(&self) {
        match self {
            Self::Expired => tracing::debug!("Gmail refused the access token"),
            Self::Crowded(wait) => tracing::info!(?wait, "Gmail has too many requests at once"),
            Self::OutOfQuota => tracing::info!("Gmail's quota is used up"),
            Self::NoRoom => tracing::info!("a large reply waits for memory"),
            Self::Unreached(failure) => {
                tracing::warn!(reason = %failure.reason, "Gmail was not reached")
            }
            Self::Broken(cause) => tracing::warn!(cause, "Gmail failed"),
            Self::Unclear(_) => tracing::warn!("Gmail gave an error that we do not know"),
            Self::Final(failure) => tracing::debug!(reason = %failure.reason, "Gmail declined"),
        }
    }
}
