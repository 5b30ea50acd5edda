//! The journal's file and `log`.

use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::json;

use crate::common::*;
use crate::support::{ADMIN, MODIFY, Options, READONLY, Run, World};

fn path(world: &World) -> PathBuf {
    world.home.join("journal.sqlite")
}

/// A journal with one entry, and the id of a message that is still in the inbox.
fn in_use() -> (World, String) {
    let world = World::direct(Options::empty());
    world.exec(MODIFY, "label-create First").ok();
    let id = world.receive(&["INBOX"]);
    world.gmail.clear_requests();
    (world, id)
}

/// `run` takes a command line of the modify role.
fn assert_only_writes_stop(
    world: &World,
    id: &str,
    exit: (i32, &str),
    remedy: &str,
    run: impl Fn(&str) -> Run + Sync,
) {
    each([SEND, &format!("archive {id}")], |line| {
        let error = run(line).fails(exit.0, exit.1);
        let message = error["message"].as_str().unwrap();
        assert!(message.contains("journal.sqlite") && message.contains(remedy), "{message}");
    });
    assert_eq!(world.gmail.requests(), []);
    assert_eq!(column(&run("list").ok()["messages"], "id"), [id]);
}

#[test]
fn log_shows_each_write_and_no_body() {
    let (world, ids) = inbox(3);
    let archived = world.exec(MODIFY, &format!("archive {} {}", ids[0], ids[1])).ok();
    let sent = world
        .exec(ADMIN, "send --to lena@example.org --bcc omar@example.org --body Confidential")
        .ok();
    let log = world.log();
    let brief: Vec<_> = log
        .iter()
        .map(|it| json!([it["op"], it["role"], it["command"], it["status"], it["count"]]))
        .collect();
    assert_eq!(
        brief,
        [
            json!([archived["op"], MODIFY.name, "archive", "ok", 2]),
            json!([sent["op"], "admin", "send", "ok", 1])
        ]
    );
    log[0]["time"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let in_full = |index: usize| {
        world.owner(&["log", log[index]["op"].as_str().unwrap()]).ok()["entries"][0].clone()
    };
    assert_eq!(in_full(0)["ids"], json!([ids[1], ids[0]]));
    assert_eq!(column(&in_full(1)["bcc"], "email"), ["omar@example.org"]);
    assert_eq!(world.owner(&["log", "--since", "2999-01-01T00:00:00Z"]).ok()["entries"], json!([]));
    for file in ["journal.sqlite", "journal.sqlite-wal"] {
        let bytes = std::fs::read(world.home.join(file)).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("Confidential"));
    }
}

#[test]
fn many_processes_start_one_journal() {
    let (world, ids) = inbox(12);
    each(&ids, |id| drop(world.exec(MODIFY, &format!("archive {id}")).ok()));
    assert_eq!(column(&world.log().into(), "status"), ["ok"; 12]);
}

#[test]
fn a_full_disk_stops_writes() {
    let (world, id) = in_use();
    let before = std::fs::read(path(&world)).unwrap();
    // With a file size limit of nothing, every write to a file fails.
    let without_room = |line: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {line}");
        world.program("sh", &["-c", &script, MODIFY.executable]).run()
    };
    assert_only_writes_stop(&world, &id, (1, "internal"), "disk space", without_room);
    assert_eq!(std::fs::read(path(&world)).unwrap(), before);
    world.exec(MODIFY, SEND).ok();
}

#[test]
fn a_locked_journal_stops_writes() {
    let (world, id) = in_use();
    let holder = Connection::open(path(&world)).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_only_writes_stop(&world, &id, (8, "unavailable"), "locked", |line| {
        world.exec(MODIFY, line)
    });
    drop(holder);
    assert_eq!(world.log().len(), 1);
    world.exec(MODIFY, SEND).ok();
}

#[test]
fn a_corrupt_or_newer_journal_stops_writes_and_is_left_as_it_is() {
    each(["overwritten", "cut short", "newer"], |damage| {
        let (world, id) = in_use();
        let sound = std::fs::read(path(&world)).unwrap();
        match damage {
            "overwritten" => std::fs::write(path(&world), "not a database".repeat(500)).unwrap(),
            "cut short" => std::fs::write(path(&world), &sound[..5_000]).unwrap(),
            _ => Connection::open(path(&world))
                .unwrap()
                .pragma_update(None, "user_version", 99)
                .unwrap(),
        }
        let before = std::fs::read(path(&world)).unwrap();
        let remedy = if damage == "newer" { "upgrade" } else { "backup" };
        assert_only_writes_stop(&world, &id, (1, "internal"), remedy, |line| {
            world.exec(MODIFY, line)
        });
        world.owner(&["log"]).fails(1, "internal");
        world.owner(&["undo", "op-1"]).fails(1, "internal");
        world.owner(&["pause"]).ok();
        world.owner(&["resume"]).ok();
        assert_eq!(std::fs::read(path(&world)).unwrap(), before);
        std::fs::write(path(&world), sound).unwrap();
        world.exec(MODIFY, SEND).ok();
    });
}

#[test]
fn damage_past_the_first_page_stops_a_write_too() {
    let (world, id) = in_use();
    let mut bytes = std::fs::read(path(&world)).unwrap();
    bytes[4_096..].fill(0xA5);
    std::fs::write(path(&world), &bytes).unwrap();
    assert_only_writes_stop(&world, &id, (1, "internal"), "backup", |line| {
        world.exec(MODIFY, line)
    });
    assert_eq!(std::fs::read(path(&world)).unwrap(), bytes);
}

/// The fixture is frozen: a release that fails here has lost its users' journals.
#[test]
fn a_journal_of_format_1_opens_whole_and_is_undone() {
    let world = World::direct(Options::empty());
    let label = world.gmail.create_label("Renamed");
    let (archived, trashed) = (world.receive(&["UNREAD"]), world.receive(&["TRASH"]));
    let draft = world.gmail.create_draft("To: lena@example.org\r\n\r\nRewritten").unwrap();
    let draft_message = world.gmail.snapshot().drafts[&draft].clone();
    let values = [
        ("@LABEL@", &label),
        ("@ARCHIVED@", &archived),
        ("@TRASHED@", &trashed),
        ("@DRAFT@", &draft),
        ("@DRAFT_MESSAGE@", &draft_message),
    ];
    let sql = values
        .iter()
        .fold(include_str!("journal-1.sql").to_owned(), |sql, (name, id)| sql.replace(name, id));
    Connection::open(path(&world)).unwrap().execute_batch(&sql).unwrap();

    let log = world.log().into();
    assert_eq!(
        column(&log, "command"),
        ["archive", "trash", "label-rename", "draft-update", "send", "send"]
    );
    assert_eq!(column(&log, "status"), ["ok", "started", "ok", "ok", "ok", "outcome_unknown"]);
    assert_eq!(
        column(&world.owner(&["log", "--grant", "lead"]).ok()["entries"], "grant"),
        ["lead/triage"]
    );
    let replay = world.exec(MODIFY, &format!("{SEND} --idempotency-key settled")).ok();
    assert!(replay["replayed"] == true && replay["op"] == "op-5");
    world.exec(MODIFY, &format!("{SEND} --idempotency-key lost")).fails(9, "outcome_unknown");

    let undone = world.owner(&["undo", "--since", "2026-01-01"]).ok();
    assert_eq!(undone["counts"], json!({"restored": 4, "skipped": 0}));
    assert_eq!(column(&undone["not_undone"], "op"), ["op-5", "op-6"]);
    assert_eq!(
        column(&world.exec(READONLY, "list in:inbox").ok()["messages"], "id"),
        [trashed, archived]
    );
    assert_eq!(world.gmail.label_id("Original"), Some(label));
    assert!(world.gmail.raw(&draft).unwrap().ends_with(b"Original"));
    assert_eq!(world.gmail.sent().len(), 0);
}
