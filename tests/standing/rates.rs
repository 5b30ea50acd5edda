//! Budgets over a rolling window.

use crate::clock::{Clock, DAY, HOUR};
use crate::office::{Office, SEND};
use crate::support::{ADMIN, Fault, FaultKind, method, says};

#[test]
fn the_window_rolls_and_the_refusal_says_when() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let agent = office.agent("agent", "--cap send=2/day,send=3/week --expires 30d");
    agent.ok(SEND);
    clock.set(10 * HOUR);
    agent.ok(SEND);
    let retry_after = |line: &str| agent.refused(line, "cap")["retry_after"].as_i64().unwrap();
    assert!((13 * HOUR..=14 * HOUR + 1).contains(&retry_after(&format!("{SEND} --dry-run"))));
    clock.set(10 * HOUR + retry_after(SEND));
    agent.ok(SEND);
    // Both are full now, and the week takes longer.
    assert!((5 * DAY..=6 * DAY + 1).contains(&retry_after(SEND)));
    clock.set(7 * DAY + HOUR);
    assert_eq!(agent.left("send"), 1);
}

#[test]
fn a_rate_replaces_the_default_total_and_a_named_total_holds_too() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let open = office.agent("open", "--cap send=11/hour");
    (0..11).for_each(|_| drop(open.ok(SEND)));
    let manager = office.agent("manager", "--cap send=2/hour,send=3 --depth 1");
    let child = manager.child("child", "--cap send=50/week,send=1");
    child.ok(SEND);
    manager.ok(SEND);
    clock.set(2 * HOUR);
    manager.ok(SEND);
    for spent in [&manager, &child] {
        assert!(spent.refused(SEND, "cap")["retry_after"].is_null());
    }
}

#[test]
fn what_never_fits_is_given_no_time() {
    let office = Office::new();
    let agent = office.agent("agent", "--cap read=2/day");
    let refusal = agent.refused("list", "cap");
    says(&refusal, "never fits");
    assert!(refusal["retry_after"].is_null());
    assert_eq!(agent.listed("--max 2").len(), 2);
    assert_eq!(agent.ok("archive $BILL --dry-run")["sample"].as_array().unwrap().len(), 0);
}

#[test]
fn fifty_clients_of_one_tree_racing_on_five_a_day_send_five() {
    let office = Office::new();
    let manager = office.standing("cap = 'send=5/day'\ndepth = 2");
    let mut agents: Vec<_> =
        (0..7).map(|number| manager.child(&format!("c{number}"), "--depth 1")).collect();
    let grandchildren: Vec<_> =
        agents.iter().map(|child| child.child("below", "--cap send=5/day")).collect();
    let (_run, runner) = office.lasting_run("--as bot");
    agents.extend(grandchildren.into_iter().chain([manager, runner]));
    let racing: Vec<_> =
        agents.iter().cycle().take(50).map(|it| it.call(ADMIN.executable, SEND).spawn()).collect();
    let (sent, refused): (Vec<_>, Vec<_>) =
        racing.into_iter().map(|it| it.wait()).partition(|it| it.code == Some(0));
    assert_eq!((sent.len(), office.gmail.sent().len()), (5, 5));
    assert!(
        refused.iter().all(|run| run.fails(6, "grant")["retry_after"].as_i64() > Some(23 * HOUR))
    );
    // Nor does ending those that spent it give it back.
    office.manage("revoke bot/c0").ok();
    office.kill_broker();
    agents[1].refused(SEND, "cap");
}

#[test]
fn a_clock_that_jumps_back_gives_no_budget() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let agent = office.standing("cap = 'send=3/day'");
    agent.ok(SEND);
    clock.set(-40 * DAY);
    office.kill_broker();
    agent.ok(SEND);
    agent.ok(SEND);
    agent.refused(SEND, "cap");
    clock.set(-80 * DAY);
    agent.refused(SEND, "cap");
    // What was sent meanwhile was sent today.
    clock.set(60);
    agent.refused(SEND, "cap");
    clock.set(DAY + HOUR);
    assert_eq!(agent.left("send"), 3);
}

#[test]
fn a_clock_that_was_once_far_ahead_neither_frees_a_window_nor_stops_it() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let agent = office.standing("cap = 'send=3/day'");
    (0..3).for_each(|_| drop(agent.ok(SEND)));
    clock.set(900 * DAY);
    office.kill_broker();
    agent.ok(SEND);
    clock.set(0);
    agent.refused(SEND, "cap");
    for day in 1..3 {
        clock.set(day * (DAY + HOUR));
        (0..2).for_each(|_| drop(agent.ok(SEND)));
        agent.refused(SEND, "cap");
    }
}

#[test]
fn what_gmail_surely_did_not_do_goes_back_into_the_window() {
    let office = Office::new();
    let agent = office.standing("cap = 'send=2/day'");
    let failing = |kind| {
        office.gmail.inject(Fault::new(kind).method(method("messages.send")).times(1));
        agent.run(SEND).code
    };
    assert_ne!(failing(FaultKind::DailyLimit), Some(0));
    assert_eq!(agent.left("send"), 2);
    assert_eq!(failing(FaultKind::DropAfter), Some(9));
    assert_eq!(agent.left("send"), 1);
}

#[test]
fn a_message_that_is_as_wanted_already_costs_nothing() {
    let office = Office::new();
    for (name, cap) in [("rated", "modify=2/day"), ("total", "modify=2")] {
        let agent = office.agent(name, &format!("--cap {cap}"));
        office.command(ADMIN.executable, "mark-unread $TICKET").run().ok();
        let read = agent.ok("mark-read $TICKET $TRAP $BILL");
        assert_eq!((&read["counts"]["done"], agent.left("modify")), (&3.into(), 1));
        agent.refused("mark-unread $TRAP $BILL", "cap");
        agent.ok("mark-read $TICKET $TRAP $BILL");
        assert_eq!(agent.left("modify"), 1);
    }
}

#[test]
fn a_request_and_the_retry_of_a_refused_send_go_out_once_under_one_key() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let agent = office.standing("cap = 'send=1/hour'");
    agent.ok(SEND);
    let [first, second] = ["a", "b"].map(|key| format!("{SEND} --idempotency-key {key}"));
    agent.refused(&first, "cap");
    let requests = [&first, &second].map(|line| agent.request(line));
    office.manage(&format!("approve {}", requests[0])).ok();
    clock.set(2 * HOUR);
    assert_eq!(office.unchanged_by(|| agent.ok(&first))["replayed"], true);
    agent.ok(&second);
    let approved = office.unchanged_by(|| office.manage(&format!("approve {}", requests[1])).ok());
    assert_eq!(approved["result"]["replayed"], true);
}

#[test]
fn a_request_whose_key_the_asker_has_used_since_sends_nothing() {
    let office = Office::new();
    let agent = office.standing("");
    let approve = |id: &str| office.unchanged_by(|| office.manage(&format!("approve {id}")));
    let state = |id: &str| agent.ok(&format!("request-status {id}"))["state"].take();

    let reworded = agent.request(&format!("{SEND} --body One --idempotency-key a"));
    agent.ok(&format!("{SEND} --body Two --idempotency-key a"));
    approve(&reworded).fails(2, "key_conflict");
    assert_eq!(state(&reworded), "stale");

    let line = format!("draft-send {} --idempotency-key b", agent.draft("--to a@example.org"));
    let sent = agent.request(&line);
    agent.ok(&line);
    assert_eq!(approve(&sent).ok()["result"]["replayed"], true);

    let line = format!("{SEND} --idempotency-key c");
    let unsure = agent.request(&line);
    office.gmail.inject(Fault::new(FaultKind::DropAfter).method(method("messages.send")).times(1));
    agent.run(&line).fails(9, "outcome_unknown");
    approve(&unsure).fails(9, "outcome_unknown");
    assert_eq!(state(&unsure), "approved");
}
