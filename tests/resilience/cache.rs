//! The cache: never stale, never an error, and gone when the mail is.

use std::path::PathBuf;

use serde_json::Value;

use crate::common::*;
use crate::support::{ADMIN, MODIFY, Options, READONLY, ROLES, Run, World, letter};

fn cache_files(world: &World) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(world.home.join("cache/default/mail"));
    entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn cache_holds(world: &World, text: &str) -> bool {
    cache_files(world)
        .iter()
        .any(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text))
}

/// All that a command said, but for what it cost.
fn answer(run: &Run) -> (Option<i32>, Value, &str) {
    let mut result: Value = serde_json::from_str(&run.stdout).unwrap_or_default();
    result.as_object_mut().map(|fields| fields.remove("quota_units"));
    (run.code, result, &run.stderr)
}

fn change_outside(world: &World, ids: &mut Vec<String>, dice: &mut fastrand::Rng) {
    let id = dice.choice(&*ids).unwrap().clone();
    let label = dice.choice(["INBOX", "UNREAD", "STARRED", "TRASH", "Bills", "Later"]).unwrap();
    // A change to a message or label that has gone fails, and is then no change.
    let _ = match dice.u8(..20) {
        0..7 => world.gmail.relabel(&id, &[label], &[]),
        7..13 => world.gmail.relabel(&id, &[], &[label]),
        13 => world.gmail.delete(&id),
        14 => world.gmail.delete_label("Later"),
        15 => world.gmail.rename_label("Bills", &format!("Bills {}", dice.u16(..))),
        16 => return world.gmail.expire_history(),
        _ => {
            let reply = "References: <generated-0@example.net>\r\n".to_owned()
                + &letter("a@example.org", "Re: Budget review 0", "Yes");
            return ids.push(world.gmail.deliver(reply, &["INBOX"]));
        }
    };
}

#[test]
fn cached_and_uncached_answers_are_the_same_whatever_happens_outside() {
    each(1..=3, |seed| {
        let ((world, mut ids), mut dice) = (inbox(10), fastrand::Rng::with_seed(seed));
        let (root, mut saved) = (ids[9].clone(), 0);
        for round in 0..30 {
            for _ in 0..dice.u8(..5) {
                change_outside(&world, &mut ids, &mut dice);
            }
            match round {
                10 => world.gmail.expire_history(),
                15 => world.fault("page-size=4"),
                20 => world.gmail.write_credentials(&world.home, "default").unwrap(),
                _ => {}
            }
            let id = dice.choice(&ids).unwrap();
            let reads = [
                "list --include-spam-trash",
                "list in:inbox",
                "list --threads",
                &format!("read {id}"),
                &format!("read {id} {root}"),
                &format!("thread {root}"),
            ];
            let line = dice.choice(reads).unwrap();
            let start = world.gmail.units_spent() as i64;
            let cached = world.exec(READONLY, line);
            let middle = world.gmail.units_spent() as i64;
            let uncached = world.exec(READONLY, &format!("{line} --no-cache"));
            assert_eq!(answer(&cached), answer(&uncached), "round {round}: {line}");
            saved += (world.gmail.units_spent() as i64 - middle) - (middle - start);
        }
        assert!(saved > 0, "the cache was never used");
    });
}

#[test]
fn labels_are_current_when_history_fails() {
    each(["stale-history", "server-error-before,method=history.list,always"], |fault| {
        let (world, ids) = inbox(3);
        world.exec(READONLY, "list").ok();
        world.gmail.relabel(&ids[0], &["STARRED"], &[]).unwrap();
        world.fault(fault);
        for _ in 0..2 {
            assert!(
                world.exec(READONLY, "list").ok()["messages"][0]["labels"]
                    .to_string()
                    .contains("STARRED")
            );
            world.gmail.clear_faults();
        }
    });
}

#[test]
fn a_reply_that_was_overtaken_does_not_put_old_labels_in_the_cache() {
    let (world, ids) = inbox(2);
    let read = format!("read {}", ids[0]);
    let slow = world.start_held("hold-after,method=messages.get", READONLY, &read);
    world.gmail.relabel(&ids[0], &["STARRED"], &[]).unwrap();
    world.exec(READONLY, "list").ok();
    world.gmail.release();
    slow.wait().ok();
    assert!(
        world.exec(READONLY, &read).ok()["messages"][0]["labels"].to_string().contains("STARRED")
    );
}

#[test]
fn a_login_to_another_mailbox_sees_nothing_of_the_last() {
    let (world, other) = (World::direct(Options::empty()), World::direct(Options::empty()));
    let id = world.gmail.deliver(letter("a@example.org", "First mailbox", "Hi"), &["INBOX"]);
    world.exec(READONLY, &format!("read {id}")).ok();
    other.gmail.deliver(letter("a@example.org", "Second mailbox", "Hi"), &["INBOX"]);
    other.gmail.write_credentials(&world.home, "default").unwrap();
    assert_eq!(
        column(&world.exec(READONLY, "list").ok()["messages"], "subject"),
        ["Second mailbox"]
    );
    assert!(!cache_holds(&world, "First mailbox"));
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    each(["emptied", "overwritten", "cut short", "pages lost", "label altered"], |damage| {
        let world = World::direct(Options::generated(20));
        let first = world.exec(READONLY, "list");
        for path in cache_files(&world) {
            let mut bytes = std::fs::read(&path).unwrap();
            let half = bytes.len() / 2;
            match damage {
                "emptied" => bytes.clear(),
                "overwritten" => bytes.fill(b'x'),
                "cut short" => bytes.truncate(half),
                "pages lost" => bytes[half..].fill(0),
                _ => (0..bytes.len()).for_each(|at| {
                    if bytes[at..].starts_with(b" INBOX") {
                        bytes[at + 2] = b'M';
                    }
                }),
            }
            std::fs::write(path, bytes).unwrap();
        }
        for _ in 0..2 {
            assert_eq!(answer(&world.exec(READONLY, "list")), answer(&first));
        }
        assert_eq!(world.exec(READONLY, "list").ok()["quota_units"], 8);
    });
}

#[test]
fn delete_and_logout_purge_the_cache_of_every_role() {
    let world = World::direct(Options::empty());
    let read_by_all = || {
        let id = world.gmail.deliver(letter("a@example.org", "Test results", "Hi"), &["INBOX"]);
        ROLES.iter().for_each(|role| drop(world.exec(*role, &format!("read {id}")).ok()));
        assert!(cache_holds(&world, "Test results"));
        id
    };
    world.exec(ADMIN, &format!("delete {}", read_by_all())).ok();
    assert!(!cache_holds(&world, "Test results"));
    read_by_all();
    world.owner(&["logout", "--role", MODIFY.name]).ok();
    assert!(!cache_holds(&world, "Test results"));
}

#[test]
fn no_cache_stores_nothing() {
    let (world, _) = inbox(3);
    world.exec(READONLY, "list --no-cache").ok();
    assert_eq!(cache_files(&world).len(), 0);
}
