//! The commands with their arguments. The command line, MCP, `schema` and the broker's wire format
//! all come from these types.
//!
//! A path is never serialised: the executable reads each file itself and fills in the content.

mod compose;
mod manage;
mod offer;
mod oversight;
mod reading;
mod selection;
mod talk;
mod watch;
mod writing;

use clap::{Args, Subcommand};
use serde::{Deserialize, Serialize};

pub use self::compose::*;
pub use self::manage::*;
pub use self::offer::*;
pub use self::oversight::*;
pub use self::reading::*;
pub use self::selection::*;
pub use self::talk::*;
pub use self::watch::*;
pub use self::writing::*;
use crate::{Name, Seconds, Word};

/// A command on the mailbox, grouped by action.
#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MailCommand {
    #[command(flatten)]
    List(ListCommand),
    #[command(flatten)]
    Modify(ModifyCommand),
    #[command(flatten)]
    Send(SendCommand),
    #[command(flatten)]
    Delete(DeleteCommand),
}

impl MailCommand {
    pub fn word(&self) -> Word {
        match self {
            Self::List(command) => command.word(),
            Self::Modify(command) => command.word(),
            Self::Send(command) => command.word(),
            Self::Delete(command) => command.word(),
        }
    }
}

/// Whether an option was left out, as JSON shows it.
pub fn is_unset(value: &serde_json::Value) -> bool {
    value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty)
}

/// A command that a broker can run.
#[expect(clippy::large_enum_variant, reason = "there is one in a process, or in a call")]
#[derive(Clone, Debug, Subcommand, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    #[command(flatten)]
    Mail(MailCommand),
    #[command(flatten)]
    Talk(TalkCommand),
}

impl Command {
    pub fn word(&self) -> Word {
        match self {
            Self::Mail(command) => command.word(),
            Self::Talk(command) => command.word(),
        }
    }
}

/// How a command is run, as opposed to what it does.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// Show the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Makes a retry safe: the same key and inputs give the first result again
    #[arg(long, value_name = "KEY")]
    pub idempotency_key: Option<String>,
    /// The account to use [default: $GMAIL_ROLES_ACCOUNT, else default]
    #[arg(long, value_name = "NAME")]
    pub account: Option<Name>,
    /// Seconds of silence from a server before giving up [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = positive_seconds)]
    pub timeout: Option<Seconds>,
    /// Neither read nor fill the mail cache
    #[arg(long)]
    pub no_cache: bool,
    /// Run under this accepted task, on its giver's budget
    #[arg(long, value_name = "ID")]
    pub task: Option<String>,
}

impl Options {
    pub fn silence(&self) -> std::time::Duration {
        self.timeout.unwrap_or(Seconds::DEFAULT_TIMEOUT).duration()
    }
}

fn positive_seconds(text: &str) -> Result<Seconds, &'static str> {
    let seconds: Seconds = text.parse()?;
    if seconds.duration().is_zero() { Err("give more than 0 seconds") } else { Ok(seconds) }
}

/// Text may start with a dash, but a value that is exactly a flag is a forgotten value:
/// `--subject $EMPTY --dry-run` must not send.
fn free_text(text: &str) -> Result<String, &'static str> {
    let flag = text.strip_prefix("--").is_some_and(|option| {
        let valued = option.split_once('=').filter(|_| !option.contains(char::is_whitespace));
        let name = valued.map_or(option, |(name, _)| name);
        name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
    });
    if flag {
        Err("this looks like an option: is it mistyped, or a value missing?")
    } else {
        Ok(text.to_owned())
    }
}
