//! The broker's protocol: one JSON value a line, one call a connection.
//!
//! The client sends a [`Hello`] and a [`Call`], then reads [`Frame`]s until `Done`. It answers each
//! `Offer` with a line of booleans. Closing its side stops the call as Ctrl-C would;
//! closing it after `Done` says that it has the answer.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::command::{
    Command, ManageCommand, Offer, Options, Oversight, RunAs, TalkCommand, WatchCall,
};
use crate::result::Reply;
use crate::{Blob, MessageId, Name, Result, Seconds, Word};

pub const VERSION: u32 = 1;
pub const MAX_HELLO_BYTES: usize = 1024;
/// Gmail's largest message in base64, with room to spare.
pub const MAX_CALL_BYTES: usize = 64 << 20;

pub const HANDLE_VARIABLE: &str = "GMAIL_ROLES_GRANT";
pub const SOCKET_VARIABLE: &str = "GMAIL_ROLES_SOCKET";
pub const MESSAGE_VARIABLE: &str = "GMAIL_ROLES_MESSAGE";

/// The first line from a client.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hello {
    pub version: u32,
    pub caller: Secret,
    /// For a call that an MCP host waits for: how long it has so far.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_has_waited: Option<Seconds>,
}

/// What a caller is known by.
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

/// What a client asks of the broker.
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
        /// From the word on, to tell what was tried.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        arguments: Vec<String>,
    },
    /// Tells the journal that the proxy of a `run` refused this host and port.
    Blocked {
        host: String,
    },
    Manage(ManageCommand),
    Oversee(Oversight),
    Watch(WatchCall),
    /// Mints a grant that ends when this connection does. The grant comes as the first item.
    Lease {
        to: Option<Name>,
        offer: Box<Offer>,
    },
    /// The same for a run that acts as a grant which is there already.
    LeaseAs(Box<RunAs>),
    /// Takes up a lease again after the broker has restarted. Its first item names the grant.
    Renew {
        grant: String,
    },
}

impl Call {
    /// Its name in the journal and in the diagnostic log.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Run { command, .. } => command.word().name(),
            Self::Whoami { .. } => Word::Whoami.name(),
            Self::Refused { word, .. } => word.name(),
            Self::Blocked { .. } => "connect",
            Self::Watch(_) => "watch",
            Self::Manage(command) => command.name(),
            Self::Oversee(command) => command.name(),
            Self::Lease { .. } | Self::LeaseAs(_) | Self::Renew { .. } => "run",
        }
    }

    /// For a call that changes something, how to learn whether it did when its answer is lost.
    pub fn how_to_tell(&self) -> Option<&'static str> {
        match self {
            Self::Run { command, options } => match &**command {
                Command::Mail(command) => (command.word().is_write() && !options.dry_run).then_some(
                    "A label change is safe to repeat. Before repeating a send or a draft, look with \
                     `list in:sent --after 1h` or `drafts`; the owner sees it in `gmail-roles log`.",
                ),
                Command::Talk(command) => how_to_tell_of_talk(command),
            },
            Self::Manage(command) => how_to_tell_of_managing(command),
            Self::Oversee(command) => how_to_tell_of_oversight(command),
            Self::Whoami { .. } | Self::Refused { .. } | Self::Blocked { .. } | Self::Watch(_) => None,
            // A leased grant ends with its connection.
            Self::Lease { .. } | Self::LeaseAs(_) | Self::Renew { .. } => None,
        }
    }
}

fn how_to_tell_of_talk(command: &TalkCommand) -> Option<&'static str> {
    use TalkCommand as T;
    match command {
        T::Request { .. } => Some(
            "Asking again may make a second request, unless the requested command has an \
             --idempotency-key.",
        ),
        T::AgentNotify(_) | T::AgentConsult(_) | T::AgentDelegate(_) => Some(
            "Repeating it may deliver it twice. A task shows in the budgets that `whoami` gives, \
             and the owner sees the rest in `gmail-roles log`.",
        ),
        T::AgentAccept { .. } | T::AgentAnswer { .. } | T::AgentDecline { .. } => {
            Some("`agent-inbox` shows whether it is still open.")
        }
        // What a client has not received stays in its inbox.
        T::RequestStatus { .. } | T::AgentInbox { .. } => None,
    }
}

fn how_to_tell_of_managing(command: &ManageCommand) -> Option<&'static str> {
    use ManageCommand as M;
    match command {
        M::Grant(_) => Some("If `gmail-roles grants` lists it, revoke it and grant it again."),
        M::Revoke { .. } => Some("Revoke again; that is safe."),
        M::Rotate { .. } => Some("Rotate again; that is safe."),
        M::Undo(args) => (!args.dry_run).then_some("Undo again; that is safe."),
        M::Approve { .. } | M::Deny { .. } => {
            Some("If `gmail-roles requests` still lists the request, nothing was done.")
        }
        M::Grants | M::Graph { .. } | M::Log(_) | M::Requests { .. } => None,
    }
}

fn how_to_tell_of_oversight(command: &Oversight) -> Option<&'static str> {
    use Oversight as O;
    match command {
        O::Apply { options, .. } => (!options.dry_run).then_some(
            "The policy is wholly old or wholly new, so apply it again. If a grant that you hold no \
             handle of is then `unchanged`, `gmail-roles rotate` gives it one.",
        ),
        O::Pause { .. } | O::Resume { .. } | O::Forget(_) => Some("Run it again; that is safe."),
        O::Status { .. } => None,
    }
}

/// One line from the broker.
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

/// Room for a million ids. Tiny values take far more memory than their text.
pub const MAX_VALUES: usize = 1_100_000;

/// Counts the commas and opening brackets outside strings.
pub fn values_in(json: &[u8]) -> usize {
    let (mut values, mut quoted, mut escaped) = (0, false, false);
    for &byte in json {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b',' | b'[' | b'{' if !quoted => values += 1,
            _ => {}
        }
    }
    values
}
