//! Header values for mail-builder. It writes text that looks like an encoded word as it is, which
//! the recipient would decode, and cannot fold a very long word; such values are encoded here.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gmail_roles_core::Address;
use mail_builder::headers::HeaderType;
use mail_builder::headers::address::Address as Mailbox;
use mail_builder::headers::content_type::ContentType;
use mail_builder::headers::raw::Raw;
use mail_builder::headers::text::Text;

use crate::clean::prefix;

const MAX_PLAIN_WORD_BYTES: usize = 200;

fn needs_encoding(text: &str) -> bool {
    text.contains("=?") || text.split(' ').any(|word| word.len() > MAX_PLAIN_WORD_BYTES)
}

/// Whole characters, at most `bytes` at a time.
fn chunks(mut text: &str, bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let chunk = prefix(text, bytes);
        text = &text[chunk.len()..];
        (!chunk.is_empty()).then_some(chunk)
    })
}

/// RFC 2047 words, each followed by a space.
fn encoded_words(text: &str) -> String {
    chunks(text, 39).map(|chunk| format!("=?utf-8?B?{}?= ", STANDARD.encode(chunk))).collect()
}

pub(crate) fn text(text: &str) -> HeaderType<'_> {
    if needs_encoding(text) {
        return Raw::new(encoded_words(text).trim_end().to_owned()).into();
    }
    Text::new(text).into()
}

pub(crate) fn addresses(list: &[Address]) -> HeaderType<'_> {
    if list.iter().filter_map(|address| address.name.as_deref()).any(needs_encoding) {
        let write = |Address { name, email }: &Address| {
            format!("{}<{email}>", encoded_words(name.as_deref().unwrap_or_default()))
        };
        return Raw::new(list.iter().map(write).collect::<Vec<_>>().join(", ")).into();
    }
    let mailboxes = list.iter().map(|a| Mailbox::new_address(a.name.as_deref(), a.email.as_str()));
    Mailbox::new_list(mailboxes.collect()).into()
}

pub(crate) fn disposition<'a>(kind: &'a str, filename: &'a str) -> HeaderType<'a> {
    if filename.is_empty() {
        return ContentType::new(kind).into();
    }
    if !filename.contains("=?") {
        return ContentType::new(kind).attribute("filename", filename).into();
    }
    let mut value = kind.to_owned();
    for (index, chunk) in chunks(filename, 18).enumerate() {
        let charset = if index == 0 { "utf-8''" } else { "" };
        value.push_str(&format!("; filename*{index}*={charset}"));
        value.extend(chunk.bytes().map(|byte| format!("%{byte:02X}")));
    }
    Raw::new(value).into()
}
