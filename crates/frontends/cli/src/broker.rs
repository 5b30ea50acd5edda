//! The broker's client.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use gmail_roles_core::command::{Command, ManageCommand};
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::{
    Call, FileName, Frame, HANDLE_VARIABLE, Hello, MAX_CALL_BYTES, SOCKET_VARIABLE, Secret, VERSION,
};
use gmail_roles_core::{Blob, Failure, Result};
use gmail_roles_engine::Sink;
use gmail_roles_google::rest::Stop;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::timeout;

/// The broker's beats come twice in this time.
const SHORTEST_SILENCE: Duration = Duration::from_millis(500);

/// With either variable present, even empty, no credential is read.
pub fn under_grant() -> bool {
    [HANDLE_VARIABLE, SOCKET_VARIABLE].iter().any(|name| env::var_os(name).is_some())
}

#[derive(Clone, Debug)]
pub struct Broker {
    pub socket: PathBuf,
    pub caller: Secret,
}

/// A call that has been sent.
pub struct Connection(BufReader<UnixStream>);

impl Broker {
    /// `None` when not under a grant.
    pub fn of_holder() -> Result<Option<Self>> {
        if !under_grant() {
            return Ok(None);
        }
        let value = |name| {
            env::var_os(name).filter(|value| !value.is_empty()).ok_or_else(|| {
                Failure::credential(format!(
                    "A grant needs both {HANDLE_VARIABLE} and {SOCKET_VARIABLE}, and {name} is empty. \
                     Ask whoever gave you this task for it."
                ))
            })
        };
        let handle = value(HANDLE_VARIABLE)?.to_string_lossy().trim().chars().take(100).collect();
        Ok(Some(Self { socket: value(SOCKET_VARIABLE)?.into(), caller: Secret::Handle(handle) }))
    }

    pub async fn call(
        &self,
        call: &Call,
        silence: Duration,
        sink: &dyn Sink,
        stop: &Stop,
    ) -> Result<Reply> {
        let mut connection = self.send(call, silence).await?;
        let mut stopping = false;
        loop {
            let frame = if stopping {
                connection.receive(silence).await
            } else if let Ok(frame) =
                stop.unless_requested(async { Ok(connection.readable(silence).await) }).await
            {
                if frame { connection.receive(silence).await } else { None }
            } else {
                // The broker takes this as its cue to stop, and says what was done.
                stopping = true;
                connection.hang_up().await;
                continue;
            };
            match frame.ok_or_else(|| lost(call))? {
                Frame::Done(outcome) => return outcome,
                Frame::Item(item) => sink.item(item).await?,
                Frame::File(name, content) => sink.file(name, content).await?,
                Frame::Offer(names) => {
                    let _ = connection.write(&line(&sink.wanted(&names).await?), silence).await;
                }
                Frame::Progress { done, total } => sink.progress(done, total),
                Frame::Beat => {}
            }
        }
    }

    pub async fn send(&self, call: &Call, silence: Duration) -> Result<Connection> {
        let call = line(call);
        if call.len() > MAX_CALL_BYTES {
            return Err(Failure::too_large(
                "The command is larger than any message that Gmail takes. Attach less.",
            ));
        }
        let stream = self.connect(silence).await.map_err(|error| {
            Failure::unavailable(format!(
                "No broker answers at {} ({error}). The owner starts it with `gmail-roles serve`; it is safe to retry.",
                self.socket.display()
            ))
        })?;
        let mut connection = Connection(BufReader::new(stream));
        let hello = line(&Hello { version: VERSION, caller: self.caller.clone() });
        // A broker that refuses the hello hangs up early; its answer can still be read.
        let _ = connection.write(&[hello, call].concat(), silence).await;
        Ok(connection)
    }

    async fn connect(&self, silence: Duration) -> std::io::Result<UnixStream> {
        let attempts = async {
            loop {
                match UnixStream::connect(&self.socket).await {
                    // The listener's queue is full.
                    Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {
                        tokio::time::sleep(Duration::from_millis(10)).await;
                    }
                    outcome => return outcome,
                }
            }
        };
        timeout(silence, attempts).await?
    }
}

impl Connection {
    async fn write(&mut self, bytes: &[u8], silence: Duration) -> std::io::Result<()> {
        timeout(silence.max(SHORTEST_SILENCE), self.0.get_mut().write_all(bytes)).await?
    }

    /// Tells the broker to stop the call. Its last frames can still be read.
    pub async fn hang_up(&mut self) {
        let _ = self.0.get_mut().shutdown().await;
    }

    /// Consumes nothing, so it may be abandoned.
    async fn readable(&mut self, silence: Duration) -> bool {
        timeout(silence.max(SHORTEST_SILENCE), self.0.fill_buf()).await.is_ok()
    }

    /// `None` when the broker has gone or fallen silent.
    pub async fn receive(&mut self, silence: Duration) -> Option<Frame> {
        let mut line = Vec::new();
        timeout(silence.max(SHORTEST_SILENCE), self.0.read_until(b'\n', &mut line))
            .await
            .ok()?
            .ok()?;
        serde_json::from_slice(&line).ok()
    }
}

fn line(value: &impl serde::Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).unwrap_or_default();
    line.push(b'\n');
    line
}

/// Exit 8 promises that nothing was changed, which is not known of a write that the broker had.
fn lost(call: &Call) -> Failure {
    let writes = match call {
        Call::Run { command, options } => {
            matches!(**command, Command::Mail(_)) && command.word().is_write() && !options.dry_run
        }
        Call::Manage(command) => matches!(command, ManageCommand::Approve { .. }),
        Call::Whoami { .. } | Call::Refused { .. } | Call::Lease { .. } | Call::Renew { .. } => {
            false
        }
    };
    if writes {
        Failure::outcome_unknown(
            "The broker took the command and then stopped answering, so it may or may not have happened. A label \
             change is safe to repeat. Before repeating a send or a draft, look with `list in:sent --after 1h` or \
             `drafts`; the owner sees it in `gmail-roles log`.",
        )
    } else {
        Failure::unavailable("The broker stopped answering. It is safe to retry once it is back.")
    }
}

/// For calls that return no items.
pub struct Discard;

#[async_trait(?Send)]
impl Sink for Discard {
    async fn item(&self, _: Value) -> Result<()> {
        Ok(())
    }

    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        Ok(vec![false; files.len()])
    }

    async fn file(&self, _: FileName, _: Option<Blob>) -> Result<()> {
        Ok(())
    }

    fn progress(&self, _: usize, _: usize) {}
}
