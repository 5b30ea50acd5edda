//! Who may decide, within which limits, and for how long.

use serde_json::json;

use crate::office::{Office, SEND, assert_alike, refused, text};
use crate::support::{OWNER, READONLY, eventually};

#[test]
fn only_an_ancestor_or_the_owner_decides() {
    let office = Office::new();
    let top = office.hire("top modify_no_delete --depth 3");
    let manager = top.hire("manager modify_no_delete --depth 2");
    let asker = manager.hire("asker modify_no_delete --depth 1");
    let others = [
        manager.hire("sibling modify_no_delete"),
        asker.hire("child modify_no_delete"),
        office.hire("stranger admin"),
    ];
    let id = asker.ask(SEND);
    office.unchanged(|| {
        for word in ["approve", "deny"] {
            refused(&asker.manage(&format!("{word} {id}")), "right");
            for other in &others {
                let decide = |id: &str| other.manage(&format!("{word} {id}"));
                decide(&id).fails(5, "not_found");
                assert_alike((&decide(&id), &id), (&decide("req-0"), "req-0"));
            }
        }
    });
    assert!(others.iter().chain([&asker]).all(|party| party.queue().is_empty()));
    others[0].run(&format!("request-status {id}")).fails(5, "not_found");
    assert_eq!(manager.queue().len(), 1);
    top.approve(&id).ok();
    assert_eq!(office.gmail().sent().len(), 1);
}

#[test]
fn a_worker_cannot_approve_what_it_asked_under_its_childs_task() {
    let office = Office::new();
    let worker = office.hire("boss modify_no_delete --depth 2 --accept-tasks-from boss/giver");
    let giver = worker.hire("giver readonly --depth 1 --may-delegate boss");
    let task = giver.post("agent-delegate boss Send --role readonly");
    worker.post(&format!("agent-accept {task}"));
    let id =
        text(&worker.run(&format!("request --task {task} --reason x -- {SEND}")).ok()["request"]);
    office.unchanged(|| refused(&worker.approve(&id), "right"));
    office.owner().approve(&id).ok();
}

#[test]
fn nobody_approves_past_their_own_limits() {
    let office = Office::new();
    let label = format!("modify {} --add-label Bills", office.invoice);
    let cases = [
        ("command", "--commands list", SEND),
        ("recipient", "--recipient '*@example.com'", SEND),
        ("recipient", "--reply-only", SEND),
        ("cap", "--cap send=0", SEND),
        ("label", "--write-label INBOX", &label),
        ("right", "", "agent-notify peer Hello"),
    ];
    office.hire("peer readonly");
    for (number, (limit, terms, command)) in cases.into_iter().enumerate() {
        let manager = office.hire(&format!("m{number} modify_no_delete --depth 1 {terms}"));
        let asker = manager.hire("asker readonly");
        let id = asker.ask(command);
        office.unchanged(|| refused(&manager.approve(&id), limit));
        assert_eq!(asker.status(&id)["state"], "pending");
        office.owner().approve(&id).ok();
    }
    assert_eq!(office.gmail().sent().len(), 4);
}

#[test]
fn deleting_for_good_and_approver_owner_are_left_to_the_owner() {
    let office = Office::new();
    let manager = office.hire("manager admin --depth 2 --commands list,send,delete");
    let watched =
        manager.hire("watched readonly --depth 1 --approver owner").hire("below readonly");
    let plain = manager.hire("plain readonly");
    for id in [watched.ask(SEND), plain.ask(&format!("delete {}", office.invoice))] {
        assert!(manager.queue().is_empty());
        office.unchanged(|| refused(&manager.approve(&id), "right"));
        refused(&manager.manage(&format!("deny {id}")), "right");
        office.owner().approve(&id).ok();
    }
    assert_eq!(office.gmail().labels_of(&office.invoice), None);
    manager.approve(&plain.ask(SEND)).ok();
    assert_eq!(office.gmail().sent().len(), 2);
}

#[test]
fn a_denial_reaches_the_asker_and_is_final() {
    let office = Office::new();
    let (owner, agent) = (office.owner(), office.hire("agent readonly"));
    let id = agent.ask(SEND);
    owner.manage(&format!("deny {id} --reason 'Not today'")).ok();
    let status = agent.status(&id);
    assert_eq!(
        (&status["state"], &status["result"]),
        (&json!("denied"), &json!({"reason": "Not today"}))
    );
    assert_eq!(office.unchanged(|| owner.approve(&id).fails(2, "usage"))["state"], "denied");
    owner.manage(&format!("deny {id}")).fails(2, "usage");
}

#[test]
fn a_pause_stops_an_approval_and_keeps_the_request() {
    let office = Office::new();
    let (owner, id) = (office.owner(), office.hire("agent readonly").ask(SEND));
    owner.manage("pause").ok();
    office.unchanged(|| owner.approve(&id).fails(6, "paused"));
    owner.manage("resume").ok();
    owner.approve(&id).ok();
}

#[test]
fn a_request_outlives_its_grants_end_but_not_a_revocation() {
    let office = Office::new();
    let owner = office.owner();
    let ask =
        format!("{} request --reason x -- {SEND}", shlex::try_quote(READONLY.executable).unwrap());
    let run = owner.call(OWNER, &format!("run --role readonly --no-sandbox -- {ask}")).run();
    assert_eq!(run.code, Some(0), "{run:?}");
    eventually("the grant ends", || owner.manage("grants").ok()["grants"] == json!([]));
    let outliving = text(&owner.queue()[0]["id"]);

    let cancelled = office.hire("manager readonly --depth 1").hire("child readonly").ask(SEND);
    owner.manage("revoke manager").ok();
    assert_eq!(
        office.unchanged(|| owner.approve(&cancelled).fails(2, "usage"))["state"],
        "expired"
    );
    owner.approve(&outliving).ok();
    assert_eq!(office.gmail().sent().len(), 1);
}

#[test]
fn a_request_survives_a_restart_and_lasts_a_day() {
    let office = Office::new();
    let agent = office.hire("agent readonly");
    let (early, late) = (agent.ask(SEND), agent.ask(SEND));
    office.age_requests(23);
    office.owner().approve(&early).ok();
    office.age_requests(1);
    assert_eq!(agent.status(&late)["state"], "expired");
    office.unchanged(|| office.owner().approve(&late).fails(2, "usage"));
}

#[test]
fn each_side_can_wait_for_the_other() {
    let office = Office::new();
    let (owner, agent) = (office.owner(), office.hire("agent readonly"));
    assert_eq!(owner.manage("requests --wait 0.1").ok()["requests"], json!([]));
    let approver = owner.call(OWNER, "--json requests --wait 60").spawn();
    let id = agent.ask(SEND);
    assert_eq!(approver.wait().ok()["requests"][0]["id"], id);
    let asker = agent.call(READONLY.executable, &format!("request-status {id} --wait 60")).spawn();
    assert_eq!(agent.status(&format!("{id} --wait 0.1"))["state"], "pending");
    owner.approve(&id).ok();
    assert_eq!(asker.wait().ok()["state"], "approved");
}

#[test]
fn the_journal_has_the_refusal_the_request_and_who_ran_it() {
    let office = Office::new();
    let manager = office.hire("manager modify_no_delete --depth 1");
    let agent = manager.hire("agent readonly");
    agent.readonly(SEND).fails(6, "role");
    let id = agent.ask(SEND);
    manager.approve(&id).ok();
    let log = office.owner().manage("log").ok();
    let has = |grant: &str, command: &str, status: &str| {
        let mut entries = log["entries"].as_array().unwrap().iter();
        let found = entries
            .find(|e| e["grant"] == grant && e["command"] == command && e["status"] == status);
        found.unwrap_or_else(|| panic!("no {command} in {log}"))
    };
    has("manager/agent", "send", "refused");
    assert_eq!(has("manager/agent", "request", "ok")["id"], id);
    assert_eq!(has("manager", "approve", "ok")["id"], id);
    assert_eq!(has("manager", "send", "ok")["to"][0]["email"], "lena@example.org");
    assert!(!log.to_string().contains("It is ready"));
}
