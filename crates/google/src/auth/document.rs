//! Reading a small JSON file that holds secrets. No error repeats the file's content.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use gmail_roles_core::text::decode_file;
use rustix::fs::{Mode, OFlags};
use serde_json::error::Category;
use serde_json::{Map, Value};

/// Google's largest, a service-account key, has under 3 KiB.
const MAX_KIB: u64 = 64;

pub type Document = Map<String, Value>;

/// The error is a clause about the file, such as "it is empty".
pub fn read_document(path: &Path) -> Result<Document, String> {
    let text = decode_file(&read_bounded(path)?).ok_or("it is not UTF-8 or UTF-16 text")?;
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    match serde_json::from_str(&text) {
        Ok(Value::Object(document)) => Ok(document),
        Ok(_) => Err("it is not a JSON object".into()),
        Err(error) if error.classify() == Category::Eof => {
            Err("it stops in the middle, as if half-written".into())
        }
        Err(error) => {
            Err(format!("it is not JSON at line {}, column {}", error.line(), error.column()))
        }
    }
}

/// A string that is not blank, without the spaces that pasting leaves round it.
pub fn text_field<'a>(document: &'a Document, name: &str) -> Option<&'a str> {
    document.get(name)?.as_str().map(str::trim).filter(|text| !text.is_empty())
}

fn read_bounded(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error: io::Error| format!("it cannot be read ({error})");
    // Opening a FIFO would otherwise wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
    let file = rustix::fs::open(path, flags, Mode::empty());
    let file = File::from(file.map_err(|error| unreadable(error.into()))?);
    if !file.metadata().map_err(unreadable)?.is_file() {
        return Err("it is a folder, pipe or device, not a regular file".into());
    }
    let mut bytes = Vec::new();
    file.take(MAX_KIB * 1024 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > MAX_KIB * 1024 {
        return Err(format!("it is larger than {MAX_KIB} KiB"));
    }
    Ok(bytes)
}
