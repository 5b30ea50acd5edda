//! What a command returns, and what it says while it runs.

use std::io::{self, Write};
use std::path::Path;

use gmail_roles_core::Failure;
use gmail_roles_core::text::printable;
use serde_json::{Map, Value};

/// A result, as JSON fields and as text. With a `failure`, both are to be printed.
#[derive(Debug)]
pub struct Report {
    pub fields: Map<String, Value>,
    pub text: String,
    pub failure: Option<Failure>,
}

impl Report {
    pub(crate) fn new<const N: usize>(fields: [(&str, Value); N], lines: &[String]) -> Self {
        Self {
            fields: fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
            text: lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"),
            failure: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Prompter {
    pub(crate) json: bool,
}

impl Prompter {
    pub(crate) fn say(self, words: &str) {
        if !self.json {
            write_line(words);
        }
    }

    pub(crate) fn show_url(self, url: &str) {
        write_line(url);
    }
}

fn write_line(line: &str) {
    let _ = io::stderr().write_all(format!("{}\n", printable(line)).as_bytes());
}

/// A path as one word of a shell command.
pub(crate) fn shown(path: &Path) -> String {
    let path = printable(&path.to_string_lossy());
    shlex::try_quote(&path).map_or_else(|_| path.clone(), String::from)
}
