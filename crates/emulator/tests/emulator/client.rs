//! A bare HTTP client, which hides nothing of what the emulator sends.

use std::io::{Read, Write};
use std::net::TcpStream;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use gmail_roles_emulator::{Emulator, Options, SCOPE_ADMIN};
use serde_json::{Value, json};

pub(crate) const API: &str = "/gmail/v1/users/me/";

pub(crate) struct Response {
    /// 0 if the connection ended without a reply.
    pub(crate) status: u16,
    head: String,
    pub(crate) body: Vec<u8>,
}

impl Response {
    pub(crate) fn read(mut stream: TcpStream) -> Self {
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let end = memchr::memmem::find(&bytes, b"\r\n\r\n").map_or(0, |at| at + 4);
        let head = String::from_utf8_lossy(&bytes[..end]).into_owned();
        let status = head.split(' ').nth(1).map_or(0, |status| status.parse().unwrap());
        Self { status, head, body: bytes.split_off(end) }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    #[track_caller]
    pub(crate) fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}", String::from_utf8_lossy(&self.body));
        self.json()
    }

    /// The status and the message, as in `404 Requested entity was not found.`
    pub(crate) fn error(&self) -> String {
        let body = self.json();
        let message = body["error"]["message"].as_str().or(body["error_description"].as_str());
        format!("{} {}", self.status, message.unwrap_or_default())
    }
}

pub(crate) struct Gmail {
    pub(crate) emulator: Emulator,
    pub(crate) token: String,
}

impl Gmail {
    pub(crate) fn start(options: Options) -> Self {
        let emulator = Emulator::start(options).unwrap();
        Self { token: emulator.access_token(&[SCOPE_ADMIN]), emulator }
    }

    pub(crate) fn empty() -> Self {
        Self::start(Options::empty())
    }

    pub(crate) fn address(&self) -> &str {
        self.emulator.url().trim_start_matches("http://").trim_end_matches('/')
    }

    /// Writes a request. Each of `headers` ends in CRLF.
    pub(crate) fn open(&self, verb: &str, target: &str, headers: &str, body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(self.address()).unwrap();
        let length = body.len();
        let head = format!(
            "{verb} {target} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n"
        );
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }

    pub(crate) fn anonymous(&self, verb: &str, target: &str, body: &str) -> Response {
        Response::read(self.open(verb, target, "", body.as_bytes()))
    }

    pub(crate) fn bearer(&self) -> String {
        format!("Authorization: Bearer {}\r\n", self.token)
    }

    pub(crate) fn request(&self, verb: &str, target: &str, headers: &str, body: &[u8]) -> Response {
        Response::read(self.open(verb, target, &(self.bearer() + headers), body))
    }

    pub(crate) fn call(&self, verb: &str, path: &str, body: &Value) -> Response {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.request(verb, &format!("{API}{path}"), "", body.as_bytes())
    }

    pub(crate) fn get(&self, path: &str) -> Response {
        self.call("GET", path, &Value::Null)
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> Response {
        self.call("POST", path, &body)
    }

    pub(crate) fn send(&self, raw: &str) -> Response {
        self.post("messages/send", json!({"raw": encode(raw)}))
    }

    /// Delivers a plain message to the inbox.
    pub(crate) fn receive(&self, subject: &str) -> String {
        let raw = format!(
            "From: lena@example.org\r\nSubject: {subject}\r\nMessage-ID: <{subject}@x>\r\n\r\nHello"
        );
        self.emulator.deliver(raw, &["INBOX"])
    }

    pub(crate) fn labels(&self, id: &str) -> String {
        self.emulator.labels_of(id).unwrap().join(" ")
    }
}

pub(crate) const LETTER: &str = "To: lena@example.org\r\nSubject: Hello\r\n\r\nHello";

pub(crate) fn encode(raw: impl AsRef<[u8]>) -> String {
    URL_SAFE.encode(raw)
}

pub(crate) fn decode(data: &Value) -> Vec<u8> {
    URL_SAFE.decode(text(data)).unwrap()
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub(crate) fn ids(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|entry| text(&entry["id"]).to_owned()).collect()
}

pub(crate) fn form(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
