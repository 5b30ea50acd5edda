//! Sends and new drafts under faults: repeated only after a clear refusal.

use crate::common::*;
use crate::support::{MODIFY, World};

const ONCE_ONLY: [(&str, &str); 2] = [(SEND, "messages.send"), (DRAFT, "drafts.create")];

fn made(world: &World) -> usize {
    world.gmail.sent().len() + world.gmail.snapshot().drafts.len()
}

#[test]
fn a_clear_refusal_is_retried_and_makes_one_message() {
    for (line, method) in ONCE_ONLY {
        each(PASSING_REFUSALS, |fault| {
            let world = World::empty();
            world.fault(&format!("{fault},method={method}"));
            world.exec(MODIFY, line).ok();
            assert_eq!((made(&world), world.calls(method)), (1, 2));
        });
    }
}

#[test]
fn a_lost_reply_is_exit_9_and_is_never_repeated() {
    for (line, method) in ONCE_ONLY {
        each(LOST_BEFORE.into_iter().chain(LOST_AFTER), |fault| {
            let world = World::empty();
            world.fault(&format!("{fault},method={method}"));
            let line = format!("{line} --idempotency-key k {}", timeout_for(fault));
            let error = world.exec(MODIFY, &line).fails(9, "outcome_unknown");
            assert_eq!(error["code"], 504);
            assert_eq!(world.log()[0]["status"], "outcome_unknown");
            assert_eq!(world.exec(MODIFY, &line).fails(9, "outcome_unknown")["op"], error["op"]);
            let arrived = usize::from(LOST_AFTER.contains(&fault));
            assert_eq!((made(&world), world.calls(method)), (arrived, 1));

            let advice = error["message"].as_str().unwrap().split('`').nth(1).unwrap();
            let found = world.exec(MODIFY, advice).ok();
            assert_eq!(
                found.get("messages").or(found.get("drafts")).unwrap().as_array().unwrap().len(),
                arrived
            );
        });
    }
}

#[test]
fn replies_forwards_and_drafts_are_sent_once_too() {
    each(["reply ID --body Yes", "forward ID --to omar@example.org", "draft-send DRAFT"], |line| {
        let world = World::empty();
        let draft = world.gmail.create_draft("To: lena@example.org\r\n\r\nHi").unwrap();
        let line = line.replace("ID", &world.receive(&["INBOX"])).replace("DRAFT", &draft);
        world.fault("server-error-after=503,method=messages.send,always");
        world.fault("server-error-after=503,method=drafts.send,always");
        for _ in 0..2 {
            world.exec(MODIFY, &format!("{line} --idempotency-key k")).fails(9, "outcome_unknown");
        }
        assert_eq!(world.gmail.sent().len(), 1);
    });
}

#[test]
fn a_lasting_refusal_sends_nothing_and_leaves_the_key_unused() {
    each(LASTING_REFUSALS, |(fault, exit, reason)| {
        let (world, line) = (World::empty(), format!("{SEND} --idempotency-key k"));
        world.fault(&format!("{fault},method=messages.send,always"));
        world.exec(MODIFY, &line).fails(exit, reason);
        assert_eq!(made(&world), 0);
        world.gmail.clear_faults();
        assert!(world.exec(MODIFY, &line).ok().get("replayed").is_none());
        assert_eq!(made(&world), 1);
    });
}
