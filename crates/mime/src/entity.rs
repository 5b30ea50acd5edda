//! Splits RFC 822 bytes into parts, numbered as Gmail numbers them. The parts are slices of the
//! input, so that an attachment comes out byte for byte.

use gmail_roles_core::Blob;
use memchr::{memchr, memmem};

use crate::decode::{self, without_line_end};
use crate::part::{Header, Part, PartBody, UNREAD};
use crate::{MAX_HEADER_BYTES, MAX_HEADERS, MAX_PART_DEPTH, MAX_PARTS, address_list, media};

/// Attached mail is held both whole and in parts, so each level opened costs another copy.
const MAX_OPENED_MAIL: usize = 2;

/// A header block, with the values unfolded but not decoded.
#[derive(Default)]
pub(crate) struct Head {
    pub(crate) fields: Vec<Header>,
    /// Another parser might find other fields in these bytes.
    pub(crate) irregular: bool,
}

impl Head {
    /// The header block and the body.
    pub(crate) fn split(raw: &[u8]) -> (Self, &[u8]) {
        let mut head = Self::default();
        let mut rest = raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(raw);
        // Saved mail may open with an mbox line or with a line of spaces.
        let first = first_line(rest);
        let is_mbox_line = first.starts_with(b"From ") && field(first).is_none();
        if is_mbox_line || first.starts_with(b" ") && first.trim_ascii().is_empty() {
            rest = &rest[first.len()..];
            head.irregular = true;
        }
        loop {
            let mut length = first_line(rest).len();
            if without_line_end(&rest[..length]).is_empty() {
                return (head, &rest[length..]);
            }
            while matches!(rest.get(length), Some(b' ' | b'\t')) {
                length += first_line(&rest[length..]).len();
            }
            match field(&rest[..length]) {
                Some((name, value)) => head.push(name, value),
                None => {
                    head.irregular = true;
                    // Among headers, a stray line is a bad fold if a header follows it.
                    if head.fields.is_empty() || field(first_line(&rest[length..])).is_none() {
                        return (head, rest);
                    }
                }
            }
            rest = &rest[length..];
        }
    }

    fn push(&mut self, name: &[u8], folded: &[u8]) {
        self.irregular |= self.fields.len() == MAX_HEADERS || folded.len() > MAX_HEADER_BYTES;
        if self.fields.len() < MAX_HEADERS {
            let lines =
                folded[..folded.len().min(MAX_HEADER_BYTES)].split_inclusive(|&b| b == b'\n');
            let value = lines.map(without_line_end).collect::<Vec<_>>().concat();
            self.irregular |= value.contains(&b'\r') || value.contains(&0);
            self.fields.push(Header {
                name: String::from_utf8_lossy(name).into_owned(),
                value: decode::body_text(value.trim_ascii(), ""),
            });
        }
    }

    pub(crate) fn get(&self, name: &str) -> &str {
        let found = self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name));
        found.map_or("", |field| &field.value)
    }
}

fn first_line(bytes: &[u8]) -> &[u8] {
    memchr(b'\n', bytes).map_or(bytes, |end| &bytes[..=end])
}

fn field(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = memchr(b':', line)?;
    let name = line[..colon].trim_ascii_end();
    (!name.is_empty() && name.iter().all(u8::is_ascii_graphic)).then(|| (name, &line[colon + 1..]))
}

struct Entity<'a> {
    id: String,
    head: Head,
    media_type: String,
    body: &'a [u8],
    children: Vec<Entity<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    opened_mail: usize,
    in_digest: bool,
}

impl<'a> Entity<'a> {
    fn root(raw: &'a [u8]) -> Self {
        let mut parts_left = MAX_PARTS;
        Self::read(raw, String::new(), Place::default(), &mut parts_left)
    }

    fn read(raw: &'a [u8], id: String, place: Place, parts_left: &mut usize) -> Self {
        *parts_left = parts_left.saturating_sub(1);
        let (head, body) = Head::split(raw);
        let implied = if place.in_digest { "message/rfc822" } else { "text/plain" };
        let media_type = media::media_type(head.get("Content-Type")).unwrap_or(implied.to_owned());
        let mut entity = Self { id, head, media_type, body, children: Vec::new() };
        let in_digest = entity.media_type == "multipart/digest";
        let below = Place { depth: place.depth + 1, in_digest, ..place };
        if entity.media_type.starts_with("multipart/") {
            entity.read_parts(below, parts_left);
        } else if entity.media_type == "message/rfc822"
            && place.opened_mail < MAX_OPENED_MAIL
            && place.depth < MAX_PART_DEPTH
            && !matches!(entity.transfer_encoding().as_str(), "base64" | "quoted-printable")
        {
            let inside = Place { opened_mail: place.opened_mail + 1, ..below };
            entity.children.push(Self::read(body, entity.next_id(), inside, parts_left));
        }
        entity
    }

    fn read_parts(&mut self, place: Place, parts_left: &mut usize) {
        let body = self.body;
        let boundary = media::parameter(self.head.get("Content-Type"), "boundary");
        let marker = format!("--{}", boundary.unwrap_or_default().trim_end());
        let mut delimiters = delimiters(body, marker.as_bytes());
        let mut opening = delimiters.next().filter(|_| marker.len() > 2);
        while let Some(Delimiter { end: start, last: false, .. }) = opening {
            let id = self.next_id();
            if place.depth > MAX_PART_DEPTH || *parts_left == 0 {
                let (head, media_type) = (Head::default(), UNREAD.to_owned());
                let body = &body[start..];
                return self.children.push(Self { id, head, media_type, body, children: vec![] });
            }
            opening = delimiters.next();
            let raw = match &opening {
                Some(next) => without_line_end(&body[start..next.start]),
                None if body[start..].trim_ascii().is_empty() => break,
                None => &body[start..],
            };
            self.children.push(Self::read(raw, id, place, parts_left));
        }
        if self.children.is_empty() {
            self.media_type = "text/plain".to_owned();
        }
    }

    fn next_id(&self) -> String {
        let dot = if self.id.is_empty() { "" } else { "." };
        format!("{}{dot}{}", self.id, self.children.len())
    }

    fn transfer_encoding(&self) -> String {
        media::essence(self.head.get("Content-Transfer-Encoding"))
    }

    fn bytes(&self) -> Vec<u8> {
        match self.transfer_encoding().as_str() {
            "base64" => decode::base64(self.body),
            "quoted-printable" => decode::quoted_printable(self.body),
            _ => self.body.to_vec(),
        }
    }

    fn find(&self, id: &str) -> Option<&Self> {
        if self.id == id {
            Some(self)
        } else {
            self.children.iter().find_map(|child| child.find(id))
        }
    }

    fn into_part(self) -> Part {
        let is_container = self.media_type.starts_with("multipart/") && !self.children.is_empty();
        let data = (!is_container).then(|| Blob(self.bytes()));
        let size = data.as_ref().map_or(0, |data| data.len() as u64);
        let mut part = Part {
            part_id: self.id,
            mime_type: self.media_type,
            filename: media::parameter(self.head.get("Content-Disposition"), "filename")
                .or_else(|| media::parameter(self.head.get("Content-Type"), "name"))
                .unwrap_or_default(),
            headers: self.head.fields.into_iter().map(decoded).collect(),
            body: PartBody { size, data, attachment_id: None },
            parts: self.children.into_iter().map(Self::into_part).collect(),
        };
        // A text part with an id may turn out to be an attachment, whose bytes must not change.
        if part.is_body_text() && part.header("Content-ID").is_none() {
            let text = decode::raw_text(part.data(), &part.type_parameter("charset"));
            part.body.data = Some(Blob(text.into_bytes()));
        }
        part
    }
}

struct Delimiter {
    start: usize,
    end: usize,
    last: bool,
}

fn delimiters<'a>(body: &'a [u8], marker: &'a [u8]) -> impl Iterator<Item = Delimiter> + 'a {
    let line_starts = memmem::find_iter(body, b"\n--").map(|newline| newline + 1);
    [0].into_iter().chain(line_starts).filter_map(move |start| {
        let line = first_line(&body[start..]);
        let tail = line.strip_prefix(marker)?.trim_ascii_end();
        let last = tail == b"--";
        (last || tail.is_empty()).then_some(Delimiter { start, end: start + line.len(), last })
    })
}

/// A header as Gmail would give it.
fn decoded(Header { name, value }: Header) -> Header {
    let value = match name.to_ascii_lowercase().trim_start_matches("resent-") {
        _ if !value.contains("=?") => value,
        "from" | "sender" | "to" | "cc" | "bcc" | "reply-to" => address_list::decode_names(&value),
        "content-type" | "content-disposition" | "content-id" | "message-id" => value,
        _ => decode::words(&value),
    };
    Header { name, value }
}

impl Part {
    /// The tree that Gmail would give for these bytes, with all data inline. Body text
    /// is UTF-8, whatever its header says; attachments are not transcoded.
    pub fn parse(raw: &[u8]) -> Part {
        Entity::root(raw).into_part()
    }
}

/// The bytes of one part, with only the transfer encoding undone.
pub fn part_bytes(raw: &[u8], part_id: &str) -> Option<Vec<u8>> {
    Entity::root(raw).find(part_id).map(Entity::bytes)
}
