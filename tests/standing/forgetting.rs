//! `forget` and `retention` take text off the disk, and leave ids, counts and keys.

use serde_json::json;

use crate::clock::{Clock, DAY};
use crate::office::{Agent, Office};
use crate::setting::{bot, files_with, has_line};
use crate::support::{ADMIN, Fault, FaultKind, by_route, eventually, letter, log_in, method};

const KEYED: &str = "send --to zq-keyed@example.org --cc zq-copy@example.org --subject Zq-digest --idempotency-key one";

/// Leaves text that starts with `zq-` in every place that keeps any, and archives `$BILL`.
fn work(office: &Office, agent: &Agent<'_>) {
    let id =
        office.gmail.deliver(letter("zq-sender@example.org", "Zq-subject", "Zq-body"), &["INBOX"]);
    agent.ok(&format!("read {id}"));
    agent.ok(&format!("reply {id} --body Zq-answer"));
    agent.ok(KEYED);
    agent.ok("count from:zq-query@example.org");
    agent.ok("archive $BILL");
    let draft = agent.draft(
        "--to zq-draft@example.org --subject Zq-first --body Zq-words --idempotency-key two",
    );
    agent.ok(&format!("draft-update {draft} --subject Zq-second"));
    let child = agent.child("child", "--commands list --recipient zq-limit@example.org");
    child.refused("send --to zq-refused@example.org --subject Zq-refused", "command");
    let [approved, denied, read, _waits] = [
        &format!("forward {id} --to zq-asked@example.org"),
        "send --to zq-no@example.org --body Zq",
        &format!("read {id}"),
        "send --to zq-waits@example.org --body Zq",
    ]
    .map(|line| child.ok(&format!("request --reason Zq-reason -- {line}"))["request"].take());
    office.manage(&format!("approve {approved} {read}")).ok();
    office.manage(&format!("deny {denied} --reason Zq-denial")).ok();
    agent.child("gone", "--recipient zq-gone@example.org");
    agent.child("peer", "");
    agent.ok("agent-consult bot/peer Zq-question");
    agent.manage("revoke bot/gone").ok();
    // Enough for pages to split, which leaves copies behind.
    (0..40)
        .for_each(|number| drop(agent.ok(&format!("count zq-{}", number.to_string().repeat(100)))));
    assert!(files_with(&office.home, "zq-").len() >= by_route(3, 2));
}

#[test]
fn after_forget_no_subject_or_address_is_in_the_bytes_and_undo_and_keys_still_work() {
    let office = Office::new();
    let agent = office.standing("depth = 1");
    work(&office, &agent);
    let (first, before) = (agent.ok(KEYED), office.log(""));
    let forgotten = office.manage("forget --before 2999-01-01").ok();
    assert!(has_line(&forgotten["warnings"], "expired with their plans: 1"));
    // A live grant keeps its limits.
    assert!(!files_with(&office.home, "zq-limit").is_empty());
    office.manage("revoke bot/child").ok();
    office.manage("forget --account default").ok();
    assert_eq!(files_with(&office.home, "zq-"), [""; 0]);

    let kept = |entries: &[serde_json::Value]| {
        entries
            .iter()
            .map(|it| json!([it["op"], it["command"], it["count"], it["id"]]))
            .collect::<Vec<_>>()
    };
    assert_eq!(kept(&office.log("")), kept(&before));
    assert_eq!(office.last_entry("--command reply")["ids"].as_array().unwrap().len(), 1);
    let replay = office.unchanged_by(|| agent.ok(KEYED));
    assert_eq!(
        (&replay["replayed"], &replay["id"], &replay["to"]),
        (&json!(true), &first["id"], &json!([]))
    );
    agent.run(&format!("{KEYED} --body Other")).fails(2, "key_conflict");
    let undone = office.manage("undo --grant bot").ok();
    assert!(
        office.has_label("$BILL", "INBOX")
            && undone["not_undone"].to_string().contains("forgotten")
    );
}

#[test]
fn a_key_whose_outcome_is_unknown_stays_so() {
    let office = Office::new();
    let agent = office.standing("");
    office.gmail.inject(Fault::new(FaultKind::DropAfter).method(method("messages.send")).times(1));
    agent.run(KEYED).fails(9, "outcome_unknown");
    office.manage("forget --account default").ok();
    assert_eq!(files_with(&office.home, "zq-"), [""; 0]);
    office.unchanged_by(|| agent.run(KEYED)).fails(9, "outcome_unknown");
}

#[test]
fn forget_reaches_only_the_time_or_the_account_that_it_is_given() {
    let office = Office::new();
    log_in(&office.gmail, &office.home, "work");
    let send = |account: &str, subject: &str| {
        let line = format!("send --account {account} --to ann@example.org --subject {subject}");
        office.command(ADMIN.executable, &line).run().ok();
    };
    let is_kept = |subject| !files_with(&office.home, subject).is_empty();
    send("default", "Zq-old");
    let between = jiff::Timestamp::now() + jiff::SignedDuration::from_millis(1);
    send("default", "Zq-new");
    send("work", "Zq-work");
    office.manage("forget --account wrok").fails(5, "not_found");
    office.manage("forget").fails(2, "usage");
    assert_eq!(office.manage(&format!("forget --before {between}")).ok()["entries"], 1);
    assert_eq!(["Zq-old", "Zq-new", "Zq-work"].map(is_kept), [false, true, true]);

    let logout = |options| {
        office.manage(&format!("logout --account work {options}")).ok()["warnings"].take()
    };
    assert_eq!(logout("--role readonly"), json!([]));
    assert!(has_line(&logout("--role modify_no_delete,admin"), "forget --account work"));
    office.manage("forget --account work").ok();
    assert_eq!(["Zq-new", "Zq-work"].map(is_kept), [true, false]);
}

#[test]
fn retention_forgets_daily_and_at_the_start_and_without_it_only_cached_mail_goes() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let agent = office.standing("");
    let is_kept = |text| !files_with(&office.home, text).is_empty();
    let id = office.gmail.deliver(letter("ann@example.org", "Zq-cached", ""), &["INBOX"]);
    agent.ok(&format!("read {id}"));
    agent.ok("count zq-first");
    clock.set(29 * DAY);
    office.kill_broker();
    agent.ok("count zq-second");
    // The route mcp has no cache.
    assert_eq!(is_kept("Zq-cached"), by_route(true, false));
    clock.set(400 * DAY);
    eventually("the cache has expired", || !is_kept("Zq-cached"));
    assert!(is_kept("zq-first"));

    agent.ok("count zq-third");
    office.try_apply(&format!("retention = '390d'\n{}", bot("")), "").ok();
    eventually("it holds at once", || !is_kept("zq-first"));
    assert!(is_kept("zq-second"));
    clock.set(420 * DAY);
    eventually("it holds daily", || !is_kept("zq-second"));
    office.kill_broker();
    assert!(is_kept("zq-third"));
    clock.set(791 * DAY);
    office.socket();
    assert!(!is_kept("zq-third"));
}

#[test]
fn retention_spares_a_request_that_waits_and_no_cache_without_a_date() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let request = office.standing("").request("archive $BILL");
    let undated = office.home.join("cache/old/mail");
    std::fs::create_dir_all(&undated).unwrap();
    std::fs::write(undated.join("readonly-1-0.sqlite"), "Zq-cached").unwrap();
    clock.set(DAY / 2);
    office.try_apply(&format!("retention = '1h'\n{}", bot("")), "").ok();
    office.kill_broker();
    office.socket();
    assert_eq!(files_with(&office.home, "zq-"), [""; 0]);
    office.manage(&format!("approve {request}")).ok();
}
