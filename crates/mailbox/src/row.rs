//! A message as results show it.

use gmail_roles_core::result::{Attachment, Cut, Row};
use gmail_roles_core::{Address, whole_seconds};
use gmail_roles_mime::{AttachmentInfo, clean_snippet};
use jiff::Timestamp;

use crate::{LabelNames, Message};

const MAX_SNIPPET_CHARS: usize = 500;

/// How much a result shows of each field that a stranger can make as long as they like. It bounds
/// only what is shown: replies and a grant's checks read the message itself.
#[derive(Clone, Copy)]
pub struct Room {
    entries: usize,
    chars: usize,
}

impl Room {
    /// For a message among many.
    pub const ROW: Self = Self { entries: 20, chars: 2_000 };
    /// For a message that was asked for by its id.
    pub const MESSAGE: Self = Self { entries: 100, chars: 10_000 };
    pub const ALL: Self = Self { entries: usize::MAX, chars: usize::MAX };

    pub fn addresses(self, field: &str, all: Vec<Address>, cut: &mut Cut) -> Vec<Address> {
        self.list(field, all, cut, |it| chars(&it.email) + it.name.as_deref().map_or(0, chars))
    }

    pub fn files(self, all: Vec<Attachment>, cut: &mut Cut) -> Vec<Attachment> {
        self.list("attachments", all, cut, |it| chars(&it.filename) + chars(&it.mime_type))
    }

    pub fn text(self, field: &str, mut text: String, cut: &mut Cut) -> String {
        if let Some((end, _)) = text.char_indices().nth(self.chars) {
            cut.insert(field.to_owned(), chars(&text[end..]));
            text.replace_range(end.., "…");
        }
        text
    }

    /// Entries are whole or absent: half an address would be somebody else's.
    fn list<T>(self, field: &str, mut all: Vec<T>, cut: &mut Cut, size: fn(&T) -> usize) -> Vec<T> {
        let sizes = all.iter().take(self.entries).scan(0, |total, entry| {
            *total += size(entry);
            Some(*total)
        });
        let kept = sizes.take_while(|total| *total <= self.chars).count();
        if kept < all.len() {
            cut.insert(field.to_owned(), all.len() - kept);
            all.truncate(kept);
        }
        all
    }
}

fn chars(text: &str) -> usize {
    text.chars().count()
}

/// The date is in UTC; the executable that prints it knows the user's zone.
pub fn row(message: &Message, labels: &LabelNames) -> Row {
    row_within(message, labels, Room::ROW)
}

/// [`row`], with this much room for its recipients.
pub fn row_within(message: &Message, labels: &LabelNames, room: Room) -> Row {
    let (headers, mut cut) = (&message.payload, Cut::new());
    let snippet = Room { chars: MAX_SNIPPET_CHARS, ..room };
    Row {
        draft_id: None,
        id: message.id.clone(),
        thread_id: message.thread_id.clone(),
        date: whole_seconds(Timestamp::from_millisecond(message.internal_date).unwrap_or_default()),
        from: headers.addresses("From").into_iter().next(),
        to: room.addresses("to", headers.addresses("To"), &mut cut),
        cc: room.addresses("cc", headers.addresses("Cc"), &mut cut),
        bcc: room.addresses("bcc", headers.addresses("Bcc"), &mut cut),
        subject: headers.subject(),
        snippet: snippet.text("snippet", clean_snippet(&message.snippet), &mut cut),
        labels: labels.of(&message.label_ids),
        cut,
        masked: message.masked.map(|masked| masked.secrets).filter(|secrets| *secrets > 0),
    }
}

/// A file as results list it. Of one in a summary, the MCP server tells only the name and type.
pub fn attachment_row(info: AttachmentInfo, in_summary: bool) -> Attachment {
    let AttachmentInfo { part, filename, mime_type, size, inline } = info;
    let (size, inline) = (!in_summary).then_some((size, inline)).unzip();
    Attachment { part, filename, mime_type, size, inline }
}
