//! HTML as the text that a person would see. It is read as a stream of tokens, with no tree and no
//! recursion, so depth costs neither stack nor more than linear time.

mod css;
mod list;
mod look;
mod page;
mod property;
mod sheet;
mod table;
mod tags;
mod variables;
mod writer;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use page::Page;
use sheet::Sheet;

use crate::MAX_STYLE_STEPS;

#[derive(Default)]
pub(crate) struct Rendered {
    pub(crate) text: String,
    /// The text that styles hide.
    pub(crate) hidden: String,
    pub(crate) hidden_chars: usize,
    pub(crate) truncated: bool,
    /// It strikes text out, raises digits or leaves cells empty, which a plain twin would not tell.
    pub(crate) needs_markup: bool,
}

/// Stops where a limit is reached: past that point, hidden text could not be told from visible.
pub(crate) fn render(html: &str, style_steps_left: &mut usize) -> Rendered {
    let sheet = style_sheets(html);
    let mut page = Page::new(&sheet, list::Lists::of(html), style_steps_left);
    let mut truncated = sheet.is_incomplete();
    for token in tokens(html) {
        match token {
            _ if truncated => break,
            Token::StartTag(tag) => truncated = page.open(&tag).is_none(),
            Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => page.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    Rendered { truncated, ..page.finish() }
}

pub(crate) fn to_text(html: &str) -> String {
    let mut style_steps_left = MAX_STYLE_STEPS;
    render(html, &mut style_steps_left).text
}

pub(crate) fn from_text(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let lines: Vec<_> = escaped.lines().map(|line| line.replace("  ", "&nbsp; ")).collect();
    format!("<div dir=\"auto\">{}</div>", lines.join("<br>\n"))
}

/// Text with its character references decoded.
pub(crate) fn unescape(text: &str) -> String {
    let without_tags = text.replace('<', "&lt;");
    let texts = tokens(&without_tags).filter_map(|token| match token {
        Token::String(text) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    });
    texts.collect()
}

pub(crate) fn tokens(html: &str) -> impl Iterator<Item = Token> {
    tokens_as(html, true)
}

/// `switching` makes the content of `<style>` and its like text, as a browser mostly does.
pub(crate) fn tokens_as(html: &str, switching: bool) -> impl Iterator<Item = Token> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(switching);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> Option<&'a str> {
    tag.attributes.get(name.as_bytes()).and_then(|value| str::from_utf8(value).ok())
}

/// A style sheet also governs what stands before it, so all are read first.
fn style_sheets(html: &str) -> Sheet {
    let mut sheet = Sheet::default();
    let lower = html.to_ascii_lowercase();
    let Some(last) = lower.rfind("<style") else { return sheet };
    let end = lower[last..].find("</style>").map_or(html.len(), |length| last + length);
    let mut css: Option<String> = None;
    for token in tokens(&html[..end]) {
        match (token, &mut css) {
            (Token::StartTag(tag), _) if tag.name.as_slice() == b"style" => {
                let applies = attribute(&tag, "media").is_none_or(sheet::is_wide_screen);
                css = applies.then(String::new);
            }
            (Token::String(text), Some(css)) => css.push_str(&String::from_utf8_lossy(&text)),
            (Token::EndTag(_), _) => sheet.add(&css.take().unwrap_or_default()),
            _ => {}
        }
    }
    sheet.add(&css.unwrap_or_default());
    sheet
}
