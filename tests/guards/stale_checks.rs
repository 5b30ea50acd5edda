//! A bulk change is checked again before each call to Gmail.

use crate::office::{Agent, Office, column};
use crate::support::{ADMIN, Fault, FaultKind, Run};

/// One call's worth and a hundred more.
const MESSAGES: usize = 600;
const AMPLE: &str = "--cap modify=2000";

/// Does something after Gmail has applied the first call and before the second is made.
fn interrupted(agent: &Agent<'_>, command: &str, meanwhile: impl FnOnce()) -> Run {
    let gmail = &agent.office.gmail;
    gmail.inject(Fault::new(FaultKind::HoldAfter).method("messages.batchModify"));
    let running =
        agent.call(ADMIN.executable, &format!("{command} --label INBOX --max {MESSAGES}")).spawn();
    gmail.wait_until_held(1).unwrap();
    meanwhile();
    gmail.release();
    running.wait()
}

/// `change` goes on past a new grant that it does not concern, and stops for one with `limit`.
fn stops_for_a_new_grant(change: &str, limit: &str, reverse: &str) {
    let office = Office::generated(MESSAGES);
    let reset = || {
        let line = format!("modify --label INBOX --max {MESSAGES} {reverse} Marked");
        office.command(ADMIN.executable, &line).run().ok();
    };
    office.gmail.create_label("Marked");
    let (agent, command) = (office.agent("agent", AMPLE), format!("modify {change} Marked"));
    reset();
    let whole =
        interrupted(&agent, &command, || drop(office.agent("other", &format!("{limit} Bills"))));
    assert_eq!(whole.ok()["counts"]["done"], MESSAGES);

    reset();
    let mut midway = None;
    let (result, error) = interrupted(&agent, &command, || {
        office.agent("guarded", &format!("{limit} Marked"));
        midway = Some(office.gmail.snapshot());
    })
    .partial();
    assert!(error["cause"] == "grant" && result["counts"]["done"] == 500, "{error}");
    assert!(midway == Some(office.gmail.snapshot()), "the change went on");
}

#[test]
fn removing_a_label_stops_once_a_grant_hides_it() {
    stops_for_a_new_grant("--remove-label", "--hide-label", "--add-label");
}

#[test]
fn adding_a_label_stops_once_a_grant_shows_it() {
    stops_for_a_new_grant("--add-label", "--show-label", "--remove-label");
}

#[test]
fn a_thread_that_is_hidden_midway_is_left_alone() {
    let office = Office::generated(MESSAGES);
    office.gmail.create_label("Private");
    let agent = office.agent("agent", &format!("{AMPLE} --hide-label Private"));
    let inbox = || office.gmail.search("in:inbox").unwrap();
    let mut thread = Vec::new();
    let run = interrupted(&agent, "archive", || {
        thread = inbox();
        let oldest = thread.last().unwrap().clone();
        thread.retain(|id| office.gmail.thread_of(id) == office.gmail.thread_of(&oldest));
        office.relabel(&oldest, &["Private"], &[]);
    });
    assert!(thread.len() > 1);
    assert_eq!(inbox(), thread);
    let (result, _) = run.partial();
    assert_eq!(result["counts"]["done"], MESSAGES - thread.len());
    assert_eq!(column(&result["exceptions"], "id"), thread);
    assert!(column(&result["exceptions"], "status").iter().all(|status| status == "not_found"));
}
