//! Google's forms in a holder's `export`, `undo`, `request`, `grant` and `run`.

use gmail_roles_emulator::Switch;
use serde_json::{Value, json};

use crate::desk::*;
use crate::support::*;

/// Runs the command again after each approval. Gives its result, and how many it took.
fn until_allowed(desk: &Desk, agent: &Agent, command: &str, run: impl Fn() -> Run) -> (Run, usize) {
    for approvals in 0..6 {
        let ran = run();
        if ran.code == Some(0) {
            return (ran, approvals);
        }
        assert!(!ran.stderr.contains("This agent wants"), "{}", ran.stderr);
        let exit = if command == "run" { 125 } else { 6 };
        let failure = ran.fails(exit, "approval");
        says(&failure, "run the same command again");
        let id = text(&failure["request_id"]);
        assert_eq!(run().fails(exit, "approval")["request_id"], id);
        let waiting = desk.manage("requests").ok()["requests"].clone();
        assert_eq!(
            (column(&waiting, "id"), &waiting[0]["plan"]["command"]),
            (vec![id.clone()], &json!(command))
        );
        assert_eq!(desk.answers().len(), approvals);
        desk.unchanged(|| desk.manage(&format!("approve {id}"))).ok();
        let status = agent.status(&id);
        assert_eq!(
            (&status["state"], &status["result"]["command"]),
            (&json!("approved"), &json!(command))
        );
    }
    panic!("`{command}` never gets through");
}

#[test]
fn an_export_goes_through_once_the_owner_has_allowed_each_read_and_then_asks_anew() {
    let desk = Desk::asking();
    let (agent, other) = (desk.agent("agent", "--cap read=10"), desk.agent("other", ""));
    let message = desk.receive("Hello");
    let id = agent.is_asked("export --out mail");
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(
        (desk.answers(), agent.left("read")),
        (vec!["search_threads ALLOW_ONCE".into()], 10)
    );
    let (elsewhere, listing) = (other.is_asked("export --out mail"), agent.is_asked("list"));
    [elsewhere, listing].iter().for_each(|id| drop(desk.manage(&format!("deny {id}")).ok()));

    let id = agent.is_asked("export --out mail");
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(column(&agent.run("export --out mail").ok()["files"], "id"), [message]);
    assert_eq!(desk.answers(), ["search_threads ALLOW_ONCE", "get_message ALLOW_ONCE"]);
    agent.is_asked("export --out again");
}

#[test]
fn a_denied_look_up_gets_no_answer_and_no_mail() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "");
    desk.receive("Hello");
    let id = agent.is_asked("export --out mail");
    desk.manage(&format!("approve {id} --choice DENY_ONCE")).ok();
    assert_eq!((&agent.status(&id)["state"], desk.answers().len()), (&json!("denied"), 0));
    assert_ne!(agent.is_asked("export --out mail"), id);
}

#[test]
fn what_was_allowed_is_not_served_once_the_mail_is_hidden() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "--hide-label STARRED");
    let message = desk.receive("Hello");
    let id = agent.is_asked("export --out mail");
    desk.manage(&format!("approve {id}")).ok();
    desk.gmail.save_choice("get_message");
    desk.gmail.save_choice("get_thread");
    desk.admin(&format!("modify {message} --add-label STARRED")).ok();
    let id = agent.is_asked("export --out mail");
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(agent.run("export --out mail").ok()["files"], json!([]));
}

#[test]
fn a_request_is_made_once_the_owner_has_allowed_its_look_ups() {
    let desk = Desk::asking();
    let (agent, message) = (desk.agent("agent", "--commands list,read"), desk.receive("Hello"));
    let line = format!("request --reason Done -- archive {message}");
    let (made, approvals) = until_allowed(&desk, &agent, "request", || agent.run(&line));
    assert_eq!((&made.ok()["state"], approvals), (&json!("pending"), 1));
    assert!(desk.has_label(&message, "INBOX"));
}

#[test]
fn a_grant_and_a_run_go_through_once_the_owner_has_allowed_their_look_ups() {
    let limits = "--role readonly --show-label Work";
    for (command, line) in [
        ("grant", format!("grant --to child {limits}")),
        ("run", format!("run {limits} -- echo {{}}")),
    ] {
        let desk = Desk::asking();
        desk.in_thread("a", "Text", &["INBOX", "Work"]);
        desk.in_thread("b", "Text", &["INBOX", "Work/Old"]);
        let manager = desk.agent("manager", "--depth 1 --hide-label STARRED");
        let (_, approvals) = until_allowed(&desk, &manager, command, || manager.manage(&line));
        assert_eq!(approvals, 1, "{command}");
    }
}

#[test]
fn a_holders_undo_waits_for_the_owner_and_leaves_alone_what_was_done_meanwhile() {
    let desk = Desk::open();
    desk.gmail.set_switch(Switch::UntrashAsks, true);
    let manager = desk.agent("manager", "--depth 1");
    let worker = manager.child("worker", "--cap delete=5 --cap modify=5");
    let [first, second, later] = ["a", "b", "c"].map(|subject| desk.receive(subject));
    let approve = |id: &str| desk.manage(&format!("approve {id}"));
    for message in [&first, &second] {
        approve(&worker.is_asked(&format!("trash {message}"))).ok();
    }
    let undo =
        || desk.unchanged(|| manager.manage("undo --grant manager/worker")).fails(6, "approval");
    let id = text(&undo()["request_id"]);
    assert_eq!(undo()["request_id"], id);
    assert_eq!(desk.manage("requests").ok()["requests"][0]["plan"]["command"], "undo");
    assert_eq!(manager.manage("requests").ok()["requests"], json!([]));
    worker.run(&format!("archive {later}")).ok();

    assert_eq!(approve(&id).partial().0["state"], "pending");
    approve(&id).ok();
    let result: Value = manager.status(&id)["result"].clone();
    assert_eq!((&result["command"], &result["counts"]["restored"]), (&json!("undo"), &json!(2)));
    assert_eq!(column(&result["not_undone"], "command"), ["archive"]);
    assert_eq!([first, second, later].map(|it| desk.has_label(&it, "INBOX")), [true, true, false]);
    assert_eq!(desk.answers()[2..], ["untrash_message ALLOW_ONCE"; 2]);
}

#[test]
fn a_time_that_was_given_as_a_duration_is_named_for_the_next_run() {
    let desk = Desk::asking();
    desk.gmail.save_choice("get_message");
    let (agent, message) = (desk.agent("agent", ""), desk.receive("Hello"));
    let failure = agent.run("export --out mail --after 7d").fails(6, "approval");
    let said = text(&failure["message"]);
    let time = said.split_once(", with ").unwrap().1.split_once(" in place").unwrap().0;
    desk.manage(&format!("approve {}", failure["request_id"])).ok();
    assert_eq!(
        column(&agent.run(&format!("export --out mail {time}")).ok()["files"], "id"),
        [message]
    );
}

#[test]
fn each_look_up_keeps_its_own_reads_and_one_that_google_lets_through_ends_its_request() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "--commands list,read");
    let lines =
        ["a", "b", "c"].map(|it| format!("request --reason Done -- archive {}", desk.receive(it)));
    let ids = lines.each_ref().map(|line| agent.is_asked(line));
    ids[..2].iter().for_each(|id| drop(desk.manage(&format!("approve {id}")).ok()));
    agent.run("request --reason Other -- labels").ok();
    lines[..2].iter().for_each(|line| drop(agent.run(line).ok()));
    desk.gmail.save_choice("get_message");
    agent.run(&lines[2]).ok();
    assert_eq!(agent.status(&ids[2])["state"], "expired");
}
