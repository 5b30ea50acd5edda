//! Lays words out as lines: white space collapses, and quotations get their `>` marks.

const MAX_QUOTE_MARKS: usize = 8;

#[derive(Default)]
pub(super) struct Writer {
    text: String,
    /// Line breaks, or else a space, owed before the next word.
    breaks: usize,
    space: bool,
    bullet: Option<String>,
    pub(super) quote_depth: usize,
}

impl Writer {
    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn finish(self) -> String {
        self.text
    }

    /// Ends the line; 2 also leaves an empty one.
    pub(super) fn end_block(&mut self, breaks: usize) {
        self.breaks = self.breaks.max(breaks);
    }

    pub(super) fn line_break(&mut self) {
        self.breaks = (self.breaks + 1).min(2);
    }

    pub(super) fn space(&mut self) {
        self.space = true;
    }

    /// Written only if a word follows.
    pub(super) fn bullet(&mut self, bullet: Option<String>) {
        self.bullet = bullet;
    }

    pub(super) fn words(&mut self, text: &str) {
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            self.space |= index > 0;
            self.verbatim(word);
        }
    }

    pub(super) fn lines(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.line_break();
            }
            self.verbatim(line);
        }
    }

    /// Adds to the last line, before any break that is owed.
    pub(super) fn annotate(&mut self, note: &str) {
        self.text.push(' ');
        self.text.push_str(note);
    }

    fn verbatim(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        if self.breaks > 0 || self.text.is_empty() {
            if !self.text.is_empty() {
                self.text.push_str(&"\n".repeat(self.breaks));
            }
            self.text.push_str(&"> ".repeat(self.quote_depth.min(MAX_QUOTE_MARKS)));
            self.text.extend(self.bullet.take());
        } else if self.space {
            self.text.push(' ');
        }
        (self.breaks, self.space) = (0, false);
        self.text.push_str(text);
    }
}
