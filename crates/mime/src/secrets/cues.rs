//! Finding the words of `cues.txt` in a text.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use crate::clean::is_unspaced;

/// In characters: how near the word must be that says what is confirmed.
const COMPANY: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Code,
    Password,
    SignIn,
    /// People confirm all sorts of things, so this becomes [`Self::SignIn`] only in the right company.
    Confirm,
    Account,
    /// It names a number or a link that is no secret, such as an order's.
    Ordinary,
}

struct Word {
    text: String,
    kind: Kind,
    may_start_inside: bool,
    is_whole: bool,
}

/// By their first letter, the longest first.
static WORDS: LazyLock<HashMap<char, Vec<Word>>> = LazyLock::new(|| {
    let (mut words, mut kind) = (HashMap::<char, Vec<Word>>::new(), Kind::Code);
    let lines = include_str!("cues.txt").lines().filter(|line| !line.starts_with('#'));
    for entry in lines.flat_map(str::split_whitespace) {
        let text = entry.trim_matches(['*', '$']).replace('_', " ");
        match (entry, text.chars().next()) {
            ("[code]", _) => kind = Kind::Code,
            ("[password]", _) => kind = Kind::Password,
            ("[sign-in]", _) => kind = Kind::SignIn,
            ("[confirm]", _) => kind = Kind::Confirm,
            ("[account]", _) => kind = Kind::Account,
            ("[ordinary]", _) => kind = Kind::Ordinary,
            (_, Some(first)) => words.entry(first).or_default().push(Word {
                text,
                kind,
                may_start_inside: entry.starts_with('*') || is_unspaced(first),
                is_whole: entry.ends_with('$'),
            }),
            (_, None) => {}
        }
    }
    words.values_mut().for_each(|words| words.sort_by_key(|it| std::cmp::Reverse(it.text.len())));
    words
});

/// The cues of one text, in order.
pub(super) struct Cues<'a> {
    text: &'a str,
    found: Vec<(Range<usize>, Kind)>,
    /// Where each word of [`Kind::Confirm`] ends, in whatever company.
    confirms: Vec<usize>,
}

impl<'a> Cues<'a> {
    /// Without those inside the `links`, which are in order.
    pub(super) fn of(text: &'a str, links: &[Range<usize>]) -> Self {
        let folded: String = text.chars().map(fold).collect();
        let is_letter = |c: char| c.is_alphabetic() && !is_unspaced(c);
        let (mut found, mut is_inside, mut free) = (Vec::new(), false, 0);
        for (at, c) in folded.char_indices() {
            let fits = |word: &&Word| {
                (word.may_start_inside || !is_inside)
                    && folded[at..]
                        .strip_prefix(&word.text)
                        .is_some_and(|rest| !word.is_whole || !rest.starts_with(is_letter))
            };
            if at >= free
                && let Some(word) = WORDS.get(&c).and_then(|words| words.iter().find(fits))
                && !super::is_within(at, links)
            {
                free = at + word.text.len();
                found.push((at..free, word.kind));
                // "Security code" says both.
                if word.kind == Kind::SignIn && (word.text.ends_with("code") || word.text == "otp")
                {
                    found.push((at..free, Kind::Code));
                }
            }
            is_inside = is_letter(c);
        }
        let confirms = found.iter().filter(|(_, kind)| *kind == Kind::Confirm);
        let all = Self { text, confirms: confirms.map(|(span, _)| span.end).collect(), found };
        let settled = all.found.iter().filter_map(|(span, kind)| {
            let mut around = all.before(span.start, COMPANY).chain(all.after(span.end, COMPANY));
            match kind {
                Kind::Confirm => around
                    .any(|(it, _)| matches!(it, Kind::Account | Kind::Code | Kind::Password))
                    .then_some((span.clone(), Kind::SignIn)),
                Kind::Account => None,
                _ => Some((span.clone(), *kind)),
            }
        });
        Self { found: settled.collect(), ..all }
    }

    pub(super) fn has_confirm(&self) -> bool {
        !self.confirms.is_empty()
    }

    /// Whether the phrase that ends here is like "Click to activate:".
    pub(super) fn is_labelled_to_confirm(&self, at: usize) -> bool {
        let nearest = self.confirms[..self.confirms.partition_point(|end| *end <= at)].last();
        nearest.map(|end| &self.text[*end..at]).is_some_and(|gap| {
            gap.chars().nth(COMPANY).is_none() && !gap.contains(['.', '!', '?', '。'])
        })
    }

    pub(super) fn has(&self, kind: Kind) -> bool {
        self.found.iter().any(|(_, found)| *found == kind)
    }

    pub(super) fn all(&self, kind: Kind) -> impl Iterator<Item = &Range<usize>> {
        self.found.iter().filter(move |(_, found)| *found == kind).map(|(span, _)| span)
    }

    /// Those that end at most so many characters before `at`, the nearest first, each with the text
    /// between.
    pub(super) fn before(&self, at: usize, reach: usize) -> impl Iterator<Item = (Kind, &'a str)> {
        let earlier = &self.found[..self.found.partition_point(|(span, _)| span.end <= at)];
        let gaps = earlier.iter().rev().map(move |(span, kind)| (*kind, &self.text[span.end..at]));
        gaps.take_while(move |(_, gap)| gap.chars().nth(reach).is_none())
    }

    /// The same for those that start behind `at`.
    pub(super) fn after(&self, at: usize, reach: usize) -> impl Iterator<Item = (Kind, &'a str)> {
        let later = &self.found[self.found.partition_point(|(span, _)| span.start < at)..];
        let gaps = later.iter().map(move |(span, kind)| (*kind, &self.text[at..span.start]));
        gaps.take_while(move |(_, gap)| gap.chars().nth(reach).is_none())
    }
}

/// Lower case, where that keeps every position in the text.
fn fold(c: char) -> char {
    let lower = c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8());
    if matches!(c, '-' | '\n') { ' ' } else { lower.unwrap_or(c) }
}
