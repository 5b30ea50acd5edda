//! A header block: its fields as written, and their values as Gmail shows them.

use std::borrow::Cow;

use mail_parser::parsers::MessageStream;
use mail_parser::{DateTime, HeaderValue};

const ADDRESS_FIELDS: [&str; 6] = ["from", "to", "cc", "bcc", "reply-to", "sender"];

pub(crate) struct Head<'a>(pub(crate) Vec<Field<'a>>);

pub(crate) struct Field<'a> {
    pub(crate) name: &'a str,
    /// All that follows the colon, folds and the last line end included.
    pub(crate) raw: &'a [u8],
}

pub(crate) struct Person {
    pub(crate) name: String,
    pub(crate) address: String,
}

impl<'a> Head<'a> {
    /// Splits a message or part into its header block and its body.
    pub(crate) fn split(raw: &'a [u8]) -> (Self, &'a [u8]) {
        let mut rest = raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(raw);
        let mut fields = Vec::new();
        while !rest.is_empty() {
            if let Some(body) = rest.strip_prefix(b"\r\n").or_else(|| rest.strip_prefix(b"\n")) {
                return (Self(fields), body);
            }
            let folded = |at: usize| matches!(rest.get(at + 1), Some(b' ' | b'\t'));
            let end = memchr::memchr_iter(b'\n', rest)
                .find(|&at| !folded(at))
                .map_or(rest.len(), |at| at + 1);
            let (line, tail) = rest.split_at(end);
            match Field::parse(line) {
                Some(field) => fields.push(field),
                // An mbox separator, or the line of spaces that "Show original" used to put first.
                None if line.starts_with(b"From ") || line.trim_ascii().is_empty() => {}
                // Text that opens with no header at all is a body.
                None if fields.is_empty() => break,
                None => {}
            }
            rest = tail;
        }
        (Self(fields), rest)
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &Field<'a>> {
        self.0.iter().filter(move |field| field.is(name))
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.all(name).next().map(Field::value)
    }

    pub(crate) fn people(&self, name: &str) -> Vec<Person> {
        self.all(name).flat_map(Field::people).collect()
    }

    /// The message ids in a field, without their brackets.
    pub(crate) fn ids(&self, name: &str) -> Vec<String> {
        let text = self.all(name).next().map(Field::unfolded).unwrap_or_default();
        text.split('<')
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('>')?.0.to_owned()))
            .collect()
    }

    /// The `Date`, in milliseconds since the epoch.
    pub(crate) fn date(&self) -> Option<i64> {
        let date = DateTime::parse_rfc822(&self.text("date")?).filter(DateTime::is_valid)?;
        Some(date.to_timestamp() * 1000)
    }

    pub(crate) fn mime_type(&self) -> Option<String> {
        let value = self.all("content-type").next()?.unfolded();
        let name = value.split([';', ' ', '\t', '(']).next()?.to_ascii_lowercase();
        name.contains('/').then_some(name)
    }

    pub(crate) fn parameter(&self, field: &str, name: &str) -> Option<String> {
        let line = self.all(field).next()?.unfolded() + "\n";
        match MessageStream::new(line.as_bytes()).parse_content_type() {
            HeaderValue::ContentType(value) => value.attribute(name).map(str::to_owned),
            _ => None,
        }
    }
}

impl<'a> Field<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let colon = memchr::memchr(b':', line)?;
        let name = str::from_utf8(line[..colon].trim_ascii_end()).ok()?;
        let valid = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
        valid.then_some(Self { name, raw: &line[colon + 1..] })
    }

    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub(crate) fn unfolded(&self) -> String {
        guess_text(self.raw.trim_ascii()).replace("\n\t", " ").replace(['\r', '\n'], "")
    }

    /// Unfolded, with encoded words decoded. A decoded display name comes back in quotes.
    pub(crate) fn value(&self) -> String {
        let text = self.unfolded();
        if !text.contains("=?") {
            return text;
        }
        if ADDRESS_FIELDS.iter().any(|name| self.is(name)) {
            return self.people().iter().map(Person::quoted).collect::<Vec<_>>().join(", ");
        }
        let line = format!("{text}\n");
        match MessageStream::new(line.as_bytes()).parse_unstructured() {
            HeaderValue::Text(decoded) => decoded.into_owned(),
            _ => String::new(),
        }
    }

    pub(crate) fn people(&self) -> Vec<Person> {
        let line = self.unfolded() + "\n";
        let HeaderValue::Address(list) = MessageStream::new(line.as_bytes()).parse_address() else {
            return Vec::new();
        };
        let people = list.iter().map(|entry| Person {
            name: entry.name().unwrap_or_default().into(),
            address: entry.address().unwrap_or_default().into(),
        });
        people.collect()
    }
}

impl Person {
    fn quoted(&self) -> String {
        let name = self.name.replace('\\', "\\\\").replace('"', "\\\"");
        match (name.as_str(), self.address.as_str()) {
            ("", address) => address.into(),
            (name, "") => format!("\"{name}\""),
            (name, address) => format!("\"{name}\" <{address}>"),
        }
    }
}

/// UTF-8 if it is that, else Windows-1252.
pub(super) fn guess_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes)
        .map_or_else(|_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::from)
}

pub(crate) fn is_address(text: &str) -> bool {
    let Some((local, domain)) = text.rsplit_once('@') else { return false };
    let atom = |c: char| c.is_ascii_graphic() && !"()<>[]:;@\\,\"".contains(c);
    let dotted =
        |text: &str| text.split('.').all(|word| !word.is_empty() && word.chars().all(atom));
    let quoted = local.len() > 2 && local.starts_with('"') && local.ends_with('"');
    (dotted(local) || quoted && local.chars().all(|c| matches!(c, ' '..='~'))) && dotted(domain)
}

pub(crate) fn format_date(epoch_millis: i64) -> String {
    DateTime::from_timestamp(epoch_millis / 1000).to_rfc822()
}
