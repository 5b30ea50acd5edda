//! `gmail-roles run`: a command in a sandbox, under a grant that ends when it does.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use gmail_roles_cli::broker::{Broker, Connection};
use gmail_roles_core::command::Offer;
use gmail_roles_core::result::{GrantInfo, Granted, Handle};
use gmail_roles_core::wire::{Call, Frame, HANDLE_VARIABLE, SOCKET_VARIABLE};
use gmail_roles_core::{Environment, Failure, Name, Reason, Result, Role, Seconds};
use gmail_roles_google::Stop;
use gmail_roles_sandbox::Confinement;
use gmail_roles_storage::StateFolder;

use crate::args::NAME;
use crate::link::{broker, sibling};
use crate::render::notes;

const RECONNECT: Duration = Duration::from_millis(200);

#[derive(Debug, Args)]
pub(crate) struct RunArgs {
    /// The sub-agent's name [default: a random one]
    #[arg(long, value_name = "NAME")]
    to: Option<Name>,
    /// Also let it read this file or folder
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// Also let it write this file or folder
    #[arg(long, value_name = "PATH")]
    allow_write: Vec<PathBuf>,
    /// Cut it off from the network; the broker still serves it
    #[arg(long)]
    no_network: bool,
    /// Run it unconfined: it can then read every credential of this user
    #[arg(long)]
    no_sandbox: bool,
    /// The command and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    offer: Offer,
}

pub(crate) async fn run(mut args: RunArgs, environment: &Environment) -> Result<u8> {
    args.offer.account = environment.named_account(args.offer.account)?;
    let broker = broker(environment)?;
    let confinement = Confinement {
        command: args.command,
        state_folder: StateFolder::locate(environment)?.path().to_owned(),
        socket: broker.socket.clone(),
        executables: executables(&args.offer)?,
        allow_read: args.allow_read,
        allow_write: args.allow_write,
        network: !args.no_network,
        sandbox: !args.no_sandbox,
        environment: environment.clone(),
    };
    let prepared = confinement.prepare()?;
    let (mut lease, handle) = Lease::take(&broker, args.to, args.offer).await?;
    let env = vec![
        (HANDLE_VARIABLE.to_owned(), handle),
        (SOCKET_VARIABLE.to_owned(), broker.socket.to_string_lossy().into_owned()),
    ];
    let outcome = tokio::select! {
        outcome = prepared.run(env) => outcome,
        never = lease.keep(&broker) => match never {},
    };
    lease.give_back().await;
    outcome
}

fn executables(offer: &Offer) -> Result<Vec<PathBuf>> {
    let may_grant = offer.limits.depth.iter().min().is_some_and(|depth| *depth > 0);
    let roles = Role::ALL
        .into_iter()
        .filter(|role| *role == offer.role || (may_grant && *role < offer.role));
    roles.map(Role::executable).chain(may_grant.then_some(NAME)).map(sibling).collect()
}

/// The broker ends the grant when this connection closes, so even SIGKILL ends it.
struct Lease {
    grant: String,
    connection: Connection,
}

fn silence() -> Duration {
    Seconds::DEFAULT_TIMEOUT.duration()
}

impl Lease {
    /// Also returns the handle.
    async fn take(broker: &Broker, to: Option<Name>, offer: Offer) -> Result<(Self, String)> {
        let mut connection = broker
            .send(&Call::Lease { to, offer: Box::new(offer) }, silence(), &Stop::default())
            .await?;
        loop {
            match connection.receive(silence()).await {
                Some(Frame::Beat) => {}
                Some(Frame::Item(granted)) => {
                    let Ok(Granted {
                        grant: GrantInfo { id, handle: Some(Handle(handle)), .. },
                        warnings,
                    }) = serde_json::from_value(granted)
                    else {
                        return Err(Failure::internal(
                            "The broker's answer is not of this release. End the broker, so that a new one starts.",
                        ));
                    };
                    // The command runs whether or not anybody reads this.
                    let _ = std::io::stderr().write_all(notes(&warnings).as_bytes());
                    return Ok((Self { grant: id, connection }, handle));
                }
                Some(Frame::Done(Err(failure))) => return Err(failure),
                _ => {
                    return Err(Failure::unavailable(
                        "The broker stopped answering. Nothing was run; try again.",
                    ));
                }
            }
        }
    }

    /// Takes the lease up again whenever the broker restarts.
    async fn keep(&mut self, broker: &Broker) -> std::convert::Infallible {
        loop {
            match self.connection.receive(Duration::MAX).await {
                Some(Frame::Beat | Frame::Item(_)) => {}
                // The broker is there and has refused, so the grant has ended.
                Some(Frame::Done(Err(failure))) if failure.reason != Reason::Interrupted => {
                    std::future::pending().await
                }
                _ => {
                    tokio::time::sleep(RECONNECT).await;
                    if let Ok(connection) = broker
                        .send(
                            &Call::Renew { grant: self.grant.clone() },
                            silence(),
                            &Stop::default(),
                        )
                        .await
                    {
                        self.connection = connection;
                    }
                }
            }
        }
    }

    /// Returns once the grant has ended.
    async fn give_back(mut self) {
        self.connection.hang_up().await;
        while let Some(Frame::Beat | Frame::Item(_)) = self.connection.receive(silence()).await {}
    }
}
