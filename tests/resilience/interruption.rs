//! Ctrl-C, SIGTERM, SIGKILL and a closed pipe.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::json;

use crate::common::*;
use crate::support::{MODIFY, Options, READONLY, World, eventually};

const ARCHIVE: &str = "archive --query in:inbox --max 2000";
const SIGNALS: [Signal; 2] = [Signal::INT, Signal::TERM];

#[test]
fn a_signal_while_planning_changes_nothing() {
    each(SIGNALS, |signal| {
        let (world, _) = inbox(30);
        let before = world.gmail.snapshot();
        let mut running = world.start_held("hold-before,method=messages.list", MODIFY, ARCHIVE);
        running.signal(signal);
        running.wait().fails(8, "interrupted");
        assert_eq!(world.gmail.snapshot(), before);
    });
}

#[test]
fn a_signal_midway_stops_a_bulk_change_which_says_what_was_done() {
    each(SIGNALS, |signal| {
        let (world, _) = inbox(1_700);
        let before = world.gmail.snapshot();
        let mut running = world.start_held(
            "hold-after,method=messages.batchModify,skip=1,always",
            MODIFY,
            ARCHIVE,
        );
        running.signal(signal);
        let (result, error) = running.wait().partial();
        assert_eq!(result["counts"], json!({"done": 500, "not_found": 0, "failed": 1_200}));
        assert_eq!(error["cause"], "interrupted");
        world.gmail.clear_faults();
        assert_eq!(world.undo_all()["counts"]["restored"], 1_000);
        assert_eq!(world.gmail.snapshot(), before);
    });
}

#[test]
fn a_send_in_flight_gets_time_to_finish_and_is_otherwise_unknown() {
    each([true, false], |answered| {
        let world = World::empty();
        let mut running = world.start_held("hold-after,method=messages.send", MODIFY, SEND);
        running.signal(Signal::INT);
        if answered {
            world.gmail.release();
            running.wait().ok();
        } else {
            running.wait().fails(9, "outcome_unknown");
        }
        assert_eq!(world.gmail.sent().len(), 1);
    });
}

#[test]
fn an_interrupted_export_lists_its_files_and_a_second_run_finishes() {
    let (world, ids) = inbox(30);
    let mut running = world.start_held(
        &format!("hold-before,message={}", ids[10]),
        READONLY,
        "export --out mail",
    );
    eventually("ten files are saved", || world.work.join(format!("mail/{}.eml", ids[9])).exists());
    running.signal(Signal::TERM);
    assert_eq!(column(&running.wait().partial().0["files"], "id"), ids[..10]);
    let statuses = column(&world.exec(READONLY, "export --out mail").ok()["files"], "status");
    assert_eq!(statuses, [vec!["exists"; 10], vec!["saved"; 20]].concat());
}

#[test]
fn a_change_that_lands_after_its_process_was_killed_is_undone() {
    let world = World::direct(Options::generated(30));
    let before = world.gmail.snapshot();
    drop(world.start_held("hold-before,method=messages.batchModify", MODIFY, ARCHIVE));
    assert_eq!(world.undo_all()["counts"], json!({"restored": 0, "skipped": 0}));
    world.gmail.release();
    eventually("the change lands", || world.gmail.snapshot() != before);
    assert_eq!(world.log()[0]["status"], "started");
    assert_eq!(world.undo_all()["counts"]["restored"], 30);
    assert_eq!(world.gmail.snapshot(), before);
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (world, ids) = inbox(600);
    let into_closed_pipe = |arguments: &[&str]| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = world
            .call(MODIFY, arguments)
            .command
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{arguments:?}");
    };
    into_closed_pipe(&["list", "--all", "--jsonl"]);
    into_closed_pipe(&["list", "--all", "--ids-only"]);
    into_closed_pipe(&["list"]);
    assert!(world.calls("messages.get") < 300);
    into_closed_pipe(&["archive", &ids[0]]);
    assert!(!world.has(&ids[0], "INBOX"));
    assert_eq!(world.log().last().unwrap()["status"], "ok");
}
