//! A message as the tree of parts that Gmail shows, with bounds on depth and count.

mod headers;
mod summary;

use std::borrow::Cow;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
pub(crate) use headers::{Head, Person, format_date, is_address};
use mail_parser::decoders::charsets::map::charset_decoder;
use memchr::memmem;
pub(crate) use summary::{People, Summary, snippet, words};

/// A container below this depth, or past this count, is served as one opaque part.
const MAX_DEPTH: usize = 100;
const MAX_PARTS: usize = 10_000;

pub(crate) struct Part<'a> {
    /// The part's place in a walk of the tree.
    pub(crate) number: usize,
    pub(crate) head: Head<'a>,
    pub(crate) mime_type: String,
    pub(crate) filename: String,
    pub(crate) children: Vec<Part<'a>>,
    body: &'a [u8],
}

impl<'a> Part<'a> {
    pub(crate) fn parse(raw: &'a [u8]) -> Self {
        Self::read(raw, "text/plain", 0, &mut 0)
    }

    fn read(raw: &'a [u8], default_type: &str, depth: usize, count: &mut usize) -> Self {
        let (head, body) = Head::split(raw);
        let mime_type = head.mime_type().unwrap_or_else(|| default_type.into());
        let filename = head.parameter("content-disposition", "filename");
        let filename =
            filename.or_else(|| head.parameter("content-type", "name")).unwrap_or_default();
        let mut part =
            Self { number: *count, head, mime_type, filename, children: Vec::new(), body };
        *count += 1;
        if depth < MAX_DEPTH && *count < MAX_PARTS {
            let default_type =
                if part.mime_type == "multipart/digest" { "message/rfc822" } else { "text/plain" };
            for piece in part.pieces().into_iter().take(MAX_PARTS - *count) {
                part.children.push(Self::read(piece, default_type, depth + 1, count));
            }
        }
        part
    }

    fn pieces(&self) -> Vec<&'a [u8]> {
        if self.mime_type.starts_with("multipart/") {
            let boundary = self.head.parameter("content-type", "boundary");
            return boundary
                .map(|boundary| split_multipart(self.body, &boundary))
                .unwrap_or_default();
        }
        let encoded = matches!(self.encoding().as_str(), "base64" | "quoted-printable");
        if self.mime_type == "message/rfc822" && !encoded { vec![self.body] } else { Vec::new() }
    }

    fn encoding(&self) -> String {
        self.head.text("content-transfer-encoding").unwrap_or_default().to_ascii_lowercase()
    }

    pub(crate) fn is_container(&self) -> bool {
        self.mime_type.starts_with("multipart/") && !self.children.is_empty()
    }

    /// Text without a file name, which Gmail serves inline and in UTF-8.
    pub(crate) fn is_inline_text(&self) -> bool {
        self.filename.is_empty() && self.mime_type.starts_with("text/")
    }

    /// The body with its transfer encoding undone.
    pub(crate) fn content(&self) -> Cow<'a, [u8]> {
        match self.encoding().as_str() {
            "base64" => decode_base64(self.body).into(),
            "quoted-printable" => decode_quoted_printable(self.body).into(),
            _ => self.body.into(),
        }
    }

    pub(crate) fn transcode(&self, content: &[u8]) -> String {
        let charset =
            self.head.parameter("content-type", "charset").unwrap_or_default().to_ascii_lowercase();
        match charset_decoder(charset.as_bytes()) {
            Some(decode) if !matches!(charset.as_str(), "us-ascii" | "utf-8") => decode(content),
            _ if charset == "utf-8" => String::from_utf8_lossy(content).into_owned(),
            _ => headers::guess_text(content).into_owned(),
        }
    }

    /// This part and all below it, in document order.
    pub(crate) fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let part = stack.pop()?;
            stack.extend(part.children.iter().rev());
            Some(part)
        })
    }
}

/// The parts between the delimiter lines. A missing last delimiter is forgiven.
pub(crate) fn split_multipart<'a>(body: &'a [u8], boundary: &str) -> Vec<&'a [u8]> {
    let delimiter = format!("--{boundary}");
    let mut pieces = Vec::new();
    let mut start = None;
    for at in memmem::find_iter(body, &delimiter).filter(|&at| at == 0 || body[at - 1] == b'\n') {
        let rest = &body[at + delimiter.len()..];
        let line = memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[..=end]);
        let closes = line.trim_ascii() == b"--";
        if !closes && !line.trim_ascii().is_empty() {
            continue;
        }
        if let Some(piece) = start.and_then(|start| body.get(start..at)) {
            let piece = piece.strip_suffix(b"\n").unwrap_or(piece);
            pieces.push(piece.strip_suffix(b"\r").unwrap_or(piece));
        }
        if closes {
            return pieces;
        }
        start = Some(at + delimiter.len() + line.len());
    }
    pieces.extend(start.map(|start| &body[start..]).filter(|rest| !rest.trim_ascii().is_empty()));
    pieces
}

/// Skips what is not base64, as mail in the wild needs.
fn decode_base64(body: &[u8]) -> Vec<u8> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let mut decoded = Vec::new();
    for run in body.split(|&byte| byte == b'=') {
        let mut digits = run.to_vec();
        digits.retain(|byte| matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/'));
        if digits.len() % 4 == 1 {
            digits.pop();
        }
        decoded.extend(LENIENT.decode(digits).unwrap_or_default());
    }
    decoded
}

/// Keeps an `=` that starts no escape, and every line end as it is.
fn decode_quoted_printable(body: &[u8]) -> Vec<u8> {
    let digit = |byte: Option<&u8>| char::from(*byte?).to_digit(16).map(|value| value as u8);
    let mut decoded = Vec::with_capacity(body.len());
    for line in body.split_inclusive(|&byte| byte == b'\n') {
        let mut rest = line.trim_ascii_end().strip_suffix(b"=").unwrap_or(line);
        while let Some((&byte, tail)) = rest.split_first() {
            let escape = (byte == b'=')
                .then(|| Some(digit(tail.first())? << 4 | digit(tail.get(1))?))
                .flatten();
            decoded.push(escape.unwrap_or(byte));
            rest = if escape.is_some() { &tail[2..] } else { tail };
        }
    }
    decoded
}
