//! The endpoint guard as a pure function, and the client against servers on loopback.
#![allow(clippy::unwrap_used, clippy::panic, clippy::disallowed_methods)]

mod endpoints;
mod fetch;
mod tls;

use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};

const PATIENT: Duration = Duration::from_secs(60);

/// Reads a request up to its blank line, and no further.
async fn read_head(stream: &mut (impl AsyncRead + Unpin)) -> String {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(stream.read_u8().await.unwrap());
    }
    String::from_utf8(head).unwrap()
}
