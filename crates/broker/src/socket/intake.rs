//! Reading a call from a stranger. Nothing large is read before the handle is known, and every read
//! has a deadline.

use std::time::Duration;

use gmail_roles_core::wire::{
    Call, Hello, MAX_CALL_BYTES, MAX_HELLO_BYTES, MAX_VALUES, VERSION, values_in,
};
use gmail_roles_core::{Failure, Result};
use serde::Deserialize;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use tokio::task::spawn_blocking;

use super::lanes::{Places, Size};

const PATIENCE: Duration = Duration::from_secs(5);
const LARGE_CALL_PATIENCE: Duration = Duration::from_secs(30);
const SMALL_CALL_BYTES: usize = 1 << 20;

/// Reads on to the end of the line, until `line` holds `limit` bytes. Returns whether it got there.
pub(super) async fn read_line(
    from: &mut (impl AsyncBufRead + Unpin),
    line: &mut Vec<u8>,
    limit: usize,
) -> std::io::Result<bool> {
    from.take(limit.saturating_sub(line.len()) as u64).read_until(b'\n', line).await?;
    match line.last() {
        Some(b'\n') => Ok(true),
        _ if line.len() >= limit => Ok(false),
        _ => Err(std::io::ErrorKind::UnexpectedEof.into()),
    }
}

async fn read_in_time(
    from: &mut (impl AsyncBufRead + Unpin),
    line: &mut Vec<u8>,
    limit: usize,
    patience: Duration,
) -> Result<bool> {
    let outcome = tokio::time::timeout(patience, read_line(from, line, limit)).await;
    let unfinished = || {
        Failure::usage(
            "The request stopped before the end of its line. Nothing was done; send it whole.",
        )
    };
    outcome.map_err(|_| unfinished())?.map_err(|_| unfinished())
}

/// The parser's own words could repeat a secret, so only the place is given.
fn malformed(what: &str, error: &serde_json::Error) -> Failure {
    Failure::usage(format!(
        "The {what} is malformed at byte {}. Use an executable of the broker's own release.",
        error.column()
    ))
}

pub(super) async fn read_hello(from: &mut (impl AsyncBufRead + Unpin)) -> Result<Hello> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let mut line = Vec::new();
    if !read_in_time(from, &mut line, MAX_HELLO_BYTES, PATIENCE).await? {
        return Err(Failure::too_large(format!(
            "The first line of a request is at most {MAX_HELLO_BYTES} bytes."
        )));
    }
    let Versioned { version } =
        serde_json::from_slice(&line).map_err(|error| malformed("hello", &error))?;
    if version != VERSION {
        return Err(Failure::usage(format!(
            "This broker speaks protocol {VERSION}, not {version}. After an upgrade, end the old broker so that a new one starts."
        )));
    }
    serde_json::from_slice(&line).map_err(|error| malformed("hello", &error))
}

pub(super) async fn read_call(
    from: &mut (impl AsyncBufRead + Unpin),
    places: &mut Places,
) -> Result<Call> {
    let parse = |line: &[u8]| serde_json::from_slice(line).map_err(|it| malformed("request", &it));
    let mut line = Vec::new();
    places.take(Size::Any).await?;
    if read_in_time(from, &mut line, SMALL_CALL_BYTES, PATIENCE).await? {
        return parse(&line);
    }
    places.take(Size::Large).await?;
    let too_large = || {
        Failure::too_large(format!(
            "A request is at most {MAX_CALL_BYTES} bytes and {MAX_VALUES} values. Attach less, or split it."
        ))
    };
    if !read_in_time(from, &mut line, MAX_CALL_BYTES, LARGE_CALL_PATIENCE).await? {
        return Err(too_large());
    }
    // Off the threads that talk to every client.
    let parsed = spawn_blocking(move || match values_in(&line) {
        ..=MAX_VALUES => parse(&line),
        _ => Err(too_large()),
    });
    parsed.await.map_err(|_| Failure::internal("The broker failed to read the request."))?
}
