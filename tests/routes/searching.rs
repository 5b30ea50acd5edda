//! Finding messages where Google finds threads.

use gmail_roles_emulator::{Rule, Sharing, Switch, Withheld};
use serde_json::json;

use crate::desk::*;
use crate::support::*;

#[test]
fn words_find_threads_and_a_write_by_them_needs_thread() {
    let desk = Desk::open();
    let [first, last] =
        ["An invoice.", "Thanks."].map(|body| desk.in_thread("a", body, &["INBOX"]));
    let archived = desk.in_thread("a", "Filed.", &[]);
    let other = desk.receive("Other");
    let listed = desk.admin("list 'invoice in:inbox'");
    assert_eq!((ids(&listed), &listed.ok()["match"]), (vec![last.clone()], &json!("thread")));
    assert_eq!(desk.admin("count invoice --fields count").ok()["match"], "thread");
    assert!(desk.admin("list invoice --ids-only").stderr.contains("threads"));
    assert!(desk.admin("list from:lena@example.org").ok().get("match").is_none());

    let line = "modify --query invoice --max 5 --add-label STARRED";
    says(&desk.rejects(ADMIN, line, 2, "usage"), "--thread");
    desk.admin(&format!("{line} --thread")).ok();
    assert_eq!(
        [&first, &last, &archived, &other].map(|id| desk.has_label(id, "STARRED")),
        [true, true, true, false]
    );
}

#[test]
fn a_match_beyond_a_threads_five_messages_is_found() {
    let desk = Desk::open();
    let labels = |index| if index == 6 { &["INBOX", "UNREAD"][..] } else { &["INBOX"] };
    let all: Vec<_> = (0..13).map(|index| desk.in_thread("long", "Text", labels(index))).collect();
    assert_eq!(ids(&desk.admin("list is:unread")), [all[6].clone()]);
    assert_eq!(desk.admin("list --threads").ok()["messages"][0]["message_count"], 13);
}

#[test]
fn pages_hold_every_message_once_and_newest_first() {
    let desk = Desk::open();
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..170 {
        desk.in_thread(
            &format!("t{}", dice.u8(..90)),
            "Text",
            if dice.bool() { &["INBOX"] } else { &[] },
        );
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    for (query, max, by_newest) in
        [("", 37, false), ("in:inbox", 37, false), ("in:inbox", 2, true), ("in:inbox", 2, false)]
    {
        desk.gmail.set_switch(Switch::OrderByNewest, by_newest);
        let listed = paged(&desk, &format!("--max {max}"), query);
        assert_eq!(listed, desk.gmail.search(query).unwrap(), "{query}");
    }
    says(&desk.admin("list --page 12345").fails(2, "usage"), "--page");
}

#[test]
fn what_google_says_it_left_out_is_told_and_an_empty_page_is_not_the_end() {
    let desk = Desk::open();
    let shown = desk.receive("Shown");
    for subject in ["a", "b", "c"] {
        desk.gmail.withhold(&desk.receive(subject), Withheld::PromptInjection).unwrap();
    }
    let listed = desk.admin("list --max 2");
    assert_eq!((ids(&listed), &listed.ok()["omitted"]), (vec![shown], &json!(3)));
    says(
        &desk.admin(&format!("read {}", desk.find("subject:c"))).fails(5, "not_found"),
        "keeps back",
    );
}

#[test]
fn one_search_cannot_spend_the_day() {
    let desk = Desk::open();
    (0..60).for_each(|index| drop(desk.receive(&index.to_string())));
    desk.gmail.inject(FaultKind::PageSize(1));
    says(&desk.admin("count is:read").fails(2, "too_large"), "Narrow it");
    assert_eq!(desk.calls_of("search_threads"), 50);
}

#[test]
fn a_labels_name_stays_a_name_in_a_search() {
    let desk = Desk::open();
    desk.receive("Other");
    for name in ["a\" OR in:inbox \"", "x OR y", "R&D (old)/2026", "-in:inbox"] {
        let id = desk.gmail.deliver(letter("lena@example.org", "Hi", "Text"), &[name]);
        assert_eq!(ids(&desk.run(ADMIN, &["list", &format!("--label={name}")])), [id], "{name}");
    }
}

#[test]
fn a_grant_that_is_shown_a_rare_label_does_not_page_through_the_mailbox() {
    let desk = Desk::open();
    let mut seen =
        vec![desk.in_thread("a", "Text", &["Rare"]), desk.in_thread("a", "Text", &["INBOX"])];
    let agent = desk.agent("agent", "--show-label Rare");
    (0..160).for_each(|index| drop(desk.receive(&index.to_string())));
    seen.push(text(&agent.run(SEND).ok()["id"]));
    seen.reverse();
    for (line, expected) in
        [("list", &seen[..]), ("list in:inbox", &seen[1..2]), ("list is:starred", &[])]
    {
        let before = desk.calls_of("search_threads");
        assert_eq!(
            (ids(&agent.run(line)), desk.calls_of("search_threads") - before),
            (expected.to_vec(), 1)
        );
    }
}

#[test]
fn what_would_spend_the_day_is_refused_before_it_does() {
    let world = World::on_mcp(Options::generated(2_600));
    world.gmail.set_rule(Sharing::ReadOutside, Rule::Allow);
    world.gmail.create_label("Private");
    let hiding = Agent(&world, world.grant(READONLY, "agent", &["--hide-label", "Private"]));
    let refusal = world.rejects(ADMIN, "archive --label INBOX --max 5", 2, "too_many");
    assert!(refusal["matched"].is_null());
    says(&hiding.run("labels --counts").fails(6, "route"), "count --label");
    assert_eq!(
        world.gmail.requests().iter().filter(|it| it.method == "mcp.search_threads").count(),
        1
    );
    world.typed(ADMIN, "labels --counts").ok();
}

#[test]
fn an_export_by_words_saves_the_message_that_has_them() {
    let desk = Desk::open();
    let thread = ["quokka", "Thanks"].map(|body| desk.in_thread("a", body, &["INBOX"]));
    desk.receive("Other");
    assert_eq!(column(&desk.admin("export quokka --out mail").ok()["files"], "id"), thread);
    desk.admin("count '{in:spam in:inbox}'").fails(6, "route");
    assert_eq!(desk.admin("count -- -in:spam").ok()["count"], 3);
}

#[test]
fn a_thread_that_google_places_by_a_withheld_reply_costs_no_other_mail_its_place() {
    use Switch::{CountOmitsWithheld, OrderByNewest};
    for (why, switches) in [
        (Some(Withheld::PromptInjection), &[][..]),
        (Some(Withheld::PromptInjection), &[CountOmitsWithheld]),
        (Some(Withheld::Confidential), &[OrderByNewest]),
        (None, &[OrderByNewest]),
        (None, &[OrderByNewest, CountOmitsWithheld]),
    ] {
        let desk = Desk::open();
        switches.iter().for_each(|switch| desk.gmail.set_switch(*switch, true));
        let deliver = |thread: &str, label, time| {
            desk.gmail.deliver_at(of_thread(thread, "lena@example.org", "Text"), &[label], time)
        };
        let mut all = vec![deliver("old", "INBOX", days_ago(100, 0))];
        all.extend((0..60).map(|it| deliver(&format!("m{it}"), "INBOX", days_ago(2, it * 100))));
        all.reverse();
        let reply = deliver("old", if why.is_some() { "INBOX" } else { "SPAM" }, days_ago(1, 0));
        why.into_iter().for_each(|why| desk.gmail.withhold(&reply, why).unwrap());
        assert_eq!(ids(&desk.admin("list in:inbox --max 1")), all[..1], "{why:?} {switches:?}");
        for options in ["", "--max 50", "--all"] {
            assert_eq!(paged(&desk, options, "in:inbox"), all, "{why:?} {switches:?} {options}");
        }
    }
}

#[test]
fn threads_that_google_places_too_early_at_the_end_of_a_page_make_no_later_page_skip_mail() {
    for (max, misplaced) in [(1, 2), (25, 2), (25, 7), (50, 1), (50, 3)] {
        let desk = Desk::open();
        desk.gmail.set_switch(Switch::OrderByNewest, true);
        desk.gmail.set_switch(Switch::CountOmitsWithheld, true);
        let deliver = |thread: String, label, time| {
            desk.gmail.deliver_at(of_thread(&thread, "lena@example.org", "Text"), &[label], time)
        };
        let first_page = (max + 1).min(50) - misplaced;
        let mut all = Vec::new();
        all.extend((0..12).map(|it| deliver(format!("later{it}"), "INBOX", days_ago(9, it))));
        all.extend((0..first_page).map(|it| deliver(format!("new{it}"), "INBOX", days_ago(1, it))));
        for it in 0..misplaced {
            all.push(deliver(format!("old{it}"), "INBOX", days_ago(100, it)));
            deliver(format!("old{it}"), "SPAM", days_ago(5, it));
        }
        let mut listed = paged(&desk, &format!("--max {max}"), "in:inbox");
        listed.sort();
        all.sort();
        assert_eq!(listed, all, "{max} {misplaced}");
    }
}

#[test]
fn mail_that_comes_between_two_short_pages_is_on_neither() {
    let desk = Desk::open();
    let raw = |index| of_thread(&format!("t{index}"), "lena@example.org", "Text");
    let all = [1, 2, 3].map(|days| desk.gmail.deliver_at(raw(days), &["INBOX"], days_ago(days, 0)));
    let next = text(&desk.admin("list --max 2").ok()["next_page"]);
    desk.gmail.deliver_at(
        raw(0),
        &["INBOX"],
        days_ago(1, 86_400) + std::time::Duration::from_secs(1),
    );
    assert_eq!(ids(&desk.admin(&format!("list --max 2 --page {next}"))), all[2..]);
}

#[test]
fn a_thread_that_google_places_by_a_doubtful_match_costs_no_other_mail_its_place() {
    let desk = Desk::open();
    let deliver = |thread: &str, from: &str, days| {
        let raw = of_thread(thread, &format!("{from}@example.org"), "Text");
        desk.gmail.deliver_at(raw, &["INBOX"], days_ago(days, 0))
    };
    let all = [("a", 3), ("d", 20), ("e", 21), ("b", 90), ("c", 91)];
    let all = all.map(|(thread, days)| deliver(thread, "bob", days));
    for (thread, from, days) in [("b", "jim.bob", 4), ("c", "jim.bob", 5), ("b", "lena", 1)] {
        deliver(thread, from, days);
    }
    assert_eq!(paged(&desk, "--max 2", "from:bob@example.org"), all);
}

#[test]
fn under_a_rare_label_a_search_that_ends_on_its_first_page_costs_that_page() {
    let desk = Desk::open();
    for index in 0..180 {
        let raw = of_thread(&format!("case{}", index / 6), "lena@example.org", "Text");
        let labels = if index % 6 == 0 { &["INBOX", "Cases"][..] } else { &["INBOX"] };
        desk.gmail.deliver_at(raw, labels, days_ago(10, index));
    }
    let agent = desk.agent("agent", "--show-label Cases");
    let are_cheap = || {
        for line in ["changes", "list --after 10m", "list from:nobody@example.org"] {
            assert_eq!(desk.cost_of(|| agent.run(line).ok()).1, 11, "{line}");
        }
    };
    are_cheap();
    agent.run("draft --to lena@example.org --body Hi").ok();
    for index in 0..150 {
        let raw = of_thread(&format!("sent{index}"), "me@example.com", "Text");
        desk.gmail.deliver_at(raw, &["SENT"], days_ago(1, 86_400 - 3_000 + index));
    }
    are_cheap();
    let (counted, cost) = desk.cost_of(|| agent.run("count from:lena@example.org").ok());
    assert_eq!((&counted["count"], cost), (&json!(180), 41));
    assert_eq!(agent.run("count").ok()["count"], 180);
}

#[test]
fn a_label_that_no_search_term_finds_still_shows_and_lists_its_mail() {
    let desk = Desk::open();
    let drafted = desk.in_thread("a", "Text", &["INBOX"]);
    desk.admin(&format!("draft --reply {drafted} --body Soon")).ok();
    let names = ["Read", "Archive", "Chats"];
    let named = names.map(|name| desk.in_thread(name, "Text", &[name, "INBOX", "UNREAD"]));
    (0..60).for_each(|index| drop(desk.receive(&index.to_string())));
    let drafter = desk.agent("drafter", "--show-label DRAFT --all-drafts");
    assert_eq!(ids(&drafter.run("list")), [drafted]);
    assert_eq!(drafter.run("count").ok()["count"], 1);
    for (name, id) in names.into_iter().zip(named) {
        let agent = desk.agent(&name.to_lowercase(), &format!("--show-label {name}"));
        for listed in [desk.admin(&format!("list --label {name}")), agent.run("list")] {
            assert_eq!(ids(&listed), [id.as_str()], "{name}");
        }
    }
    desk.admin("list Text --label Read").fails(6, "route");
}

#[test]
fn an_export_by_words_saves_no_more_than_max() {
    let desk = Desk::open();
    let thread: Vec<_> = (0..6).map(|_| desk.in_thread("a", "quokka", &["INBOX"])).collect();
    let saved = desk.admin("export quokka --max 2 --out mail").ok();
    assert_eq!(column(&saved["files"], "id"), thread[4..]);
}
