//! The server's messages and drafts, and how they become the [`Message`] that REST would give.
//! Any empty field may be absent.

use gmail_roles_core::{Blob, LabelId, MessageId, ThreadId};
use gmail_roles_mime::{Header, Part, PartBody};
use jiff::Timestamp;
use serde::Deserialize;

use crate::Message;
use crate::model::number;

const SNIPPET_CHARS: usize = 200;

/// A message or a draft.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Fields {
    /// Of a draft, the draft's id.
    pub(super) id: Option<MessageId>,
    /// Only of a draft.
    pub(super) message_id: Option<MessageId>,
    pub(super) thread_id: Option<ThreadId>,
    pub(super) label_ids: Vec<LabelId>,
    pub(super) raw: Blob,
    pub(super) date: Option<Timestamp>,
    #[serde(deserialize_with = "number")]
    internal_date: i64,
    sender: String,
    pub(super) to_recipients: Vec<String>,
    pub(super) cc_recipients: Vec<String>,
    pub(super) bcc_recipients: Vec<String>,
    address_display_names: Vec<DisplayName>,
    subject: String,
    snippet: String,
    plaintext_body: String,
    html_body: String,
    attachment_ids: Vec<String>,
    attachments: Vec<File>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DisplayName {
    display_name: String,
    email_address: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    filename: String,
    mime_type: String,
    part_id: String,
}

/// What a list says that it left out.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Omitted {
    omitted_reason_counts: Vec<OmittedCount>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OmittedCount {
    omitted_count: u32,
}

impl super::Mcp {
    pub(super) fn count_omitted(&self, omitted: &Omitted) {
        let counts = omitted.omitted_reason_counts.iter().map(|it| it.omitted_count);
        let total = &self.0.mcp.omitted;
        total.set(Some(counts.fold(total.get().unwrap_or(0), u32::saturating_add)));
    }
}

impl Fields {
    pub(super) fn into_message(mut self, id: MessageId, thread_id: ThreadId) -> Message {
        let internal_date = match self.internal_date {
            0 => self.date.map_or(0, Timestamp::as_millisecond),
            known => known,
        };
        if self.snippet.is_empty() {
            let start: String = self.plaintext_body.chars().take(SNIPPET_CHARS).collect();
            self.snippet = start.replace('&', "&amp;");
        }
        let is_summary = self.raw.is_empty();
        let payload = if is_summary { self.payload() } else { Part::parse(&self.raw) };
        let Self { label_ids, snippet, raw, .. } = self;
        Message {
            id,
            thread_id,
            label_ids,
            internal_date,
            snippet,
            payload,
            raw,
            is_summary,
            masked: None,
        }
    }

    fn payload(&mut self) -> Part {
        let date = self.date.and_then(|date| {
            jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_string(&date).ok()
        });
        let headers = [
            ("From", self.listed(std::slice::from_ref(&self.sender))),
            ("To", self.listed(&self.to_recipients)),
            ("Cc", self.listed(&self.cc_recipients)),
            ("Bcc", self.listed(&self.bcc_recipients)),
            ("Subject", std::mem::take(&mut self.subject)),
            ("Date", date.unwrap_or_default()),
        ];
        let headers = headers.into_iter().filter(|(_, value)| !value.is_empty());
        // The plain form may be Google's conversion of the HTML, with the text that it hides.
        let (kind, text) = match self.html_body.is_empty() {
            true => ("text/plain", std::mem::take(&mut self.plaintext_body)),
            false => ("text/html", std::mem::take(&mut self.html_body)),
        };
        let body = Part {
            mime_type: kind.into(),
            headers: vec![header("Content-Type", format!("{kind}; charset=utf-8"))],
            body: PartBody {
                size: text.len() as u64,
                data: Some(Blob(text.into_bytes())),
                attachment_id: None,
            },
            ..Part::default()
        };
        let mut files = std::mem::take(&mut self.attachments);
        files.resize_with(files.len().max(self.attachment_ids.len()), File::default);
        Part {
            mime_type: "multipart/mixed".into(),
            headers: headers.map(|(name, value)| header(name, value)).collect(),
            parts: std::iter::once(body).chain(files.into_iter().map(File::into_part)).collect(),
            ..Part::default()
        }
    }

    /// The addresses as a header would have them.
    fn listed(&self, addresses: &[String]) -> String {
        let entry = |address: &String| {
            let mut names = self.address_display_names.iter();
            match names.find(|it| it.email_address.eq_ignore_ascii_case(address)) {
                Some(DisplayName { display_name, .. }) => {
                    let name = display_name.replace('\\', "\\\\").replace('"', "\\\"");
                    format!("\"{name}\" <{address}>")
                }
                None => address.clone(),
            }
        };
        addresses.iter().map(entry).collect::<Vec<_>>().join(", ")
    }
}

impl File {
    fn into_part(self) -> Part {
        let is_typed = !self.mime_type.is_empty() && !self.mime_type.starts_with("multipart/");
        Part {
            part_id: self.part_id,
            mime_type: if is_typed { self.mime_type } else { "application/octet-stream".into() },
            filename: self.filename,
            headers: vec![header("Content-Disposition", "attachment".into())],
            ..Part::default()
        }
    }
}

fn header(name: &str, value: String) -> Header {
    Header { name: name.into(), value }
}
