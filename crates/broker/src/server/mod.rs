//! The broker as a process: one for each state folder, on a Unix socket.

mod connection;
mod intake;
mod lanes;
mod place;

use std::fs::File;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gmail_roles_core::{Failure, Result};
use gmail_roles_engine::Handlers;
use gmail_roles_google::rest::Stop;
use gmail_roles_storage::{StateFolder, lock_file};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::UnixListener;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use self::lanes::Lanes;
pub use self::place::{owner_secret, socket_path};
use crate::broker::{Broker, lock};

/// Each call has a thread, so that one that waits for the disk or a client holds up no other.
const MAX_CALLS: usize = 4_096;
const TICK: Duration = Duration::from_secs(1);
/// How long a `run` has to come back after a restart.
const LEASE_GRACE: Duration = Duration::from_secs(3);
const IDLE_LIFETIME: Duration = Duration::from_secs(30);
/// Longer than a stopped call takes to confirm what it did.
const FAREWELL: Duration = Duration::from_secs(5);

pub struct Server {
    runtime: Runtime,
    listener: UnixListener,
    broker: Arc<Broker>,
    socket: PathBuf,
    home: Home,
    _sole: File,
}

/// The inodes of a broker's files. A state folder that was removed and made again has the same
/// paths, and belongs to the next broker.
#[derive(PartialEq)]
struct Home {
    socket: Option<u64>,
    ledger: Option<u64>,
}

impl Home {
    fn now(socket: &Path, state: &StateFolder) -> Self {
        let inode = |path: &Path| path.metadata().ok().map(|file| file.ino());
        Self { socket: inode(socket), ledger: inode(&state.ledger()) }
    }
}

impl Server {
    /// Listens at once; serves from [`Server::run`] until `closing` is requested.
    pub fn bind(state: StateFolder, handlers: Handlers, closing: Stop) -> Result<Self> {
        let socket = socket_path(&state)?;
        let sole = become_sole_broker(&state, &socket)?;
        let secret = place::ensure_owner_secret(&state)?;
        let broker = Arc::new(Broker::open(state, handlers, &secret, closing)?);
        // Stalled connections must not use up the descriptors.
        let limit = getrlimit(Resource::Nofile);
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit { current: Some(limit.maximum.unwrap_or(10_240).min(65_536)), ..limit },
        );
        let listen = || {
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .max_blocking_threads(MAX_CALLS)
                .enable_all()
                .build()?;
            let _ = std::fs::remove_file(&socket);
            let listener = runtime.block_on(async { UnixListener::bind(&socket) })?;
            std::fs::set_permissions(&socket, std::fs::Permissions::from_mode(0o600))?;
            std::io::Result::Ok((runtime, listener))
        };
        let (runtime, listener) = listen().map_err(|error| cannot_start(&socket, &error))?;
        let home = Home::now(&socket, &broker.state);
        Ok(Self { runtime, listener, broker, socket, home, _sole: sole })
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// With `until_idle` it also ends once no grant is live and nobody has called for a while.
    pub fn run(self, until_idle: bool) {
        let Self { runtime, listener, broker, socket, home, _sole } = self;
        runtime.block_on(async {
            let (lanes, started) = (Arc::new(Lanes::default()), Instant::now());
            let (mut connections, mut ticks, mut last_call) = (JoinSet::new(), tokio::time::interval(TICK), started);
            loop {
                tokio::select! {
                    accepted = broker.closing.unless_requested(async { Ok(listener.accept().await) }) => match accepted {
                        Ok(Ok((stream, _))) => drop(connections.spawn(connection::serve(broker.clone(), lanes.clone(), stream))),
                        Ok(Err(_)) => tokio::time::sleep(Duration::from_millis(20)).await,
                        Err(_) => break,
                    },
                    Some(_) = connections.join_next() => last_call = Instant::now(),
                    _ = ticks.tick() => {
                        if started.elapsed() >= LEASE_GRACE {
                            end_orphans(&broker);
                        }
                        let quiet = until_idle && connections.is_empty() && last_call.elapsed() >= IDLE_LIFETIME;
                        // Without its socket or its state folder it can serve nobody.
                        let homeless = Home::now(&socket, &broker.state) != home;
                        if homeless || quiet && broker.ledger(|ledger| ledger.live_count("")).is_ok_and(|live| live == 0) {
                            break;
                        }
                    }
                }
            }
            if Home::now(&socket, &broker.state).socket == home.socket {
                let _ = std::fs::remove_file(&socket);
            }
            drop(listener);
            broker.closing.request();
            let _ = tokio::time::timeout(FAREWELL, connections.join_all()).await;
        });
        runtime.shutdown_background();
    }
}

fn end_orphans(broker: &Broker) {
    lock(&broker.orphans).retain(|id| broker.end_lease(id).is_err());
}

/// Waits for one that is on its way out.
fn become_sole_broker(state: &StateFolder, socket: &Path) -> Result<File> {
    let (path, deadline) = (state.lock("broker"), Instant::now() + FAREWELL + TICK);
    loop {
        if let Some(sole) = lock_file(&path).map_err(|error| cannot_start(&path, &error))? {
            return Ok(sole);
        }
        if Instant::now() > deadline || std::os::unix::net::UnixStream::connect(socket).is_ok() {
            let message = format!(
                "A broker already serves this state folder at {}. Use it, or end it first with SIGTERM.",
                socket.display()
            );
            return Err(Failure::usage(message).with("socket", socket));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn cannot_start(path: &Path, error: &std::io::Error) -> Failure {
    Failure::internal(format!(
        "The broker cannot use {}: {error}. Make the state folder writable.",
        path.display()
    ))
}
