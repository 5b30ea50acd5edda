//! A task runs on its giver's authority, never on its worker's.

use serde_json::{Value, json};

use crate::office::{Office, Party, SEND, refused, text};
use crate::support::{OWNER, eventually};

/// A giver on these terms, and a worker that may do everything.
fn pair<'a>(office: &'a Office, terms: &str) -> (Party<'a>, Party<'a>) {
    let giver = office.hire(&format!("giver {terms} --may-delegate worker"));
    (giver, office.hire("worker admin --accept-tasks-from giver --may-delegate third"))
}

fn accepted(giver: &Party<'_>, worker: &Party<'_>, terms: &str) -> String {
    let task = giver.post(&format!("agent-delegate worker 'See to it' --role {terms}"));
    worker.post(&format!("agent-accept {task}"))
}

#[test]
fn a_readonly_giver_cannot_get_mail_sent_by_a_worker_that_may_send() {
    let office = Office::new();
    let (giver, worker) = pair(&office, "readonly --depth 1 --hide-label Private");
    office.unchanged(|| {
        let wider = giver.run("agent-delegate worker Send --role modify_no_delete");
        assert_eq!(refused(&wider, "command")["findings"], json!([{"class": "D1"}]));
        let task = accepted(&giver, &worker, "readonly");
        refused(&worker.run(&format!("{SEND} --task {task}")), "command");
        let request = worker.run(&format!("request --task {task} --reason x -- {SEND}")).ok();
        refused(&giver.approve(&text(&request["request"])), "command");
        worker.run(&format!("read {} --task {task}", office.diagnosis)).fails(5, "not_found");
        worker.run(&format!("read {} --task {task}", office.invoice)).ok();
    });
    worker.run(SEND).ok();
}

#[test]
fn a_task_is_charged_to_the_giver_and_ends_with_its_answer() {
    let office = Office::new();
    let (giver, worker) = pair(&office, "modify_no_delete --depth 1");
    let task = giver.post("agent-delegate worker Write --role modify_no_delete --cap send=3");
    let send = format!("{SEND} --task {task}");
    office.unchanged(|| worker.run(&send).fails(2, "usage"));
    assert_eq!(giver.left("send"), 7);
    worker.post(&format!("agent-accept {task}"));
    office.unchanged(|| giver.run(&send).fails(5, "not_found"));
    worker.run(&send).ok();
    worker.post(&format!("agent-answer {task} Sent"));
    assert_eq!((giver.left("send"), worker.left("send")), (json!(9), json!(10)));
    office.unchanged(|| refused(&worker.run(&send), "expired"));
    assert_eq!(giver.inbox()[0]["text"], "Sent");
}

#[test]
fn a_declined_or_expired_task_returns_its_budget() {
    let office = Office::new();
    let (giver, worker) = pair(&office, "modify_no_delete --depth 1");
    let task = giver.post("agent-delegate worker Write --role modify_no_delete");
    assert_eq!(giver.left("send"), 5);
    worker.post(&format!("agent-decline {task}"));
    worker.run(&format!("agent-accept {task}")).fails(2, "usage");
    giver.post("agent-delegate worker Hurry --role modify_no_delete --expires 1s");
    eventually("the budget is back", || giver.left("send") == 10);
    let states: Vec<_> = giver.inbox().iter().map(|item| text(&item["state"])).collect();
    assert_eq!(states, ["declined", "ended"]);
}

#[test]
fn a_task_and_its_requests_end_when_either_grant_is_revoked() {
    for name in ["giver", "worker"] {
        let office = Office::new();
        let (giver, worker) = pair(&office, "modify_no_delete --depth 1");
        let task = accepted(&giver, &worker, "modify_no_delete");
        let send = format!("{SEND} --task {task}");
        worker.run(&send).ok();
        worker.run(&format!("request --task {task} --reason x -- {SEND}")).ok();
        office.owner().manage(&format!("revoke {name}")).ok();
        office.unchanged(|| refused(&worker.run(&send), "revoked"));
        assert!(office.owner().queue().is_empty());
        if name == "giver" {
            assert!(worker.inbox().is_empty());
        } else {
            assert_eq!(
                (&giver.inbox()[0]["state"], giver.left("send")),
                (&json!("ended"), json!(9))
            );
        }
    }
}

#[test]
fn a_task_is_passed_on_only_within_the_givers_depth() {
    let office = Office::new();
    let (giver, worker) = pair(&office, "readonly --depth 2");
    let third =
        office.hire("third admin --depth 5 --accept-tasks-from worker --may-delegate fourth");
    office.hire("fourth admin --accept-tasks-from third");
    let class = |party: &Party<'_>, line: &str| {
        refused(&party.run(&format!("agent-delegate {line} --role readonly")), "right")["findings"]
            [0]["class"]
            .clone()
    };
    assert_eq!(class(&giver, "worker Go --depth 2"), "D2");
    assert_eq!(class(&worker, "third Go"), "D3");
    let shallow = accepted(&giver, &worker, "readonly");
    assert_eq!(class(&worker, &format!("third Go --task {shallow}")), "D3");

    let deep = accepted(&giver, &worker, "readonly --depth 1");
    refused(&worker.run(&format!("agent-delegate third Go --role admin --task {deep}")), "command");
    let passed = worker.post(&format!("agent-delegate third Go --role readonly --task {deep}"));
    third.post(&format!("agent-accept {passed}"));
    assert_eq!(class(&third, &format!("fourth Go --task {passed}")), "D3");
    third.run(&format!("count --task {passed}")).ok();
    worker.post(&format!("agent-answer {deep} Done"));
    refused(&third.run(&format!("count --task {passed}")), "expired");
}

#[test]
fn tasks_and_rights_are_in_the_journal_and_in_a_graph_that_verifies() {
    let office = Office::new();
    let (giver, worker) = pair(&office, "modify_no_delete --depth 2 --may-notify worker");
    let third = office.hire("third readonly --accept-tasks-from worker");
    let task = accepted(&giver, &worker, "modify_no_delete --depth 1 --may-notify worker");
    worker.post(&format!("agent-delegate third Go --role readonly --task {task}"));
    worker.run(&format!("{SEND} --task {task}")).ok();
    giver.post("agent-notify worker 'A secret'");
    refused(&third.run("agent-consult giver Why"), "right");

    let owner = office.owner();
    let graph = owner.manage(&format!("graph {}", giver.id));
    let edges = serde_json::from_str::<Value>(graph.text()).unwrap()["edges"].take();
    let holders: Vec<_> =
        edges.as_array().unwrap().iter().map(|edge| text(&edge["holder"])).collect();
    assert_eq!(holders, ["giver", "worker", "third"]);
    assert!(
        edges[0]["authority"]["resources"]
            .as_array()
            .unwrap()
            .contains(&json!("may_delegate/worker"))
    );
    let verdict = owner.call(OWNER, "verify -").input(graph.text()).run();
    assert_eq!(verdict.code, Some(0), "{verdict:?}");

    let log = owner.manage("log").ok();
    let brief =
        |entry: &Value| json!([entry["grant"], entry["command"], entry["status"], entry["peer"]]);
    let entries: Vec<_> = log["entries"].as_array().unwrap().iter().map(brief).collect();
    for expected in [
        json!(["giver", "agent-delegate", "ok", "worker"]),
        json!(["worker", "agent-accept", "ok", "giver"]),
        json!([format!("giver/{task}"), "send", "ok", null]),
        json!(["giver", "agent-notify", "ok", "worker"]),
        json!(["third", "agent-consult", "refused", "giver"]),
    ] {
        assert!(entries.contains(&expected), "{expected} is not in {log}");
    }
    assert!(!log.to_string().contains("A secret"));
}
