//! A sub-agent that may only read.

use gmail_roles_core::Result;
use gmail_roles_emulator::Options;

use crate::demo::Scenario;
use crate::demo::outcome::check;
use crate::demo::stage::{READONLY, Stage};

pub(crate) const SCENARIO: Scenario =
    Scenario { title: "A read-only sub-agent triages", mailbox: Options::sample, play };

fn play(stage: &Stage<'_>) -> Result<()> {
    let listed = stage.succeeds(&format!("{READONLY} list 'is:unread is:important'"))?;
    let (id, subject) = (listed.text("/messages/0/id"), listed.text("/messages/0/subject"));
    check(stage.has_label(id, "UNREAD"), "unread mail is listed")?;
    stage.tell(&listed, &format!("{} messages; first \"{subject}\"", listed.rows()))?;
    stage.tell_refusal(&format!("{READONLY} send --to imani@example.org --body Signed."))?;
    stage.tell_refusal(&format!("{READONLY} delete {id}"))
}
