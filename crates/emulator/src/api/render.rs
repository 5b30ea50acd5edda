//! A message as JSON, in each of Gmail's formats.

use serde_json::{Value, json};

use super::{Context, set_list};
use crate::errors;
use crate::mailbox::{Id, LabelId, Message};
use crate::mime::{Head, Part};
use crate::wire::{Answer, to_base64};

/// Longer text moves behind an attachment id. Google's threshold is known only to be above 1 MB.
const MAX_INLINE_BYTES: usize = 2 * 1024 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Minimal,
    Metadata,
    Full,
    Raw,
}

pub(super) fn reference(id: Id, thread: Id) -> Value {
    json!({"id": id.to_string(), "threadId": thread.to_string()})
}

pub(super) fn labelled(id: Id, thread: Id, labels: &[LabelId]) -> Value {
    let mut value = reference(id, thread);
    set_list(&mut value, "labelIds", labels.iter().map(LabelId::to_string));
    value
}

/// All that a write answers with.
pub(super) fn brief(message: &Message) -> Value {
    labelled(message.id, message.thread, &message.labels)
}

impl Context<'_> {
    pub(super) fn format(&self) -> Answer<Format> {
        let text = self.call.param("format").unwrap_or("full");
        match text.to_ascii_lowercase().as_str() {
            "minimal" => Ok(Format::Minimal),
            "metadata" => Ok(Format::Metadata),
            "full" => Ok(Format::Full),
            "raw" if self.route.method.id != "threads.get" => Ok(Format::Raw),
            _ => Err(errors::mistyped("format", "TYPE_ENUM", text)),
        }
    }

    pub(super) fn render(&self, message: &Message, format: Format) -> Value {
        let raw = message.raw();
        let mut value = brief(message);
        value["snippet"] = message.snippet().into();
        match format {
            Format::Metadata => value["payload"] = self.metadata(&Head::split(&raw).0),
            Format::Full => value["payload"] = self.part(message.id, &Part::parse(&raw), ""),
            Format::Minimal | Format::Raw => {}
        }
        value["sizeEstimate"] = raw.len().into();
        if format == Format::Raw {
            value["raw"] = to_base64(&raw).into();
        }
        value["historyId"] = message.history_id.to_string().into();
        value["internalDate"] = message.date.to_string().into();
        value
    }

    fn metadata(&self, head: &Head) -> Value {
        let mut payload =
            json!({"mimeType": head.mime_type().unwrap_or_else(|| "text/plain".into())});
        set_headers(&mut payload, head, &self.call.params("metadataHeaders").collect::<Vec<_>>());
        payload
    }

    fn part(&self, message: Id, part: &Part, part_id: &str) -> Value {
        let mut value =
            json!({"partId": part_id, "mimeType": part.mime_type, "filename": part.filename});
        set_headers(&mut value, &part.head, &[]);
        value["body"] = self.body(message, part);
        let dot = if part_id.is_empty() { "" } else { "." };
        let children = part.children.iter().enumerate();
        set_list(
            &mut value,
            "parts",
            children.map(|(at, child)| self.part(message, child, &format!("{part_id}{dot}{at}"))),
        );
        value
    }

    fn body(&self, message: Id, part: &Part) -> Value {
        let content = if part.is_container() { Default::default() } else { part.content() };
        let size = content.len();
        if size == 0 {
            json!({"size": 0})
        } else if part.is_inline_text() && size <= MAX_INLINE_BYTES {
            // The data is UTF-8, while the size and the Content-Type still speak of the old charset.
            json!({"size": size, "data": to_base64(part.transcode(&content).as_bytes())})
        } else {
            json!({"attachmentId": self.attachment_ids.issue(message, part.number), "size": size})
        }
    }
}

fn set_headers(object: &mut Value, head: &Head, only: &[&str]) {
    let fields =
        head.0.iter().filter(|field| only.is_empty() || only.iter().any(|name| field.is(name)));
    set_list(
        object,
        "headers",
        fields.map(|field| json!({"name": field.name, "value": field.value()})),
    );
}
