//! `--no-sandbox`: the environment, `PATH` and signals, and nothing more.

use std::ffi::OsString;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, ExitStatus};

use gmail_roles_core::{Environment, Failure, Result};
use rustix::process::{Pid, Signal, getpgrp, kill_process};
use rustix::termios::tcgetpgrp;
use tempfile::TempDir;

use crate::confinement::{set_environment, shell_status};
use crate::paths::cannot;
use crate::signals::Signals;
use crate::{Confinement, Network};

#[derive(Debug)]
pub(crate) struct Unconfined {
    command: Vec<OsString>,
    /// Links to the executables; their own folder would put the wider roles on `PATH` too.
    links: TempDir,
    socket: PathBuf,
    environment: Environment,
}

impl Unconfined {
    pub(crate) fn prepare(confinement: Confinement) -> Result<Self> {
        let option = match confinement.network {
            Network::Shared => None,
            Network::None => Some("--no-network"),
            Network::Proxied(_) => Some("--allow-host"),
        };
        if let Some(option) = option {
            return Err(Failure::usage(format!(
                "{option} needs the sandbox. Leave out either it or --no-sandbox."
            )));
        }
        let link_all = || {
            let links = TempDir::with_prefix("gmail-roles-")?;
            for file in &confinement.executables {
                symlink(absolute(file)?, links.path().join(file.file_name().unwrap_or_default()))?;
            }
            Ok((links, absolute(&confinement.socket)?))
        };
        let (links, socket) =
            link_all().map_err(|error| cannot("write in", &std::env::temp_dir(), &error))?;
        Ok(Self {
            environment: confinement.environment,
            command: confinement.command,
            links,
            socket,
        })
    }

    pub(crate) async fn run(self, env: Vec<(String, String)>) -> Result<u8> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        set_environment(&mut command, &self.environment, env, self.links.path(), &self.socket)?;
        let status = supervise(command).await;
        status.map(shell_status).map_err(|error| cannot("run", Path::new(&self.command[0]), &error))
    }
}

async fn supervise(command: Command) -> io::Result<ExitStatus> {
    let mut signals = Signals::catch(&[])?;
    let mut child = tokio::process::Command::from(command).kill_on_drop(true).spawn()?;
    let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    loop {
        tokio::select! {
            status = child.wait() => return status,
            signal = signals.next() => if let Some(pid) = pid.filter(|_| !came_from_terminal(signal)) {
                let _ = kill_process(pid, signal);
            },
        }
    }
}

/// The command shares our process group, so a terminal has signalled it already.
fn came_from_terminal(signal: Signal) -> bool {
    let in_foreground =
        || std::fs::File::open("/dev/tty").is_ok_and(|tty| tcgetpgrp(tty) == Ok(getpgrp()));
    [Signal::INT, Signal::QUIT, Signal::WINCH].contains(&signal) && in_foreground()
}
