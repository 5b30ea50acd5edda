//! The word behind "password:" or "password is".

use std::ops::Range;

use super::Passage;
use super::cues::Kind;
use super::shapes::{changes_of_kind, runs_of};
use crate::clean::is_unspaced;

/// In bytes: how far behind its label a password can end, and its colon stand.
const REACH: usize = 200;
const COLON_WITHIN: usize = 60;
const WRAPPERS: [char; 12] = ['"', '\'', '“', '”', '«', '»', '`', '*', '(', ')', ',', '.'];

impl Passage<'_> {
    pub(super) fn passwords(&self) -> impl Iterator<Item = &str> {
        let found = self.cues.all(Kind::Password).filter_map(|label| {
            let rest = &self.text[label.end..];
            password_in(&rest[..rest.floor_char_boundary(REACH)], self.is_excerpt)
        });
        // A meeting's has no signs.
        found.filter(|word| {
            !self.is_of_a_meeting || word.contains(|c: char| !c.is_alphanumeric() && c != '#')
        })
    }
}

/// `rest` is the text behind the word "password".
fn password_in(rest: &str, lacks_line_breaks: bool) -> Option<&str> {
    let phrase = rest.lines().next()?.split(". ").next()?;
    let is_usable = |word: &&str| {
        let is_a_place =
            word.contains("://") || word.starts_with(['/', '<', '[']) || is_address(word);
        (4..=64).contains(&word.chars().count()) && !is_a_place
    };
    let colon = phrase.char_indices().take(COLON_WITHIN).find(|(at, c)| {
        *c == '：'
            || *c == ':' && !phrase[at + 1..].starts_with(|c: char| c == '/' || c.is_numeric())
    });
    let Some((at, colon)) = colon else {
        let words = words(phrase).take(4).map(|span| &phrase[span]);
        return words.filter(is_usable).find(|word| word.len() >= 8 && is_made_up(word));
    };
    let value = rest[at + colon.len_utf8()..].trim_start();
    let word = words(value).next().map(|span| &value[span]).filter(is_usable)?;
    let ends_its_line = value.lines().next().is_some_and(|line| words(line).count() == 1);
    let fills_a_field = at <= 1 && lacks_line_breaks || at <= 4 && ends_its_line;
    (fills_a_field || is_made_up(word)).then_some(word)
}

/// Without their quotes, and apart from a script that has no spaces.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    runs_of(text, |c| !c.is_whitespace() && !is_unspaced(c))
        .into_iter()
        .map(|span| unwrapped(text, span))
}

fn unwrapped(text: &str, span: Range<usize>) -> Range<usize> {
    let start = span.end - text[span.clone()].trim_start_matches(WRAPPERS).len();
    start..start + text[start..span.end].trim_end_matches(WRAPPERS).len()
}

/// Every place where one could have been found.
pub(super) fn places(text: &str) -> impl Iterator<Item = Range<usize>> {
    words(text).flat_map(|word| {
        let behind_colon =
            text[word.clone()].find(':').map(|at| unwrapped(text, word.start + at + 1..word.end));
        behind_colon.into_iter().chain([word])
    })
}

fn is_address(word: &str) -> bool {
    word.split_once('@').is_some_and(|(_, domain)| domain.contains('.'))
}

/// Whether it is neither a word, nor a date or the like.
fn is_made_up(word: &str) -> bool {
    let inside = word.trim_end_matches(['!', '?', ':', ';']);
    let has_a_sign = inside.contains(['!', '@', '#', '$', '%', '^', '&', '*', '+', '=', '?']);
    word.is_ascii()
        && word.contains(char::is_alphabetic)
        && (word.contains(char::is_numeric) || has_a_sign || changes_of_kind(word) >= 2)
}
