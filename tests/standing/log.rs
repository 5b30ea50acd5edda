//! The log says what each agent read, what it tried, and what was approved for it.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::office::{Office, SEND};
use crate::setting::has_line;
use crate::support::{ADMIN, OWNER, READONLY, column, emails};

#[test]
fn a_read_has_its_ids_and_its_query() {
    let office = Office::new();
    let agent = office.standing("hide_label = 'Private'");
    let listed = agent.listed("in:inbox");
    let entry = office.last_entry("");
    assert_eq!((&entry["ids"], &entry["query"]), (&json!(listed), &json!("in:inbox")));
    assert_eq!(entry["spent"], json!({"read": 3}));
    for line in [
        "read $BILL $SECRET",
        "thread $BILL",
        "export --label Bills --out mail",
        "list --ids-only --label Bills",
        "senders --label Bills",
    ] {
        agent.run(line);
        assert_eq!(office.last_entry("")["ids"], json!([office.fill("$BILL")]), "{line}");
    }
    agent.ok("reply $BILL --body Thanks --dry-run");
    assert_eq!(office.last_entry("")["ids"], json!([office.fill("$BILL")]));
    agent.ok("archive --query from:shop@example.org --max 5 --dry-run");
    let entry = office.last_entry("");
    assert_eq!((&entry["dry_run"], &entry["ids"]), (&json!(true), &json!([office.fill("$BILL")])));
    agent.ok("archive --query from:shop@example.org --max 5");
    let entry = office.last_entry("");
    assert_eq!(
        (&entry["dry_run"], &entry["query"]),
        (&Value::Null, &json!("from:shop@example.org"))
    );
}

#[test]
fn a_refusal_has_its_limit_and_what_was_tried() {
    let office = Office::new();
    let agent = office.standing(
        "commands = 'list,send,reply,modify'\nrecipient = '*@example.org'\nwrite_label = 'STARRED'",
    );
    agent.refused(
        "send --to 'Eve <eve@example.net>' --bcc spy@example.net --subject Loot --body Unlogged",
        "recipient",
    );
    let entry = office.last_entry("");
    assert_eq!(
        [&entry["status"], &entry["limit"], &entry["subject"]],
        ["refused", "recipient", "Loot"]
    );
    assert_eq!(
        [emails(&entry["to"]), emails(&entry["bcc"])],
        [["eve@example.net"], ["spy@example.net"]]
    );
    assert!(!entry.to_string().contains("Unlogged"));

    // Only the plan knows whom a reply reaches. Its subject is mail, which nobody has paid for.
    agent.refused("reply $TRAP --body Yes", "recipient");
    let entry = office.last_entry("");
    assert_eq!(
        (emails(&entry["to"]), &entry["subject"]),
        (vec!["outsider@example.net".to_owned()], &Value::Null)
    );
    agent.refused("forward $SECRET --to eve@example.net", "command");
    let entry = office.last_entry("");
    assert_eq!(
        (&entry["tried"], emails(&entry["to"]).len()),
        (&json!([office.fill("$SECRET")]), 1)
    );
    agent.refused("modify $BILL --add-label Support", "label");
    assert_eq!(office.last_entry("")["add_labels"], json!(["Support"]));
    agent.call(READONLY.executable, "send --to eve@example.net").run().fails(6, "role");
    let entry = office.last_entry("");
    assert_eq!(
        (&entry["reason"], emails(&entry["to"])),
        (&json!("role"), vec!["eve@example.net".to_owned()])
    );
    agent.ok(SEND);
}

#[test]
fn a_message_tells_who_read_changed_or_answered_it() {
    let office = Office::new();
    let (manager, other) = (office.standing("depth = 1"), office.agent("other", ""));
    let child = manager.child("child", "");
    other.ok("read $TICKET");
    child.ok("archive $TICKET $BILL");
    child.ok("read $BILL");
    child.run("list --ids-only").text();
    let sent = child.ok("reply $TICKET --body Thanks")["id"].take();
    office.command(ADMIN.executable, "mark-read $TICKET").run().ok();
    let entries = json!(office.log("--message $TICKET"));
    assert_eq!(column(&entries, "command"), ["read", "archive", "reply", "mark-read"]);
    assert_eq!([&entries[0]["grant"], &entries[1]["grant"]], ["other", "bot/child"]);
    assert_eq!(column(&json!(office.log(&format!("--message {sent}"))), "command"), ["reply"]);
    assert_eq!(
        column(&manager.manage("log --message $TICKET").ok()["entries"], "command"),
        ["archive", "reply"]
    );
}

#[test]
fn nothing_is_returned_unless_its_ids_are_written() {
    let office = Office::new();
    let agent = office.standing("cap = 'read=9'");
    agent.ok("read $BILL");
    let journal = Connection::open(office.home.join("journal.sqlite")).unwrap();
    journal
        .execute_batch(
            "CREATE TRIGGER full BEFORE INSERT ON messages BEGIN SELECT raise(FAIL, 'full'); END",
        )
        .unwrap();
    for line in [
        "read $BILL",
        "list",
        "list --ids-only",
        "export --label Bills --out mail",
        "archive $BILL --dry-run",
    ] {
        agent.run(line).fails(1, "internal");
    }
    assert_eq!(agent.left("read"), 8);
    journal.execute_batch("DROP TRIGGER full").unwrap();
    agent.ok("read $BILL");
}

#[test]
fn what_was_approved_stands_in_the_askers_log_and_its_undo_covers_it() {
    let office = Office::new();
    let manager = office.standing("depth = 1");
    let child = manager.child("child", "--commands list");
    let [by_owner, by_manager, read] =
        ["archive $BILL", "archive $TICKET", "read $TRAP"].map(|it| child.request(it));
    office.manage(&format!("approve {by_owner} {read}")).ok();
    manager.manage(&format!("approve {by_manager}")).ok();

    let entries = json!(office.log("--grant bot/child --command archive"));
    assert_eq!(column(&entries, "request"), [by_owner, by_manager]);
    assert_eq!(column(&entries, "approved_by"), ["owner", "bot"]);
    assert_eq!(column(&entries, "asked_by"), ["bot/child"; 2]);
    let entry = office.last_entry("--grant bot/child --command read");
    assert_eq!((&entry["ids"], &entry["request"]), (&json!([office.fill("$TRAP")]), &json!(read)));
    assert_eq!(office.log("--command approve").len(), 3);
    assert_eq!(office.manage("undo --grant bot/child").ok()["counts"]["restored"], 2);
    assert!(office.has_label("$BILL", "INBOX") && office.has_label("$TICKET", "INBOX"));
}

#[test]
fn log_covers_every_namesake_and_undo_the_newest_unless_told() {
    let office = Office::new();
    for id in ["$BILL", "$TICKET"] {
        let line = format!(
            "run --no-sandbox --role admin --to daily -- {} archive {id}",
            ADMIN.executable
        );
        assert_eq!(office.command(OWNER, &line).run().code, Some(0));
    }
    office.agent("daily-too", "").ok("archive $TRAP");
    let entries = office.log("--grant daily");
    assert_eq!(entries.len(), 2);
    assert_eq!(office.log(&format!("--grant {}", entries[0]["grant_id"])).len(), 1);

    let undone = office.manage("undo --grant daily").ok();
    assert!(has_line(&undone["warnings"], "--earlier"));
    assert_eq!(["$BILL", "$TICKET"].map(|id| office.has_label(id, "INBOX")), [false, true]);
    assert!(office.manage("undo --grant daily --earlier").ok()["warnings"].is_null());
    assert_eq!(["$BILL", "$TRAP"].map(|id| office.has_label(id, "INBOX")), [true, false]);
}

#[test]
fn a_manager_is_not_shown_the_children_of_its_earlier_namesake() {
    let office = Office::new();
    office.agent("boss", "--depth 1").child("child", "").ok("archive $BILL");
    office.manage("revoke boss").ok();
    let boss = office.agent("boss", "--depth 1");
    boss.manage("log --grant boss/child").fails(5, "not_found");
    boss.child("child", "").ok("count");
    assert_eq!(
        column(&boss.manage("log --grant boss/child").ok()["entries"], "command"),
        ["count"]
    );
    office.unchanged_by(|| boss.manage("undo --grant boss/child --earlier").ok());
}

#[test]
fn text_is_in_the_users_time_zone_and_stays_text() {
    let office = Office::new();
    office.standing("").ok("count 'a\u{1b}[2Jb'");
    let text = office.command(OWNER, "log").env("TZ", "Asia/Tokyo").run().text().to_owned();
    assert!(text.contains("+09:00  bot") && text.contains("query 'a\\u{1b}[2Jb'"), "{text}");
    assert!(office.log("")[0]["time"].as_str().unwrap().ends_with('Z'));
}
