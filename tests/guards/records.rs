//! Under a grant nothing is returned or done without an entry in the journal.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::common::gives_nothing;
use crate::office::{Office, column};
use crate::support::{ADMIN, Fault, FaultKind};
use crate::wire::Line;

/// Longer than a broker would wait for an entry that it could do without.
const BEATS_UNDER_LOCK: usize = 12;

#[test]
fn a_read_waits_for_a_locked_journal_and_is_recorded() {
    let office = Office::new();
    let agent = office.agent("agent", "");
    agent.ok("count");
    let other_program = office.database("journal.sqlite");
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    let Line(stream) = agent.dial("read $TICKET");
    let mut frames = BufReader::new(&stream)
        .lines()
        .map(|frame| serde_json::from_str::<Value>(&frame.unwrap()).unwrap());
    for frame in frames.by_ref().take(BEATS_UNDER_LOCK) {
        assert!(frame == "beat" || frame.get("progress").is_some(), "before any entry: {frame}");
    }
    drop(other_program);
    let rest: Vec<_> = frames.take_while(|frame| frame.get("done").is_none()).collect();
    assert!(json!(rest).to_string().contains("It flickers"), "{rest:?}");
    let entries = office.manage("log --grant agent").ok()["entries"].take();
    assert_eq!(column(&entries, "command"), ["count", "read"]);
    assert_eq!(column(&entries, "status"), ["ok", "ok"]);
}

#[test]
fn with_a_damaged_journal_a_holder_gets_nothing_and_does_nothing() {
    let office = Office::new();
    let peer = office.agent("peer", "");
    let agent = office.agent("agent", "--depth 1 --may-notify peer");
    agent.ok("count");
    let sound = office.damage("journal.sqlite");
    let calls = || {
        [
            agent.run("read $TICKET"),
            agent.run("count"),
            agent.run("agent-notify peer Hello"),
            agent.manage("grant --role readonly --to child"),
        ]
    };
    for run in calls() {
        gives_nothing(&run);
    }
    assert_eq!(agent.frames("read $TICKET").len(), 1, "more than the failure came");
    std::fs::write(office.home.join("journal.sqlite"), sound).unwrap();
    assert_eq!(office.live_grants(), ["agent", "peer"]);
    assert_eq!(peer.ok("agent-inbox")["items"], json!([]));
    calls().iter().for_each(|run| drop(run.ok()));
}

#[test]
fn revoking_needs_no_journal() {
    let office = Office::new();
    let (manager, other) = (office.agent("manager", "--depth 1"), office.agent("other", ""));
    let child = manager.child("child", "");
    let sound = office.damage("journal.sqlite");
    manager.manage("revoke manager/child").ok();
    office.manage("revoke other").ok();
    std::fs::write(office.home.join("journal.sqlite"), sound).unwrap();
    [&child, &other].iter().for_each(|agent| drop(agent.refused("count", "revoked")));
    manager.ok("count");
}

#[test]
fn the_owners_approval_gives_a_holder_nothing_without_an_entry() {
    let office = Office::new();
    let agent = office.agent("agent", "--commands count");
    let request = agent.request("read $TICKET");
    let (approve, status) = (format!("approve {request}"), format!("request-status {request}"));
    let sound = office.damage("journal.sqlite");
    office.socket();
    gives_nothing(&office.manage(&approve));
    std::fs::write(office.home.join("journal.sqlite"), sound).unwrap();
    assert_eq!(agent.ok(&status)["state"], "pending");
    office.manage(&approve).ok();
    assert!(agent.run(&status).text().contains("It flickers"));
    assert!(column(&office.manage("log").ok()["entries"], "command").contains(&"approve".into()));
}

#[test]
fn a_write_counts_from_when_it_was_made_and_not_from_when_it_was_called() {
    let office = Office::new();
    let (agent, label) = (office.agent("agent", ""), office.label_id("Bills"));
    office.gmail.inject(Fault::new(FaultKind::HoldBefore).method("labels.list"));
    let slow = agent.call(ADMIN.executable, &format!("label-rename {label} Last")).spawn();
    office.gmail.wait_until_held(1).unwrap();
    let between = jiff::Timestamp::now();
    agent.ok(&format!("label-rename {label} First"));
    office.gmail.release();
    slow.wait().ok();
    office.manage(&format!("undo --since {between}")).ok();
    assert_eq!(office.label_id("Bills"), label);
}
