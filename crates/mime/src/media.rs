//! Content-Type and Content-Disposition values.

use mail_parser::parsers::MessageStream;

use crate::clean::prefix;

pub(crate) const OCTET_STREAM: &str = "application/octet-stream";
const MAX_VALUE_BYTES: usize = 16 << 10;

/// The value before its parameters, in lower case.
pub(crate) fn essence(value: &str) -> String {
    let mut words = value.trim_start().split([';', ' ', '\t', '(']);
    words.next().unwrap_or_default().to_ascii_lowercase()
}

pub(crate) fn is_token(text: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$&^_.+-".contains(&byte);
    (1..=127).contains(&text.len()) && text.bytes().all(allowed)
}

/// The `type/subtype` of a value, if it is well formed.
pub(crate) fn media_type(value: &str) -> Option<String> {
    let essence = essence(value);
    let (kind, subtype) = essence.split_once('/')?;
    (is_token(kind) && is_token(subtype)).then_some(essence)
}

/// One parameter, with RFC 2231 and RFC 2047 undone.
pub(crate) fn parameter(value: &str, name: &str) -> Option<String> {
    let line = format!("{}\n", prefix(value, MAX_VALUE_BYTES));
    let parsed = MessageStream::new(line.as_bytes()).parse_content_type();
    parsed.as_content_type()?.attribute(name).filter(|value| !value.is_empty()).map(str::to_owned)
}

/// `media_type` with the charset of the header value `declared`, if that is fit for a header.
pub(crate) fn with_charset(media_type: String, declared: &str) -> String {
    match parameter(declared, "charset").filter(|charset| is_token(charset)) {
        Some(charset) => format!("{media_type}; charset={charset}"),
        None => media_type,
    }
}
