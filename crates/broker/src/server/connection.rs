//! One connection: its call runs on a thread of its own while a task here talks to the client.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::{Call, FileName, Frame};
use gmail_roles_core::{Blob, Failure, Result};
use gmail_roles_engine::Sink;
use gmail_roles_google::rest::Stop;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, BufWriter};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, mpsc};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::intake::{read_call, read_hello, read_line};
use super::lanes::{Lanes, Places};
use crate::broker::Broker;
use crate::calls::answer;

const BEAT: Duration = Duration::from_millis(250);
/// For a client that has stopped reading, as one behind a pager may for a while.
const WRITE_PATIENCE: Duration = Duration::from_secs(300);
const FRAMES_AHEAD: usize = 4;
const MAX_ANSWER_BYTES: usize = 64 << 10;

/// How a call came out.
enum Ending {
    Done(Result<Reply>),
    /// It made or renewed a grant that lasts as long as the connection.
    Leased(Reply),
    /// Its thread died. Without an outcome the client is left to conclude that it is unknown.
    Lost,
}

pub(super) async fn serve(broker: Arc<Broker>, lanes: Arc<Lanes>, stream: UnixStream) {
    let (from_client, to_client) = stream.into_split();
    let (mut from_client, mut to_client) = (BufReader::new(from_client), BufWriter::new(to_client));
    let (frames, outgoing) = mpsc::channel(FRAMES_AHEAD);
    let stop = Stop::default();
    let work = async {
        let ending = attend(broker.clone(), &lanes, &mut from_client, frames.clone(), &stop).await;
        let (last, leased) = match ending.unwrap_or_else(|failure| Ending::Done(Err(failure))) {
            Ending::Done(outcome) => (Some(Frame::Done(outcome)), None),
            Ending::Leased(reply) => {
                let granted = Value::Object(reply.fields);
                let id = granted["grant"]["id"].as_str().map(str::to_owned);
                (Some(Frame::Item(granted)), id)
            }
            Ending::Lost => (None, None),
        };
        if let Some(last) = last {
            let _ = frames.send(last).await;
        }
        drop(frames);
        leased
    };
    let talk = async {
        let _ = write_frames(outgoing, &mut to_client).await;
        stop.request();
    };
    if let (Some(grant), ()) = tokio::join!(work, talk) {
        let outcome = hold(broker, grant, &mut from_client).await;
        let _ = write_frame(&Frame::Done(outcome), true, &mut to_client).await;
    }
}

/// Ends the grant when the caller's connection ends, however that comes about. If it is the broker
/// that is going, the caller will renew the lease with the next one. This takes no thread and no
/// place in a lane, and sends no beats, which a suspended `run` would not read.
async fn hold(
    broker: Arc<Broker>,
    grant: String,
    client: &mut BufReader<OwnedReadHalf>,
) -> Result<Reply> {
    broker.closing.unless_requested(async { Ok(client.fill_buf().await.is_ok()) }).await?;
    let ended = spawn_blocking(move || broker.end_lease(&grant)).await;
    ended.map_err(|_| thread_died())?.map(|()| Reply::default())
}

fn thread_died() -> Failure {
    Failure::internal("The broker failed. Try again.")
}

async fn write_frames(
    mut frames: mpsc::Receiver<Frame>,
    client: &mut BufWriter<OwnedWriteHalf>,
) -> std::io::Result<()> {
    while let Some(frame) = timeout(BEAT, frames.recv()).await.unwrap_or(Some(Frame::Beat)) {
        write_frame(&frame, frames.is_empty(), client).await?;
    }
    Ok(())
}

async fn write_frame(
    frame: &Frame,
    flush: bool,
    client: &mut BufWriter<OwnedWriteHalf>,
) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(frame)?;
    line.push(b'\n');
    timeout(WRITE_PATIENCE, client.write_all(&line)).await??;
    if flush { timeout(WRITE_PATIENCE, client.flush()).await? } else { Ok(()) }
}

/// Fails if the call cannot be read or its caller is unknown.
async fn attend(
    broker: Arc<Broker>,
    lanes: &Lanes,
    client: &mut BufReader<OwnedReadHalf>,
    frames: mpsc::Sender<Frame>,
    stop: &Stop,
) -> Result<Ending> {
    let (hello, identifier) = (read_hello(client).await?, broker.clone());
    let caller = spawn_blocking(move || identifier.identify(&hello.caller))
        .await
        .map_err(|_| thread_died())??;
    // The owner never queues: a revocation must get through.
    let mut places =
        caller.as_ref().map_or_else(Places::default, |grant| lanes.of(&grant.id, &grant.lineage));
    let call = stop.unless_requested(read_call(client, &mut places)).await?;
    let leases = matches!(call, Call::Lease { .. } | Call::Renew { .. });

    let (answers, incoming) = mpsc::channel(1);
    let (runtime, closing, own_stop) = (Handle::current(), broker.closing.clone(), stop.clone());
    let sink = ToClient { frames, answers: Mutex::new(incoming) };
    let mut thread =
        spawn_blocking(move || runtime.block_on(answer(&broker, caller, call, &sink, &own_stop)));
    let outcome = tokio::select! {
        outcome = &mut thread => outcome,
        _ = closing.unless_requested(async { Ok(listen(client, answers).await) }) => {
            stop.request();
            thread.await
        }
    };
    Ok(match outcome {
        Ok(Ok(reply)) if leases => Ending::Leased(reply),
        Ok(outcome) => Ending::Done(outcome),
        Err(_) => Ending::Lost,
    })
}

/// Passes on the client's answers until it hangs up or talks out of turn.
async fn listen(
    client: &mut BufReader<OwnedReadHalf>,
    answers: mpsc::Sender<Vec<bool>>,
) -> Option<()> {
    loop {
        let mut line = Vec::new();
        read_line(client, &mut line, MAX_ANSWER_BYTES).await.ok()?;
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
