//! Changes that are safe to repeat, under faults: what is reported is what Gmail did.

use serde_json::json;

use crate::common::*;
use crate::support::{ADMIN, MODIFY, World};

/// Few messages are changed one by one, and many at once.
const SIZES: [(usize, &str); 2] = [(4, "messages.modify"), (30, "messages.batchModify")];
const ARCHIVE: &str = "archive --query in:inbox --max 2000";

#[test]
fn a_passing_fault_leaves_the_change_made_journalled_and_reversible() {
    for (size, method) in SIZES {
        each(passing_faults(), |fault| {
            let (world, _) = inbox(size);
            let before = world.gmail.snapshot();
            world.fault(&format!("{fault},method={method}"));
            let result = world.exec(MODIFY, &format!("{ARCHIVE} {}", timeout_for(fault))).ok();
            assert_eq!(result["counts"], json!({"done": size, "not_found": 0, "failed": 0}));
            assert_eq!(world.gmail.search("in:inbox").unwrap().len(), 0);
            assert_eq!(world.undo_all()["counts"]["restored"], size);
            assert_eq!(world.gmail.snapshot(), before);
        });
    }
}

#[test]
fn a_lasting_failure_changes_nothing_and_says_so() {
    let outages = [("server-error-before", 8, "unavailable"), ("drop-before", 8, "unavailable")];
    for (size, method) in SIZES {
        each(LASTING_REFUSALS.into_iter().chain(outages), |(fault, exit, reason)| {
            let (world, _) = inbox(size);
            let before = world.gmail.snapshot();
            world.fault(&format!("{fault},method={method},always"));
            world.exec(MODIFY, ARCHIVE).fails(exit, reason);
            assert_eq!(world.gmail.snapshot(), before);
            world.gmail.clear_faults();
            assert_eq!(world.exec(MODIFY, ARCHIVE).ok()["counts"]["done"], size);
        });
    }
}

#[test]
fn a_change_whose_every_reply_is_lost_is_confirmed_by_looking() {
    let cases = SIZES.into_iter().flat_map(|size| [(size, false), (size, true)]);
    each(cases, |((size, method), stale_history)| {
        let (world, _) = inbox(size);
        let before = world.gmail.snapshot();
        world.fault(&format!("server-error-after,method={method},always"));
        if stale_history {
            world.fault("stale-history,always");
        }
        assert_eq!(world.exec(MODIFY, ARCHIVE).ok()["counts"]["done"], size);
        world.undo_all();
        assert_eq!(world.gmail.snapshot(), before);
    });
}

#[test]
fn a_change_that_cannot_be_confirmed_is_neither_success_nor_exit_8() {
    let (world, ids) = inbox(30);
    let before = world.gmail.snapshot();
    let running = world.start_held("hold-after,method=messages.batchModify", MODIFY, ARCHIVE);
    world.fault("server-error-before,always");
    world.gmail.release();
    let (result, _) = running.wait().partial();
    assert_eq!(column(&result["exceptions"], "id"), ids);
    world.gmail.clear_faults();
    assert_eq!(world.undo_all()["counts"]["restored"], 30);
    assert_eq!(world.gmail.snapshot(), before);
}

#[test]
fn a_failure_midway_names_the_messages_that_were_left() {
    let (world, _) = inbox(1_200);
    world.fault("server-error-before,method=messages.batchModify,skip=1,always");
    let (result, _) = world.exec(MODIFY, ARCHIVE).partial();
    assert_eq!(result["counts"], json!({"done": 500, "not_found": 0, "failed": 700}));
    assert_eq!(column(&result["exceptions"], "id"), world.gmail.search("in:inbox").unwrap());
}

#[test]
fn an_id_that_gmail_would_skip_in_silence_is_reported() {
    for (size, _) in SIZES {
        let (world, ids) = inbox(size);
        let (result, _) =
            world.exec(MODIFY, &format!("archive 1234abcd {}", ids.join(" "))).partial();
        assert_eq!(result["counts"], json!({"done": size, "not_found": 1, "failed": 0}));
        assert_eq!(result["exceptions"], json!([{"id": "1234abcd", "status": "not_found"}]));
        world.exec(MODIFY, "archive 1234abcd").fails(5, "not_found");
    }
}

#[test]
fn a_message_deleted_after_the_plan_is_not_counted_as_done() {
    let (world, ids) = inbox(600);
    let read_already = |id: &&String| !world.has(id, "UNREAD");
    let gone = [ids.iter().find(read_already).unwrap(), ids.iter().rfind(read_already).unwrap()];
    let line = "mark-read --query in:inbox --max 600";
    let running = world.start_held("hold-before,method=messages.batchModify", MODIFY, line);
    gone.iter().for_each(|id| world.gmail.delete(id).unwrap());
    world.gmail.release();
    let (result, _) = running.wait().partial();
    assert_eq!(result["counts"], json!({"done": 598, "not_found": 2, "failed": 0}));
}

#[test]
fn a_lost_reply_does_not_hide_that_a_label_or_draft_was_changed() {
    each(["server-error-after", "drop-after", "cut-off"], |fault| {
        let (world, ids) = inbox(2);
        let draft = world.gmail.create_draft("To: lena@example.org\r\n\r\nOld").unwrap();
        let lose = |world: &World, method: &str, line: &str| {
            world.fault(&format!("{fault},method={method}"));
            world.exec(ADMIN, line).ok();
            world.gmail.snapshot()
        };
        let mut expected = world.gmail.snapshot();
        assert_eq!(
            lose(&world, "labels.create", "label-create A").labels.len(),
            expected.labels.len() + 1
        );
        assert!(
            lose(&world, "labels.patch", "label-rename A B")
                .labels
                .values()
                .any(|name| name == "B")
        );
        lose(&world, "labels.delete", "label-delete B");
        assert_ne!(
            lose(&world, "drafts.update", &format!("draft-update {draft} --body New")).drafts,
            expected.drafts
        );
        lose(&world, "drafts.delete", &format!("draft-delete {draft}"));
        expected.messages.remove(&expected.drafts.remove(&draft).unwrap());
        expected.messages.remove(&ids[0]);
        assert_eq!(lose(&world, "messages.batchDelete", &format!("delete {}", ids[0])), expected);
    });
}
