//! One connection: its call runs on a thread of its own while a task here talks to the client.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::{FileName, Frame};
use gmail_roles_core::{Blob, Failure, Result};
use gmail_roles_engine::Sink;
use gmail_roles_gmail::Stop;
use serde_json::Value;
use tokio::io::{AsyncWriteExt, BufReader, BufWriter};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, mpsc};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::intake::{Intake, read_hello, read_line};
use crate::broker::Broker;
use crate::calls::answer;

const BEAT: Duration = Duration::from_millis(250);
/// For a client that has stopped reading, as one behind a pager may for a while.
const WRITE_PATIENCE: Duration = Duration::from_secs(300);
const FRAMES_AHEAD: usize = 4;
const MAX_ANSWER_BYTES: usize = 64 << 10;

pub(super) async fn serve(broker: Arc<Broker>, intake: Arc<Intake>, stream: UnixStream) {
    let (from_client, to_client) = stream.into_split();
    let (frames, outgoing) = mpsc::channel(FRAMES_AHEAD);
    let stop = Stop::default();
    let work = async {
        // Without an outcome the client is left to conclude that it is unknown.
        if let Some(outcome) =
            attend(broker, &intake, BufReader::new(from_client), frames.clone(), &stop)
                .await
                .unwrap_or_else(|failure| Some(Err(failure)))
        {
            let _ = frames.send(Frame::Done(outcome)).await;
        }
        drop(frames);
    };
    let talk = async {
        let _ = write_frames(outgoing, BufWriter::new(to_client)).await;
        stop.request();
    };
    tokio::join!(work, talk);
}

async fn write_frames(
    mut frames: mpsc::Receiver<Frame>,
    mut client: BufWriter<OwnedWriteHalf>,
) -> std::io::Result<()> {
    while let Some(frame) = timeout(BEAT, frames.recv()).await.unwrap_or(Some(Frame::Beat)) {
        let mut line = serde_json::to_vec(&frame)?;
        line.push(b'\n');
        timeout(WRITE_PATIENCE, client.write_all(&line)).await??;
        if frames.is_empty() {
            timeout(WRITE_PATIENCE, client.flush()).await??;
        }
    }
    Ok(())
}

/// Fails if the call cannot be read or its caller is unknown. `None` if its thread died.
async fn attend(
    broker: Arc<Broker>,
    intake: &Intake,
    mut client: BufReader<OwnedReadHalf>,
    frames: mpsc::Sender<Frame>,
    stop: &Stop,
) -> Result<Option<Result<Reply>>> {
    let (hello, identifier) = (read_hello(&mut client).await?, broker.clone());
    let caller = spawn_blocking(move || identifier.identify(&hello.caller))
        .await
        .map_err(|_| Failure::internal("The broker failed."))??;
    let lanes = intake.lanes(caller.as_ref().map(|grant| grant.id.as_str()));
    let (call, _places) = lanes.read_call(&mut client).await?;

    let (answers, incoming) = mpsc::channel(1);
    let (runtime, closing, own_stop) = (Handle::current(), broker.closing.clone(), stop.clone());
    let sink = ToClient { frames, answers: Mutex::new(incoming) };
    let mut thread =
        spawn_blocking(move || runtime.block_on(answer(&broker, caller, call, &sink, &own_stop)));
    tokio::select! {
        outcome = &mut thread => return Ok(outcome.ok()),
        _ = closing.unless_requested(async { Ok(listen(client, answers).await) }) => stop.request(),
    }
    Ok(thread.await.ok())
}

/// Passes on the client's answers until it hangs up or talks out of turn.
async fn listen(
    mut client: BufReader<OwnedReadHalf>,
    answers: mpsc::Sender<Vec<bool>>,
) -> Option<()> {
    loop {
        let mut line = Vec::new();
        read_line(&mut client, &mut line, MAX_ANSWER_BYTES).await.ok()?;
        answers.try_send(serde_json::from_slice(&line).ok()?).ok()?;
    }
}

struct ToClient {
    frames: mpsc::Sender<Frame>,
    answers: Mutex<mpsc::Receiver<Vec<bool>>>,
}

impl ToClient {
    async fn send(&self, frame: Frame) -> Result<()> {
        self.frames.send(frame).await.map_err(|_| Stop::failure())
    }
}

#[async_trait(?Send)]
impl Sink for ToClient {
    async fn item(&self, item: Value) -> Result<()> {
        self.send(Frame::Item(item)).await
    }

    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        self.send(Frame::Offer(files.to_vec())).await?;
        let answer = self.answers.lock().await.recv().await;
        answer.filter(|answer| answer.len() == files.len()).ok_or_else(Stop::failure)
    }

    async fn file(&self, name: FileName, content: Option<Blob>) -> Result<()> {
        self.send(Frame::File(name, content)).await
    }

    /// Skipped while the client is behind.
    fn progress(&self, done: usize, total: usize) {
        let _ = self.frames.try_send(Frame::Progress { done, total });
    }
}
