//! Text that came from a file, from mail or from an agent.

/// Whether a terminal would act on the character, or reorder or hide text because of it.
pub fn is_terminal_hazard(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// One line that cannot move the cursor or restyle a terminal: hazards are shown as escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_terminal_hazard(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Like [`printable`], but keeps tabs and line breaks, and starts every line with `margin`.
pub fn printable_block(text: &str, margin: &str) -> String {
    let line = |line: &str| format!("{margin}{}", printable(&line.replace('\t', "    ")));
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Text as editors save it: UTF-8 or UTF-16 behind a byte-order mark, else UTF-8.
/// `None` for any other encoding, which could only be guessed.
pub fn decode_file(bytes: &[u8]) -> Option<String> {
    let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])?;
    (!text.contains('\0')).then(|| text.into_owned())
}

/// The sentence that suggests the choice most like what was typed, with a space before it. Empty if
/// none is close.
pub fn did_you_mean<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    const LEAST_LIKENESS: f64 = 0.5;
    let typed = format!("{typed:.250}").to_lowercase();
    let likeness = |choice: &'a str| {
        (strsim::normalized_damerau_levenshtein(&typed, &choice.to_lowercase()), choice)
    };
    let close = choices.into_iter().map(likeness).filter(|(score, _)| *score >= LEAST_LIKENESS);
    let best = close.max_by(|one, other| one.0.total_cmp(&other.0));
    best.map(|(_, choice)| format!(" Did you mean '{}'?", printable(choice))).unwrap_or_default()
}

/// Two lower-case digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
