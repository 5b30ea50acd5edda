//! Making mail to receive, and reading what was sent with another parser than ours.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mail_parser::{Message, MessageParser, MimeHeaders};
use serde_json::Value;

use crate::support::*;

/// Delivers text with `\n` for its line ends to the inbox.
pub(crate) fn receive(world: &World, text: &str) -> String {
    world.gmail.deliver(text.replace('\n', "\r\n"), &["INBOX", "UNREAD"])
}

/// A part, or the content of a message, with these children.
pub(crate) fn multipart(kind: &str, parts: &[&str]) -> String {
    let boundary = format!("{kind}-{}-", parts.concat().len());
    let children: String = parts.iter().map(|part| format!("--{boundary}\n{part}\n")).collect();
    format!("Content-Type: multipart/{kind}; boundary=\"{boundary}\"\n\n{children}--{boundary}--")
}

pub(crate) fn encoded(content_type: &str, content: &[u8]) -> String {
    let lines: Vec<_> = content.chunks(57).map(|line| STANDARD.encode(line)).collect();
    format!(
        "Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n{}",
        lines.join("\n")
    )
}

pub(crate) fn attached(name: &str, content: &[u8]) -> String {
    format!(
        "Content-Disposition: attachment; filename=\"=?UTF-8?B?{}?=\"\n{}",
        STANDARD.encode(name),
        encoded("application/octet-stream", content)
    )
}

pub(crate) fn with_files(world: &World, files: &[(&str, &[u8])]) -> String {
    let parts: Vec<_> = files.iter().map(|(name, content)| attached(name, content)).collect();
    let parts: Vec<_> =
        ["\nSee the files."].into_iter().chain(parts.iter().map(String::as_str)).collect();
    receive(world, &format!("From: a@example.org\nSubject: Files\n{}", multipart("mixed", &parts)))
}

/// The first message of `read`.
#[track_caller]
pub(crate) fn read(world: &World, arguments: &str) -> Value {
    world.typed(READONLY, &format!("read {arguments}")).ok()["messages"][0].take()
}

/// The last mail as its recipients get it.
pub(crate) fn last_sent(world: &World) -> (Vec<String>, Vec<u8>) {
    let sent = world.gmail.sent().pop().unwrap();
    (sent.recipients, sent.raw)
}

pub(crate) fn parsed(raw: &[u8]) -> Message<'_> {
    MessageParser::new().parse(raw).unwrap()
}

pub(crate) fn text_of(raw: &[u8]) -> String {
    parsed(raw).body_text(0).unwrap_or_default().replace("\r\n", "\n").trim_end().to_owned()
}

pub(crate) fn files_of(raw: &[u8]) -> Vec<(String, Vec<u8>)> {
    let message = parsed(raw);
    let files = message.attachments();
    files
        .map(|file| (file.attachment_name().unwrap_or_default().into(), file.contents().into()))
        .collect()
}
