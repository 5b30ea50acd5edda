//! The ledger as a file: an old one opens whole, a newer or damaged one is left alone.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use crate::office::{Office, SEND, column};

/// Written by the first release, and never to be changed. Each handle is its grant's name.
const FORMAT_1: &str = "tests/grants/ledger-1.sql";

/// An office whose broker has not yet seen its format-1 ledger.
fn with_old_ledger() -> Office {
    let office = Office::new();
    office.kill_broker();
    for file in ["ledger.sqlite", "ledger.sqlite-wal", "ledger.sqlite-shm"] {
        let _ = fs::remove_file(office.home.join(file));
    }
    let ledger = Connection::open(office.home.join("ledger.sqlite")).unwrap();
    ledger.execute_batch(&fs::read_to_string(FORMAT_1).unwrap()).unwrap();
    let as_if_written_now = "UPDATE requests SET made_at = unixepoch() * 1000;
        UPDATE grants SET expires_at = (unixepoch() + 3600) * 1000";
    ledger.execute_batch(as_if_written_now).unwrap();
    office
}

#[test]
fn a_format_1_ledger_keeps_its_grants_limits_and_budgets() {
    let office = with_old_ledger();
    let (manager, helper) = (office.with_handle("manager"), office.with_handle("manager/helper"));
    let kept = helper.grant();
    let expected = json!({
        "role": "modify_no_delete",
        "commands": ["list", "read", "modify", "draft", "reply"],
        "show_label": ["INBOX"],
        "hide_label": ["STARRED"],
        "write_label": ["Support/*"],
        "recipient": ["*@example.org"],
        "reply_only": true,
        "all_drafts": false,
        "may_notify": ["manager"],
        "caps": {"read": 9, "modify": 20, "delete": 0, "send": 3, "recipients": "unlimited"},
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(field, value)| assert_eq!(&kept[field], value, "{field}"));
    helper.refused("reply $TRAP --body x", "recipient");
    helper.ok("reply $TICKET --body x");
    manager.refused("modify $BILL --remove-label STARRED", "label");
    office.with_handle("manager/gone").refused(SEND, "revoked");
    manager.manage("revoke --all").ok();
    assert_eq!(manager.left("send"), 7);
}

#[test]
fn a_format_1_ledger_keeps_its_messages_and_tasks() {
    let office = with_old_ledger();
    let (manager, peer) = (office.with_handle("manager"), office.with_handle("peer"));
    let items = peer.ok("agent-inbox")["items"].take();
    assert_eq!(column(&items, "kind"), ["notify", "consult", "task"]);
    peer.ok(&format!("agent-accept {}", items[2]["id"]));
    peer.ok(&format!("count --task {}", items[2]["id"]));
    peer.ok(&format!("agent-answer {} Yes", items[1]["id"]));
    assert_eq!(column(&manager.ok("agent-inbox")["items"], "text"), ["Earlier answer", "Yes"]);
}

#[test]
fn a_format_1_ledger_keeps_a_pending_request_of_each_kind() {
    let office = with_old_ledger();
    office.socket();
    let requests = office.manage("requests").ok()["requests"].take();
    assert_eq!(requests.as_array().unwrap().len(), 14);
    for request in requests.as_array().unwrap() {
        let approval = office.manage(&format!("approve {}", request["id"]));
        // The messages, drafts and labels of that time are not in this mailbox.
        match request["reason"].as_str().unwrap() {
            "stale" => approval.fails(2, "stale"),
            _ => approval.ok(),
        };
    }
    assert_eq!(office.gmail.sent()[0].recipients, ["outsider@example.net"]);
}

#[test]
fn a_newer_or_damaged_ledger_is_refused_and_left_alone() {
    const PAGE: usize = 4_096;
    let office = with_old_ledger();
    let path = office.home.join("ledger.sqlite");
    let sound = fs::read(&path).unwrap();
    let altered = |start: usize, bytes: &[u8]| {
        [&sound[..start], bytes, &sound[start + bytes.len()..]].concat()
    };
    for (content, words) in [
        (altered(60, &[0, 0, 0, 99]), "newer"),
        (b"This is no database, whatever its name says.".repeat(9), "damaged"),
        (sound[..sound.len() / 2].to_vec(), "damaged"),
        (altered(sound.len() - PAGE, &[0xff; PAGE]), "damaged"),
    ] {
        fs::write(&path, &content).unwrap();
        let refusal = office.manage("grant --role readonly --to a").fails(8, "unavailable");
        assert!(refusal["message"].as_str().unwrap().contains(words), "{refusal}");
        assert!(fs::read(&path).unwrap() == content);
    }
    fs::write(&path, sound).unwrap();
    office.with_handle("manager").ok("count");
}
