//! Limits on a large mailbox: each shortcut gives what the long way would, and costs little.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::office::{Agent, Office, column};
use crate::support::{ADMIN, Fault, FaultKind, letter};

fn cost<T>(office: &Office, work: impl FnOnce() -> T) -> (T, u64) {
    let before = office.gmail.units_spent();
    (work(), office.gmail.units_spent() - before)
}

fn all(office: &Office, query: &str) -> Vec<String> {
    office.gmail.search(query).unwrap()
}

/// The matches in the threads that have the label, or else in those that lack it.
fn by_thread(office: &Office, query: &str, label: &str, has_it: bool) -> Vec<String> {
    let thread = |id: &String| office.gmail.thread_of(id).unwrap();
    let labelled: BTreeSet<_> =
        all(office, &format!("in:anywhere label:{label}")).iter().map(thread).collect();
    let mut found = all(office, query);
    found.retain(|id| labelled.contains(&thread(id)) == has_it);
    found
}

fn ids(agent: &Agent, options: &str) -> Vec<String> {
    let listed = agent.run(&format!("list --ids-only {options}"));
    listed.text().lines().map(str::to_owned).collect()
}

#[test]
fn a_few_shown_threads_are_found_without_paging_through_the_mailbox() {
    let office = Office::generated(10_000);
    let (mail, replies) = (all(&office, ""), all(&office, "subject:Re"));
    for id in [&mail[3], &mail[4_000], &mail[9_999], &replies[700], &replies[1_500]] {
        office.gmail.relabel(id, &["Cases"], &[]).unwrap();
    }
    office.gmail.relabel(&replies[700], &["TRASH"], &[]).unwrap();
    let agent = office.agent("agent", "--show-label Cases");
    for query in ["", "is:unread", "-is:unread", "subject:Re", "in:anywhere", "nothing-has-this"] {
        let expected = by_thread(&office, query, "Cases", true);
        let (listed, units) = cost(&office, || agent.listed(&format!("-- '{query}'")));
        assert_eq!(listed, expected, "{query}");
        assert!(units <= 400, "{query}: {units}");
        assert_eq!(agent.ok(&format!("count -- '{query}'"))["count"], expected.len(), "{query}");
    }
    let searches =
        || office.gmail.requests().iter().filter(|it| it.method == "messages.list").count();
    office.gmail.clear_requests();
    let expected = by_thread(&office, "", "Cases", true);
    let first = agent.ok("list --max 2");
    assert!(searches() <= 3);
    let rest = agent.listed(&format!("--page {}", first["next_page"]));
    assert_eq!([column(&first["messages"], "id"), rest].concat(), expected);

    // Its own mail is in no shown thread.
    let sent = agent.ok("send --to lena@example.org --subject Hello --body Hi")["id"].take();
    let later = |index: u64| SystemTime::now() + Duration::from_secs(60 + index);
    (0..600).for_each(|it| {
        drop(office.gmail.deliver_at(letter("a@example.org", "New", ""), &[], later(it)))
    });
    assert_eq!(
        json!(agent.listed("")),
        json!([&[sent.as_str().unwrap().to_owned()], &expected[..]].concat())
    );
}

#[test]
fn where_the_seconds_of_shown_mail_do_not_find_it_the_search_goes_on() {
    let office = Office::generated(6_000);
    let read = all(&office, "-is:unread");
    [3_000, 3_500].iter().for_each(|it| office.gmail.relabel(&read[*it], &["Cases"], &[]).unwrap());
    let (agent, expected) = (
        office.agent("agent", "--show-label Cases"),
        by_thread(&office, "-is:unread", "Cases", true),
    );
    office.gmail.inject(Fault::new(FaultKind::EmptyPage).method("messages.list").skip(2).times(2));
    office.gmail.clear_requests();
    assert_eq!(agent.listed("-- -is:unread"), expected);
    assert!(office.gmail.requests().iter().filter(|it| it.method == "messages.list").count() > 8);
}

#[test]
fn a_kept_list_of_hidden_mail_follows_every_change() {
    let office = Office::generated(20_000);
    let agent = office.agent("agent", "--hide-label Newsletters");
    let check = |most: u64| {
        let expected = by_thread(&office, "", "Newsletters", false);
        let (listed, units) = cost(&office, || ids(&agent, "--max 25"));
        assert_eq!(listed, expected[..25]);
        assert!(units <= most, "{units}");
        listed
    };
    let listed = check(100);
    check(20);
    office.gmail.relabel(&listed[0], &["Newsletters"], &[]).unwrap();
    office.gmail.relabel(&all(&office, "label:Newsletters")[2], &[], &["Newsletters"]).unwrap();
    office.gmail.delete(&all(&office, "label:Newsletters")[1]).unwrap();
    office.gmail.deliver(letter("a@example.org", "New", "Text"), &["INBOX", "Newsletters"]);
    let listed = check(20);

    office.gmail.inject(Fault::new(FaultKind::LaggingHistory).always());
    office.gmail.relabel(&listed[0], &["Newsletters"], &[]).unwrap();
    let listed = check(100);
    office.gmail.clear_faults();
    office.gmail.relabel(&listed[0], &["Newsletters"], &[]).unwrap();
    office.gmail.expire_history();
    check(100);
    assert_eq!(agent.ok("count")["count"], by_thread(&office, "", "Newsletters", false).len());
}

#[test]
fn labels_are_judged_again_by_what_was_kept_and_a_change_still_shows() {
    let office = Office::generated(2_000);
    let (hidden, seen) = (all(&office, "label:Bills"), by_thread(&office, "", "Bills", false));
    for index in 0..30 {
        office.gmail.relabel(&seen[index], &[&format!("Seen{index}")], &[]).unwrap();
        office.gmail.relabel(&hidden[index], &[&format!("Hidden{index}")], &[]).unwrap();
        office.gmail.create_label(&format!("Empty{index}"));
    }
    let agent = office.agent("agent", "--hide-label Bills");
    let names =
        || column(&agent.ok("labels")["labels"], "name").into_iter().collect::<BTreeSet<_>>();
    let mut expected = names();
    assert!(
        expected.contains("Seen0") && expected.contains("Empty0") && !expected.contains("Hidden0")
    );
    let (again, units) = cost(&office, names);
    assert_eq!(again, expected);
    assert!(units <= 20, "{units}");

    office.gmail.relabel(&seen[0], &["Bills"], &[]).unwrap();
    office.gmail.relabel(&hidden[40], &["Empty0"], &[]).unwrap();
    office.gmail.relabel(&seen[100], &["Hidden0"], &[]).unwrap();
    expected.retain(|name| name != "Seen0" && name != "Empty0");
    expected.insert("Hidden0".into());
    assert_eq!(names(), expected);
}

#[test]
fn deletions_cost_nothing_for_a_grant_that_does_not_ask_for_them_or_see_them() {
    let office = Office::generated(1_000);
    let limits = ["--hide-label Bills", "--show-label Bills"];
    let [hiding, showing] = [0, 1].map(|it| office.agent(&format!("agent{it}"), limits[it]));
    let cursor = hiding.ok("changes")["cursor"].take();
    all(&office, "label:Newsletters").iter().for_each(|id| office.gmail.delete(id).unwrap());
    let deliver = |labels| office.gmail.deliver(letter("a@example.org", "New", "Text"), labels);
    let (bill, other, gone) = (deliver(&["Bills"]), deliver(&["INBOX"]), deliver(&["INBOX"]));
    office.gmail.relabel(&gone, &["Bills"], &[]).unwrap();
    office.gmail.delete(&gone).unwrap();
    for (agent, options, expected) in [
        (&hiding, "--type added", other),
        (&showing, "--type added", bill.clone()),
        (&showing, "", bill),
    ] {
        let (changes, units) =
            cost(&office, || agent.ok(&format!("changes --since {cursor} {options}")));
        assert_eq!(column(&changes["changes"], "id"), [expected]);
        assert!(units <= 60, "{options}: {units}");
    }
}

#[test]
fn a_count_is_exact_however_mail_is_spread_over_time() {
    let office = Office::generated(6_000);
    let long_ago = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
    let deliver =
        |time| office.gmail.deliver_at(letter("a@example.org", "Old", ""), &["INBOX"], time);
    // Thousands in one second, thousands in an hour, and a few from before Gmail's ids.
    (0..3_000).for_each(|_| drop(deliver(long_ago(1_700_000_000))));
    (0..3_600).for_each(|it| drop(deliver(long_ago(1_600_000_000 + it))));
    (0..5).for_each(|it| drop(deliver(long_ago(it * 100_000_000))));
    office.gmail.set_latency(Duration::from_millis(20));
    for query in ["", "-is:unread", "OR in:inbox"] {
        let (counted, units) =
            cost(&office, || office.typed(ADMIN, &format!("count -- '{query}'")).ok());
        assert_eq!(counted["count"], all(&office, query).len(), "{query}");
        assert!(units <= 4 * 26 * 5, "{query}: {units}");
    }
    assert!(office.gmail.peak_concurrency() > 2);
}

#[test]
fn mail_of_one_moment_keeps_gmails_order_and_a_long_sparse_list_keeps_it_too() {
    let office = Office::generated(12_000);
    let moment = SystemTime::now() - Duration::from_secs(4 * 86_400);
    let deliver = |it: u8| {
        office.gmail.deliver_at(letter("a@example.org", &it.to_string(), ""), &["Few"], moment)
    };
    (0..6).for_each(|it| drop(deliver(it)));
    let mail = all(&office, "");
    mail[6_000..]
        .iter()
        .step_by(20)
        .for_each(|id| office.gmail.relabel(id, &["Old"], &[]).unwrap());
    for label in ["Few", "Old"] {
        let (agent, expected) = (
            office.agent(&label.to_lowercase(), &format!("--show-label {label}")),
            by_thread(&office, "", label, true),
        );
        assert_eq!(ids(&agent, "--all"), expected, "{label}");
        let next = agent.ok("list --max 3")["next_page"].take();
        assert_eq!(ids(&agent, &format!("--all --page {next}")), expected[3..], "{label}");
    }
}

#[test]
fn a_kept_list_that_shows_mail_is_not_trusted_while_history_lags() {
    let office = Office::generated(6_000);
    let (agent, bills) = (office.agent("agent", "--show-label Bills"), all(&office, "label:Bills"));
    office.gmail.relabel(&bills[50], &["TRASH"], &[]).unwrap();
    assert_eq!(agent.ok("count")["count"], by_thread(&office, "", "Bills", true).len());
    office.gmail.inject(Fault::new(FaultKind::LaggingHistory).always());
    office.gmail.relabel(&bills[0], &[], &["Bills"]).unwrap();
    agent.finds_nothing(&format!("read {}", bills[0]));
    agent.ok(&format!("read {}", bills[1]));
}

#[test]
fn the_short_lists_of_many_hidden_labels_are_kept() {
    let office = Office::generated(1_000);
    let mail = all(&office, "");
    office.gmail.create_label("HR");
    (0..30).for_each(|it| office.gmail.relabel(&mail[it], &[&format!("HR/{it}")], &[]).unwrap());
    let agent = office.agent("agent", "--hide-label HR");
    let first = ids(&agent, "--max 25");
    office.gmail.relabel(&first[0], &["HR/3"], &[]).unwrap();
    let (again, units) = cost(&office, || ids(&agent, "--max 25"));
    assert!(!again.contains(&first[0]) && again.contains(&first[9]) && units <= 60, "{units}");
}

#[test]
fn a_hidden_thread_that_is_deleted_pages_later_stays_out_of_changes() {
    let office = Office::generated(700);
    let label = office.gmail.create_label("Private");
    let agent = office.agent("agent", "--hide-label Private");
    let cursor = agent.ok("changes")["cursor"].take();
    let deliver = |name: &str, labels| {
        let raw = format!(
            "Subject: {name}\r\nMessage-ID: <{name}@example.org>\r\nReferences: <{name}@example.org>\r\n\r\n"
        );
        office.gmail.deliver(raw, labels)
    };
    let private = [label.as_str()];
    let (hidden, seen) =
        ([deliver("a", &private), deliver("a", &["INBOX"])], deliver("b", &["INBOX"]));
    all(&office, "")[3..]
        .iter()
        .for_each(|id| office.gmail.relabel(id, &["STARRED"], &[]).unwrap());
    hidden.iter().for_each(|id| office.gmail.delete(id).unwrap());
    let changes = agent.ok(&format!("changes --since {cursor} --type added"));
    assert_eq!(column(&changes["changes"], "id"), [seen]);
}

#[test]
fn a_search_that_gives_way_to_the_shown_threads_repeats_nothing() {
    let office = Office::generated(17_900);
    let start = SystemTime::now() + Duration::from_secs(60);
    for index in 0..5_400 {
        let time = |step: u64| start + Duration::from_secs((3 * index + step) * 300);
        let thread = format!("<t{}@example.org>", index % 9);
        let raw = format!("Subject: Long\r\nMessage-ID: {thread}\r\nReferences: {thread}\r\n\r\n");
        let labels = if index < 9 { &["INBOX", "Nine"][..] } else { &["INBOX"] };
        office.gmail.deliver_at(raw, labels, time(0));
        for other in [1, 2] {
            office.gmail.deliver_at("Subject: Other\r\n\r\n", &["INBOX"], time(other));
        }
    }
    let agent = office.agent("agent", "--show-label Nine");
    for _ in 0..4 {
        assert_eq!(agent.ok("count --label INBOX")["count"], 5_400);
        // Each makes the shortcut dearer, and so later.
        agent.draft("--to lena@example.org --body Hi");
    }
}

#[test]
fn mail_that_arrives_during_a_long_list_is_not_put_in_its_middle() {
    let office = Office::generated(12_000);
    office.gmail.create_label("Private");
    let (agent, expected) = (office.agent("agent", "--hide-label Private"), all(&office, ""));
    office.gmail.inject(Fault::new(FaultKind::HoldBefore).method("messages.list").skip(5));
    let listing = agent.call(ADMIN.executable, "list --ids-only --all").spawn();
    office.gmail.wait_until_held(1).unwrap();
    office.gmail.deliver(letter("a@example.org", "New", ""), &["INBOX"]);
    office.gmail.release();
    assert!(listing.wait().text().lines().eq(expected));
}
