//! A refusal leads to a request, and the manager's approval sends exactly what it was shown.

use gmail_roles_core::Result;
use gmail_roles_core::wire::{HANDLE_VARIABLE, SOCKET_VARIABLE};
use gmail_roles_emulator::Options;

use crate::demo::Scenario;
use crate::demo::outcome::{Outcome, check};
use crate::demo::stage::{MODIFY, OWNER, Stage};

pub(crate) const SCENARIO: Scenario = Scenario {
    title: "A drafter may not send, so it asks its manager",
    mailbox: Options::sample,
    play,
};

const CUSTOMER: &str = "imani@example.org";
const BODY: &str = "The parts ship on Monday.";

fn play(stage: &Stage<'_>) -> Result<()> {
    let _broker = stage.serve()?;
    let grant = format!("{OWNER} grant --role modify_no_delete --to");
    let manager = stage.succeeds(&format!("{grant} manager --depth 1"))?;
    let under = |granted: &Outcome, line: &str| {
        let (handle, socket) = (granted.text("/grant/handle"), granted.text("/socket"));
        stage.start(line, &[(HANDLE_VARIABLE, handle), (SOCKET_VARIABLE, socket)])?.finish()
    };
    let drafter = under(&manager, &format!("{grant} drafter --commands draft"))?.exits(0)?;
    stage.tell(&drafter, "the manager gives a sub-agent one command")?;

    let write = format!("{MODIFY} draft --to {CUSTOMER} --subject Parts --body '{BODY}'");
    let drafted = under(&drafter, &write)?.exits(0)?;
    let draft = drafted.text("/draft_id");
    let bytes = stage.gmail.raw(draft);
    stage.tell(&drafted, "the drafter saves a draft")?;

    let refused = under(&drafter, &format!("{MODIFY} draft-send {draft}"))?.exits(6)?;
    stage.tell(&refused, &format!("{}, with the request to run", refused.status()))?;
    let request = refused.error["request"].as_str().unwrap_or_default();
    let asked = under(&drafter, &request.replacen("WHY", "'Imani is waiting'", 1))?.exits(0)?;
    let id = asked.text("/request");
    check(stage.gmail.sent().is_empty(), "asking sends nothing")?;
    stage.tell(&asked, "pending")?;

    let queue = under(&manager, &format!("{OWNER} requests"))?.exits(0)?;
    let plan = |field| queue.text(&format!("/requests/0/plan/{field}")).trim();
    check((plan("to/0/email"), plan("body")) == (CUSTOMER, BODY), "the manager sees the mail")?;
    stage.tell(&queue, &format!("the manager sees: to {CUSTOMER}, \"{BODY}\""))?;

    let approved = under(&manager, &format!("{OWNER} approve {id}"))?.exits(0)?;
    stage.tell_delivery(&approved, CUSTOMER)?;
    let sent = stage.gmail.sent().pop().map(|sent| sent.submitted);
    check(sent == bytes, "the mail is the draft, byte for byte")?;
    stage.remark("Exactly that mail went out, on the manager's budget.")
}
