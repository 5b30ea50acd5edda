//! `watch`, with real sandboxes.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::office::{Office, column};
use crate::support::{Call, Fault, FaultKind, OWNER, Run, by_route, eventually, method};

const REPLY: &str = "gmail-admin reply $GMAIL_ROLES_MESSAGE --body Thanks >/dev/null";

impl Office {
    /// With a grant `bot`, whose watch has begun.
    fn watched(keys: &str) -> Self {
        let office = Self::new();
        // A date may be known only to the second.
        for id in office.gmail.search("in:anywhere").unwrap() {
            office.gmail.relabel(&id, &[], &["INBOX"]).unwrap();
        }
        office.standing(&format!("per_conversation = true\n{keys}"));
        assert_eq!(office.once("", "false").ok()["done"], 0);
        office
    }

    fn watch(&self, options: &str, script: &str) -> Call {
        let mut call =
            self.command(OWNER, &format!("--json watch bot --no-network {options} -- sh -c"));
        call.command.arg(script);
        call
    }

    fn once(&self, options: &str, script: &str) -> Run {
        self.watch(&format!("--once {options}"), script).run()
    }

    fn ticket(&self, name: &str) -> String {
        self.arrive(name, &format!("From: {name}@example.org\r\nTo: me@example.com"), "Help", 0)
    }

    /// What came of each message, oldest first.
    fn fates(&self) -> Vec<(String, Value)> {
        let fate = |entry: &Value| entry.get("fate").unwrap_or(&entry["skipped"]).clone();
        self.log("--command watch")
            .iter()
            .map(|it| (it["id"].as_str().unwrap().to_owned(), fate(it)))
            .collect()
    }

    fn ran_for(&self) -> Vec<String> {
        self.fates().into_iter().filter(|(_, fate)| fate == "done").map(|(id, _)| id).collect()
    }
}

#[test]
fn each_new_message_gets_one_run_in_its_own_conversation_across_restarts() {
    let office = Office::watched("");
    let ids = [office.ticket("ann"), office.ticket("bob")];
    let sees_one = format!("gmail-admin count | grep -q '\"count\":1[,}}]' && {REPLY}");
    assert_eq!(office.once("", &sees_one).ok()["done"], 2);
    office.kill_broker();
    office.socket();
    office.gmail.relabel(&ids[0], &[], &["INBOX"]).unwrap();
    office.gmail.relabel(&ids[0], &["INBOX"], &[]).unwrap();
    let third = office.ticket("cat");
    office.gmail.expire_history();
    assert_eq!(office.once("", REPLY).ok()["done"], 1);
    assert_eq!(office.ran_for(), [&*ids[0], &ids[1], &third]);
    assert_eq!(office.gmail.sent().len(), 3);
}

#[test]
fn it_starts_from_now_unless_since_is_given() {
    let office = Office::new();
    office.standing("");
    office.gmail.create_label("Help");
    let ids = [3, 1]
        .map(|hours| office.arrive(&format!("T{hours}"), "From: a@example.org", "Help", hours));
    ids.iter().for_each(|id| office.gmail.relabel(id, &["Help"], &[]).unwrap());
    assert_eq!(office.once("--label Help", "true").ok()["done"], 0);
    for _ in 0..2 {
        office.once("--label Help --since 2h", "true").ok();
        assert_eq!(office.ran_for(), [&*ids[1]]);
    }
}

#[test]
fn a_message_runs_once_a_label_brings_it_into_view() {
    let office = Office::watched("show_label = 'Support'");
    let (old, new) =
        (office.arrive("Old", "From: a@example.org", "Help", 30), office.ticket("ann"));
    assert_eq!(office.once("", "true").ok()["done"], 0);
    for id in [&old, &new] {
        office.gmail.relabel(id, &["Support"], &[]).unwrap();
    }
    office.once("", "true").ok();
    assert_eq!(office.ran_for(), [old, new]);
}

#[test]
fn automatic_bulk_and_own_mail_is_skipped_with_an_entry_but_a_contact_forms_is_not() {
    let office = Office::watched("");
    let cases = [
        ("From: a@example.org\r\nAuto-Submitted: auto-replied", "automatic"),
        ("From: MAILER-DAEMON@example.org", "automatic"),
        ("From: a@example.org\r\nList-Unsubscribe: <mailto:u@example.org>", "bulk"),
        ("From: me@example.com\r\nTo: me@example.com", "own"),
        ("From: me@example.com\r\nTo: me@example.com\r\nReply-To: ann@example.org", "done"),
        ("From: noreply@shop.example\r\nReply-To: ann@example.org\r\nAuto-Submitted: no", "done"),
    ];
    let arrive = |headers| office.arrive(&format!("T{}", fastrand::u32(..)), headers, "Text", 0);
    let mut expected: Vec<_> =
        cases.iter().map(|(headers, fate)| (arrive(headers), json!(fate))).collect();
    assert_eq!(office.once("", "true").ok()["skipped"], 4);
    expected
        .extend([(arrive(cases[0].0), json!("automatic")), (arrive(cases[2].0), json!("done"))]);
    office.once("--include bulk", "true").ok();
    let mut fates = office.fates();
    [&mut fates, &mut expected].into_iter().for_each(|all| all.sort_by_key(|(id, _)| id.clone()));
    assert_eq!(fates, expected);
}

#[test]
fn a_failed_run_is_tried_three_times_unless_it_has_or_may_have_acted() {
    let office = Office::watched("");
    let request =
        "gmail-admin request --reason Please -- send --to a@example.org --body Hi >/dev/null";
    let draft = "gmail-admin draft --reply $GMAIL_ROLES_MESSAGE --body Hi >/dev/null";
    let refused = "gmail-admin send --to a@example.org --body Hi 2>/dev/null";
    let unsure = format!("{REPLY} 2>/dev/null");
    let mut given_up = Vec::new();
    for (script, runs) in
        [("true", 3), (refused, 3), (REPLY, 1), (draft, 1), (request, 1), (&unsure, 1)]
    {
        if script == unsure {
            office
                .gmail
                .inject(Fault::new(FaultKind::DropAfter).method(method("messages.send")).times(1));
        }
        given_up.push(office.ticket(&format!("t{}", given_up.len())));
        for run in 1..=runs {
            let (result, _) = office.once("", &format!("{script}; exit 1")).partial();
            let expected = json!(given_up.last().filter(|_| run == runs));
            assert_eq!(
                (&result["failed"], &result["given_up"][0]),
                (&json!(1), &expected),
                "{script}"
            );
        }
    }
    assert_eq!(office.once("", REPLY).ok()["done"], 0);
    assert_eq!(office.gmail.sent().len(), 2);
    let status = office.manage("status").ok();
    assert_eq!(column(&status["given_up"], "message"), given_up);
    assert!(crate::setting::has_line(&status["warnings"], &given_up[0]));
    office.once("--since 1h", REPLY).ok();
    assert_eq!(office.ran_for(), given_up[..2]);
}

#[test]
fn a_cap_a_pause_or_the_quota_postpones_without_using_a_try() {
    let office = Office::watched("cap = 'send=1/day'");
    let ids = [office.ticket("ann"), office.ticket("bob")];
    let (result, _) = office.once("", REPLY).partial();
    assert_eq!((&result["done"], &result["waiting"]), (&json!(1), &json!(1)));

    office.apply_bot("per_conversation = true\ncap = ['send=9/day', 'recipients=2/day']");
    let over_the_cap = format!("{REPLY} --cc me@example.com 2>/dev/null; true");
    for _ in 0..4 {
        assert_eq!(office.once("", &over_the_cap).partial().0["postponed"], 1);
    }
    for (pause, resume) in [("pause bot", "resume bot"), ("pause", "resume")] {
        office.manage(pause).ok();
        office.unchanged_by(|| office.once("", REPLY).partial());
        office.manage(resume).ok();
    }
    office.gmail.inject(Fault::new(FaultKind::DailyLimit).method(method("messages.send")).times(1));
    assert_eq!(office.once("", &format!("{REPLY} 2>/dev/null")).partial().0["postponed"], 1);
    office.once("", REPLY).ok();
    assert_eq!(office.ran_for(), ids);
}

#[test]
fn one_threads_messages_run_in_order_however_many_jobs_there_are() {
    let office = Office::watched("");
    let mut threads = [Vec::new(), Vec::new()];
    for _ in 0..3 {
        threads[0].push(office.ticket("ann"));
        threads[1].push(office.ticket("bob"));
    }
    let run =
        office.once("--jobs 4", "echo $GMAIL_ROLES_MESSAGE; sleep 0.2; echo $GMAIL_ROLES_MESSAGE");
    for thread in threads {
        let lines: Vec<_> =
            run.text().lines().filter(|line| thread.iter().any(|id| id == line)).collect();
        assert_eq!(lines, thread.iter().flat_map(|id| [id, id]).collect::<Vec<_>>());
    }
}

#[test]
fn a_run_leaves_nothing_for_the_next_and_cannot_read_the_watchs_log() {
    let office = Office::watched("");
    office.file("notes", "Readable");
    let _ = [office.ticket("ann"), office.ticket("bob")];
    let script = "grep -q Readable notes && test ! -e /tmp/left && touch /tmp/left \
                  && ! touch here 2>/dev/null && ! test -f /proc/self/fd/1";
    let logging_to = |file: &str| {
        let watch = format!("{OWNER} watch bot --once --no-network -- sh -c");
        let mut call = office.command("sh", &format!("-c 'exec \"$@\" >{file}' sh {watch}"));
        call.command.arg(script);
        call.run().code
    };
    assert_eq!((logging_to("nohup.out"), office.ran_for().len()), (Some(2), 0));
    assert_eq!(logging_to("../watch.log"), Some(0));
    assert_eq!(office.ran_for().len(), 2);
}

#[test]
fn a_watch_goes_on_until_it_is_stopped_and_a_run_that_it_cut_short_is_run_again() {
    let office = Office::watched("");
    let script =
        format!("if test -e hold; then gmail-admin count >/dev/null; sleep 600; fi; {REPLY}");
    let mut watch = office.watch("", &script).spawn();
    let first = office.ticket("ann");
    eventually("it is answered", || office.ran_for() == [&*first]);
    let hold = office.file("hold", "");
    let second = office.ticket("bob");
    eventually("its run has begun", || !office.log("--command count").is_empty());
    watch.signal(Signal::TERM);
    assert_eq!(watch.wait().ok()["postponed"], 1);
    std::fs::remove_file(hold).unwrap();
    office.once("", &script).ok();
    assert_eq!(office.ran_for(), [first, second]);
}

#[test]
fn a_run_whose_watch_was_killed_is_not_repeated_once_it_has_sent() {
    let office = Office::watched("");
    let (id, hold) = (office.ticket("ann"), office.file("hold", ""));
    let mut watch =
        office.watch("", &format!("{REPLY}; while test -e hold; do sleep 0.05; done")).spawn();
    eventually("it is answered", || office.gmail.sent().len() == 1);
    watch.signal(Signal::KILL);
    watch.wait();
    assert_eq!(office.once("", REPLY).ok()["given_up"], json!([]));
    std::fs::remove_file(hold).unwrap();
    eventually("its run has ended", || office.once("", REPLY).stdout.contains(&id));
    assert_eq!(office.gmail.sent().len(), 1);
}

#[test]
fn a_watch_outlasts_a_new_handle_and_ends_with_its_grant() {
    let office = Office::watched("");
    let (watch, first) = (office.watch("", "true").spawn(), office.ticket("ann"));
    eventually("it has run", || office.ran_for() == [&*first]);
    office.manage("rotate bot").ok();
    let second = office.ticket("bob");
    eventually("it has run again", || office.ran_for() == [&*first, &second]);
    office.manage("revoke bot").ok();
    assert_ne!(watch.wait().code, Some(0));
}

#[test]
fn a_run_that_hangs_is_ended() {
    let office = Office::watched("");
    office.ticket("ann");
    assert_eq!(office.once("--time-limit 1s", "sleep 600").partial().0["failed"], 1);
}

#[test]
fn bad_input_costs_no_message_a_try_and_only_an_ancestor_may_watch() {
    let office = Office::watched("");
    let id = office.ticket("ann");
    for (line, exit) in [
        ("bot -- true", 2),
        ("bot --no-network --allow-write . -- true", 2),
        ("bot --allow-host 'api example' -- true", 2),
        ("bot --no-network --include own -- true", 2),
        ("bot --no-network --allow-read missing -- true", 2),
        ("bot --no-network -- no-such-program", 2),
        ("bot --no-network --label Suport -- true", 5),
        ("nobody --no-network -- true", 5),
    ] {
        assert_eq!(office.manage(&format!("watch --once {line}")).code, Some(exit), "{line}");
    }
    let manager = office.agent("manager", "--depth 1");
    manager.manage("watch bot --once --no-network -- true").fails(5, "not_found");
    assert_eq!(office.fates(), []);
    manager.child("helper", "--per-conversation");
    manager.manage("watch manager/helper --once --since 1h --no-network -- true").ok();
    assert_eq!(office.ran_for(), [id]);
    assert_eq!(office.log("--grant manager --command watch").len(), 1);
}

#[test]
fn two_watches_share_the_messages_and_repeat_none() {
    let office = Office::watched("");
    let mut ids: Vec<_> = (0..20).map(|number| office.ticket(&format!("t{number}"))).collect();
    let watches =
        [(); 2].map(|()| office.watch("--once --jobs 3", "echo $GMAIL_ROLES_MESSAGE").spawn());
    let printed = watches.map(|watch| watch.wait().text().to_owned()).concat();
    let mut runs: Vec<_> = printed.lines().filter(|line| !line.starts_with('{')).collect();
    runs.sort_unstable();
    ids.sort();
    assert_eq!(runs, ids);
}

#[test]
fn a_message_that_gmail_fails_on_holds_up_no_other() {
    let office = Office::watched("");
    let ids = [office.ticket("ann"), office.ticket("bob")];
    let fault = format!("{},message={},always", by_route("precondition", "tool-error"), ids[0]);
    office.gmail.inject(fault.parse::<Fault>().unwrap());
    assert_eq!(office.once("", REPLY).partial().0["postponed"], 1);
    office.gmail.clear_faults();
    office.once("", REPLY).ok();
    assert_eq!(office.ran_for(), [&*ids[1], &ids[0]]);
}

#[test]
fn an_update_brings_in_the_mail_that_has_come_since_the_watch_began() {
    let office = Office::watched("show_label = 'Support'");
    for id in [office.arrive("Old", "From: a@example.org", "Help", 30), office.ticket("ann")] {
        office.gmail.relabel(&id, &["Bills"], &[]).unwrap();
    }
    assert_eq!(office.once("", "true").ok()["done"], 0);
    office.apply_bot("per_conversation = true\nshow_label = ['Support', 'Bills']");
    office.once("", "true").ok();
    assert_eq!(office.ran_for(), office.gmail.search("from:ann@example.org").unwrap());
}

#[test]
fn since_puts_older_mail_before_what_waits_in_its_thread() {
    let office = Office::new();
    let first = office.arrive("ann", "From: ann@example.org", "Help", 2);
    office.standing("");
    office.once("", "true");
    let second = office.ticket("ann");
    office.once("", "false").partial();
    office.once("--since 3h", "true").ok();
    let mut ran = office.ran_for();
    ran.retain(|id| [&first, &second].contains(&id));
    assert_eq!(ran, [first, second]);
}
