//! Google's forms under a grant: each waits for the owner as a request.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use gmail_roles_emulator::{Rule, Sharing, Switch};
use serde_json::json;

use crate::desk::*;
use crate::support::*;

#[test]
fn a_send_waits_for_the_owner_costs_nothing_until_then_and_goes_out_once() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "--cap send=2");
    let id = agent.is_asked(SEND);
    assert_eq!((agent.left("send"), desk.answers().len()), (2, 0));
    assert_eq!((agent.is_asked(SEND), desk.calls_of("send_message")), (id.clone(), 1));
    assert_ne!(agent.is_asked(&format!("{SEND} --cc bo@example.org")), id);

    let request = desk.manage("requests").ok()["requests"][0].take();
    assert_eq!(
        (text(&request["id"]), emails(&request["plan"]["to"])),
        (id.clone(), vec!["lena@example.org".into()])
    );
    assert_eq!(request["google"]["choices"][0], "ALLOW_ONCE");
    assert!(text(&request["google"]["message"]).contains("lena@example.org"), "{request}");
    assert!(desk.program(OWNER, &["requests"]).run().text().contains("1. ALLOW_ONCE"));

    assert_eq!(desk.manage(&format!("approve {id}")).ok()["state"], "approved");
    assert_eq!(
        desk.unchanged(|| desk.manage(&format!("approve {id}"))).fails(2, "usage")["state"],
        "approved"
    );
    assert_eq!((desk.gmail.sent().len(), agent.left("send")), (1, 1));
    assert_eq!(desk.answers(), ["send_message ALLOW_ONCE"]);
    assert_eq!(agent.status(&id)["result"]["id"], desk.gmail.sent()[0].id);
    let log = desk.manage("log --grant agent --command send").ok();
    assert_eq!(column(&log["entries"], "status").last().unwrap(), "ok");
}

#[test]
fn no_holder_sees_a_form_or_answers_one() {
    let desk = Desk::asking();
    desk.gmail.deliver(letter("lawyer@example.net", "Divorce", "Secret."), &["INBOX", "Private"]);
    let manager = desk.agent("manager", "--hide-label Private --depth 1");
    let child = manager.child("child", "");
    let refusal = child.run("list");
    let id = text(&refusal.fails(6, "approval")["request_id"]);
    assert!(desk.manage("requests").text().contains("Divorce"));
    assert_eq!(manager.manage("requests").ok()["requests"], json!([]));
    let tries =
        [&manager, &child].map(|it| it.manage(&format!("approve {id} --choice ALLOW_ONCE")));
    tries.iter().for_each(|run| drop(run.fails(6, "grant")));
    assert_eq!(desk.answers(), [""; 0]);

    desk.manage(&format!("approve {id}")).ok();
    let status = child.run(&format!("request-status {id}"));
    assert_eq!(status.ok()["result"]["messages"], json!([]));
    let told = format!("{refusal:?}{tries:?}{status:?}{:?}", manager.manage("log"));
    let kept = std::fs::read_to_string(desk.home.join("broker.log")).unwrap();
    assert!(!told.contains("Divorce") && !kept.contains("Divorce"), "{told}");
}

#[test]
fn the_choice_is_the_owners_and_must_be_one_of_googles() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "");
    let id = agent.is_asked(SEND);
    says(
        &desk.unchanged(|| desk.manage(&format!("approve {id} --choice SURE"))).fails(2, "usage"),
        "ALLOW_TOOL_ALWAYS",
    );
    desk.unchanged(|| desk.manage(&format!("approve {id} --choice deny_once"))).ok();
    assert_eq!(agent.status(&id)["state"], "denied");
    let second = agent.is_asked(SEND);
    desk.manage(&format!("deny {second}")).ok();
    let third = agent.is_asked(SEND);
    desk.manage(&format!("approve {third} --choice ALLOW_AUDIENCE_ALWAYS")).ok();
    agent.run(SEND).ok();
    assert_eq!(desk.answers(), ["send_message ALLOW_AUDIENCE_ALWAYS"]);
    assert_eq!(desk.gmail.sent().len(), 2);
}

#[test]
fn a_form_that_has_changed_is_not_answered() {
    let desk = Desk::asking();
    let (agent, first) = (desk.agent("agent", ""), desk.receive("First"));
    let id = agent.is_asked("list");
    let second = desk.receive("Second");
    let changed = desk.manage(&format!("approve {id}")).fails(6, "approval");
    assert_eq!((desk.answers().len(), &changed["request_id"]), (0, &json!(id)));
    assert_eq!(desk.manage("requests").ok()["requests"][0]["google"], changed["google"]);
    assert_eq!(agent.status(&id)["state"], "pending");
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(column(&agent.status(&id)["result"]["messages"], "id"), [second, first]);
}

#[test]
fn a_command_that_meets_several_forms_asks_each_once() {
    let desk = Desk::asking();
    let (agent, all) =
        (desk.agent("agent", "--cap read=10"), ["a", "b", "c"].map(|it| desk.receive(it)));
    let id = agent.is_asked(&format!("read {}", all.join(" ")));
    for _ in 0..2 {
        desk.manage(&format!("approve {id}")).fails(6, "approval");
        assert_eq!(agent.left("read"), 10);
    }
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(column(&agent.status(&id)["result"]["messages"], "id"), all);
    assert_eq!((desk.answers().len(), agent.left("read")), (3, 7));

    let reply = agent.is_asked(&format!("reply {} --body Thanks", all[0]));
    desk.unchanged(|| desk.manage(&format!("approve {reply}"))).fails(6, "approval");
    assert_eq!(
        emails(&desk.manage("requests").ok()["requests"][0]["plan"]["to"]),
        ["lena@example.org"]
    );
    desk.manage(&format!("approve {reply}")).ok();
    assert_eq!(desk.answers()[3..], ["get_message ALLOW_ONCE", "send_message ALLOW_ONCE"]);
    assert_eq!(desk.gmail.sent()[0].thread_id, all[0]);
}

#[test]
fn a_plan_that_stops_midway_keeps_and_pays_for_what_was_done() {
    let desk = Desk::reading();
    let (agent, all) =
        (desk.agent("agent", "--cap delete=5"), ["a", "b", "c"].map(|it| desk.receive(it)));
    let id = agent.is_asked(&format!("trash {}", all.join(" ")));
    for done in 1..3 {
        let (step, stopped) = desk.manage(&format!("approve {id}")).partial();
        assert_eq!((&step["state"], &stopped["cause"]), (&json!("pending"), &json!("approval")));
        assert_eq!(
            (agent.left("delete"), desk.gmail.search("in:trash").unwrap().len()),
            (5 - done, done as usize)
        );
        assert_eq!(desk.manage("requests").ok()["requests"][0]["plan"]["count"], 3 - done);
        desk.kill_broker();
        desk.socket();
    }
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(
        agent.status(&id)["result"]["counts"],
        json!({"done": 3, "not_found": 0, "failed": 0})
    );
    assert_eq!((agent.left("delete"), desk.answers().len()), (2, 3));
    assert_eq!(desk.manage("undo --grant agent").ok()["counts"]["restored"], 3);
    assert_eq!(desk.gmail.search("in:inbox").unwrap().len(), 3);
}

#[test]
fn after_a_managers_approval_it_runs_on_the_managers_budget() {
    let desk = Desk::asking();
    let manager = desk.agent("manager", "--depth 1 --cap send=3");
    let child = manager.child("child", "--commands draft");
    let id = text(&child.run(&format!("request --reason Urgent -- {SEND}")).ok()["request"]);
    says(&desk.manage(&format!("approve {id} --choice ALLOW_ONCE")).fails(2, "usage"), "--choice");
    let before = manager.left("send");
    let passed_on =
        desk.unchanged(|| manager.manage(&format!("approve {id}"))).fails(6, "approval");
    assert!(passed_on["request_id"] == id && passed_on.get("google").is_none(), "{passed_on}");
    assert_eq!(
        (manager.manage("requests").ok()["requests"].take(), manager.left("send")),
        (json!([]), before)
    );
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!((desk.gmail.sent().len(), manager.left("send")), (1, before - 1));
    assert_eq!(child.status(&id)["state"], "approved");
}

#[test]
fn the_owners_approval_of_a_request_is_no_answer_to_a_form_not_yet_shown() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "--commands draft");
    let id = text(&agent.run(&format!("request --reason Urgent -- {SEND}")).ok()["request"]);
    desk.unchanged(|| desk.manage(&format!("approve {id}"))).fails(6, "approval");
    assert_eq!(desk.answers(), [""; 0]);
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(desk.gmail.sent().len(), 1);
}

#[test]
fn the_owners_answer_lifts_no_limit() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "--cap send=1");
    let [first, second, third] =
        ["a", "b", "c"].map(|it| agent.is_asked(&format!("{SEND} --cc {it}@example.org")));
    desk.manage("pause").ok();
    desk.unchanged(|| desk.manage(&format!("approve {first}"))).fails(6, "paused");
    desk.manage("resume").ok();
    desk.manage(&format!("approve {first}")).ok();
    assert_eq!(
        desk.unchanged(|| desk.manage(&format!("approve {second}"))).fails(6, "grant")["limit"],
        "cap"
    );
    assert_eq!(agent.status(&second)["result"]["limit"], "cap");
    desk.manage("revoke agent").ok();
    assert_eq!(
        desk.unchanged(|| desk.manage(&format!("approve {third}"))).fails(2, "usage")["state"],
        "expired"
    );
    assert_eq!(desk.answers().len(), 1);
}

#[test]
fn a_retry_sends_nothing_twice_whether_it_comes_before_the_approval_or_after() {
    let desk = Desk::asking();
    let (agent, line) = (desk.agent("agent", ""), format!("{SEND} --idempotency-key one"));
    let id = agent.is_asked(&line);
    desk.gmail.set_rule(Sharing::SendOutside, Rule::Allow);
    assert_eq!(agent.is_asked(&line), id);
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!(agent.run(&line).ok()["replayed"], true);
    assert_eq!((desk.gmail.sent().len(), desk.answers().len()), (1, 0));
}

#[test]
fn racing_approvals_answer_once_and_send_once() {
    let desk = Desk::asking();
    let id = desk.agent("agent", "").is_asked(SEND);
    let racing: Vec<_> = (0..6).map(|_| desk.program(OWNER, &["approve", &id]).spawn()).collect();
    let approved = racing.into_iter().map(Running::wait).filter(|run| run.code == Some(0)).count();
    assert_eq!((approved, desk.gmail.sent().len(), desk.answers().len()), (1, 1, 1));
}

#[test]
fn an_answered_send_whose_reply_is_lost_is_never_sent_again() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "--cap send=5");
    let id = agent.is_asked(SEND);
    desk.gmail.inject(Fault::new(FaultKind::CutOff).method("mcp.send_message").skip(1));
    desk.manage(&format!("approve {id}")).fails(9, "outcome_unknown");
    desk.manage(&format!("approve {id}")).fails(2, "usage");
    assert_eq!((desk.gmail.sent().len(), desk.answers().len(), agent.left("send")), (1, 1, 4));
    assert_eq!(agent.status(&id)["result"]["reason"], "outcome_unknown");
}

#[test]
fn a_draft_that_is_edited_while_its_request_waits_goes_stale() {
    let desk = Desk::reading();
    let agent = desk.agent("agent", "");
    let draft = text(&agent.run("draft --to lena@example.org --body Hi").ok()["draft_id"]);
    let id = agent.is_asked(&format!("draft-send {draft}"));
    agent.run(&format!("draft-update {draft} --body Other")).ok();
    desk.unchanged(|| desk.manage(&format!("approve {id}"))).fails(2, "stale");
    let again = agent.is_asked(&format!("draft-send {draft}"));
    desk.manage(&format!("approve {again}")).ok();
    assert_eq!(desk.answers().len(), 1);
}

#[test]
fn a_read_that_google_lets_through_later_ends_its_request() {
    let desk = Desk::asking();
    let (agent, message) = (desk.agent("agent", ""), desk.receive("Hello"));
    let id = agent.is_asked("list");
    assert_eq!(agent.is_asked("list"), id);
    desk.gmail.save_choice("search_threads");
    assert_eq!(ids(&agent.run("list")), [message]);
    assert_eq!(desk.manage("requests").ok()["requests"], json!([]));
}

#[test]
fn review_shows_each_new_form_and_takes_a_choice() {
    let desk = Desk::reading();
    let (agent, all) = (desk.agent("agent", ""), ["a", "b"].map(|it| desk.receive(it)));
    agent.is_asked(&format!("trash {}", all.join(" ")));
    agent.is_asked(SEND);
    let review =
        desk.program(OWNER, &["requests", "--review"]).input("a\n1\nallow_tool_always\n").run();
    assert_eq!(review.text().matches("Google asks").count(), 3);
    assert_eq!(
        desk.answers(),
        ["trash_message ALLOW_ONCE", "trash_message ALLOW_ONCE", "send_message ALLOW_TOOL_ALWAYS"]
    );
}

#[test]
fn a_no_holds_when_google_has_stopped_asking() {
    let desk = Desk::asking();
    let agent = desk.agent("agent", "");
    let [first, second, third] =
        ["a", "b", "c"].map(|it| agent.is_asked(&format!("{SEND} --cc {it}@example.org")));
    desk.manage(&format!("approve {first} --choice ALLOW_TOOL_ALWAYS")).ok();
    let denied = desk.unchanged(|| desk.manage(&format!("approve {second} --choice DENY_ONCE")));
    assert_eq!([&denied.ok()["state"], &agent.status(&second)["state"]], ["denied"; 2]);
    desk.manage(&format!("approve {third}")).ok();
    assert_eq!(desk.gmail.sent().len(), 2);
}

#[test]
fn mail_that_is_hidden_between_two_forms_is_not_forwarded() {
    for is_hidden in [true, false] {
        let desk = Desk::asking();
        desk.gmail.create_label("Private");
        let (agent, message) = (desk.agent("agent", "--hide-label Private"), desk.receive("Tax"));
        let id = agent.is_asked(&format!("forward {message} --to eve@example.net"));
        let approve = || desk.manage(&format!("approve {id}"));
        let is_about_sending =
            || desk.manage("requests").ok()["requests"][0]["plan"]["to"].is_array();
        assert!((0..4).map(|_| approve()).any(|_| is_about_sending()));
        if is_hidden {
            desk.gmail.relabel(&message, &["Private"], &[]).unwrap();
        }
        assert!((0..4).map(|_| approve()).any(|run| run.code != Some(6)));
        let state = if is_hidden { "stale" } else { "approved" };
        assert_eq!(
            (desk.gmail.sent().is_empty(), &agent.status(&id)["state"]),
            (is_hidden, &json!(state))
        );
    }
}

#[test]
fn a_request_that_ends_midway_still_tells_what_was_done() {
    let desk = Desk::reading();
    let (agent, all) = (desk.agent("agent", ""), ["a", "b"].map(|it| desk.receive(it)));
    let id = agent.is_asked(&format!("trash {}", all.join(" ")));
    let step = desk.program(OWNER, &["approve", &id]).run();
    assert!(step.code == Some(3) && step.stderr.contains("Google asks"), "{step:?}");
    all.iter().for_each(|id| desk.gmail.relabel(id, &[], &["INBOX"]).unwrap());
    says(&desk.manage(&format!("approve {id}")).fails(2, "stale"), "Nothing more was done");
    assert_eq!(agent.status(&id)["result"]["so_far"]["counts"]["done"], 1);
}

#[test]
fn a_form_withholds_a_plan_from_a_manager_and_not_its_queue() {
    let desk = Desk::reading();
    desk.gmail.create_label("Private");
    let manager = desk.agent("manager", "--hide-label Private --depth 1");
    let child = manager.child("child", "--commands list");
    child.run(&format!("request --reason Old -- archive {}", desk.receive("Old"))).ok();
    let is_withheld = || manager.manage("requests").ok()["requests"][0]["plan"]["withheld"] == true;
    assert!(!is_withheld());
    desk.gmail.set_rule(Sharing::ReadOutside, Rule::Ask);
    assert!(is_withheld());
}

#[test]
fn review_answers_no_form_that_came_after_it_showed_the_request() {
    let desk = Desk::asking();
    let manager = desk.agent("manager", "--depth 1");
    let child = manager.child("child", "--commands draft");
    let id = text(&child.run(&format!("request --reason Urgent -- {SEND}")).ok()["request"]);
    let mut command = desk.program(OWNER, &["requests", "--review"]).command;
    let mut review = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut shown = BufReader::new(review.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(shown.any(|line| line.contains("[a]pprove")));
    manager.manage(&format!("approve {id}")).fails(6, "approval");
    review.stdin.take().unwrap().write_all(b"a\n").unwrap();
    let rest: String = shown.collect();
    assert!(review.wait().unwrap().success() && rest.contains("Google asks"), "{rest}");
    assert_eq!((desk.answers().len(), desk.gmail.sent().len()), (0, 0));
}

#[test]
fn a_grant_that_hides_mail_is_warned_of_forms_until_reading_is_always_allowed() {
    let desk = Desk::asking();
    desk.gmail.deliver(letter("lena@example.org", "Tax", "Secret."), &["INBOX", "Private"]);
    let warnings = |name| {
        desk.manage(&format!("grant --role readonly --to {name} --hide-label Private")).ok()["warnings"].take()
    };
    assert!(text(&warnings("a")[0]).contains("gmail-roles allow"));
    assert_eq!(desk.allow("", &"ALLOW_TOOL_ALWAYS\n".repeat(3)).code, Some(0));
    assert_eq!(warnings("b"), json!([]));
}

#[test]
fn a_form_that_came_after_the_owner_read_the_request_is_shown_and_not_answered() {
    for (restarts, reads_again) in [(false, false), (true, false), (false, true)] {
        let desk = Desk::asking();
        let manager = desk.agent("manager", "--depth 1");
        let child = manager.child("child", "--commands draft");
        let id = text(&child.run(&format!("request --reason Urgent -- {SEND}")).ok()["request"]);
        assert!(desk.manage("requests").ok()["requests"][0]["google"].is_null());
        manager.manage(&format!("approve {id}")).fails(6, "approval");
        if restarts {
            desk.kill_broker();
            desk.socket();
        }
        let shown = match reads_again {
            true => desk.manage("requests").ok()["requests"][0].take(),
            false => desk.manage(&format!("approve {id}")).fails(6, "approval"),
        };
        assert!(text(&shown["google"]["message"]).contains("lena@example.org"), "{shown}");
        assert_eq!((desk.answers().len(), &child.status(&id)["state"]), (0, &json!("pending")));
        desk.manage(&format!("approve {id}")).ok();
        assert_eq!((desk.answers().len(), desk.gmail.sent().len()), (1, 1));
    }
}

#[test]
fn an_always_that_google_meets_with_another_form_is_not_noted_as_saved() {
    let desk = Desk::asking();
    desk.gmail.set_switch(Switch::StateExpires, true);
    let is_noted = || desk.home.join("accounts/default/saved-choices").exists();
    assert_eq!(desk.allow(SEND, "ALLOW_TOOL_ALWAYS\n").code, Some(6));
    assert!(desk.answers() == ["send_message ALLOW_TOOL_ALWAYS"] && !is_noted());
    assert_eq!(desk.allow(SEND, "ALLOW_TOOL_ALWAYS\n").code, Some(0));
    assert!(is_noted());
}

#[test]
fn an_untrash_of_several_takes_one_answer_for_each() {
    let desk = Desk::open();
    desk.gmail.set_switch(Switch::UntrashAsks, true);
    let all = ["a", "b", "c"].map(|thread| desk.in_thread(thread, "Text", &["TRASH"]));
    let agent = desk.agent("agent", "");
    let id =
        agent.is_asked(&format!("modify {} --remove-label TRASH --add-label INBOX", all.join(" ")));
    (0..2).for_each(|_| drop(desk.manage(&format!("approve {id}")).partial()));
    desk.manage(&format!("approve {id}")).ok();
    assert!(all.iter().all(|it| desk.has_label(it, "INBOX")));
    assert_eq!(desk.answers().len(), 3);
}

#[test]
fn a_change_whose_second_call_meets_a_form_is_finished_on_approval() {
    let desk = Desk::open();
    let (agent, message) = (desk.agent("agent", ""), desk.in_thread("a", "Text", &["TRASH"]));
    desk.gmail.inject(Fault::new(FaultKind::Ask).method("mcp.update_message_labels").always());
    let (_, failure) =
        agent.run(&format!("modify {message} --remove-label TRASH --add-label INBOX")).partial();
    desk.manage(&format!("approve {}", failure["request_id"])).ok();
    assert!(desk.has_label(&message, "INBOX"));
    assert_eq!(desk.calls_of("untrash_message"), 1);
}

/// Written by a release, and never to be changed. Each handle is its grant's name.
const LEDGER_OF_FORMAT_2: &str = "tests/routes/ledger-2.sql";

#[test]
fn a_format_2_ledger_keeps_its_labels_and_a_request_that_waits_for_a_form() {
    let desk = Desk::reading();
    let seen = [("a", "Support"), ("b", "Support/Billing")]
        .map(|(thread, label)| desk.in_thread(thread, "Text", &["INBOX", label]));
    desk.in_thread("c", "Text", &["INBOX", "Support", "HR/Pay"]);
    for line in ["label-create HR", "label-create Notes/New", "label-rename HR/Pay Pay"] {
        desk.admin(line).ok();
    }
    let ledger = rusqlite::Connection::open(desk.home.join("ledger.sqlite")).unwrap();
    ledger.execute_batch(&std::fs::read_to_string(LEDGER_OF_FORMAT_2).unwrap()).unwrap();
    let as_if_written_now = "UPDATE requests SET made_at = unixepoch() * 1000;
        UPDATE grants SET expires_at = (unixepoch() + 3600) * 1000";
    ledger.execute_batch(as_if_written_now).unwrap();
    drop(ledger);

    let warned = desk.manage("grant --role readonly --to new --show-label Notes/New").ok();
    assert!(text(&warned["warnings"][0]).contains("made or renamed by a grant"), "{warned}");
    let (manager, helper) = (Agent(&desk, "manager".into()), Agent(&desk, "manager/helper".into()));
    assert_eq!(ids(&manager.run("list")), [seen[1].clone(), seen[0].clone()]);
    let id = text(&desk.manage("requests").ok()["requests"][0]["id"]);
    assert_eq!(helper.is_asked(SEND), id);
    desk.manage(&format!("approve {id}")).ok();
    assert_eq!((desk.gmail.sent().len(), helper.left("send"), manager.left("send")), (1, 1, 3));
}
