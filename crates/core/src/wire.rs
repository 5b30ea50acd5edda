//! The broker's protocol: one JSON value a line, one call a connection.
//!
//! The client sends a [`Hello`] and a [`Call`], then reads [`Frame`]s until `Done`. It answers each
//! `Offer` with a line of booleans. Closing its side stops the call as Ctrl-C would.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::command::{Command, ManageCommand, Offer, Options};
use crate::result::Reply;
use crate::{Blob, MessageId, Name, Result, Word};

pub const VERSION: u32 = 1;
pub const MAX_HELLO_BYTES: usize = 1024;
/// Gmail's largest message in base64, with room to spare.
pub const MAX_CALL_BYTES: usize = 64 << 20;

pub const HANDLE_VARIABLE: &str = "GMAIL_ROLES_GRANT";
pub const SOCKET_VARIABLE: &str = "GMAIL_ROLES_SOCKET";

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hello {
    pub version: u32,
    pub caller: Secret,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Secret {
    Handle(String),
    Owner(String),
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    Run {
        command: Box<Command>,
        options: Options,
    },
    Whoami {
        options: Options,
    },
    /// Tells the journal that the executable itself refused this word.
    Refused {
        word: Word,
    },
    Manage(ManageCommand),
    /// Mints a grant that ends when this connection does. The grant comes as the first item.
    Lease {
        to: Option<Name>,
        offer: Box<Offer>,
    },
    /// Takes up a lease again after the broker has restarted. Its first item names the grant.
    Renew {
        grant: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Frame {
    Item(Value),
    /// Asks which of these files are still wanted.
    Offer(Vec<FileName>),
    /// Without content for a file that was not wanted.
    File(FileName, Option<Blob>),
    Progress {
        done: usize,
        total: usize,
    },
    /// The broker is still at work.
    Beat,
    Done(Result<Reply>),
}

/// A file below `--out`: `ID/NAME` for an attachment, else `ID.eml`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileName {
    pub id: MessageId,
    pub attachment: Option<String>,
}
