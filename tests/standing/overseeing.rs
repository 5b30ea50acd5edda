//! `status`, `on_request`, and deciding on several requests.

use serde_json::{Value, json};

use crate::office::{Office, SEND};
use crate::setting::{bot, has_line};
use crate::support::{OWNER, column, eventually};

#[test]
fn status_counts_today_and_names_what_needs_attention() {
    let office = Office::new();
    let manager = office.standing("depth = 1\ncap = 'send=1/day'");
    let child = manager.child("child", "--commands read,archive");
    assert_eq!(office.manage("status").ok()["warnings"], json!([]));
    manager.ok(SEND);
    manager.refused(SEND, "cap");
    manager.ok(&format!("{} --dry-run", "draft --subject No"));
    child.ok("read $TICKET $BILL");
    child.ok("archive $TICKET $BINNED");
    child.refused(SEND, "command");
    office.run_as("bot", "label-create New").ok();
    child.request(SEND);
    office.manage("pause bot/child").ok();

    let status = office.manage("status").ok();
    let today = |modify, send, refused| json!({"read": 2, "modify": modify, "delete": 0, "send": send, "refused": refused});
    let grants = json!([
        {"name": "bot", "paused": false, "today": today(2, 1, 2)},
        {"name": "bot/child", "paused": true, "today": today(1, 0, 1)},
    ]);
    assert_eq!(
        (&status["grants"], &status["waiting"], &status["paused"]),
        (&grants, &json!(1), &json!(false))
    );
    assert_eq!(column(&status["accounts"], "name"), ["default"]);
    for words in ["requests --review", "nothing left of send=1/day", "resume bot/child"] {
        assert!(has_line(&status["warnings"], words), "{words}: {status}");
    }
    office.manage("pause").ok();
    office.manage("logout --role readonly,modify_no_delete,admin").ok();
    let text = office.command(OWNER, "status").run().text().to_owned();
    assert!(text.contains("Every write is paused") && text.contains("'bot' cannot work"), "{text}");
}

#[test]
fn status_warns_before_a_choice_that_google_saved_lapses() {
    let office = Office::new();
    let eighty_days_ago = jiff::Timestamp::now().as_second() - 80 * 86_400;
    let choices = format!("1 {eighty_days_ago} get_thread ALLOW_TOOL_ALWAYS\n");
    std::fs::write(office.home.join("accounts/default/saved-choices"), choices).unwrap();
    assert!(has_line(&office.manage("status").ok()["warnings"], "get_thread lapses on"));
}

#[test]
fn on_request_is_told_once_of_each_new_request_and_nothing_of_its_text() {
    let office = Office::new();
    let told = office.work.join("told");
    let hook = format!("on_request = ['sh', '-c', 'cat >> \"$0\"', '{}']\n", told.display());
    let applied = office.try_apply(&(hook + &bot("commands = 'list'")), "").ok();
    let agent = office.with_handle(applied["grants"][0]["handle"].as_str().unwrap());
    let keyed = format!("{SEND} --idempotency-key once");
    let first = agent.request(&keyed);
    agent.request(&keyed);
    let lines = || {
        std::fs::read_to_string(&told)
            .unwrap_or_default()
            .lines()
            .map(|it| it.parse().unwrap())
            .collect::<Vec<Value>>()
    };
    eventually("the first is told", || !lines().is_empty());
    office.kill_broker();
    let second = agent.request("trash $BILL");
    eventually("the second is told", || lines().len() > 1);
    let told = |id, command| json!({"id": id, "from": "bot", "command": command});
    assert_eq!(lines(), [told(first, "send"), told(second, "trash")]);
}

#[test]
fn a_slow_or_failing_on_request_holds_up_nothing() {
    let office = Office::new();
    let agent = office.standing("commands = 'list'");
    let (gate, folder) = (office.file("gate", ""), office.work.display());
    let slow = format!("['sh', '-c', 'while test -e {folder}/gate; do sleep 0.1; done; exit 3']");
    for (hook, is_missing) in [(slow.as_str(), false), ("'no such; program'", true)] {
        let applied = office
            .try_apply(&format!("on_request = {hook}\n{}", bot("commands = 'list'")), "")
            .ok();
        assert_eq!(has_line(&applied["warnings"], "No shell"), is_missing);
        office.manage(&format!("approve {} {}", agent.request(SEND), agent.request(SEND))).ok();
    }
    assert_eq!(office.gmail.sent().len(), 4);
    let warns_of = |words| has_line(&office.manage("status").ok()["warnings"], words);
    eventually("status tells of the missing one", || warns_of("'no such; program', failed"));
    std::fs::remove_file(gate).unwrap();
    eventually("status tells of the slow one", || warns_of("exit status: 3"));
}

#[test]
fn several_requests_are_decided_each_by_itself() {
    let office = Office::new();
    let agent = office.standing("commands = 'list'");
    let [send, archive, first, second] =
        [SEND, "archive $BILL", "archive $TICKET", "archive $TRAP"].map(|it| agent.request(it));
    let denied =
        office.unchanged_by(|| office.manage(&format!("deny {first} {second} --reason No")).ok());
    assert_eq!(column(&denied["decisions"], "state"), ["denied"; 2]);
    office.manage(&format!("approve {first} req-none")).fails(2, "usage");

    let (result, _) = office.manage(&format!("approve {send} {first} {send} {archive}")).partial();
    assert_eq!(column(&result["decisions"], "request"), [send, archive]);
    assert_eq!(column(&result["exceptions"], "id"), [first]);
    assert!(office.gmail.sent().len() == 1 && !office.has_label("$BILL", "INBOX"));
}

#[test]
fn only_a_manager_is_given_a_server_for_granting() {
    let office = Office::new();
    let servers =
        |options| office.manage(&format!("grant --role readonly --mcp-config {options}")).ok();
    let manager = servers("--to manager --depth 1");
    assert_eq!(
        manager["manager_mcp"],
        json!({"command": OWNER, "args": ["mcp"], "env": manager["mcp"]["env"]})
    );
    assert!(servers("--to worker")["manager_mcp"].is_null());
}
