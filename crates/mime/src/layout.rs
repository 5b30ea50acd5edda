//! Sorts the parts of a message into its body and its attachments.

use crate::MAX_PART_DEPTH;
use crate::part::{Part, UNREAD};

/// A stretch of the body. If it has both forms, they are meant to say the same.
#[derive(Default)]
pub(crate) struct Section<'a> {
    pub(crate) plain: Vec<&'a Part>,
    pub(crate) html: Vec<&'a Part>,
}

#[derive(Default)]
pub(crate) struct Layout<'a> {
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) attachments: Vec<&'a Part>,
    /// What lay past the limits of depth and number.
    pub(crate) unread: Vec<&'a Part>,
}

impl<'a> Layout<'a> {
    pub(crate) fn of(root: &'a Part) -> Self {
        let mut layout = Self::default();
        layout.sections = layout.walk(root, 0);
        layout
    }

    fn walk(&mut self, part: &'a Part, depth: usize) -> Vec<Section<'a>> {
        let media_type = part.media_type();
        if media_type == UNREAD || depth > MAX_PART_DEPTH {
            self.unread.push(part);
        } else if part.is_container() {
            return self.walk_container(part, &media_type, depth + 1);
        } else if part.is_body_text() {
            let mut section = Section::default();
            if media_type == "text/html" { &mut section.html } else { &mut section.plain }
                .push(part);
            return vec![section];
        } else if !media_type.starts_with("multipart/") || part.body.size > 0 {
            self.attachments.push(part);
        }
        Vec::new()
    }

    fn walk_container(&mut self, part: &'a Part, kind: &str, depth: usize) -> Vec<Section<'a>> {
        let mut sections = Vec::new();
        for child in &part.parts {
            // Text that the body only refers to is not shown.
            let is_resource = kind == "multipart/related"
                && !sections.is_empty()
                && child.header("Content-ID").is_some();
            if is_resource && !child.is_container() {
                self.attachments.push(child);
            } else if kind == "multipart/alternative" {
                sections.push(joined(self.walk(child, depth)));
            } else {
                sections.extend(self.walk(child, depth));
            }
        }
        if kind == "multipart/alternative" { vec![best_of(sections)] } else { sections }
    }
}

fn joined(sections: Vec<Section<'_>>) -> Section<'_> {
    let mut whole = Section::default();
    for section in sections {
        whole.plain.extend(section.plain);
        whole.html.extend(section.html);
    }
    whole
}

/// The first alternative with plain text, and the last with HTML.
fn best_of(alternatives: Vec<Section<'_>>) -> Section<'_> {
    let mut best = Section::default();
    for Section { plain, html } in alternatives {
        if best.plain.is_empty() {
            best.plain = plain;
        }
        if !html.is_empty() {
            best.html = html;
        }
    }
    best
}
