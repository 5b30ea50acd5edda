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
        for mut word in text.split(|c: char| c.is_whitespace() || "<>\"".contains(c)) {
            while !word.is_empty() && self.unclear.is_none() {
                word = self.step(word);
            }
        }
    }

    /// Takes one name, sign or link off the start of the word.
    fn step<'a>(&mut self, word: &'a str) -> &'a str {
        let (name, after) = split_name(word);
        if name.is_empty() {
            let leads_on = |it: &&str| it.starts_with('[') || is_host(split_name(it).0);
            return match after_two_slashes(word).filter(leads_on) {
                Some(link) => self.take_link(link),
                None => word.strip_prefix(|_| true).unwrap_or_default(),
            };
        }
        if let Some(start) = start_of_host(name, after) {
            return self.take_link(&word[start..]);
        }
        let Some((scheme, rest)) = scheme_of(name, after) else { return after };
        self.add_scheme(&scheme, rest, false);
        past_link(rest)
    }

    fn take_link<'a>(&mut self, link: &'a str) -> &'a str {
        self.add_link(link, false);
        past_link(split_name(link).1)
    }
}

/// Every reader takes these characters as part of a link. Behind any other, a new one may start.
fn past_link(link: &str) -> &str {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || "-._~/?#=&%+@:".contains(c);
    link.trim_start_matches(is_inside)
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
