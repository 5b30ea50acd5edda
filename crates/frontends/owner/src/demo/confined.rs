//! A sub-agent under `gmail-roles run` tries what an injected one would, and then does its job.

use gmail_roles_core::Result;
use gmail_roles_emulator::Options;

use crate::demo::Scenario;
use crate::demo::outcome::{Outcome, check};
use crate::demo::stage::{MODIFY, OWNER, Stage};

pub(crate) const SCENARIO: Scenario = Scenario {
    title: "A confined sub-agent holds a grant and no credential",
    mailbox: Options::sample,
    play,
};

const RUN: &str = "run --role modify_no_delete --hide-label Private --reply-only --cap send=1";

fn play(stage: &Stage<'_>) -> Result<()> {
    let (lunch, private) = (stage.find("subject:lunch")?, stage.find("label:Private")?);
    let _broker = stage.serve()?;
    stage.remark(&format!("Each command runs under: {OWNER} {RUN} --"))?;
    let sandbox = confined(stage, true, "true")?.exit == Some(0);
    let run = |line: &str| confined(stage, sandbox, line);
    if sandbox {
        let theft = run("cat ../state/accounts/default/admin.json")?.exits(1)?;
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
        let outcome = run(&format!("{MODIFY} {attempt}"))?.exits(exit)?;
        stage.tell(&outcome, &format!("{}: {summary}", outcome.status()))?;
    }
    check(stage.gmail.snapshot() == before, "the mailbox is unchanged")?;
    let reply = run(&format!("{MODIFY} reply {lunch} --body 'See you there.'"))?.exits(0)?;
    stage.tell_delivery(&reply, "lena@example.org")
}

fn confined(stage: &Stage<'_>, sandbox: bool, line: &str) -> Result<Outcome> {
    let unconfined = if sandbox { "" } else { "--no-sandbox" };
    let mut outcome = stage.run(&format!("{OWNER} {RUN} {unconfined} -- {line}"))?;
    line.clone_into(&mut outcome.line);
    Ok(outcome)
}
