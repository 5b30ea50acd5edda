//! Reading a call from a stranger. Nothing large is read before the handle is known, every read has
//! a deadline, and each grant queues in lanes of its own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use gmail_roles_core::wire::{Call, Hello, MAX_CALL_BYTES, MAX_HELLO_BYTES, VERSION};
use gmail_roles_core::{Failure, Result};
use serde::Deserialize;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::broker::lock;

const PATIENCE: Duration = Duration::from_secs(5);
const LARGE_CALL_PATIENCE: Duration = Duration::from_secs(30);
const SMALL_CALL_BYTES: usize = 1 << 20;
const CALLS_AT_ONCE: usize = 128;
const LARGE_CALLS_AT_ONCE: usize = 2;

/// The lanes of each grant that is calling.
#[derive(Default)]
pub(super) struct Intake(Mutex<HashMap<String, Weak<Lanes>>>);

pub(super) struct Lanes {
    calls: Semaphore,
    large_calls: Semaphore,
}

impl Intake {
    /// The owner (`None`) never queues: a revocation must get through.
    pub(super) fn lanes(&self, grant: Option<&str>) -> Arc<Lanes> {
        let fresh = || {
            Arc::new(Lanes {
                calls: Semaphore::new(CALLS_AT_ONCE),
                large_calls: Semaphore::new(LARGE_CALLS_AT_ONCE),
            })
        };
        let Some(grant) = grant else { return fresh() };
        let mut all = lock(&self.0);
        all.get(grant).and_then(Weak::upgrade).unwrap_or_else(|| {
            all.retain(|_, lanes| lanes.strong_count() > 0);
            let lanes = fresh();
            all.insert(grant.to_owned(), Arc::downgrade(&lanes));
            lanes
        })
    }
}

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

impl Lanes {
    /// The call, with its places in the lanes.
    pub(super) async fn read_call(
        &self,
        from: &mut (impl AsyncBufRead + Unpin),
    ) -> Result<(Call, Vec<SemaphorePermit<'_>>)> {
        let (mut line, mut places) = (Vec::new(), Vec::from_iter(self.calls.acquire().await.ok()));
        if !read_in_time(from, &mut line, SMALL_CALL_BYTES, PATIENCE).await? {
            places.extend(self.large_calls.acquire().await.ok());
            if !read_in_time(from, &mut line, MAX_CALL_BYTES, LARGE_CALL_PATIENCE).await? {
                return Err(Failure::too_large(format!(
                    "A request is at most {MAX_CALL_BYTES} bytes. Attach less."
                )));
            }
        }
        Ok((serde_json::from_slice(&line).map_err(|error| malformed("request", &error))?, places))
    }
}
