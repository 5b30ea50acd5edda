//! What could be a code, by its shape alone.

use std::ops::Range;

use crate::clean::is_unspaced;

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₫₴₪฿円元원%";
const UNITS: [&str; 23] = [
    "usd", "eur", "gbp", "chf", "jpy", "inr", "kr", "zł", "kč", "руб", "rs", "euro", "euros",
    "dollars", "bytes", "kb", "mb", "km", "miles", "points", "ms", "msec", "seconds",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Six to eight digits, or three threes.
    Digits,
    /// Letters and digits in a mix that no word or name has.
    Jumble,
    /// Much else looks like this: four digits, a word in capitals, a long key.
    Common,
    Year,
}

pub(super) struct Candidate {
    pub(super) span: Range<usize>,
    pub(super) shape: Shape,
}

/// The letters and digits of a code, however it is grouped.
pub(super) fn value_of(code: &str) -> String {
    code.chars().filter(|c| c.is_alphanumeric()).collect()
}

pub(super) fn candidates(text: &str) -> Vec<Candidate> {
    let (mut found, mut rest) = (Vec::new(), &runs(text)[..]);
    while let [first, ..] = rest {
        let (groups, later) = rest.split_at(groups_in_first(text, rest));
        let span = first.start..groups.last().unwrap_or(first).end;
        let groups: Vec<_> = groups.iter().map(|run| &text[run.clone()]).collect();
        if let Some(shape) = shape_of(&groups)
            && stands_free(&text[..span.start], &text[span.end..])
        {
            found.push(Candidate { span, shape });
        }
        rest = later;
    }
    found
}

/// Four to eight digits, or two threes, whatever they touch. A snippet joins the lines of a mail.
pub(super) fn loose_numbers(text: &str) -> Vec<Range<usize>> {
    let runs = runs_of(text, char::is_numeric);
    let size = |run: &Range<usize>| text[run.clone()].chars().count();
    let is_split = |pair: &&[Range<usize>]| {
        pair.iter().all(|run| size(run) == 3) && pair[1].start == pair[0].end + 1
    };
    let split = runs.windows(2).filter(is_split).map(|pair| pair[0].start..pair[1].end);
    let has_cents = |run: &Range<usize>| {
        let cents = text[run.end..].strip_prefix('.').unwrap_or_default().bytes();
        cents.take(3).take_while(u8::is_ascii_digit).count() == 2
    };
    let whole = runs.iter().filter(|run| {
        (4..=8).contains(&size(run)) && !is_year(&text[(*run).clone()], 1990) && !has_cents(run)
    });
    whole.cloned().chain(split).collect()
}

/// The words and numbers. In a script without spaces, a code can touch its sentence, and so it can
/// a Korean particle.
pub(super) fn runs(text: &str) -> Vec<Range<usize>> {
    runs_of(text, |c| {
        c.is_numeric() || c.is_alphabetic() && !is_unspaced(c) && !matches!(c, '가'..='힣')
    })
}

pub(super) fn runs_of(text: &str, is_part: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, c) in text.char_indices().filter(|(_, c)| is_part(*c)) {
        match runs.last_mut().filter(|last| last.end == at) {
            Some(last) => last.end += c.len_utf8(),
            None => runs.push(at..at + c.len_utf8()),
        }
    }
    runs
}

/// How many runs make up the first candidate: those joined by dashes, or like groups of digits.
fn groups_in_first(text: &str, runs: &[Range<usize>]) -> usize {
    let is_joined = |pair: &&[Range<usize>]| {
        let [one, next] = [&text[pair[0].clone()], &text[pair[1].clone()]];
        let is_figure = |run: &str| is_number(run) && run.chars().count() <= 4;
        let are_single = one.chars().count() == 1 && next.chars().count() == 1;
        match &text[pair[0].end..pair[1].start] {
            "-" | "‑" | "–" => true,
            " " | "\u{a0}" | "\u{2009}" | "\u{202f}" if is_figure(one) && is_figure(next) => true,
            // A box for each character.
            gap => {
                are_single
                    && [one, next]
                        .iter()
                        .all(|it| is_number(it) || it.bytes().all(|byte| byte.is_ascii_uppercase()))
                    && gap.len() <= 3
                    && gap.chars().all(|c| c.is_whitespace() || c == '|')
            }
        }
    };
    1 + runs.windows(2).take_while(is_joined).count()
}

fn is_number(text: &str) -> bool {
    text.chars().all(char::is_numeric)
}

fn shape_of(groups: &[&str]) -> Option<Shape> {
    let sizes: Vec<_> = groups.iter().map(|group| group.chars().count()).collect();
    let (whole, size) = (groups.concat(), sizes.iter().sum::<usize>());
    if is_number(&whole) {
        return match sizes[..] {
            [4] if is_year(&whole, 1990) => Some(Shape::Year),
            [4, 4] if groups.iter().all(|group| is_year(group, 1900)) => None,
            [8] if is_date(&whole) => Some(Shape::Common),
            [6..=8] | [3, 3] | [4, 4] | [3, 3, 3] => Some(Shape::Digits),
            [4..=12] | [2, 2, 2] | [4, 4, 4] | [5, 5] => Some(Shape::Common),
            [1, 1, 1, 1, ..] if size <= 8 && !"0123456789".contains(&whole) => {
                Some(if size >= 6 { Shape::Digits } else { Shape::Common })
            }
            _ => None,
        };
    }
    let (is_upper, has_digit) =
        (!whole.contains(char::is_lowercase), whole.contains(char::is_numeric));
    let is_jumbled = has_digit && changes_of_kind(&whole) >= if is_upper { 2 } else { 3 }
        || is_upper && !whole.contains(['A', 'E', 'I', 'O', 'U', 'Y']);
    let is_even = sizes.iter().max() <= sizes.iter().min().map(|least| least + 1).as_ref();
    match (groups, size) {
        _ if !whole.is_ascii() => None,
        // A heading can be spaced out too.
        _ if groups.len() == size && !has_digit => None,
        // As Google writes them.
        ([letters, digits], 7..=9) if letters.len() <= 2 && is_number(digits) => {
            Some(Shape::Digits)
        }
        (_, 6..=12) if is_jumbled && is_even => Some(Shape::Jumble),
        (_, 5..=64) if is_upper || has_digit || groups.len() >= 3 => Some(Shape::Common),
        (_, 6..=64) if changes_of_kind(&whole) >= 3 => Some(Shape::Common),
        _ => None,
    }
}

/// How often it changes between digits and letters, or from a small letter to a capital.
pub(super) fn changes_of_kind(text: &str) -> usize {
    let changes = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    };
    text.as_bytes().windows(2).filter(changes).count()
}

fn is_year(digits: &str, earliest: u32) -> bool {
    digits.parse().is_ok_and(|year| (earliest..2050).contains(&year))
}

fn is_date(digits: &str) -> bool {
    let is_day =
        |n: u32| (1990..2050).contains(&(n / 10_000)) && n / 100 % 100 <= 12 && n % 100 <= 31;
    digits.parse().is_ok_and(is_day)
}

/// Whether it is no piece of an amount, a time, a path, an address or a longer number.
fn stands_free(before: &str, after: &str) -> bool {
    let goes_on = |chars: &mut dyn Iterator<Item = char>| {
        let (next, beyond, further) = (chars.next(), chars.next(), chars.next());
        match next {
            Some('@' | '/' | '\\' | '_' | '=') => beyond.is_some_and(char::is_alphanumeric),
            Some('.') => beyond.is_some_and(|c| c.is_ascii_digit() || c.is_ascii_lowercase()),
            // Chinese has no space behind a comma, and the minutes for which a code holds come next.
            Some(',' | ':') => {
                beyond.is_some_and(|c| c.is_ascii_digit()) && !further.is_some_and(is_unspaced)
            }
            Some(' ' | '\u{a0}') => beyond.is_some_and(|c| CURRENCY_SIGNS.contains(c)),
            next => next.is_some_and(|c| CURRENCY_SIGNS.contains(c)),
        }
    };
    let is_unit = |word: Option<&str>| word.is_some_and(|it| UNITS.contains(&&*it.to_lowercase()));
    let ends_a_word = |c: char| !c.is_alphabetic();
    let [before_gap, after_gap] = [before.strip_suffix(' '), after.strip_prefix(' ')];
    let word_before = before_gap.and_then(|text| text.rsplit(ends_a_word).next());
    !goes_on(&mut before.chars().rev())
        && !goes_on(&mut after.chars())
        && !before.ends_with(['#', '+', '№'])
        && !is_unit(word_before.filter(|it| it.len() == 3))
        && !is_unit(after_gap.and_then(|text| text.split(ends_a_word).next()))
}
