//! Plain text: flowed lines and quoted history.

use crate::Part;

/// A plain part's text, with `\n` line ends and with flowed lines joined.
pub(crate) fn text_of(part: &Part) -> String {
    let text = part.text().replace("\r\n", "\n");
    if !part.type_parameter("format").eq_ignore_ascii_case("flowed") {
        return text;
    }
    unflow(&text, part.type_parameter("delsp").eq_ignore_ascii_case("yes"))
}

/// RFC 3676.
fn unflow(text: &str, delete_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let words = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        let is_signature_mark = words == "-- ";
        if open_depth != Some(depth) || is_signature_mark {
            joined.extend(open_depth.map(|_| '\n'));
            if depth > 0 {
                joined.push_str(&line[..line.len() - words.len()]);
            }
        }
        joined.push_str(words);
        open_depth = (words.ends_with(' ') && !is_signature_mark).then_some(depth);
        match open_depth {
            None => joined.push('\n'),
            Some(_) if delete_space => joined.truncate(joined.len() - 1),
            Some(_) => {}
        }
    }
    joined
}

/// The body without the history quoted at its end. Quotes that are answered inline stay, and so
/// does a body that is nothing but a quote.
pub fn strip_quotes(body: &str) -> String {
    let lines: Vec<&str> = body.lines().collect();
    let lines = &lines[..header_block(&lines).unwrap_or(lines.len())];
    // Some clients put the signature below the quote.
    let signature = lines.iter().rposition(|line| line.trim_end() == "--");
    let signature = signature.filter(|&at| !lines[at..].iter().any(|line| is_quoted(line)));
    let (message, signature) = lines.split_at(signature.unwrap_or(lines.len()));
    let kept = without_last_quote(message);
    if kept.iter().all(|line| is_blank(line)) {
        return body.to_owned();
    }
    [kept, signature].concat().join("\n").trim_end().to_owned()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

fn is_quoted(line: &str) -> bool {
    line.starts_with('>')
}

fn without_last_quote<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    let end = lines.iter().rposition(|line| !is_blank(line) && !is_quoted(line));
    let (own, rest) = lines.split_at(end.map_or(0, |last| last + 1));
    if !rest.iter().any(|line| is_quoted(line)) {
        return lines;
    }
    let dated = |line: &str| line.contains(|c: char| c.is_ascii_digit());
    let opens = |line: &str| {
        ["On ", "Am ", "Le ", "El ", "Il ", "Em ", "Op "].iter().any(|word| line.starts_with(word))
    };
    match own {
        [.., last] if !last.trim_end().ends_with([':', '：']) => own,
        // A long attribution is wrapped once.
        [before @ .., first, last] if opens(first) && dated(first) && !opens(last) => before,
        [before @ .., last] if dated(last) || last.contains('@') || last.contains("wrote") => {
            before
        }
        _ => own,
    }
}

/// Where Outlook's copy of the earlier message starts. A forwarded message is not history.
fn header_block(lines: &[&str]) -> Option<usize> {
    const FROM: [&str; 8] = ["From", "Von", "De", "Da", "Van", "От", "差出人", "发件人"];
    const SUBJECT: [&str; 9] = [
        "Subject",
        "Betreff",
        "Objet",
        "Asunto",
        "Assunto",
        "Oggetto",
        "Onderwerp",
        "Тема",
        "件名",
    ];
    let labelled = |line: &str, labels: &[&str]| {
        let label = line.split_once([':', '：']).map(|(label, _)| label.trim_matches(['*', ' ']));
        label.is_some_and(|label| labels.contains(&label))
    };
    let from = (0..lines.len()).find(|&at| {
        labelled(lines[at], &FROM)
            && lines[at..]
                .iter()
                .take(8)
                .any(|line| labelled(line, &SUBJECT) || line.starts_with("主题"))
    })?;
    let above = lines[..from].iter().rposition(|line| !is_blank(line))?;
    let rule = lines[above].trim();
    if rule.to_lowercase().contains("forwarded message") {
        return None;
    }
    Some(if rule.starts_with("---") || rule.starts_with("___") { above } else { from })
}
