//! Writing a call's frames to its client.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gmail_roles_core::wire::Frame;
use serde::Serialize;
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio::net::unix::OwnedWriteHalf;
use tokio::sync::mpsc;
use tokio::time::timeout;

const BEAT: Duration = Duration::from_millis(250);
/// For a client that has stopped reading, as one behind a pager may for a while.
pub(super) const WRITE_PATIENCE: Duration = Duration::from_secs(300);

type Client = BufWriter<OwnedWriteHalf>;

/// `items_are_entries` is set for a `log` whose client expects them all in its last frame.
pub(super) async fn write_frames(
    mut frames: mpsc::Receiver<Frame>,
    items_are_entries: &AtomicBool,
    client: &mut Client,
) -> io::Result<()> {
    while let Some(frame) = timeout(BEAT, frames.recv()).await.unwrap_or(Some(Frame::Beat)) {
        match frame {
            Frame::Item(first) if items_are_entries.load(Ordering::Relaxed) => {
                write(r#"{"done":{"Ok":{"fields":{"entries":["#, &first, "", client).await?;
                return write_rest_of_log(frames, client).await;
            }
            frame => write_frame(&frame, frames.is_empty(), client).await?,
        }
    }
    Ok(())
}

/// That frame is written piece by piece, as it may not fit in memory. A failure leaves it unfinished.
async fn write_rest_of_log(
    mut frames: mpsc::Receiver<Frame>,
    client: &mut Client,
) -> io::Result<()> {
    loop {
        match frames.recv().await {
            Some(Frame::Item(entry)) => write(",", &entry, "", client).await?,
            Some(Frame::Done(Ok(reply))) => {
                write(r#"]},"shortfall":"#, &reply.shortfall, "}}}\n", client).await?;
                return timeout(WRITE_PATIENCE, client.flush()).await?;
            }
            _ => return Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

pub(super) async fn write_frame(frame: &Frame, flush: bool, client: &mut Client) -> io::Result<()> {
    write("", frame, "\n", client).await?;
    if flush { timeout(WRITE_PATIENCE, client.flush()).await? } else { Ok(()) }
}

async fn write(
    before: &str,
    value: &impl Serialize,
    after: &str,
    client: &mut Client,
) -> io::Result<()> {
    let mut bytes = Vec::from(before);
    serde_json::to_writer(&mut bytes, value)?;
    bytes.extend(after.bytes());
    timeout(WRITE_PATIENCE, client.write_all(&bytes)).await?
}
