//! The `reason` and `limit` fields of a failure. A newer broker may send ones that this release
//! does not know; they are passed on as they came.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Exit;

macro_rules! reasons {
    ($($variant:ident $name:literal $exit:ident,)*) => {
        /// Why a command failed. Several reasons can share an exit code.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Reason {
            $(#[serde(rename = $name)] $variant,)*
            #[serde(untagged)]
            Unknown(Box<str>),
        }

        impl Reason {
            /// As results print it.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Unknown(name) => name,
                }
            }

            pub(crate) fn exit(&self) -> Exit {
                match self {
                    $(Self::$variant => Exit::$exit,)*
                    Self::Unknown(_) => Exit::Internal,
                }
            }
        }
    };
}

reasons! {
    Internal "internal" Internal,
    OutputClosed "output_closed" Internal,
    Usage "usage" Usage,
    TooMany "too_many" Usage,
    TooLarge "too_large" Usage,
    Unreadable "unreadable" Usage,
    Conflict "conflict" Usage,
    KeyConflict "key_conflict" Usage,
    CursorExpired "cursor_expired" Usage,
    Stale "stale" Usage,
    Partial "partial" Partial,
    Credential "credential" Credential,
    ScopeMismatch "scope_mismatch" Credential,
    NotFound "not_found" NotFound,
    Role "role" Refused,
    Grant "grant" Refused,
    Paused "paused" Refused,
    Google "google" Refused,
    Route "route" Refused,
    Approval "approval" Refused,
    RateLimited "rate_limited" RateLimited,
    Unavailable "unavailable" Unavailable,
    Interrupted "interrupted" Unavailable,
    OutcomeUnknown "outcome_unknown" OutcomeUnknown,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The part of a grant that refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LimitKind {
    Command,
    Label,
    Recipient,
    Cap,
    Account,
    Expired,
    Revoked,
    Right,
    Link,
    Host,
    Age,
    Secret,
    Conversation,
    /// A limit with a name of its own.
    #[serde(untagged)]
    Named(Box<str>),
}

impl LimitKind {
    /// Whether an approver could run what this refused.
    pub fn can_be_requested(&self) -> bool {
        !matches!(self, Self::Account | Self::Expired | Self::Revoked)
    }
}
