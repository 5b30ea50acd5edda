//! Transfer encodings, charsets and encoded words. Damaged input gives what can be saved of it.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use mail_parser::decoders::charsets::map::charset_decoder;
use mail_parser::decoders::quoted_printable::quoted_printable_decode_char;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(crate) fn base64(text: &[u8]) -> Vec<u8> {
    let is_digit =
        |byte: &u8| matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/');
    let mut bytes = Vec::with_capacity(text.len() / 4 * 3);
    // After padding may come more base64, or a footer that a mailing list added.
    for (index, run) in text.split(|&byte| byte == b'=').enumerate() {
        if index > 0 && !run.iter().all(|byte| is_digit(byte) || matches!(byte, b'\r' | b'\n')) {
            break;
        }
        let mut digits: Vec<u8> = run.iter().copied().filter(is_digit).collect();
        if digits.len() % 4 == 1 {
            digits.pop();
        }
        if BASE64.decode_vec(&digits, &mut bytes).is_err() {
            break;
        }
    }
    bytes
}

pub(crate) fn quoted_printable(text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let trimmed = line.trim_ascii_end();
        if let Some(unbroken) = trimmed.strip_suffix(b"=") {
            unescape(unbroken, &mut bytes);
        } else {
            unescape(trimmed, &mut bytes);
            bytes.extend(&line[without_line_end(line).len()..]);
        }
    }
    bytes
}

pub(crate) fn without_line_end(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line)
}

fn unescape(mut text: &[u8], bytes: &mut Vec<u8>) {
    while let [first, rest @ ..] = text {
        text = rest;
        if let (b'=', [high, low, rest @ ..]) = (first, rest)
            && let Some(byte) = quoted_printable_decode_char(*high, *low)
        {
            bytes.push(byte);
            text = rest;
        } else {
            bytes.push(*first);
        }
    }
}

/// Gmail hands over text as UTF-8 under its old charset label, so valid UTF-8 stands, unless it
/// bears the marks of a declared charset that can pass for UTF-8.
pub(crate) fn body_text(bytes: &[u8], charset: &str) -> String {
    let passes_for_utf8 = match Encoding::for_label(charset.as_bytes()) {
        Some(known) if known == UTF_16LE || known == UTF_16BE => bytes.contains(&0),
        _ if is_jis(charset) => bytes.is_ascii() && bytes.contains(&0x1b),
        _ => false,
    };
    match str::from_utf8(bytes) {
        Ok(text) if !passes_for_utf8 => text.trim_start_matches('\u{feff}').to_owned(),
        _ => in_charset(bytes, charset),
    }
}

/// Text that Gmail has not transcoded: its label holds, unless that is plainly wrong.
pub(crate) fn raw_text(bytes: &[u8], charset: &str) -> String {
    if charset.is_empty() || charset.to_ascii_lowercase().contains("ascii") {
        return body_text(bytes, charset);
    }
    let text = in_charset(bytes, charset);
    if text.contains(char::REPLACEMENT_CHARACTER) { body_text(bytes, charset) } else { text }
}

fn is_jis(charset: &str) -> bool {
    charset.to_ascii_lowercase().contains("2022-jp")
}

fn in_charset(bytes: &[u8], charset: &str) -> String {
    let label = charset.as_bytes();
    let known =
        Encoding::for_label_no_replacement(label).or(is_jis(charset).then_some(ISO_2022_JP));
    let encoding = match (known, charset_decoder(label)) {
        (Some(known), _) => known,
        (None, Some(decode)) => return decode(bytes),
        (None, None) if str::from_utf8(bytes).is_ok() => UTF_8,
        (None, None) => WINDOWS_1252,
    };
    encoding.decode(bytes).0.into_owned()
}

/// The charset, the bytes and what follows, if `text` opens with an RFC 2047 word.
fn encoded_word(text: &str) -> Option<(&str, Vec<u8>, &str)> {
    let mut fields = text.strip_prefix("=?")?.splitn(4, '?');
    let charset = fields.next()?.split('*').next()?;
    let (encoding, data, rest) =
        (fields.next()?, fields.next()?, fields.next()?.strip_prefix('=')?);
    let mut bytes = Vec::new();
    match encoding {
        "B" | "b" => bytes = base64(data.as_bytes()),
        "Q" | "q" => unescape(data.replace('_', " ").as_bytes(), &mut bytes),
        _ => return None,
    }
    Some((charset, bytes, rest))
}

/// A header value with its RFC 2047 words decoded.
pub(crate) fn words(mut text: &str) -> String {
    let mut decoded = String::new();
    let mut after_word = false;
    while let Some(start) = text.find("=?") {
        let (gap, candidate) = text.split_at(start);
        let Some((charset, mut bytes, mut rest)) = encoded_word(candidate) else {
            decoded.push_str(&text[..start + 2]);
            (text, after_word) = (&candidate[2..], false);
            continue;
        };
        if !(after_word && gap.trim_ascii().is_empty()) {
            decoded.push_str(gap);
        }
        // Senders split a character between words. JIS words each stand alone.
        while let Some((next_charset, more, after)) = encoded_word(rest.trim_ascii_start())
            && next_charset.eq_ignore_ascii_case(charset)
            && !is_jis(charset)
        {
            bytes.extend(more);
            rest = after;
        }
        decoded.push_str(&in_charset(&bytes, charset));
        (text, after_word) = (rest, true);
    }
    decoded + text
}
