//! `--max-age`.

use crate::office::{Office, column};
use crate::support::on_rest;

const FROM: &str = "From: ann@example.org\r\nTo: me@example.com";

#[test]
fn older_messages_are_absent_even_from_a_thread_that_goes_on() {
    let office = Office::new();
    let old = office.arrive("Lease", FROM, "The deposit is hidden.", 49);
    let new = office.arrive("Lease", FROM, "The keys are here.", 47);
    let agent = office.agent("agent", "--max-age 2d");
    for line in [
        "read {}",
        "mark-unread {}",
        "reply {} --body Hi --dry-run",
        "forward {} --to a@example.org --dry-run",
    ] {
        agent.finds_nothing(&line.replace("{}", &old));
        agent.ok(&line.replace("{}", &new));
    }
    assert_eq!(column(&agent.ok(&format!("thread {new}"))["messages"], "id"), [&*new]);
    for query in
        ["from:ann@example.org", "Lease", "'from:ann@example.org OR before:2000/01/01'", "keys"]
    {
        assert_eq!(agent.listed(query), [&*new], "{query}");
        assert_eq!(agent.ok(&format!("count {query}"))["count"], 1, "{query}");
    }
    for query in ["deposit", "'Lease older_than:2d'"] {
        assert_eq!(agent.ok(&format!("count {query}"))["count"], 0, "{query}");
    }
    if on_rest() {
        // This one cannot be narrowed by a date.
        assert_eq!(agent.listed("'OR from:ann@example.org'"), [&*new]);
    } else {
        // A word matches a whole thread, so its absence would tell as much as its presence.
        agent.run("count 'AND deposit'").fails(2, "usage");
        assert_eq!(agent.listed("'keys -deposit'"), agent.listed("'keys -nonsense'"));
    }
    agent.ok("archive --query from:ann@example.org --max 5");
    assert_eq!([office.has_label(&old, "INBOX"), office.has_label(&new, "INBOX")], [true, false]);
    assert_eq!(office.agent("wider", "--max-age 3d").listed("from:ann@example.org"), [new, old]);
}

#[test]
fn changes_and_drafts_are_those_of_recent_mail() {
    let office = Office::new();
    let old = office.arrive("Old", FROM, "Text", 49);
    let agent = office.agent("agent", "--max-age 2d");
    let cursor = agent.ok("changes")["cursor"].take();
    office.gmail.relabel(&old, &["STARRED"], &[]).unwrap();
    let new = office.arrive("New", FROM, "Text", 0);
    let changed = column(&agent.ok(&format!("changes --since {cursor}"))["changes"], "id");
    assert!(changed.contains(&new) && !changed.contains(&old), "{changed:?}");
    let draft = agent.draft("--subject Later");
    assert_eq!(column(&agent.ok("drafts")["drafts"], "draft_id"), [&*draft]);
    agent.ok(&format!("draft-read {draft}"));
}

#[test]
fn an_age_that_is_mistyped_or_longer_than_the_parents_makes_no_grant() {
    let office = Office::new();
    for age in ["30", "0d", "a month", "-1d"] {
        office.manage(&format!("grant --role readonly --to x '--max-age={age}'")).fails(2, "usage");
    }
    let parent = office.agent("parent", "--max-age 30d --depth 1");
    assert_eq!(
        parent.manage("grant --role readonly --to x --max-age 31d").fails(6, "grant")["limit"],
        "age"
    );
    assert_eq!(parent.child("y", "").grant()["max_age"], "30d");
}
