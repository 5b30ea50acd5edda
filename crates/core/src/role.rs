//! The three roles and the four actions.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A kind of thing that can be done to a mailbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Delete,
    List,
    Modify,
    Send,
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Self::Delete => "delete",
            Self::List => "list",
            Self::Modify => "modify",
            Self::Send => "send",
        }
    }
}

/// A fixed set of actions with its OAuth scope. Ordered from the narrowest to the widest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Readonly,
    ModifyNoDelete,
    Admin,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Readonly, Self::ModifyNoDelete, Self::Admin];

    pub fn name(self) -> &'static str {
        match self {
            Self::Readonly => "readonly",
            Self::ModifyNoDelete => "modify_no_delete",
            Self::Admin => "admin",
        }
    }

    pub fn executable(self) -> &'static str {
        match self {
            Self::Readonly => "gmail-readonly",
            Self::ModifyNoDelete => "gmail-modify-no-delete",
            Self::Admin => "gmail-admin",
        }
    }

    pub fn scope(self) -> &'static str {
        match self {
            Self::Readonly => "https://www.googleapis.com/auth/gmail.readonly",
            Self::ModifyNoDelete => "https://www.googleapis.com/auth/gmail.modify",
            Self::Admin => "https://mail.google.com/",
        }
    }

    /// Sorted by name, as refusals print them.
    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Readonly => &[Action::List],
            Self::ModifyNoDelete => &[Action::List, Action::Modify, Action::Send],
            Self::Admin => &[Action::Delete, Action::List, Action::Modify, Action::Send],
        }
    }

    pub fn permits(self, action: Action) -> bool {
        self.actions().contains(&action)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Role {
    type Err = String;

    /// Also takes the executable's spelling, which people type as often as the role's.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase().replace('-', "_");
        let name = name.strip_prefix("gmail_").unwrap_or(&name);
        Self::ALL
            .into_iter()
            .find(|role| role.name() == name)
            .ok_or_else(|| "the roles are readonly, modify_no_delete and admin".to_owned())
    }
}
