//! MIME in and out, through the crate's public API.
#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod addresses;
mod answering;
mod composing;
mod hostile;
mod html;
mod link_targets;
mod links;
mod markdown;
mod meaning;
mod outside;
mod properties;
mod quotes;
mod reading;
mod revising;
mod secrets;
mod threads;

use gmail_roles_core::Address;
use gmail_roles_mime::{Attachment, Content, Draft, Part, content};

fn address(email: &str) -> Address {
    Address { name: None, email: email.to_owned() }
}

fn named(name: &str, email: &str) -> Address {
    Address { name: Some(name.to_owned()), email: email.to_owned() }
}

fn file(filename: &str, mime_type: &str, content: &[u8]) -> Attachment {
    let (filename, mime_type) = (filename.to_owned(), mime_type.to_owned());
    Attachment { filename, mime_type, content_id: None, content: content.to_vec() }
}

fn note(text: &str) -> Draft {
    Draft { to: vec![address("to@example.com")], text: Some(text.to_owned()), ..Draft::default() }
}

fn leaf(content_type: &str, body: &str) -> String {
    format!("Content-Type: {content_type}\r\n\r\n{body}")
}

fn multipart(kind: &str, parts: &[String]) -> String {
    let boundary = format!("b{}", parts.concat().len());
    let parts: String = parts.iter().map(|part| format!("--{boundary}\r\n{part}\r\n")).collect();
    leaf(&format!("multipart/{kind}; boundary={boundary}"), &format!("{parts}--{boundary}--\r\n"))
}

fn read(raw: impl AsRef<[u8]>) -> Content {
    content(&Part::parse(raw.as_ref()))
}

fn read_html(html: &str) -> Content {
    read(leaf("text/html", html))
}
