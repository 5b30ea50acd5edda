//! A plan runs at most once.

use crate::office::{Office, SEND, refused, text};
use crate::support::{Fault, FaultKind, OWNER, eventually};

#[test]
fn a_second_approver_is_turned_away_while_the_first_sends() {
    let office = Office::new();
    let manager = office.hire("manager modify_no_delete --depth 1");
    let agent = manager.hire("agent readonly");
    let id = agent.ask(SEND);
    office.hold(FaultKind::HoldBefore, "messages.send", 1);
    let first = manager.call(OWNER, &format!("--json approve {id}")).spawn();
    office.gmail().wait_until_held(1).unwrap();
    office.owner().approve(&id).fails(2, "usage");
    office.owner().manage(&format!("deny {id}")).fails(2, "usage");
    assert_eq!(agent.status(&id)["state"], "pending");
    office.gmail().release();
    first.wait().ok();
    manager.approve(&id).fails(2, "usage");
    assert_eq!((office.gmail().sent().len(), manager.left("send")), (1, 9.into()));
}

#[test]
fn of_two_approvers_that_both_found_it_pending_one_sends() {
    let office = Office::new();
    let manager = office.hire("manager modify_no_delete --depth 1");
    let id = manager.hire("agent readonly").ask(&format!("reply {} --body Paid", office.invoice));
    // Each is held while it checks that the original is still there.
    office.hold(FaultKind::HoldBefore, "messages.get", 2);
    let approve = format!("--json approve {id}");
    let both = [&manager, &office.owner()].map(|party| party.call(OWNER, &approve).spawn());
    office.gmail().wait_until_held(2).unwrap();
    office.gmail().release();
    let mut codes = both.map(|approver| approver.wait().code.unwrap());
    codes.sort_unstable();
    assert_eq!((codes, office.gmail().sent().len()), ([0, 2], 1));
}

#[test]
fn a_read_is_run_and_paid_for_once() {
    let office = Office::new();
    let manager = office.hire("manager readonly --depth 1 --cap read=5");
    let id = manager.hire("agent readonly --cap read=0").ask("list --max 2");
    office.hold(FaultKind::HoldBefore, "messages.list", 1);
    let first = manager.call(OWNER, &format!("--json approve {id}")).spawn();
    office.gmail().wait_until_held(1).unwrap();
    manager.approve(&id).fails(2, "usage");
    office.gmail().release();
    first.wait().ok();
    assert_eq!(manager.left("read"), 3);
}

#[test]
fn a_broker_killed_in_mid_approval_never_sends_again() {
    for hold in [FaultKind::HoldBefore, FaultKind::HoldAfter] {
        let office = Office::new();
        let agent = office.hire("agent readonly");
        let id = agent.ask(SEND);
        office.hold(hold, "messages.send", 1);
        let approver = office.owner().call(OWNER, &format!("--json approve {id}")).spawn();
        office.gmail().wait_until_held(1).unwrap();
        office.world.kill_broker();
        approver.wait().fails(9, "outcome_unknown");
        office.gmail().release();
        eventually("the held mail leaves", || office.gmail().sent().len() == 1);
        office.unchanged(|| office.owner().approve(&id).fails(2, "usage"));
        let status = agent.status(&id);
        assert_eq!(status["state"], "approved");
        assert_eq!(status["result"]["reason"], "outcome_unknown");
    }
}

#[test]
fn a_failed_send_can_be_approved_again_only_if_gmail_surely_did_nothing() {
    let office = Office::new();
    let (owner, id) = (office.owner(), office.hire("agent readonly").ask(SEND));
    office.gmail().inject(Fault::new(FaultKind::DomainPolicy).method("messages.send"));
    office.unchanged(|| owner.approve(&id).fails(6, "google"));
    office.gmail().inject(Fault::new(FaultKind::DropAfter).method("messages.send"));
    owner.approve(&id).fails(9, "outcome_unknown");
    owner.approve(&id).fails(2, "usage");
    assert_eq!(office.gmail().sent().len(), 1);
}

#[test]
fn a_revocation_in_mid_approval_stops_the_next_write_and_hides_none_that_was_made() {
    for (is_turned_back, state, sent) in [(true, "expired", 0), (false, "approved", 1)] {
        let office = Office::new();
        let (owner, id) = (office.owner(), office.hire("agent readonly").ask(SEND));
        office.hold(FaultKind::HoldBefore, "messages.send", 1);
        if is_turned_back {
            office.hold(FaultKind::TooManyConcurrent(None), "messages.send", 1);
        }
        let approver = owner.call(OWNER, &format!("--json approve {id}")).spawn();
        office.gmail().wait_until_held(1).unwrap();
        owner.manage("revoke agent").ok();
        office.gmail().release();
        let run = approver.wait();
        if is_turned_back {
            refused(&run, "revoked")
        } else {
            run.ok()
        };
        assert_eq!(owner.approve(&id).fails(2, "usage")["state"], state);
        assert_eq!(office.gmail().sent().len(), sent);
    }
}

#[test]
fn a_request_repeated_with_its_idempotency_key_is_the_same_request() {
    let office = Office::new();
    let (owner, agent) = (office.owner(), office.hire("agent readonly"));
    let send = format!("{SEND} --idempotency-key k");
    let denied = agent.ask(&send);
    owner.manage(&format!("deny {denied}")).ok();
    let id = agent.ask(&send);
    assert_ne!(id, denied);
    assert_eq!((agent.ask(&send), owner.queue().len()), (id.clone(), 1));
    owner.approve(&id).ok();
    let again = agent.try_ask(&send).ok();
    assert_eq!((text(&again["request"]), &again["replayed"]), (id.clone(), &true.into()));
    assert_eq!(again["state"], "approved");
    agent.try_ask(&format!("{send} --cc b@example.org")).fails(2, "key_conflict");
    assert_ne!(office.hire("other readonly").ask(&send), id);
    assert_eq!(office.gmail().sent().len(), 1);
}
