//! What a person would see of a message: its text, and the list of its attachments.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use crate::clean::{prefix, short_line, visible};
use crate::html::{self, Rendered};
use crate::layout::{Layout, Section};
use crate::{MAX_STYLE_STEPS, MAX_TEXT_BYTES, Part, plain};

/// A plain part this short, beside HTML that says far more, only points at the HTML.
const MAX_STUB_WORDS: usize = 60;
/// So many words in a row are no coincidence.
const PHRASE_WORDS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Content {
    pub body: String,
    /// Characters that a person would not see, left out of `body`. Best effort.
    pub hidden_chars: usize,
    /// Some of the message lay past a limit, or was not fetched.
    pub truncated: bool,
    pub attachments: Vec<AttachmentInfo>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AttachmentInfo {
    /// Gmail's part id: `""` if the whole message is the attachment.
    pub part: String,
    /// One clean line, or `""`. Not safe as a path: see [`safe_file_name`](crate::safe_file_name).
    pub filename: String,
    pub mime_type: String,
    pub size: u64,
    pub inline: bool,
}

impl AttachmentInfo {
    pub(crate) fn of(part: &Part) -> Self {
        let disposition = part.disposition();
        Self {
            part: part.part_id.clone(),
            filename: short_line(&part.filename),
            mime_type: part.media_type(),
            size: part.body.size,
            inline: disposition == "inline"
                || disposition.is_empty() && part.header("Content-ID").is_some(),
        }
    }
}

pub fn content(message: &Part) -> Content {
    let layout = Layout::of(message);
    let mut reader = Reader {
        plain_left: MAX_TEXT_BYTES,
        html_left: MAX_TEXT_BYTES,
        style_steps_left: MAX_STYLE_STEPS,
        hidden_chars: 0,
        truncated: !layout.unread.is_empty(),
    };
    let body = paragraphs(layout.sections.iter().map(|section| reader.section(section)));
    Content {
        body,
        hidden_chars: reader.hidden_chars,
        truncated: reader.truncated,
        attachments: layout.attachments.into_iter().map(AttachmentInfo::of).collect(),
    }
}

/// The texts that are not blank, with an empty line between them.
pub(crate) fn paragraphs(texts: impl IntoIterator<Item = String>) -> String {
    let mut whole = String::new();
    for text in texts {
        let text = text.trim_end().trim_start_matches('\n');
        if !text.is_empty() && !whole.is_empty() {
            whole.push_str("\n\n");
        }
        whole.push_str(text);
    }
    whole
}

/// The limits hold for a whole message, however many parts it has.
struct Reader {
    plain_left: usize,
    html_left: usize,
    style_steps_left: usize,
    hidden_chars: usize,
    truncated: bool,
}

impl Reader {
    fn section(&mut self, section: &Section<'_>) -> String {
        let plain = paragraphs(section.plain.iter().map(|part| self.plain(part)));
        let mut page = Rendered::default();
        page.text = paragraphs(section.html.iter().map(|part| {
            let rendered = self.html(part);
            page.hidden.push_str(&rendered.hidden);
            rendered.text
        }));
        if is_stub(&plain, &page.text) || repeats_hidden(&plain, &page) { page.text } else { plain }
    }

    fn plain(&mut self, part: &Part) -> String {
        let (text, cut) = within(&plain::text_of(part), &mut self.plain_left);
        let (text, dropped) = visible(&text);
        self.hidden_chars += dropped;
        self.truncated |= cut || part.is_detached();
        text
    }

    fn html(&mut self, part: &Part) -> Rendered {
        let (source, cut) = within(&part.text(), &mut self.html_left);
        let rendered = html::render(&source, &mut self.style_steps_left);
        self.hidden_chars += rendered.hidden_chars;
        self.truncated |= cut || rendered.truncated || part.is_detached();
        rendered
    }
}

/// As much as `left` allows, and whether that is less than all.
fn within(text: &str, left: &mut usize) -> (String, bool) {
    let kept = prefix(text, *left);
    *left -= kept.len();
    (kept.to_owned(), kept.len() < text.len())
}

fn is_stub(plain: &str, page: &str) -> bool {
    let words = |text: &str, most: usize| {
        text.split_whitespace().filter(|word| !word.contains("://")).take(most).count()
    };
    let said = words(plain, MAX_STUB_WORDS);
    let far_more = 3 * said + 10;
    let lower = prefix(plain, 1_000).to_lowercase();
    let points_away = ["html", "browser"].iter().any(|word| {
        lower.split_whitespace().any(|token| token.trim_matches(['.', ',']) == *word)
            && !prefix(page, 10_000).to_lowercase().contains(word)
    });
    plain.is_empty()
        || said < MAX_STUB_WORDS
            && !page.is_empty()
            && (points_away || words(page, far_more) == far_more)
}

/// Whether the plain twin holds a phrase that the HTML has only where nobody sees it.
fn repeats_hidden(plain: &str, page: &Rendered) -> bool {
    let hasher = RandomState::new();
    let words = |text: &str| -> Vec<u64> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        // In scripts written without spaces, each character stands for a word.
        let unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
        let words = words.flat_map(|word| word.split_inclusive(unspaced));
        words.map(|word| hasher.hash_one(word.to_lowercase())).collect()
    };
    let hidden = words(&page.hidden);
    if hidden.is_empty() {
        return false;
    }
    let length = hidden.len().min(PHRASE_WORDS);
    let phrases = |words: Vec<u64>| {
        let hasher = &hasher;
        (length..=words.len()).map(move |end| hasher.hash_one(&words[end - length..end]))
    };
    let mut unseen: HashSet<u64> = phrases(hidden).collect();
    for phrase in phrases(words(&page.text)) {
        unseen.remove(&phrase);
    }
    phrases(words(plain)).any(|phrase| unseen.contains(&phrase))
}
