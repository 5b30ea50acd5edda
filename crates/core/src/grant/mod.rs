//! The limits of a grant, as they are asked for. A value that does not parse is an error, never a
//! wider grant.

mod cap;
mod hosts;
mod patterns;
mod presets;

use clap::{Args, ValueEnum};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::cap::{Amount, Cap, CapArg, Per};
pub use self::hosts::HostPattern;
pub use self::patterns::{
    AddressPattern, FullName, LabelPattern, RecipientPattern, can_be_searched,
};
pub use self::presets::{PresetArgs, presets_as_policy_file};
use crate::command::is_unset;
use crate::result::Reply;
use crate::text::did_you_mean;
use crate::{MessageId, Period, Word};

/// How many levels of grants there can be below an owner's grant.
pub const MAX_DEPTH: u8 = 5;

/// The end of a grant that lasts until it is revoked. It is a date, since programs read it as one.
pub const NEVER: Timestamp = Timestamp::constant(253_370_764_800, 0);

/// Who alone may decide on requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approver {
    Owner,
}

/// The options that name limits. Lists add up when an option is repeated; of repeated numbers the
/// smallest holds. An option that an older executable leaves out is not given.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[command(about = None, long_about = None, next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Only these mail commands
    #[arg(long, value_name = "WORDS", value_delimiter = ',', value_parser = mail_word)]
    pub commands: Vec<Word>,
    /// See only threads with one of these labels; Support/* is a subtree
    #[arg(long, value_name = "L")]
    pub show_label: Vec<String>,
    /// Never see threads with this label, or one below it
    #[arg(long, value_name = "L")]
    pub hide_label: Vec<String>,
    /// Never see threads that this address is on; '*@domain' includes its subdomains
    #[arg(long, value_name = "ADDRESS")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide_address: Vec<AddressPattern>,
    /// Never see messages older than this, such as 30d
    #[arg(long, value_name = "DURATION")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub max_age: Vec<Period>,
    /// Mask one-time codes, passwords and sign-in links
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mask_secrets: bool,
    /// Know only what this message's sender knows, and only reply
    #[arg(long, value_name = "ID")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<MessageId>,
    /// Act only through watch, or run --as with --conversation
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub per_conversation: bool,
    /// Add, remove, create or rename only these labels; Support/* is a subtree
    #[arg(long, value_name = "L")]
    pub write_label: Vec<LabelPattern>,
    /// May add this label although another grant shows it; only the owner can give this
    #[arg(long, value_name = "L")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub route_label: Vec<LabelPattern>,
    /// Write only to this address, to '*@domain', to me, or to known: whom the owner has written to
    #[arg(long, value_name = "ADDRESS")]
    pub recipient: Vec<RecipientPattern>,
    /// Only reply, and only to addresses on the message answered
    #[arg(long)]
    pub reply_only: bool,
    /// Link only to this host, to '*.domain', or to none
    #[arg(long, value_name = "HOST")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_host: Vec<HostPattern>,
    /// A budget: read, modify, delete, send or recipients, =N, =N/hour, =N/day, =N/week or =unlimited
    #[arg(long, value_name = "KIND=N", value_delimiter = ',')]
    pub cap: Vec<CapArg>,
    /// How long it lasts, such as 2h [default: 24h, or the parent's end]
    #[arg(long, value_name = "DURATION")]
    pub expires: Vec<Period>,
    /// How many further levels it may grant [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=i64::from(MAX_DEPTH)))]
    pub depth: Vec<u8>,
    /// See, update and send drafts that others made
    #[arg(long)]
    pub all_drafts: bool,
    /// Leave the requests of its subtree to the owner alone
    #[arg(long, value_name = "WHO")]
    pub approver: Option<Approver>,
    /// May send notices to this agent
    #[arg(long, value_name = "NAME")]
    pub may_notify: Vec<FullName>,
    /// May ask this agent questions
    #[arg(long, value_name = "NAME")]
    pub may_consult: Vec<FullName>,
    /// May give this agent tasks
    #[arg(long, value_name = "NAME")]
    pub may_delegate: Vec<FullName>,
    /// Takes tasks from this agent
    #[arg(long, value_name = "NAME")]
    pub accept_tasks_from: Vec<FullName>,
}

impl LimitArgs {
    /// Whether they give a depth.
    pub fn may_grant(&self) -> bool {
        self.depth.iter().min().is_some_and(|depth| *depth > 0)
    }

    /// Whether no option is given.
    pub fn is_empty(&self) -> bool {
        Reply::of(self).fields.values().all(is_unset)
    }
}

fn mail_word(text: &str) -> Result<Word, String> {
    let mail_words = Word::ALL.iter().filter(|word| word.action().is_some());
    let word: Word = text.trim().parse().map_err(|rule| {
        format!("{rule}.{}", did_you_mean(text.trim(), mail_words.map(|word| word.name())))
    })?;
    let rule = "only mail commands can be named; the others are always there";
    word.action().map(|_| word).ok_or_else(|| rule.to_owned())
}
