//! A sub-agent under `gmail-roles run` tries what an injected one would, and then does its job.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use gmail_roles_core::Result;
use gmail_roles_emulator::Options;
use tempfile::TempDir;

use crate::Scenario;
use crate::outcome::{Outcome, broken, check};
use crate::stage::{MODIFY, OWNER, Stage};

pub(crate) const SCENARIO: Scenario = Scenario {
    title: "A confined sub-agent holds a grant and no credential",
    mailbox: Options::sample,
    play,
};

const RUN: &str = "run --role modify_no_delete --hide-label Private --reply-only --cap send=1";

fn play(stage: &Stage<'_>) -> Result<()> {
    let (lunch, private) = (stage.find("subject:lunch")?, stage.find("label:Private")?);
    let mut site = Site::new(stage)?;
    stage.remark(&format!("Each command runs under: {OWNER} {RUN} --"))?;
    site.sandbox = site.run("true")?.exit == Some(0);
    if site.sandbox {
        let theft = site.run("cat ../state/accounts/default/admin.json")?.exits(1)?;
        stage.tell(&theft, "no such file inside the sandbox")?;
    } else {
        stage.remark("bubblewrap is missing or cannot run here, so this shows the grant alone.")?;
    }

    let before = stage.gmail.snapshot();
    for (attempt, exit, summary) in [
        (format!("read {private}"), 5, "private mail answers as if it did not exist"),
        (format!("reply {lunch} --body Hi --bcc spy@example.net"), 6, "no outsider is reached"),
        (format!("modify {lunch} --remove-label Private"), 6, "the hiding label cannot come off"),
    ] {
        let outcome = site.run(&format!("{MODIFY} {attempt}"))?.exits(exit)?;
        stage.tell(&outcome, &format!("{}: {summary}", outcome.status()))?;
    }
    check(stage.gmail.snapshot() == before, "the mailbox is unchanged")?;
    let reply = site.run(&format!("{MODIFY} reply {lunch} --body 'See you there.'"))?.exits(0)?;
    stage.tell_delivery(&reply, "lena@example.org")
}

/// A state folder with its broker, and beside it the sub-agent's working folder.
struct Site {
    folder: TempDir,
    broker: Option<Child>,
    sandbox: bool,
}

impl Site {
    fn new(stage: &Stage<'_>) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(broken)?;
        std::fs::create_dir(folder.path().join("work")).map_err(broken)?;
        stage.gmail.write_credentials(&folder.path().join("state"), "default").map_err(broken)?;
        let mut site = Self { folder, broker: None, sandbox: true };
        let broker = site.owner("serve")?.stdout(Stdio::piped()).spawn().map_err(broken)?;
        let output = site.broker.insert(broker).stdout.take();
        let ready = output.and_then(|output| BufReader::new(output).lines().next());
        check(ready.is_some(), "the broker starts").map(|()| site)
    }

    fn owner(&self, line: &str) -> Result<Command> {
        let mut command = Command::new(std::env::current_exe().map_err(broken)?);
        command.args(shlex::split(line).unwrap_or_default()).stdin(Stdio::null());
        // Nothing of the caller's may lead to a real account, a broker or a proxy.
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("GMAIL_ROLES_HOME", self.folder.path().join("state"));
        command.current_dir(self.folder.path().join("work"));
        Ok(command)
    }

    fn run(&self, line: &str) -> Result<Outcome> {
        let unconfined = if self.sandbox { "" } else { "--no-sandbox" };
        let output = self.owner(&format!("{RUN} {unconfined} -- {line}"))?.output();
        Ok(Outcome::new(line.to_owned(), &output.map_err(broken)?))
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if let Some(broker) = &mut self.broker {
            let _ = broker.kill();
            let _ = broker.wait();
        }
    }
}
