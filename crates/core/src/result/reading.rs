//! The items and results of the commands that read.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::command::ChangeKind;
use crate::{Address, DraftId, LabelId, MessageId, ThreadId};

/// What a read returns beside its items.
#[derive(Debug, Serialize)]
pub struct ReadResult {
    #[serde(flatten)]
    pub summary: ReadSummary,
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub matched_by: Option<Match>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<Exception>,
}

/// Says that the matches are threads, since Google does not tell which of their messages match.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Thread,
}

/// The fields that are particular to each read.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum ReadSummary {
    /// The items are all there is.
    ItemsOnly {},
    Listing(Listing),
    Count(Count),
    Senders(SendersSummary),
    Cursor(Cursor),
    Drafts(DraftListing),
    Draft {
        draft_id: DraftId,
    },
    Profile(Profile),
}

impl From<ReadSummary> for super::Outcome<ReadResult> {
    fn from(summary: ReadSummary) -> Self {
        Self::whole(ReadResult { summary, matched_by: None, exceptions: Vec::new() })
    }
}

/// A message without its body.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Row {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft_id: Option<DraftId>,
    pub id: MessageId,
    pub thread_id: ThreadId,
    pub date: String,
    pub from: Option<Address>,
    pub to: Vec<Address>,
    pub cc: Vec<Address>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bcc: Vec<Address>,
    pub subject: String,
    pub snippet: String,
    pub labels: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cut: Cut,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub masked: Option<usize>,
}

/// The fields of a row that were too long, each with how many entries or characters it lacks.
pub type Cut = BTreeMap<String, usize>;

/// An item of `list` or `drafts`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ListRow {
    #[serde(flatten)]
    pub row: Row,
    #[serde(flatten)]
    pub thread: Option<ThreadFacts>,
}

/// An item of `list --ids-only`.
#[derive(Debug, Serialize)]
pub struct IdRow {
    pub id: MessageId,
    pub thread_id: ThreadId,
}

/// What `list --threads` adds to a row.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ThreadFacts {
    pub message_count: usize,
    pub participants: Vec<Address>,
    pub last_from_me: bool,
}

/// An item of `read`, `thread` or `draft-read`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FullRow {
    #[serde(flatten)]
    pub row: Row,
    pub reply_to: Option<Vec<Address>>,
    pub list_unsubscribe: Option<String>,
    #[schemars(with = "Option<String>")]
    pub dmarc: Option<Dmarc>,
    pub url: String,
    #[serde(flatten)]
    pub content: Option<Body>,
}

/// Whether Google found that a message comes from the domain in its From.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Dmarc {
    Pass,
    Fail,
}

/// A message's text, or a part of it, and its files.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Body {
    pub body: String,
    pub truncated: bool,
    pub next_offset: Option<usize>,
    pub hidden_chars: usize,
    pub quoted_chars: usize,
    pub attachments: Option<Vec<Attachment>>,
    pub invitation: Option<Invitation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub image: Option<Image>,
}

/// One event, with each text as one clean line of bounded length.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(description = "")]
pub struct Invitation {
    /// `REQUEST`, `CANCEL`, `REPLY`, `PUBLISH` and so on. A cancelled event is always `CANCEL`.
    pub method: Option<String>,
    pub summary: Option<String>,
    /// RFC 3339 in the user's zone, or a date if `all_day`. A time in a zone that nobody defines is
    /// given as written, with no offset.
    pub start: Option<String>,
    /// Like `start`. If `all_day`, the last day.
    pub end: Option<String>,
    pub all_day: bool,
    pub location: Option<String>,
    pub organizer: Option<Address>,
    /// The rule as written, such as `FREQ=WEEKLY;BYDAY=MO`.
    pub recurrence: Option<String>,
    /// Like `start`. The one date of a series that this changes or cancels.
    pub replaces: Option<String>,
    /// Like `start`. Dates left out of the series: at most 100, and then `and 3 more`.
    pub skipped: Vec<String>,
}

/// An attached image, which an MCP server hands on as image content.
#[derive(Debug, Serialize)]
pub struct Image {
    mime_type: &'static str,
    data: String,
}

impl Image {
    pub fn new(mime_type: &'static str, bytes: &[u8]) -> Self {
        Self { mime_type, data: STANDARD.encode(bytes) }
    }
}

/// A file of a message, without its content.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Attachment {
    pub part: String,
    pub filename: String,
    pub mime_type: String,
    pub size: Option<u64>,
    pub inline: Option<bool>,
}

/// An item of `attachment` or `export`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct SavedFile {
    pub id: MessageId,
    pub path: String,
    pub size: u64,
    pub status: &'static str,
}

/// An item of `changes`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    pub id: MessageId,
    pub thread_id: ThreadId,
    #[serde(rename = "type")]
    pub kind: ChangeKind,
    pub labels: Vec<String>,
}

/// An item of `labels`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LabelRow {
    pub id: LabelId,
    pub name: String,
    #[serde(flatten)]
    pub counts: Option<LabelCounts>,
}

/// How many messages have a label.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct LabelCounts {
    pub total: usize,
    pub unread: usize,
}

/// The result of `list`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    pub next_page: Option<String>,
}

/// The result of `count`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Count {
    pub count: usize,
}

/// The result of `changes`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Cursor {
    pub cursor: String,
    /// More changes wait behind the cursor.
    pub more: bool,
}

/// The result of `drafts`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DraftListing {
    pub total: usize,
}

/// The result of `profile`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Profile {
    pub email: String,
    pub send_as: Vec<Alias>,
}

/// An address that the mailbox can send from.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(description = "")]
pub struct Alias {
    #[serde(flatten)]
    pub address: Address,
    pub default: bool,
}

/// A message that a command did not get to, and why.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exception {
    pub id: MessageId,
    #[schemars(with = "String")]
    pub status: Miss,
}

/// Why a command did not get to a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Miss {
    NotFound,
    Failed,
}

/// One of `senders`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(description = "")]
pub struct SenderRow {
    pub email: String,
    pub name: Option<String>,
    pub count: usize,
    /// The message that told the address, for which a grant pays.
    #[serde(skip)]
    pub seen_in: MessageId,
}

/// What `senders` returns beside them.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(description = "")]
pub struct SendersSummary {
    pub total: Option<usize>,
    pub sampled: usize,
    pub exact: bool,
    pub uncounted: Option<usize>,
}
