//! The links in a body, as long as the reader wants them. This works on the text, so it is the same
//! for plain mail and for HTML, whose targets stand in `<angle brackets>` behind their labels.

use std::collections::HashSet;

use gmail_roles_core::command::Links;
use url::Url;

use crate::clean::is_unspaced;

const SCHEMES: [&str; 5] = ["https://", "http://", "ftp://", "mailto:", "tel:"];
/// A link that is part of a sentence is repeated if it is this short.
const MAX_REPEATED_BYTES: usize = 80;

struct Link<'a> {
    /// The text since the last link, less this one's bracket.
    before: &'a str,
    target: &'a str,
    bracketed: bool,
}

/// The text with its links whole but each target once, cut to their hosts, or left out.
pub fn with_links(text: &str, links: Links) -> String {
    let mut shown = String::with_capacity(text.len());
    let (mut rest, mut seen, mut last) = (text, HashSet::new(), "");
    while let Some(Link { before, target, bracketed }) = next_link(&mut rest) {
        shown.push_str(before);
        let is_new = seen.insert(target);
        // Without it, the label still reads as it did.
        let is_note = bracketed && !before.trim_end().ends_with([':', '：']);
        let whole = || if bracketed { format!("<{target}>") } else { target.to_owned() };
        let short = || host(target).map_or_else(whole, |host| format!("<{host}>"));
        let written = match links {
            Links::Full if is_new => whole(),
            Links::Full | Links::Host if is_note && target == last => String::new(),
            Links::Full if !is_note && target.len() <= MAX_REPEATED_BYTES => whole(),
            Links::Full | Links::Host => short(),
            Links::None if is_note => String::new(),
            Links::None if host(target).is_none() => whole(),
            Links::None => "[link]".to_owned(),
        };
        if written.is_empty() && shown.ends_with([' ', '\n']) {
            shown.pop();
        }
        shown.push_str(&written);
        last = target;
    }
    shown + rest
}

/// Where a browser would go, whatever stands before an `@`. Other alphabets come as `xn--`.
fn host(target: &str) -> Option<String> {
    Url::parse(target).ok()?.host_str().map(str::to_owned)
}

fn next_link<'a>(rest: &mut &'a str) -> Option<Link<'a>> {
    let text = *rest;
    let start = text.match_indices(':').find_map(|(colon, _)| {
        SCHEMES.iter().find_map(|scheme| {
            let start = colon.checked_sub(scheme.find(':')?)?;
            let is_scheme = text.get(start..start + scheme.len())?.eq_ignore_ascii_case(scheme);
            // "Hotel:" and "Tel: 123" are words.
            (is_scheme && (scheme.ends_with('/') || text[..start].ends_with('<'))).then_some(start)
        })
    })?;
    let (before, from) = text.split_at(start);
    let ends = |c: char| c.is_whitespace() || matches!(c, '<' | '>');
    if let Some(before) = before.strip_suffix('<')
        && let Some(end) = from.find(ends).filter(|&end| from[end..].starts_with('>'))
    {
        *rest = &from[end + 1..];
        return Some(Link { before, target: &from[..end], bracketed: true });
    }
    let target = bare(from);
    *rest = &from[target.len()..];
    Some(Link { before, target, bracketed: false })
}

/// A link without the sentence that goes on behind it.
pub(crate) fn bare(from: &str) -> &str {
    let mut open = 0_usize;
    let ends = |c: char| match c {
        '(' | '[' => {
            open += 1;
            false
        }
        ')' | ']' => open.checked_sub(1).map(|left| open = left).is_none(),
        _ => c.is_whitespace() || matches!(c, '<' | '>' | '"') || is_unspaced(c),
    };
    let link = from.split(ends).next().unwrap_or(from);
    link.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*', '~'])
}
