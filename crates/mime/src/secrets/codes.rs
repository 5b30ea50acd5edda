//! Which of the things that look like a code are one, and which words are passwords.

use std::ops::Range;

use super::Passage;
use super::cues::Kind;
use super::shapes::{Candidate, Shape, changes_of_kind};

/// In characters: how far a label, the words of its sentence, and those of its paragraph reach.
const LABEL: usize = 24;
const SENTENCE: usize = 60;
const PARAGRAPH: usize = 200;
/// In a mail this short, six digits that nothing explains are what it was sent for.
const MAX_NOTE_CHARS: usize = 400;

impl Passage<'_> {
    pub(super) fn is_code(&self, Candidate { span, shape }: &Candidate) -> bool {
        let names_a_code = |(kind, _): &(Kind, &str)| matches!(kind, Kind::Code | Kind::Password);
        let is_near = |kind| {
            let around = self.cues.before(span.start, PARAGRAPH);
            around.chain(self.cues.after(span.end, 2 * SENTENCE)).any(|(it, _)| it == kind)
        };
        let is_of_sign_in = self.subject.is_sign_in || is_near(Kind::SignIn);
        let is_of_code =
            self.subject.names_a_code || is_near(Kind::Code) || is_near(Kind::Password);
        let is_one_phrase = |(_, gap): (Kind, &str)| !gap.contains(['.', '!', '?', '。']);
        let is_labelled = (self.cues.before(span.start, LABEL).find(names_a_code))
            .is_some_and(is_one_phrase)
            || (self.cues.after(span.end, LABEL).find(names_a_code)).is_some_and(is_one_phrase);
        let is_alone = self.is_alone(span);
        let is_surely_one = *shape == Shape::Digits && self.subject.is_sign_in && is_of_code;
        if !is_surely_one && (self.has_ordinary_label(span.start) || self.is_of_a_meeting) {
            return false;
        }
        // People write all sorts of numbers to each other, so there it takes a word.
        if self.subject.is_reply && !(is_of_code && (is_of_sign_in || is_labelled)) {
            return false;
        }
        match shape {
            // Such as the confirmation code of a flight.
            Shape::Jumble | Shape::Common if self.subject.is_ordinary => false,
            Shape::Digits if self.is_excerpt => true,
            Shape::Jumble if self.is_excerpt => {
                is_of_code || is_of_sign_in || !is_like_a_model(&self.text[span.clone()])
            }
            Shape::Digits => {
                let is_a_note = self.chars <= MAX_NOTE_CHARS && !self.cues.has(Kind::Ordinary);
                is_labelled
                    || is_of_sign_in && is_of_code
                    || self.is_short() && (is_alone || is_of_code || is_of_sign_in)
                    || is_a_note && span.len() == 6
            }
            Shape::Jumble => {
                is_of_sign_in && (is_labelled || is_alone)
                    || self.is_short() && (is_alone || is_labelled || is_of_code && is_of_sign_in)
            }
            Shape::Common => {
                let code = &self.text[span.clone()];
                let is_number = code.starts_with(char::is_numeric);
                let is_mixed = code.len() <= 10
                    && changes_of_kind(code) > 0
                    && !code.contains(char::is_lowercase);
                let follows_colon = self.text[..span.start].trim_end().ends_with([':', '：']);
                let is_set_off = is_alone || follows_colon || is_number;
                // A snippet has lost its line breaks.
                let may_be_alone =
                    self.is_excerpt && (is_number || !code.contains(char::is_lowercase));
                is_alone && is_mixed && self.is_short()
                    || may_be_alone && is_of_code && (is_of_sign_in || is_mixed)
                    || is_labelled && is_set_off && (is_of_sign_in || is_number && self.is_short())
                    || (is_alone || follows_colon && self.is_short())
                        && self.cues.before(span.start, PARAGRAPH).any(|it| names_a_code(&it))
                        && is_of_sign_in
            }
        }
    }

    /// Whether the nearest word that says what it is for calls it something else, as in "promo code".
    fn has_ordinary_label(&self, at: usize) -> bool {
        let mut telling = self.cues.before(at, SENTENCE).filter(|(kind, _)| *kind != Kind::Code);
        match [telling.next(), telling.next()] {
            [Some((Kind::Ordinary, gap)), _] => {
                !gap.contains(". ") && gap.matches('\n').count() <= 2
            }
            // "Booking confirmation: X7K2QP".
            [Some((Kind::SignIn, _)), Some((Kind::Ordinary, _))] => self.subject.is_ordinary,
            _ => false,
        }
    }

    fn is_alone(&self, span: &Range<usize>) -> bool {
        let is_bare = |line: &mut dyn Iterator<Item = char>| {
            line.take(SENTENCE)
                .take_while(|c| *c != '\n')
                .all(|c| !c.is_alphanumeric() && !matches!(c, '<' | '='))
        };
        is_bare(&mut self.text[..span.start].chars().rev())
            && is_bare(&mut self.text[span.end..].chars())
    }

    /// What follows "password:" or "password is".
    pub(super) fn passwords(&self) -> impl Iterator<Item = &str> {
        let labels = self.cues.all(Kind::Password).filter(|_| !self.is_of_a_meeting);
        labels.filter_map(|label| {
            let rest = &self.text[label.end..];
            password_in(&rest[..rest.floor_char_boundary(PARAGRAPH)], self.is_excerpt)
        })
    }
}

/// Letters, and then three digits or more, as in a product's name.
fn is_like_a_model(code: &str) -> bool {
    let digits = code.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '-');
    digits.len() >= 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// `rest` is the text behind the word "password".
fn password_in(rest: &str, lacks_line_breaks: bool) -> Option<&str> {
    let line = rest.lines().next()?;
    let phrase = line.split(". ").next()?;
    let is_usable = |word: &&str| {
        let is_a_place =
            word.contains("://") || word.starts_with(['/', '<', '[']) || is_address(word);
        (4..=64).contains(&word.chars().count()) && !is_a_place
    };
    let colon = phrase.char_indices().take(SENTENCE).find(|(at, c)| {
        *c == '：'
            || *c == ':' && !phrase[at + 1..].starts_with(|c: char| c == '/' || c.is_numeric())
    });
    let Some((at, colon)) = colon else {
        let words = phrase.split_whitespace().take(4).map(unwrapped);
        return words.filter(is_usable).find(|word| word.len() >= 8 && is_made_up(word));
    };
    let value = &rest[at + colon.len_utf8()..];
    let word = Some(unwrapped(value.split_whitespace().next()?)).filter(is_usable)?;
    let fills_a_field =
        at <= 1 && (lacks_line_breaks || unwrapped(line[at + colon.len_utf8()..].trim()) == word);
    (fills_a_field || is_made_up(word)).then_some(word)
}

fn unwrapped(word: &str) -> &str {
    word.trim_matches(['"', '\'', '“', '”', '«', '»', '`', '*', '(', ')', ',', '.', '。'])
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

/// Every place where [`password_in`] could have found one.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let behind_colons = |word| {
        str::match_indices(word, [':', '：']).take(2).map(move |(at, it)| &word[at + it.len()..])
    };
    let words = text.split_whitespace().flat_map(move |word| behind_colons(word).chain([word]));
    words.map(unwrapped).map(|word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    })
}
