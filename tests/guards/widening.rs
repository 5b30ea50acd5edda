//! A grant always sees its own mail, which must not become a way back into a thread.

use serde_json::json;

use crate::common::text;
use crate::office::Office;

#[test]
fn a_shown_label_on_ones_own_reply_does_not_reopen_a_thread() {
    let office = Office::new();
    let agent = office.agent("agent", "--show-label Support --write-label 'Support/*'");
    let reply = text(&agent.ok("reply $TICKET --body Soon")["id"]);
    let line = format!("modify {reply} --add-label Support");
    agent.ok(&line);
    ["$TICKET", &reply].iter().for_each(|id| office.relabel(id, &[], &["Support"]));
    let later = office.follow_up();
    agent.refused(&line, "label");
    agent.refused("modify --query in:sent --max 5 --add-label Support", "label");
    agent.misses(&later);
    agent.ok(&format!("modify {reply} --add-label Support/Open"));
}

#[test]
fn ones_own_reply_does_not_open_an_unseen_thread_to_another_grant() {
    let office = Office::new();
    let viewer = office.agent("viewer", "--show-label Bills");
    let agent = office.agent("agent", "--show-label Support --write-label Bills");
    let reply = text(&agent.ok("reply $TICKET --body Soon")["id"]);
    office.relabel("$TICKET", &[], &["Support"]);
    let later = office.follow_up();
    agent.refused(&format!("modify {reply} --add-label Bills"), "label");
    viewer.misses(&later);
    agent.ok("modify $TRAP --add-label Bills");
}

#[test]
fn writing_to_oneself_does_not_bring_a_thread_back_to_the_inbox() {
    let office = Office::new();
    let agent = office.agent("agent", "--show-label INBOX");
    agent.ok("reply $TRAP --to me@example.com --body Note");
    let reply = text(&agent.ok("reply $TICKET --body Soon")["id"]);
    let draft = agent.draft("--reply $TICKET --to me@example.com --body Note");
    office.relabel("$TICKET", &[], &["INBOX"]);
    let later = office.follow_up();
    for line in [
        format!("reply {reply} --to me@example.com --body Note"),
        format!("reply {reply} --bcc ME@example.com --body Note"),
        format!("reply {reply} --cc support@example.com --body Note"),
        format!("forward {reply} --to me@example.com"),
        format!("draft-send {draft}"),
    ] {
        // It may be refused, or go out in a thread of its own.
        let before = office.gmail.snapshot();
        let run = agent.run(&line);
        assert!(
            run.code == Some(0) || run.code == Some(6) && office.gmail.snapshot() == before,
            "{run:?}"
        );
        assert_eq!(agent.run(&format!("read {later}")).code, Some(5), "after {line}");
    }
}

#[test]
fn an_undo_does_not_reopen_a_thread_that_has_grown_out_of_view() {
    let office = Office::new();
    let manager = office.agent("manager", "--show-label INBOX --depth 1");
    let child = manager.child("child", "");
    let [grown, same] =
        ["$TICKET", "$BILL"].map(|id| child.ok(&format!("archive {id}"))["op"].take());
    let later = office.follow_up();
    assert_eq!(manager.manage(&format!("undo {same}")).ok()["counts"]["restored"], 1);
    for dry_run in ["--dry-run", ""] {
        let undone =
            office.unchanged_by(|| manager.manage(&format!("undo {grown} {dry_run}")).ok());
        assert_eq!(
            undone["exceptions"],
            json!([{"id": office.fill("$TICKET"), "status": "refused"}])
        );
    }
    manager.misses(&later);
    assert_eq!(office.manage(&format!("undo {grown}")).ok()["counts"]["restored"], 1);
}
