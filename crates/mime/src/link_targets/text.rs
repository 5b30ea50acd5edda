//! What a mail program may make a link of in plain text.

use std::net::Ipv4Addr;

use super::LinkTargets;
use super::address::SLASHES;

/// No domain ends so, and "Node.js/React" is no link.
const FILE_ENDINGS: [&str; 16] = [
    "csv", "doc", "docx", "gif", "html", "jpeg", "jpg", "js", "json", "pdf", "png", "ppt", "pptx",
    "txt", "xls", "xlsx",
];
/// These make a link without the two slashes.
const SCHEMES: [&str; 5] = ["https", "http", "ftp", "mailto", "javascript"];

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || ".-".contains(c)
}

/// Whether a name reads as a host, where nothing else says that it is one.
pub(super) fn is_host(name: &str) -> bool {
    let name = name.trim_matches('.');
    let is_domain = name.rsplit_once('.').is_some_and(|(_, last)| {
        let last = last.to_lowercase();
        let is_word = last.chars().count() > 1 && last.chars().all(char::is_alphabetic);
        last.starts_with("xn--") || is_word && !FILE_ENDINGS.contains(&last.as_str())
    });
    is_domain || name.parse::<Ipv4Addr>().is_ok()
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_in_a_name(c)).unwrap_or(text.len()))
}

fn after_two_slashes(text: &str) -> Option<&str> {
    text.strip_prefix(SLASHES)?.strip_prefix(SLASHES)
}

impl LinkTargets {
    pub(super) fn scan(&mut self, text: &str) {
        text.split(|c: char| c.is_whitespace() || "<>\"".contains(c))
            .for_each(|it| self.scan_word(it));
    }

    /// It goes on inside a link, since a reader that does not know the outer one takes an inner one.
    fn scan_word(&mut self, word: &str) {
        let (mut rest, mut past_link) = (word, word);
        while !rest.is_empty() && self.unclear.is_none() {
            let is_in_link = rest.len() > past_link.len();
            let is_in_path = is_in_link && !word[..word.len() - rest.len()].ends_with('=');
            let (is_link, after) = self.step(rest, is_in_path);
            if is_link && !is_in_link {
                let is_inside = |c: char| c.is_ascii_alphanumeric() || "-._~/?#=&%+@:".contains(c);
                past_link = after.trim_start_matches(is_inside);
            }
            rest = after;
        }
    }

    /// Takes one name or sign off the start of the word, or a link up to the end of its host.
    fn step<'a>(&mut self, word: &'a str, is_in_path: bool) -> (bool, &'a str) {
        let (name, after) = split_name(word);
        let link = if name.is_empty() {
            after_two_slashes(word).filter(|it| it.starts_with('[') || is_host(split_name(it).0))
        } else if let Some(start) = start_of_host(name, if is_in_path { "" } else { after }) {
            Some(&word[start..])
        } else {
            match scheme_of(name, after) {
                Some((scheme, rest)) if scheme == "http" || scheme == "https" => Some(rest),
                Some((scheme, rest)) => {
                    self.add_scheme(&scheme, rest, false);
                    None
                }
                None => None,
            }
        };
        match link.map(|link| link.trim_start_matches(SLASHES)) {
            Some(link) => (self.add_link(link, false), split_name(link).1),
            None if name.is_empty() => (false, word.strip_prefix(|_| true).unwrap_or_default()),
            None => (false, after),
        }
    }
}

fn start_of_host(name: &str, after: &str) -> Option<usize> {
    let port = after.strip_prefix(':').filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let after = port.map_or(after, |it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
    // A question mark with nothing behind it ends a question.
    let has_query = || after.strip_prefix('?').is_some_and(|it| it.contains(char::is_alphanumeric));
    if is_host(name) && (after.starts_with('/') || has_query()) {
        return name.find(char::is_alphanumeric);
    }
    let lower = name.to_ascii_lowercase();
    lower.match_indices("www.").map(|(at, _)| at).find(|at| {
        !lower[..*at].ends_with(|c: char| c.is_ascii_alphabetic())
            && lower[at + 4..].starts_with(char::is_alphanumeric)
    })
}

fn scheme_of<'a>(name: &str, after: &'a str) -> Option<(String, &'a str)> {
    let (name, rest) = (name.to_lowercase(), after.strip_prefix(':').filter(|it| !it.is_empty())?);
    let known = SCHEMES.into_iter().find(|scheme| name.ends_with(scheme)).map(str::to_owned);
    known.or_else(|| after_two_slashes(rest).map(|_| name)).map(|scheme| (scheme, rest))
}
