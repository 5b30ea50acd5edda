//! Text from the input, made fit to show.

const SHOWN_CHARS: usize = 100;
const SHOWN_ITEMS: usize = 5;

/// Whether a terminal would act on the character, or reorder or hide text because of it.
pub(crate) fn is_hazard(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line, with hazards, quotes and backslashes as escapes.
pub(crate) fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hazard(c) || matches!(c, '"' | '\\') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Escaped and cut short, so that a long name repeated in many findings cannot swell the output.
pub(crate) fn clipped(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => escaped(&text[..end]) + "...",
        None => escaped(text),
    }
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", clipped(text))
}

/// The first few of `total` items and the number of the rest; `None` if there are none.
pub(crate) fn first_few(items: impl Iterator<Item = String>, total: usize) -> Option<String> {
    let shown = items.take(SHOWN_ITEMS).collect::<Vec<_>>().join(", ");
    match total {
        0 => None,
        1..=SHOWN_ITEMS => Some(shown),
        _ => Some(format!("{shown} and {} more", total - SHOWN_ITEMS)),
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
