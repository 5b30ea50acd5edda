//! From bytes to JSON text with checked syntax, and positions in that text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use serde::de::IgnoredAny;

use super::Json;
use crate::refusal::{Refusal, Result};

pub(crate) const MAX_BYTES: usize = 256 << 20;

pub(crate) enum SyntaxFault {
    NonFinite(Refusal),
    Other(Refusal),
}

pub(crate) struct Document<'a> {
    text: Cow<'a, str>,
    line_starts: Vec<u32>,
}

impl<'a> Document<'a> {
    /// A file as editors save it: UTF-8, or UTF-16 behind a byte-order mark.
    pub(crate) fn from_file(bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(Refusal::new(format!("the input is larger than the limit of {limit} MiB")));
        }
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let damage = if damaged { text.find(char::REPLACEMENT_CHARACTER) } else { text.find('\0') };
        if let Some(offset) = damage {
            let cause = format!("this is not {} text; save the file as UTF-8", encoding.name());
            return Err(Refusal::new(cause).at(Self::indexed(text).position(offset)));
        }
        Self::from_text(text).map_err(|(SyntaxFault::NonFinite(why) | SyntaxFault::Other(why))| why)
    }

    pub(crate) fn from_text(text: Cow<'a, str>) -> Result<Self, SyntaxFault> {
        let document = Self::indexed(text);
        match serde_json::from_str::<IgnoredAny>(&document.text) {
            Ok(_) => Ok(document),
            Err(error) => Err(document.diagnose(&error)),
        }
    }

    pub(crate) fn root(&self) -> Json<'_> {
        Json { document: self, source: self.text.trim_ascii() }
    }

    pub(super) fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub(super) fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start as usize <= offset)
    }

    pub(super) fn position(&self, offset: usize) -> String {
        let line = self.line(offset);
        let before = &self.text[self.line_starts[line - 1] as usize..offset];
        format!("line {line}, column {}", before.chars().count() + 1)
    }

    fn indexed(text: Cow<'a, str>) -> Self {
        let breaks = text.match_indices('\n').filter_map(|(at, _)| u32::try_from(at + 1).ok());
        let line_starts = [0].into_iter().chain(breaks).collect();
        Self { text, line_starts }
    }

    fn diagnose(&self, error: &serde_json::Error) -> SyntaxFault {
        if self.text.trim_ascii().is_empty() {
            return SyntaxFault::Other(Refusal::new("the input is empty; expected a JSON object"));
        }
        let line_start = self.line_starts.get(error.line().saturating_sub(1)).copied().unwrap_or(0);
        let offset = line_start as usize + error.column().saturating_sub(1);
        let offset = self.text.floor_char_boundary(offset);
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let refuse = |cause: &str| Refusal::new(cause).at(self.position(offset));

        let wants_number = matches!(cause, "expected value" | "invalid number");
        let rest = &self.text[offset..];
        if wants_number && (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
            SyntaxFault::NonFinite(refuse(
                "NaN and Infinity are not allowed; write a finite number",
            ))
        } else if error.is_eof() {
            SyntaxFault::Other(refuse("the JSON ends too early; is the file cut short?"))
        } else {
            SyntaxFault::Other(refuse(&format!("this is not valid JSON: {cause}")))
        }
    }
}
