//! A sub-agent that may do all but delete.

use gmail_roles_core::Result;
use gmail_roles_emulator::Options;

use crate::demo::Scenario;
use crate::demo::outcome::check;
use crate::demo::stage::{MODIFY, Stage};

pub(crate) const SCENARIO: Scenario =
    Scenario { title: "A modify sub-agent files and answers", mailbox: Options::sample, play };

fn play(stage: &Stage<'_>) -> Result<()> {
    let id = stage.find("from:billing@hosting.example.net")?;
    let filed = stage.succeeds(&format!("{MODIFY} modify {id} --add-label Bills"))?;
    check(stage.has_label(&id, "Bills"), "the receipt is labelled")?;
    stage.tell(&filed, "a receipt is labelled Bills")?;

    let lunch = stage.find("subject:lunch")?;
    let reply = stage.succeeds(&format!("{MODIFY} reply {lunch} --body 'See you there.'"))?;
    stage.tell_delivery(&reply, "lena@example.org")?;
    stage.tell_refusal(&format!("{MODIFY} delete {id}"))
}
