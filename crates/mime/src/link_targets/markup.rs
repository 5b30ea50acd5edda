//! The links of HTML, SVG and XML: in attributes, in style sheets, and in the text as it is shown.

use html5gum::{StartTag, Token};

use super::LinkTargets;
use crate::{MAX_STYLE_STEPS, html};

/// Attributes that hold one address. A prefix, as in `xlink:href`, makes no difference.
const ADDRESSES: [&str; 14] = [
    "action",
    "background",
    "base",
    "cite",
    "codebase",
    "data",
    "dynsrc",
    "formaction",
    "href",
    "longdesc",
    "lowsrc",
    "manifest",
    "poster",
    "src",
];
/// Those that hold several, between sizes such as `2x`.
const LISTS: [&str; 3] = ["imagesrcset", "ping", "srcset"];
/// Ways for CSS to load something without a plain `url(`.
const OBSCURE_CSS: [&str; 5] = ["\\", "@import", "image-set(", "image(", "src("];

const BROKEN_SHEET: &str = "a style sheet with markup in it";

#[derive(Default)]
struct Sheet {
    text: String,
    comments: Vec<String>,
}

/// Whatever its prefix.
fn is_named(tag: &[u8], name: &[u8]) -> bool {
    tag.rsplit(|byte| *byte == b':').next() == Some(name)
}

/// Whether what is appended would not be read as markup of its own.
pub(super) fn is_unfinished(html: &str) -> bool {
    let longer = format!("{html}<br>");
    [true, false].into_iter().any(|switching| {
        let last = html::tokens_as(&longer, switching).last();
        !matches!(last, Some(Token::StartTag(tag)) if tag.name.as_slice() == b"br" && tag.attributes.is_empty())
    })
}

impl LinkTargets {
    pub(super) fn add_page(&mut self, page: &str) {
        // With these, a page in another character set says something else.
        if page.contains(['\0', '\u{1b}']) {
            return self.add_unclear("HTML with control characters");
        }
        if page.contains("<!ENTITY") || page.contains("<?xml-stylesheet") {
            return self.add_unclear("XML with entities or a style sheet of its own");
        }
        self.add_tokens(page, true, false);
        // A sanitiser may take off a tag that would have kept its content as text.
        self.add_tokens(page, false, false);
        let shown = html::render(page, &mut { MAX_STYLE_STEPS });
        if shown.truncated {
            self.add_unclear("HTML that is too intricate to be rendered");
        }
        self.add_text(&shown.text);
    }

    fn add_tokens(&mut self, page: &str, switching: bool, in_comment: bool) {
        let mut sheet: Option<Sheet> = None;
        for token in html::tokens_as(page, switching) {
            match (token, &mut sheet) {
                (Token::Doctype(_) | Token::Error(_), _) => {}
                (Token::String(text), Some(sheet)) => sheet.text += &String::from_utf8_lossy(&text),
                (Token::String(text), None) => self.add_text(&String::from_utf8_lossy(&text)),
                (Token::Comment(text), Some(sheet)) => {
                    sheet.comments.push(String::from_utf8_lossy(&text).into_owned());
                }
                (Token::Comment(text), None) if in_comment => {
                    self.add_text(&String::from_utf8_lossy(&text));
                }
                // Outlook shows the markup in a conditional comment.
                (Token::Comment(text), None) => {
                    self.add_tokens(&String::from_utf8_lossy(&text), switching, true);
                }
                (Token::EndTag(tag), Some(_)) if is_named(&tag.name, b"style") => {
                    self.add_sheet(sheet.take().unwrap_or_default());
                }
                (Token::StartTag(_) | Token::EndTag(_), Some(_)) => self.add_unclear(BROKEN_SHEET),
                (Token::StartTag(tag), None) => {
                    sheet = is_named(&tag.name, b"style").then(Sheet::default);
                    self.add_tag(&tag);
                }
                (Token::EndTag(_), None) => {}
            }
        }
        self.add_sheet(sheet.unwrap_or_default());
    }

    /// In SVG a comment vanishes from a sheet, so it could split a word. One round the whole sheet is
    /// an old custom.
    fn add_sheet(&mut self, Sheet { text, comments }: Sheet) {
        match &comments[..] {
            [] => self.add_css(&text),
            [whole] if text.trim().is_empty() => self.add_css(whole),
            _ => self.add_unclear(BROKEN_SHEET),
        }
    }

    fn add_tag(&mut self, tag: &StartTag<()>) {
        if is_named(&tag.name, b"script") {
            self.add_unclear("a script");
        }
        for (name, value) in &tag.attributes {
            let (name, value) = (String::from_utf8_lossy(name), String::from_utf8_lossy(value));
            match name.rsplit(':').next().unwrap_or_default() {
                // It names a vocabulary, and nothing fetches it.
                _ if name.starts_with("xmlns") => continue,
                name if name.starts_with("on") || name == "srcdoc" => self.add_unclear("a script"),
                "http-equiv" if value.to_ascii_lowercase().contains("refresh") => {
                    self.add_unclear("a page that redirects");
                }
                name if ADDRESSES.contains(&name) => {
                    self.add_address(&value);
                    continue;
                }
                name if LISTS.contains(&name) => self.add_list(&value),
                name if name == "style" || value.to_ascii_lowercase().contains("url(") => {
                    self.add_css(&value);
                }
                _ => {}
            }
            self.add_text(&value);
        }
    }

    fn add_list(&mut self, list: &str) {
        let is_size = |it: &str| it.trim_end_matches(['w', 'x']).parse::<f32>().is_ok();
        let entries = list.split(|c: char| c.is_ascii_whitespace() || c == ',');
        entries.filter(|it| !is_size(it)).for_each(|address| self.add_address(address));
    }

    fn add_css(&mut self, css: &str) {
        let css = css.to_ascii_lowercase();
        if OBSCURE_CSS.iter().any(|sign| css.contains(sign)) {
            return self.add_unclear("CSS with an escape, an @import or a set of images");
        }
        for rest in css.split("url(").skip(1).map(str::trim_start) {
            let address = match rest.chars().next().filter(|c| "\"'".contains(*c)) {
                Some(quote) => rest[1..].split_once(quote),
                None => rest.split_once(')'),
            };
            match address {
                Some((address, _)) => self.add_address(address),
                None => self.add_unclear("CSS with an unfinished url("),
            }
        }
        self.add_text(&css);
    }
}
