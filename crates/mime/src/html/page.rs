//! Follows which elements are open, closing them as a browser would, and writes what they show.

use std::collections::HashMap;

use html5gum::StartTag;

use super::look::Look;
use super::property::{self, Declaration, Effect};
use super::sheet::{Key, Sheet};
use super::tags::{
    MAX_LINK_BYTES, breaks_round, is_formatting, is_table_part, is_void, link_target, presentation,
};
use super::writer::Writer;
use super::{Rendered, attribute};
use crate::MAX_HTML_DEPTH;
use crate::clean::{clean_line, prefix, visible};

/// A person sees the image and not its description, so a long one counts as hidden.
const MAX_ALT_CHARS: usize = 60;

struct Element {
    name: String,
    keys: Vec<Key>,
    look: Look,
    /// Stack positions of the innermost block, and of the innermost table or cell.
    block: usize,
    scope: usize,
    /// Where a link leads, and how much had been written when it opened.
    link: Option<(Box<str>, usize)>,
    items: usize,
    /// Its end tag came inside a block, and takes effect when that block ends.
    ended: bool,
}

pub(super) struct Page<'a> {
    sheet: &'a Sheet,
    style_steps_left: &'a mut usize,
    stack: Vec<Element>,
    positions: HashMap<String, Vec<usize>>,
    writer: Writer,
    result: Rendered,
}

impl<'a> Page<'a> {
    pub(super) fn new(sheet: &'a Sheet, style_steps_left: &'a mut usize) -> Self {
        let (stack, positions, writer, result) = Default::default();
        let mut page = Self { sheet, style_steps_left, stack, positions, writer, result };
        // Rules for these two apply even if the mail leaves their tags out.
        for name in ["html", "body"] {
            let keys = sheet.keys_of(name, None);
            let look = page.look_of(&keys, Vec::new(), "").unwrap_or(Look::PAGE);
            page.push(name, keys, look);
        }
        page
    }

    pub(super) fn finish(mut self) -> Rendered {
        self.close_from(0);
        Rendered { text: self.writer.finish().trim_end().to_owned(), ..self.result }
    }

    fn look(&self) -> Look {
        self.stack.last().map_or(Look::PAGE, |element| element.look)
    }

    fn look_of(&mut self, keys: &[Key], implied: Vec<Effect>, style: &str) -> Option<Look> {
        let ancestors = self.stack.iter().rev().map(|element| element.keys.as_slice());
        let mut declared = self.sheet.matching(keys, &ancestors, self.style_steps_left)?;
        declared.extend(property::declarations(&property::normalized(style)));
        declared.sort_by_key(|declaration| declaration.important);
        let declared = declared.into_iter().map(|Declaration { effect, .. }| effect);
        Some(self.look().child(implied.into_iter().chain(declared)))
    }

    /// `None` if the element lies past a limit.
    pub(super) fn open(&mut self, tag: &StartTag<()>) -> Option<()> {
        let name = &*String::from_utf8_lossy(&tag.name);
        if name == "head" {
            return Some(());
        }
        self.close_implied_by(name);
        let keys = self.sheet.keys_of(name, Some(tag));
        let style = attribute(tag, "style").unwrap_or_default();
        let look = self.look_of(&keys, presentation(name, tag), style)?;
        if look.shows_boxes() {
            self.start_box(name);
        }
        if name == "img" {
            self.image(tag, look);
        }
        if !is_void(name) {
            (self.stack.len() < MAX_HTML_DEPTH).then_some(())?;
            self.push(name, keys, look);
            if let ("a", Some(element)) = (name, self.stack.last_mut()) {
                element.link = link_target(tag).map(|target| (target, self.writer.as_str().len()));
            }
        }
        Some(())
    }

    fn push(&mut self, name: &str, keys: Vec<Key>, look: Look) {
        let at = self.stack.len();
        let (block, scope) = self.stack.last().map_or((0, 0), |top| (top.block, top.scope));
        let block = if breaks_round(name) > 0 || is_table_part(name) { at } else { block };
        let scope = if matches!(name, "table" | "td" | "th") { at } else { scope };
        self.writer.quote_depth += usize::from(name == "blockquote");
        self.positions.entry(name.to_owned()).or_default().push(at);
        self.stack.push(Element {
            name: name.to_owned(),
            keys,
            look,
            block,
            scope,
            link: None,
            items: 0,
            ended: false,
        });
    }

    fn start_box(&mut self, name: &str) {
        self.writer.end_block(breaks_round(name));
        match (name, self.stack.last_mut()) {
            ("br", _) => self.writer.line_break(),
            ("td" | "th", _) => self.writer.space(),
            ("li", Some(list)) if list.name == "ol" => {
                list.items += 1;
                self.writer.bullet(Some(format!("{}. ", list.items)));
            }
            ("li", _) => self.writer.bullet(Some("- ".to_owned())),
            _ => {}
        }
    }

    fn image(&mut self, tag: &StartTag<()>, look: Look) {
        let alt = clean_line(attribute(tag, "alt").unwrap_or_default());
        let is_dot =
            |side| attribute(tag, side).and_then(property::pixels).is_some_and(|px| px <= 2.0);
        if !look.shows_boxes()
            || is_dot("width")
            || is_dot("height")
            || alt.chars().count() > MAX_ALT_CHARS
        {
            self.hide(&alt);
        } else if !alt.is_empty() {
            self.writer.words(&format!(" [{alt}] "));
        }
    }

    pub(super) fn text(&mut self, text: &str) {
        if self.stack.last().is_some_and(|top| matches!(&*top.name, "style" | "script" | "title")) {
            return;
        }
        let (text, dropped) = visible(text);
        self.result.hidden_chars += dropped;
        let look = self.look();
        if !look.shows_text() {
            self.hide(&text);
            if look.shows_boxes() && text.contains(char::is_whitespace) {
                self.writer.space();
            }
        } else if look.keeps_lines {
            self.writer.lines(&text);
        } else {
            self.writer.words(&text);
        }
    }

    fn hide(&mut self, text: &str) {
        let line = clean_line(text);
        self.result.hidden_chars += line.chars().count();
        if !line.is_empty() {
            self.result.hidden.extend([&line, " "]);
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name)?.last().copied()
    }

    /// Closes what the start of `name` ends without an end tag.
    fn close_implied_by(&mut self, name: &str) {
        let (ended, boundaries): (&[&str], &[&str]) = match name {
            "td" | "th" => (&["td", "th"], &["table"]),
            "tr" => (&["tr", "td", "th"], &["table"]),
            "li" => (&["li"], &["ul", "ol", "table", "blockquote"]),
            "dt" | "dd" => (&["dt", "dd"], &["dl", "table"]),
            "a" => return self.close("a"),
            _ if breaks_round(name) > 0 && name != "table" => (&["p"], &["table", "button"]),
            _ => return,
        };
        let boundary = boundaries.iter().filter_map(|name| self.position(name)).max();
        let open = ended.iter().filter_map(|name| self.position(name));
        if let Some(at) = open.filter(|&at| Some(at) > boundary).min() {
            self.close_at(at);
        }
    }

    /// An end tag does not reach out of a table, nor an inline one out of a block.
    pub(super) fn close(&mut self, name: &str) {
        let (Some(at), Some(top)) = (self.position(name), self.stack.last()) else { return };
        let boundary = match name {
            "html" | "body" => return,
            _ if is_table_part(name) => self.position("table").unwrap_or(0),
            _ if breaks_round(name) > 0 => top.scope,
            _ => top.block,
        };
        if at >= boundary {
            self.close_at(at);
        } else if is_formatting(name) && at > top.scope {
            self.stack[at].ended = true;
        }
    }

    /// Closes an element with all that is in it, but for a formatting element that hides its text.
    fn close_at(&mut self, at: usize) {
        let inside = &self.stack[at..];
        let hiding =
            inside.windows(2).take_while(|pair| !is_table_part(&pair[0].name)).find_map(|pair| {
                let (parent, child) = (&pair[0], &pair[1]);
                let hides = parent.look.shows_text() && !child.look.shows_text();
                (hides && is_formatting(&child.name) && !child.ended)
                    .then(|| (child.name.clone(), child.look))
            });
        self.close_from(at);
        while self.stack.last().is_some_and(|top| top.ended) {
            self.close_from(self.stack.len() - 1);
        }
        if let Some((name, look)) = hiding {
            self.push(&name, Vec::new(), look);
        }
    }

    fn close_from(&mut self, at: usize) {
        while self.stack.len() > at
            && let Some(element) = self.stack.pop()
        {
            if self
                .positions
                .get_mut(&element.name)
                .is_some_and(|all| all.pop().is_some() && all.is_empty())
            {
                self.positions.remove(&element.name);
            }
            if let Some((target, start)) = &element.link {
                self.end_link(target, *start);
            }
            match element.name.as_str() {
                "blockquote" => self.writer.quote_depth -= 1,
                "li" => self.writer.bullet(None),
                _ => {}
            }
            if element.look.shows_boxes() {
                self.writer.end_block(breaks_round(&element.name));
            }
        }
    }

    /// Adds the target, unless the link shows nothing or spells it out already.
    fn end_link(&mut self, target: &str, start: usize) {
        let label = prefix(&self.writer.as_str()[start..], MAX_LINK_BYTES).trim();
        let spelt = target.strip_prefix("mailto:").unwrap_or(target);
        if !label.is_empty() && label.trim_end_matches('/') != spelt.trim_end_matches('/') {
            self.writer.annotate(&format!("<{target}>"));
        }
    }
}
