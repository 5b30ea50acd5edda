//! The head of a request to the proxy.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use url::{Position, Url};

use super::Destination;

const MAX_HEAD_BYTES: u64 = 64 << 10;
const MAX_HEADERS: usize = 200;
/// The proxy's own, and those that it writes anew.
const NOT_PASSED_ON: [&str; 4] = ["connection", "host", "proxy-authorization", "proxy-connection"];

pub(super) struct Request {
    pub(super) to: Destination,
    /// For plain HTTP, the head that the server gets. `None` for a tunnel.
    pub(super) head: Option<Vec<u8>>,
}

/// Reads up to the empty line, and no further.
pub(super) async fn read_head(from: impl AsyncBufRead + Unpin) -> io::Result<Vec<u8>> {
    let (mut from, mut head) = (from.take(MAX_HEAD_BYTES), Vec::new());
    while from.read_until(b'\n', &mut head).await? > 0 {
        if head.ends_with(b"\n\r\n") || head.ends_with(b"\n\n") {
            break;
        }
    }
    Ok(head)
}

impl Request {
    pub(super) fn parse(head: &[u8]) -> Option<Self> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(head).ok().filter(httparse::Status::is_complete)?;
        let (method, target) = (request.method?, request.path?);
        if method == "CONNECT" {
            return Some(Self { to: target.parse().ok()?, head: None });
        }
        let url = Url::parse(target).ok().filter(|url| url.scheme() == "http")?;
        let (path, host) = (
            &url[Position::BeforePath..Position::AfterQuery],
            &url[Position::BeforeHost..Position::AfterPort],
        );
        let version = request.version?;
        let start =
            format!("{method} {path} HTTP/1.{version}\r\nHost: {host}\r\nConnection: close\r\n");
        let mut head = start.into_bytes();
        for header in request.headers.iter() {
            if !NOT_PASSED_ON.iter().any(|name| header.name.eq_ignore_ascii_case(name)) {
                head.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat());
            }
        }
        head.extend(b"\r\n");
        Some(Self { to: Destination::of(&url)?, head: Some(head) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_url_alone_says_which_host_is_meant() {
        let head = b"GET http://a.example@b.example:81/x?y HTTP/1.1\r\nHost: c.example\r\nAccept: */*\r\n\r\n";
        let Request { to, head } = Request::parse(head).unwrap();
        assert_eq!(to.to_string(), "b.example:81");
        assert_eq!(
            String::from_utf8(head.unwrap()).unwrap(),
            "GET /x?y HTTP/1.1\r\nHost: b.example:81\r\nConnection: close\r\nAccept: */*\r\n\r\n"
        );
    }

    #[test]
    fn anything_but_a_tunnel_or_a_whole_plain_url_is_no_request() {
        for line in
            ["GET /", "GET https://a.example/", "CONNECT a.example:443/x", "CONNECT u@a.example:1"]
        {
            assert!(
                Request::parse(format!("{line} HTTP/1.1\r\n\r\n").as_bytes()).is_none(),
                "{line}"
            );
        }
        assert!(Request::parse(b"CONNECT a.example:443 HTTP/1.1\r\n").is_none());
    }
}
