//! All that is taken out of an answer before it is compared. Each is a side channel that the threat
//! model lists, or is random.

use serde_json::Value;

/// Ids under names that two mailboxes share, such as `<mail:3>`: numbered as they are first met.
#[derive(Default)]
pub(super) struct Names(Vec<(String, String)>);

/// What kind of id a word is, if it is one.
fn kind_of(word: &str) -> Option<&'static str> {
    let is_hex = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let prefixes = [
        ("Label_", "label"),
        ("op-", "op"),
        ("g-", "grant"),
        ("grh1_", "handle"),
        ("req-", "request"),
        ("task-", "task"),
    ];
    let is_draft =
        word.len() > 10 && word.strip_prefix('r').is_some_and(|rest| rest.parse::<i64>().is_ok());
    let prefixed =
        prefixes.into_iter().find(|(prefix, _)| word.strip_prefix(prefix).is_some_and(is_hex));
    prefixed
        .map(|(_, kind)| kind)
        .or(is_draft.then_some("draft"))
        .or((word.len() == 16 && is_hex(word)).then_some("mail"))
}

fn is_time(word: &str) -> bool {
    word.as_bytes().windows(3).any(|part| matches!(part, [b'0'..=b'9', b':', b'0'..=b'9']))
}

fn changed_message(item: &Value) -> Option<&Value> {
    let item = item.get("item").unwrap_or(item);
    item.get("type").and(item.get("id"))
}

impl Names {
    pub(super) fn add(&mut self, kind: &str, id: &str) -> String {
        let name = format!("<{kind}:{}>", self.of_kind(kind).len());
        self.0.push((name.clone(), id.to_owned()));
        name
    }

    pub(super) fn of_kind(&self, kind: &str) -> Vec<&str> {
        let start = format!("<{kind}:");
        self.0
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| name.starts_with(&start))
            .collect()
    }

    /// Puts this mailbox's ids in place of the names.
    pub(super) fn fill(&self, line: &str) -> String {
        self.0.iter().fold(line.to_owned(), |line, (name, id)| line.replace(name, id))
    }

    pub(super) fn normalise(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.in_text(text),
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.normalise(item));
                // A requested `changes` shows its cursor.
                let since = items.iter().position(|item| item == "--since");
                since.into_iter().for_each(|at| items[at + 1] = Value::Null);
                // A few messages are relabelled side by side, and so enter the history in any order.
                items.sort_by_key(|item| changed_message(item).map(Value::to_string).ok_or(()));
            }
            Value::Object(fields) => {
                let count = fields.get("count").and_then(Value::as_u64);
                for (key, value) in fields {
                    match (key.as_str(), value) {
                        ("cursor", Value::String(cursor)) => *cursor = self.add("cursor", cursor),
                        // A sample's order is random, and so is its choice unless it is whole.
                        ("sample", Value::Array(rows)) if count != Some(rows.len() as u64) => {
                            rows.fill(Value::Null)
                        }
                        ("sample", Value::Array(rows)) => {
                            rows.iter_mut().for_each(|row| self.normalise(row));
                            rows.sort_by_key(Value::to_string);
                        }
                        (_, value) => self.normalise(value),
                    }
                }
            }
            _ => {}
        }
    }

    fn in_text(&mut self, text: &str) -> String {
        let timeless: Vec<_> =
            text.split(' ').map(|word| if is_time(word) { "<time>" } else { word }).collect();
        let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-';
        let mut named = String::new();
        for piece in timeless.join(" ").split_inclusive(is_break) {
            // A page's token names a message.
            let piece = piece.strip_prefix("at-").inspect(|_| named += "at-").unwrap_or(piece);
            let word = piece.trim_end_matches(is_break);
            named += &kind_of(word).map_or_else(|| word.to_owned(), |kind| self.name(kind, word));
            named += &piece[word.len()..];
        }
        named
    }

    fn name(&mut self, kind: &str, id: &str) -> String {
        let known = self.0.iter().find(|(_, known)| known == id).map(|(name, _)| name.clone());
        known.unwrap_or_else(|| self.add(kind, id))
    }
}
