//! What search, threading and snippets need to know of a message.

use mail_parser::decoders::html::html_to_text;

use super::{Part, Person};

/// Text past this many bytes is not searched.
const MAX_INDEXED: usize = 256 * 1024;
const SNIPPET_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    pub(crate) from: People,
    pub(crate) to: People,
    pub(crate) cc: People,
    pub(crate) bcc: People,
    pub(crate) subject: String,
    pub(crate) list_id: String,
    pub(crate) message_id: String,
    /// The ids in `References`, then those in `In-Reply-To`.
    pub(crate) ancestors: Vec<String>,
    pub(crate) filenames: Vec<String>,
    pub(crate) snippet: String,
    /// The body as [`words`] gives it.
    pub(crate) body: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct People {
    pub(crate) addresses: Vec<String>,
    /// Names and addresses as [`words`] gives them.
    pub(crate) words: String,
}

impl People {
    pub(crate) fn of(people: &[Person]) -> Self {
        Self {
            addresses: people.iter().map(|person| person.address.to_lowercase()).collect(),
            words: people
                .iter()
                .map(|person| words(&person.name) + &words(&person.address))
                .collect(),
        }
    }
}

impl Summary {
    pub(crate) fn of(raw: &[u8]) -> Self {
        let root = Part::parse(raw);
        let head = &root.head;
        let mut room = MAX_INDEXED;
        let mut body = String::new();
        for part in root.walk().filter(|part| part.is_inline_text()) {
            body += &words(&readable(part, room));
            room = MAX_INDEXED.saturating_sub(body.len());
        }
        Self {
            from: People::of(&head.people("from")),
            to: People::of(&head.people("to")),
            cc: People::of(&head.people("cc")),
            bcc: People::of(&head.people("bcc")),
            subject: head.text("subject").unwrap_or_default(),
            list_id: head.text("list-id").unwrap_or_default(),
            message_id: head.ids("message-id").into_iter().next().unwrap_or_default(),
            ancestors: [head.ids("references"), head.ids("in-reply-to")].concat(),
            filenames: root
                .walk()
                .map(|part| part.filename.clone())
                .filter(|name| !name.is_empty())
                .collect(),
            snippet: root
                .walk()
                .filter_map(shown)
                .map(|part| snippet(&readable(part, MAX_INDEXED)))
                .find(|text| !text.is_empty())
                .unwrap_or_default(),
            body,
        }
    }
}

/// The text part that a snippet comes from: of alternatives, Gmail takes the HTML.
fn shown<'a>(part: &'a Part<'a>) -> Option<&'a Part<'a>> {
    match part.mime_type.as_str() {
        "multipart/alternative" => {
            part.walk().find(|part| part.is_inline_text() && part.mime_type == "text/html")
        }
        _ => part.is_inline_text().then_some(part),
    }
}

fn readable(part: &Part, max_bytes: usize) -> String {
    let content = part.content();
    let text = part.transcode(&content[..content.len().min(max_bytes)]);
    if part.mime_type == "text/html" { html_to_text(&text) } else { text }
}

/// Lower-case words, each between spaces, so that `contains` finds whole words and phrases.
/// In scripts without spaces each character is a word.
pub(crate) fn words(text: &str) -> String {
    let mut words = String::with_capacity(text.len() + 2);
    words.push(' ');
    let end_word = |words: &mut String| {
        if !words.ends_with(' ') {
            words.push(' ');
        }
    };
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            words.push(c.to_ascii_lowercase());
        } else if !c.is_alphanumeric() {
            end_word(&mut words);
        } else if matches!(c, '\u{3040}'..='\u{9fff}' | '\u{0e00}'..='\u{0e7f}') {
            end_word(&mut words);
            words.extend([c, ' ']);
        } else {
            words.extend(c.to_lowercase());
        }
    }
    end_word(&mut words);
    words
}

/// The start of the text on one line, HTML-escaped.
pub(crate) fn snippet(text: &str) -> String {
    let spaced = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let start: String = spaced.take(SNIPPET_CHARS).collect();
    let mut escaped = String::with_capacity(start.len());
    for c in start.trim_end().chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' | '’' => escaped.push_str("&#39;"),
            other => escaped.push(other),
        }
    }
    escaped
}
