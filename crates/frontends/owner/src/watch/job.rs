//! One run of a watch. It is a `gmail-roles run` of its own, so each gets the executables that are
//! installed by then.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use gmail_roles_core::command::Ending;
use gmail_roles_core::result::WatchStarted;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Environment, Failure, MessageId, Result};
use gmail_roles_google::Stop;
use gmail_roles_google::net::proxy;
use gmail_roles_sandbox::{Confinement, Network, Proxy};
use gmail_roles_storage::StateFolder;
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::WatchArgs;
use crate::link::{broker, own_executable};
use crate::run::executables;

/// For a command to end once it has been asked to.
const GRACE: Duration = Duration::from_secs(5);

/// Fails where every run would, before that costs any message a try.
pub(super) fn check(
    args: &WatchArgs,
    started: &WatchStarted,
    environment: &Environment,
) -> Result<()> {
    if !args.allow_host.is_empty() {
        Proxy::new(args.allow_host.clone(), &proxy::named_in(environment)?)?;
    }
    check_log(args)?;
    let confinement = Confinement {
        command: args.command.clone(),
        state_folder: StateFolder::locate(environment)?.path().to_owned(),
        socket: broker(environment)?.socket,
        executables: executables(started.role, started.may_grant)?,
        allow_read: args.allow_read.clone(),
        allow_write: Vec::new(),
        writes_working_folder: false,
        network: Network::None,
        sandbox: true,
        environment: environment.clone(),
    };
    confinement.prepare().map(drop)
}

/// What one run prints must not be the next one's to read. `nohup` writes it to the working folder.
fn check_log(args: &WatchArgs) -> Result<()> {
    let shown = args.allow_read.iter().map(PathBuf::as_path).chain([Path::new(".")]);
    let shown: Vec<_> = shown.flat_map(Path::canonicalize).collect();
    let mut outputs =
        ["/proc/self/fd/1", "/proc/self/fd/2"].into_iter().flat_map(std::fs::canonicalize);
    match outputs.find(|file| file.is_file() && shown.iter().any(|folder| file.starts_with(folder)))
    {
        Some(log) => Err(Failure::usage(format!(
            "Every run could read what the others print, in {}. Send the output of `watch` elsewhere.",
            printable(&log.to_string_lossy())
        ))),
        None => Ok(()),
    }
}

fn arguments(args: &WatchArgs, grant: &str, message: &MessageId) -> Vec<OsString> {
    let option = |name: &str, value: &dyn AsRef<std::ffi::OsStr>| {
        [format!("--{name}=").as_ref(), value.as_ref()].into_iter().collect::<OsString>()
    };
    let mut all = vec![
        "run".into(),
        "--read-only".into(),
        option("as", &grant),
        option("conversation", &message.as_str()),
        // Should the watch be killed, the run's handle still ends.
        option("expires", &args.time_limit.to_string()),
    ];
    all.extend(args.no_network.then(|| "--no-network".into()));
    all.extend(args.allow_host.iter().map(|host| option("allow-host", &host.to_string())));
    all.extend(args.allow_read.iter().map(|path| option("allow-read", path)));
    all.into_iter().chain(["--".into()]).chain(args.command.iter().cloned()).collect()
}

pub(super) async fn run(
    args: &WatchArgs,
    grant: &str,
    message: &MessageId,
    stop: &Stop,
) -> Result<Ending> {
    let failed = |error| {
        Failure::internal(format!("A run cannot be started: {error}. Start `watch` again."))
    };
    let mut command = Command::new(own_executable()?);
    // Through pipes: a run could open a log file again by its descriptor, and read what others wrote.
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        command.args(arguments(args, grant, message)).kill_on_drop(true).spawn().map_err(failed)?;
    let (out, err) = (child.stdout.take(), child.stderr.take());
    let limit = args.time_limit.duration().unsigned_abs();
    let (ending, (), ()) = tokio::join!(
        supervise(&mut child, limit, stop),
        pass_on(out, tokio::io::stdout()),
        pass_on(err, tokio::io::stderr())
    );
    ending.map_err(failed)
}

async fn supervise(child: &mut Child, limit: Duration, stop: &Stop) -> std::io::Result<Ending> {
    let status = match stop.unless_requested(async { Ok(timeout(limit, child.wait()).await) }).await
    {
        Ok(Ok(status)) => Some(status?),
        Ok(Err(_)) | Err(_) => {
            let id = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
            // It fails only if the run has just ended.
            let _ = id.map(|id| kill_process(id, Signal::TERM));
            if timeout(GRACE, child.wait()).await.is_err() {
                child.kill().await?;
            }
            None
        }
    };
    Ok(match status {
        Some(status) if status.success() => Ending::Succeeded,
        _ if stop.check().is_err() => Ending::Stopped,
        _ => Ending::Failed,
    })
}

/// The run goes on whether or not anybody reads its output.
async fn pass_on(from: Option<impl AsyncRead + Unpin>, mut to: impl AsyncWrite + Unpin) {
    let Some(mut from) = from else { return };
    if tokio::io::copy(&mut from, &mut to).await.and(to.flush().await).is_err() {
        let _ = tokio::io::copy(&mut from, &mut tokio::io::sink()).await;
    }
}
