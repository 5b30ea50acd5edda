//! An update holds from the next call, and keeps what the grant has.

use serde_json::json;

use crate::office::{Office, SECRET, SEND};
use crate::setting::{bot, has_line};
use crate::support::{ADMIN, column, says};

#[test]
fn an_update_keeps_the_handle_what_was_spent_keys_drafts_and_requests() {
    let office = Office::new();
    let agent = office.standing("cap = 'send=5/day'");
    let keyed = format!("{SEND} --idempotency-key digest");
    agent.ok(&keyed);
    agent.ok(SEND);
    let (draft, request) = (agent.draft("--subject Mine"), agent.request("archive $BILL"));
    agent.ok("read $SECRET");

    let update = office.apply_bot("cap = 'send=3/week'\nhide_label = 'Private'");
    let changes = ["hide_label: Private (was not set)", "cap: send=3/week (was send=5/day)"];
    assert_eq!(update, json!({"name": "bot", "status": "updated", "changes": changes}));
    agent.finds_nothing("read $SECRET");
    assert_eq!(office.unchanged_by(|| agent.ok(&keyed))["replayed"], true);
    agent.ok(&format!("draft-read {draft}"));
    assert_eq!(agent.ok(&format!("request-status {request}"))["state"], "pending");
    agent.ok(SEND);
    agent.refused(SEND, "cap");

    office.apply_bot("cap = 'send=4'");
    agent.ok("read $SECRET");
    assert_eq!(agent.left("send"), 1);
}

#[test]
fn descendants_that_no_longer_lie_within_it_end_and_the_others_stay() {
    let office = Office::new();
    let manager = office.standing("depth = 2\ncap = 'send=20'");
    let careful = manager
        .child("careful", "--hide-label Private --commands list,send --cap send=4 --depth 1");
    let below = careful.child("below", "--cap send=1");
    let seeing = manager.child("seeing", "--commands list,read --cap send=0");
    let trashing = manager.child("trashing", "--hide-label Private --commands trash");
    let greedy = manager.child("greedy", "--hide-label Private --commands send --cap send=10");
    let request = seeing.request("read $SECRET");

    let narrower = "depth = 2\ncap = 'send=6'\nhide_label = 'Private'\ncommands = 'list,read,send'";
    let rehearsed = office.try_apply(&bot(narrower), "--dry-run").ok();
    assert!(has_line(&rehearsed["grants"][0]["changes"], "ends 'bot/seeing'"));
    seeing.ok("read $SECRET");
    assert_eq!(office.apply_bot(narrower), rehearsed["grants"][0]);
    seeing.refused("read $SECRET", "revoked");
    trashing.refused("trash $BILL", "revoked");
    greedy.refused(SEND, "revoked");
    below.ok(SEND);
    assert_eq!(manager.left("send"), 2);
    office.manage(&format!("approve {request}")).fails(2, "usage");
    office.file("graph.json", office.manage("graph bot").text());
    assert_eq!(office.manage("verify graph.json").code, Some(0));
}

#[test]
fn a_call_in_flight_goes_on_unless_the_update_forbids_it() {
    let office = Office::new();
    let agent = office.standing("");
    let updated_during = |line: &str, keys: &str| {
        let running = office.held_at("messages.list", &agent, line);
        office.apply_bot(keys);
        office.gmail.release();
        running.wait()
    };
    let archive = "archive --query from:shop@example.org --max 5";
    let stopped = office.unchanged_by(|| updated_during(archive, "write_label = 'STARRED'"));
    assert_eq!(stopped.fails(6, "grant")["limit"], "label");
    let stopped = updated_during("list --no-cache", "hide_label = 'Private'");
    assert!(!stopped.stdout.contains("Terms"), "{stopped:?}");
    stopped.fails(8, "unavailable");
    updated_during(archive, "cap = 'modify=7/day'").ok();
    assert_eq!(agent.left("modify"), 6);
}

#[test]
fn a_name_stays_with_its_label_until_it_is_rebound() {
    let office = Office::new();
    let (keys, rename) =
        ("hide_label = 'Private'", |line| office.command(ADMIN.executable, line).run().ok());
    let agent = office.standing(keys);
    rename("label-rename Private Personal");
    let applied = office.try_apply(&bot(keys), "").ok();
    assert!(
        applied["grants"][0]["status"] == "unchanged"
            && has_line(&applied["warnings"], "now named 'Personal'")
    );
    agent.finds_nothing("read $SECRET");

    rename("label-rename Bills Private");
    let refusal = office.try_apply(&bot(keys), "").fails(2, "usage");
    says(&refusal, "line 4: 'Private' now means another label");
    agent.finds_nothing("read $SECRET");
    agent.ok("read $BILL");

    assert_eq!(
        column(&office.try_apply(&bot(keys), "--rebind").ok()["grants"], "status"),
        ["updated"]
    );
    agent.ok("read $SECRET");
    agent.finds_nothing("read $BILL");
}

#[test]
fn a_label_that_was_below_a_hidden_one_stays_hidden_until_that_one_is_not() {
    let office = Office::new();
    let owner = |line| office.command(ADMIN.executable, line).run().ok();
    owner("label-rename Bills Private/Bills");
    let agent = office.standing("hide_label = ['Private', 'STARRED']");
    owner("label-rename Private/Bills Bills");
    office.apply_bot("hide_label = 'Private'");
    agent.finds_nothing("read $BILL");
    office.apply_bot("hide_label = 'STARRED'");
    agent.ok("read $BILL");
}

#[test]
fn a_grant_that_a_deleted_sublabel_has_blinded_is_told_how_to_see_again() {
    let office = Office::new();
    let keys = "hide_label = 'Support'";
    let agent = office.standing(keys);
    office.command(ADMIN.executable, "label-delete Support/Open").run().ok();
    assert!(has_line(&office.try_apply(&bot(keys), "").ok()["warnings"], "give --rebind"));
    agent.finds_nothing("read $BILL");
    office.try_apply(&bot(keys), "--rebind").ok();
    agent.ok("read $BILL");
    agent.finds_nothing("read $TICKET");
}

#[test]
fn rights_follow_the_file() {
    let office = Office::new();
    let policy = |keys| bot(keys) + "[grants.peer]\nrole = 'readonly'";
    let created = office.try_apply(&policy("may_notify = 'peer'"), "").ok();
    let agent = office.with_handle(created["grants"][0]["handle"].as_str().unwrap());
    agent.ok("agent-notify peer Hello");
    office.manage("revoke peer").ok();
    let renewed = office.try_apply(&policy("may_notify = 'peer'"), "").ok();
    assert_eq!(column(&renewed["grants"], "status"), ["updated", "created"]);
    agent.ok("agent-notify peer Hello");
    office.try_apply(&policy(""), "").ok();
    agent.refused("agent-notify peer Hello", "right");
}

#[test]
fn a_grant_may_talk_to_its_descendants_but_a_task_needs_consent() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1");
    let (child, willing) =
        (manager.child("child", ""), manager.child("willing", "--accept-tasks-from manager"));
    manager.ok("agent-notify manager/child Hello");
    let question = manager.ok("agent-consult manager/child Done?")["id"].take();
    child.ok(&format!("agent-answer {question} Yes"));
    assert_eq!(column(&manager.ok("agent-inbox")["items"], "text"), ["Yes"]);
    manager.refused("agent-delegate manager/child Count --role readonly", "right");
    manager.ok("agent-delegate manager/willing Count --role readonly");
    child.refused("agent-notify manager Hello", "right");
    willing.refused("agent-notify manager/child Hello", "right");
}

#[test]
fn a_new_total_counts_what_a_child_without_one_has_spent() {
    let office = Office::new();
    let manager = office.standing("depth = 1");
    let unlimited = manager.child("unlimited", "");
    (0..3).for_each(|_| drop(unlimited.ok(SEND)));
    let newer = manager.child("newer", "--cap send=3");
    office.apply_bot("depth = 1\ncap = 'send=4'");
    newer.refused(SEND, "revoked");
    manager.ok(SEND);
    manager.refused(SEND, "cap");
}

#[test]
fn what_an_update_hides_stays_out_of_requests_that_were_made_before() {
    let office = Office::new();
    let agent = office.standing("commands = 'list'");
    let ask = |line| {
        office.run_as("bot --cap read=5", &format!("request --reason Why -- {line}")).ok()["request"].take()
    };
    let (read, hidden, archive) =
        (agent.request("read $SECRET"), ask("archive $SECRET"), ask("archive $BILL"));
    office.manage(&format!("approve {read}")).ok();
    let result = || agent.ok(&format!("request-status {read}"))["result"].take();
    assert!(result().to_string().contains(SECRET));
    office.apply_bot("commands = 'list'\nhide_label = 'Private'");
    assert_eq!(result(), json!({"forgotten": true, "status": "ok"}));
    office.unchanged_by(|| office.manage(&format!("approve {hidden}"))).fails(2, "stale");
    office.manage(&format!("approve {archive}")).ok();
}
