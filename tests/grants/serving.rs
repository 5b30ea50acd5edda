//! The broker as a process.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use crate::office::{Office, SEND};
use crate::support::{
    ADMIN, Fault, FaultKind, OWNER, Options, READONLY, World, eventually, letter, log_in,
};
use crate::wire::{Line, request};

fn count_under(world: &World, granted: &Value) -> Value {
    let call = world.program(READONLY.executable, &["count"]);
    let call = call.env("GMAIL_ROLES_GRANT", granted["grant"]["handle"].as_str().unwrap());
    call.env("GMAIL_ROLES_SOCKET", granted["socket"].as_str().unwrap()).run().ok()["count"].take()
}

/// Waits for the running broker to end because of `cause`.
fn ends_after(home: &Path, cause: impl FnOnce()) {
    let lock = File::open(home.join("locks/broker")).unwrap();
    assert!(lock.try_lock().is_err());
    cause();
    eventually("the broker ends", || lock.try_lock().is_ok());
}

#[test]
fn racing_grants_start_one_broker_which_starts_again_and_ends_with_its_folder() {
    let world = World::direct(Options::generated(3));
    let grant = |name| {
        world.program(OWNER, &["--json", "grant", "--role", "readonly", "--to", name]).spawn()
    };
    let granted = ["a", "b", "c", "d"].map(grant).map(|racer| racer.wait().ok());
    assert!(granted.iter().all(|granted| count_under(&world, granted) == 3));

    ends_after(&world.home, || fs::remove_file(granted[0]["socket"].as_str().unwrap()).unwrap());
    assert_eq!(grant("e").wait().ok()["socket"], granted[0]["socket"]);
    assert_eq!(count_under(&world, &granted[0]), 3);
    ends_after(&world.home, || fs::remove_dir_all(&world.home).unwrap());
}

#[test]
fn serve_takes_over_from_a_broker_that_grant_started_but_not_from_another_serve() {
    let world = World::direct(Options::generated(3));
    let granted = world.owner(&["grant", "--role", "readonly", "--to", "a"]).ok();
    world
        .program(OWNER, &["--json", "serve"])
        .env("GMAIL_ROLES_LOG", "verbose")
        .run()
        .fails(2, "usage");
    assert_eq!(count_under(&world, &granted), 3);
    assert_eq!(world.socket(), granted["socket"]);
    assert_eq!(count_under(&world, &granted), 3);
    world.owner(&["serve"]).fails(2, "usage");
    ends_after(&world.home, || world.kill_broker());
}

#[test]
fn a_broker_whose_folder_was_made_anew_leaves_the_next_one_alone() {
    let world = World::direct(Options::generated(3));
    let (grant, mut granted) = (["grant", "--role", "readonly", "--to", "a"], Value::Null);
    world.owner(&grant).ok();
    ends_after(&world.home, || {
        fs::remove_dir_all(&world.home).unwrap();
        log_in(&world.gmail, &world.home, "default");
        granted = world.owner(&grant).ok();
    });
    assert_eq!(count_under(&world, &granted), 3);
}

#[test]
fn a_state_folder_too_deep_for_a_socket_still_serves() {
    let mut world = World::direct(Options::generated(3));
    world.home = world.home.join("deep".repeat(30));
    log_in(&world.gmail, &world.home, "default");
    let granted = world.owner(&["grant", "--role", "readonly", "--to", "a"]).ok();
    assert_eq!(count_under(&world, &granted), 3);
    ends_after(&world.home, || fs::remove_dir_all(&world.home).unwrap());
    fs::remove_dir(Path::new(granted["socket"].as_str().unwrap()).parent().unwrap()).unwrap();
}

#[test]
fn without_a_broker_a_holder_is_told_to_retry_and_starts_none() {
    let office = Office::new();
    let agent = office.agent("agent", "");
    let calls =
        [agent.call(crate::support::ADMIN.executable, SEND), agent.call(OWNER, "--json grants")];
    office.kill_broker();
    for call in calls {
        office.unchanged_by(|| call.run()).fails(8, "unavailable");
    }
    agent.ok(SEND);
}

#[test]
fn the_state_folder_is_private_and_holds_no_handle() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1");
    let child = manager.child("child", "");
    child.ok(&format!("{SEND} --idempotency-key k"));
    let (mut paths, mut files) = (vec![office.home.clone()], 0);
    while let Some(path) = paths.pop() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.is_file() {
            let content = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            assert!(
                [&manager, &child].iter().all(|agent| !content.contains(&agent.handle[5..])),
                "{path:?}"
            );
            files += usize::from(content.contains("manager/child"));
        }
    }
    assert!(files > 0);
}

#[test]
fn a_call_that_a_host_waits_for_gives_up_on_quota_before_the_host_does() {
    let office = Office::new();
    let agent = office.agent("agent", "");
    let count = |waited: u32| {
        let hello =
            json!({"version": 1, "caller": {"handle": agent.handle}, "host_has_waited": waited});
        let bytes = format!("{hello}\n{}\n", request(&["count".into()]));
        office.gmail.inject(Fault::new(FaultKind::Quota));
        Line::open(&office.socket(), bytes.as_bytes()).unwrap().answer().unwrap().outcome
    };
    assert_eq!(count(51).unwrap_err().reason.as_str(), "rate_limited");
    assert!(count(0).is_ok() && count(61).is_ok());
}

#[test]
fn large_replies_take_turns_and_all_arrive() {
    let office = Office::new();
    let raw = letter(
        "a@example.org",
        "Large",
        &"A line of text that is long enough.\r\n".repeat(500_000),
    );
    let (id, agent) = (office.gmail.deliver(&raw, &["INBOX"]), office.agent("agent", ""));
    office.gmail.inject(Fault::new(FaultKind::HoldAfter).method("messages.get").times(6));
    let exports: Vec<_> = (0..6)
        .map(|it| {
            agent.call(ADMIN.executable, &format!("export subject:Large --out mail{it}")).spawn()
        })
        .collect();
    office.gmail.wait_until_held(6).unwrap();
    office.gmail.release();
    for export in exports {
        assert_eq!(export.wait().ok()["files"][0]["size"], office.gmail.raw(&id).unwrap().len());
    }
}

#[test]
fn common_mail_does_not_queue_behind_the_largest() {
    let office = Office::new();
    let deliver = |subject, lines| {
        let body = "A line of text that is long enough.\r\n".repeat(lines);
        office.gmail.deliver(letter("a@example.org", subject, &body), &["INBOX"])
    };
    let (large, _, agent) =
        (deliver("Large", 550_000), deliver("Common", 50_000), office.agent("agent", ""));
    office.gmail.inject(Fault::new(FaultKind::HoldBefore).method("messages.send").always());
    let forward =
        || agent.call(ADMIN.executable, &format!("forward {large} --to a@example.org")).spawn();
    let forwards = [forward(), forward(), forward(), forward()];
    office.gmail.wait_until_held(2).unwrap();
    let before = office.gmail.requests().len();
    agent.ok("export subject:Common --out mail");
    let gets = office.gmail.requests().split_off(before).into_iter();
    assert_eq!(
        gets.filter(|it| it.method == "messages.get" && !it.path.contains(&large)).count(),
        1
    );
    office.gmail.clear_faults();
    forwards.into_iter().for_each(|forward| drop(forward.wait().ok()));
}
