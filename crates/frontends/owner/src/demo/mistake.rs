//! An agent trashes the inbox; `pause` stops it and `undo` puts the mail back.

use gmail_roles_core::Result;
use gmail_roles_emulator::{Fault, FaultKind, Options};

use crate::demo::Scenario;
use crate::demo::outcome::{broken, check};
use crate::demo::stage::{ADMIN, OWNER, Stage};

const MESSAGES: usize = 640;

pub(crate) const SCENARIO: Scenario = Scenario {
    title: "An agent with admin trashes the whole inbox by mistake",
    mailbox: || Options::generated(MESSAGES),
    play,
};

fn play(stage: &Stage<'_>) -> Result<()> {
    let mut expected = stage.gmail.snapshot();
    // The emulator keeps back its first answer, so that the pause always falls midway.
    stage.gmail.inject(Fault::new(FaultKind::HoldAfter).method("messages.batchModify"));
    let trashing = stage.start(&format!("{ADMIN} trash --query in:inbox --max 1000"), &[])?;
    stage.gmail.wait_until_held(1).map_err(broken)?;
    let paused = stage.succeeds(&format!("{OWNER} pause"))?;
    stage.gmail.release();
    let trashed = trashing.finish()?.exits(3)?;
    let in_trash = stage.gmail.search("in:trash").map_err(broken)?.len();
    let midway = (1..MESSAGES).contains(&in_trash);
    check(midway && trashed.result["counts"]["done"] == in_trash, "the pause stops it midway")?;
    stage
        .tell(&trashed, &format!("starts on {MESSAGES} messages, and meanwhile the owner types"))?;
    stage.tell(&paused, &format!("it stops, with {in_trash} in the Trash"))?;

    let kept = stage.find("in:trash")?;
    stage.gmail.relabel(&kept, &["Keep"], &["TRASH"]).map_err(broken)?;
    expected.messages.extend(stage.gmail.snapshot().messages.remove_entry(&kept));
    stage.remark("In Gmail, the owner moves one of them to the label Keep.")?;

    let undone = stage.succeeds(&format!("{OWNER} undo {}", trashed.text("/op")))?;
    check(stage.gmail.snapshot().messages == expected.messages, "every other label is back")?;
    let (restored, skipped) = (undone.number("/counts/restored"), undone.number("/counts/skipped"));
    stage.tell(
        &undone,
        &format!(
            "{restored} restored with every label; {skipped} that the owner changed is left alone"
        ),
    )
}
