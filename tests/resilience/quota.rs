//! What commands cost, by the emulator's own count, and how they share a quota.

use std::time::Duration;

use gmail_roles_emulator::Quota;

use crate::common::*;
use crate::support::{ADMIN, MODIFY, READONLY, Role, World};

/// Also checks that the command reported what it was charged.
#[track_caller]
fn cost(world: &World, role: Role, line: &str) -> u64 {
    world.gmail.clear_requests();
    let reported = world.exec(role, line).ok()["quota_units"].clone();
    assert_eq!(reported, world.gmail.units_spent(), "{line}");
    world.gmail.units_spent()
}

#[test]
fn listing_again_costs_at_most_40_units() {
    let (world, ids) = inbox(150);
    assert!(cost(&world, READONLY, "list --max 100") <= 2_010);
    ids[..5].iter().for_each(|id| world.gmail.relabel(id, &["STARRED"], &[]).unwrap());
    world.receive(&["INBOX"]);
    assert!(cost(&world, READONLY, "list --max 100") <= 40);
    assert_eq!(world.exec(READONLY, "list --max 100").text().matches("STARRED").count(), 5);
}

#[test]
fn reading_again_costs_at_most_5_units() {
    let (world, ids) = inbox(3);
    assert!(cost(&world, READONLY, &format!("read {}", ids[0])) >= 60);
    assert!(cost(&world, READONLY, &format!("read {}", ids[0])) <= 5);
}

#[test]
fn archiving_5000_costs_at_most_1000_units_and_no_get() {
    let (world, _) = inbox(5_000);
    assert!(cost(&world, MODIFY, "archive --query in:inbox --max 5000") <= 1_000);
    assert_eq!(world.calls("messages.get"), 0);
    assert_eq!(world.gmail.search("in:inbox").unwrap().len(), 0);
    assert_eq!(world.log()[0]["count"], 5_000);
}

#[test]
fn every_command_reports_what_it_was_charged() {
    let (world, ids) = inbox(20);
    let draft = || world.gmail.create_draft("To: lena@example.org\r\n\r\nHi").unwrap();
    let (first, second) = (draft(), draft());
    world.fault("too-many-concurrent,probability=0.1,seed=1");
    let lines = "list; list --threads; count; read ID; thread ID; attachment ID --out a; export --out e; changes;
        labels --counts; drafts; draft-read FIRST; profile; archive ID; mark-read --query in:inbox --max 99 --dry-run;
        mark-read --query in:inbox --max 99; mark-unread ID --thread; label-create A; label-create A; label-rename A B;
        modify ID --add-label B; label-delete B; draft --reply ID --body Yes; draft-update FIRST --body No;
        draft-send FIRST; draft-delete SECOND; reply ID --body Yes; forward ID --to omar@example.org; spam ID; trash ID;
        untrash ID; delete ID";
    for line in
        lines.replace("FIRST", &first).replace("SECOND", &second).replace("ID", &ids[0]).split(';')
    {
        assert!(cost(&world, ADMIN, line) > 0);
    }
}

#[test]
fn independent_calls_go_out_side_by_side() {
    let (world, _) = inbox(60);
    world.exec(READONLY, "list --max 1").ok();
    world.fault("hold-before,always");
    let running = world.start(READONLY, "list --max 60");
    world.gmail.wait_until_held(3).unwrap();
    world.gmail.release();
    world.gmail.wait_until_held(20).unwrap();
    assert_eq!(world.calls("messages.get"), 1 + 20);
    world.gmail.clear_faults();
    running.wait().ok();
    assert_eq!(world.gmail.peak_concurrency(), 20);
}

#[test]
fn processes_of_several_roles_share_a_short_quota_and_none_fails() {
    let (world, ids) = inbox(25);
    world.gmail.set_quota(Some(Quota { units: 1_000, window: Duration::from_secs(2) }));
    world.gmail.set_concurrency(Some(20));
    each([READONLY, MODIFY].repeat(4), |role| {
        assert_eq!(column(&world.exec(role, "list --no-cache").ok()["messages"], "id"), ids);
    });
    assert!(world.gmail.requests().iter().any(|request| request.status == 403));
}

#[test]
fn one_refusal_for_quota_holds_back_the_other_roles_of_that_account() {
    let (world, _) = inbox(1);
    let note = world.home.join("cache/default/slow-down");
    world.exec(READONLY, "count").ok();
    assert!(!note.exists());
    world.fault("quota");
    let refused = world.start_held("hold-before,skip=1", MODIFY, "count");
    assert!(note.exists());

    // The note as it is late in a shortage, when a pause is long.
    let now = jiff::Timestamp::now().as_millisecond();
    std::fs::write(&note, format!("1 {now} {}\n", now + 2_000)).unwrap();
    world.exec(READONLY, "count").ok();
    assert!(jiff::Timestamp::now().as_millisecond() >= now + 2_000);
    world.gmail.release();
    refused.wait().ok();
    assert!(!note.exists());
}

#[test]
fn a_shortage_longer_than_a_window_is_exit_7() {
    let (world, _) = inbox(1);
    world.exec(READONLY, "count").ok();
    // As another process leaves it after 62 seconds of refusals.
    let now = jiff::Timestamp::now().as_millisecond();
    std::fs::write(
        world.home.join("cache/default/slow-down"),
        format!("1 {} {now}\n", now - 62_000),
    )
    .unwrap();
    world.fault("quota,always");
    assert_eq!(world.exec(READONLY, "count").fails(7, "rate_limited")["retry_after"], 60);
    world.gmail.clear_faults();
    world.exec(READONLY, "count").ok();
}

#[test]
fn when_quota_is_short_agents_hold_back_until_the_owners_undo_is_through() {
    let (world, _) = inbox(3);
    world.exec(MODIFY, "archive --query in:inbox --max 3").ok();
    world.gmail.clear_requests();
    world.fault("quota");
    world.fault("hold-before,method=history.list");
    let undo = world.program(crate::support::OWNER, &["--json", "undo", "--since", "1h"]).spawn();
    world.gmail.wait_until_held(1).unwrap();
    let counting = world.call(READONLY, &["count", "in:inbox"]).spawn();
    std::thread::sleep(Duration::from_millis(500));
    world.gmail.release();
    assert_eq!(undo.wait().ok()["counts"]["restored"], 3);
    assert_eq!(counting.wait().ok()["count"], 3);
    assert!(!world.home.join("cache/default/owner-first").exists());
}
