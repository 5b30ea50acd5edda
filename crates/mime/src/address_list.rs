//! Splits an address list. One reading serves a stranger's mail, where anything goes, and what we
//! send, where any entry that two parsers might read differently is refused.

use std::iter::Peekable;
use std::mem::take;
use std::str::CharIndices;

use crate::decode;

pub(crate) struct Entry<'a> {
    pub(crate) source: &'a str,
    pub(crate) name: String,
    pub(crate) email: String,
    pub(crate) well_formed: bool,
}

type Chars<'a> = Peekable<CharIndices<'a>>;

/// The entry being read.
#[derive(Default)]
struct Pending {
    /// What stands outside brackets, without its quotes.
    phrase: String,
    /// The same, less all quoted text.
    unquoted: String,
    comment: String,
    angle: Option<String>,
    quoted: bool,
    damaged: bool,
}

impl Pending {
    fn finish(self, source: &str) -> Option<Entry<'_>> {
        let source = source.trim();
        let phrase = self.phrase.trim();
        let (name, email, plain) = match &self.angle {
            Some(email) => {
                let plain = !self.unquoted.contains('@') || phrase.eq_ignore_ascii_case(email);
                (if phrase.is_empty() { &self.comment } else { phrase }, email.trim(), plain)
            }
            None if phrase.is_empty() && !self.damaged && !self.quoted => return None,
            None if self.quoted => (self.comment.as_str(), source, false),
            None => (self.comment.as_str(), phrase, true),
        };
        let well_formed = plain && !self.damaged;
        Some(Entry { source, name: name.to_owned(), email: email.to_owned(), well_formed })
    }

    /// Reads up to the bracket or quote that closes the one just read.
    fn enclosed(&mut self, chars: &mut Chars<'_>, close: char) -> String {
        let mut text = String::new();
        let mut depth = 0_usize;
        while let Some((_, c)) = chars.next() {
            match c {
                '\\' if close != '>' => text.extend(chars.next().map(|(_, escaped)| escaped)),
                _ if c == close && depth == 0 => return text,
                _ => {
                    depth += usize::from(c == '(' && close == ')');
                    depth -= usize::from(c == close);
                    text.push(c);
                }
            }
        }
        self.damaged = true;
        text
    }
}

/// Every entry, with groups flattened.
pub(crate) fn entries(list: &str) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut pending = Pending::default();
    let mut start = 0;
    let mut in_group = false;
    let mut chars = list.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            ',' | ';' => {
                entries.extend(take(&mut pending).finish(&list[start..at]));
                in_group &= c == ',';
                start = at + 1;
            }
            ':' if !in_group && pending.angle.is_none() && !pending.unquoted.contains('@') => {
                pending = Pending::default();
                in_group = true;
            }
            '(' => pending.comment = pending.enclosed(&mut chars, ')'),
            '<' => {
                pending.damaged |= pending.angle.is_some();
                pending.angle = Some(pending.enclosed(&mut chars, '>'));
            }
            '"' => {
                let text = pending.enclosed(&mut chars, '"');
                pending.phrase.push_str(&text);
                pending.quoted = true;
                pending.damaged |= pending.angle.is_some();
            }
            _ if pending.angle.is_some() => pending.damaged |= !c.is_whitespace(),
            _ => {
                pending.damaged |= matches!(c, '>' | ')' | ':' | '\\');
                pending.phrase.push(c);
                pending.unquoted.push(c);
            }
        }
    }
    pending.damaged |= in_group;
    entries.extend(pending.finish(&list[start..]));
    entries
}

/// The entries that a mail client would show: `Doe, Jane <jane@example.com>` is one of them.
pub(crate) fn lenient(list: &str) -> Vec<Entry<'_>> {
    let mut found = Vec::new();
    let mut strays: Vec<Entry<'_>> = Vec::new();
    for mut entry in entries(list) {
        if !entry.email.contains('@') && !entry.source.contains('<') {
            strays.push(entry);
            continue;
        }
        if !entry.name.is_empty() {
            let names = strays.drain(..).map(|stray| stray.email.trim_matches('"').to_owned());
            entry.name = names.chain([entry.name]).collect::<Vec<_>>().join(", ");
        }
        found.append(&mut strays);
        let email = without_comments(&entry.email);
        let words: Vec<&str> = email.split_whitespace().collect();
        if words.len() > 1 && entry.name.is_empty() && words.iter().all(|word| word.contains('@')) {
            let alone = |word: &str| Entry { name: String::new(), email: word.to_owned(), ..entry };
            found.extend(words.into_iter().map(alone));
        } else {
            found.push(Entry { email: email.trim().to_owned(), ..entry });
        }
    }
    found.append(&mut strays);
    found.retain(|entry| !entry.email.is_empty());
    found
}

fn without_comments(email: &str) -> String {
    let mut kept = String::new();
    let mut chars = email.char_indices().peekable();
    while let Some((_, c)) = chars.next() {
        match c {
            '(' if !email.starts_with('"') => drop(Pending::default().enclosed(&mut chars, ')')),
            _ => kept.push(c),
        }
    }
    kept
}

/// The list with its names decoded and quoted, so that no name can pass for an address.
pub(crate) fn decode_names(list: &str) -> String {
    let write = |entry: Entry<'_>| {
        let name = decode::words(&entry.name).replace('\\', "\\\\").replace('"', "\\\"");
        format!("\"{name}\" <{}>", entry.email.replace('>', "?"))
    };
    lenient(list).into_iter().map(write).collect::<Vec<_>>().join(", ")
}
