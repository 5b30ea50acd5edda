//! When Google's server fails, or is not what we know.

use crate::desk::*;
use crate::support::*;

fn once(desk: &Desk, kind: FaultKind, tool: &str) {
    desk.gmail.clear_requests();
    desk.gmail.inject(Fault::new(kind).method(&format!("mcp.{tool}")));
}

#[test]
fn a_renamed_tool_and_a_form_of_another_shape_are_named_and_not_tried_again() {
    let desk = Desk::open();
    for (kind, words) in [
        (FaultKind::UnknownTool, "renamed"),
        (FaultKind::OddForm, "shape"),
        (FaultKind::DomainPolicy, "administrator"),
    ] {
        for (tool, line) in [("send_message", SEND), ("search_threads", "list")] {
            once(&desk, kind, tool);
            says(&desk.unchanged(|| desk.allow(line, "ALLOW_ONCE")).fails(6, "google"), words);
            assert_eq!((desk.calls_of(tool), desk.answers().len()), (1, 0));
        }
    }
    desk.admin(SEND).ok();
}

#[test]
fn a_send_whose_reply_tells_nothing_is_never_repeated() {
    let desk = Desk::open();
    let kinds = [
        FaultKind::CutOff,
        FaultKind::DropAfter,
        FaultKind::ServerErrorAfter(503),
        FaultKind::ToolError,
    ];
    for (index, kind) in kinds.into_iter().enumerate() {
        once(&desk, kind, "send_message");
        for _ in 0..2 {
            desk.admin(&format!("{SEND} --idempotency-key {index}")).fails(9, "outcome_unknown");
        }
        assert_eq!((desk.calls_of("send_message"), desk.gmail.sent().len()), (1, index + 1));
    }
}

#[test]
fn a_read_and_a_change_of_labels_outlast_a_passing_fault() {
    let desk = Desk::open();
    for kind in [
        FaultKind::CutOff,
        FaultKind::ExpiredToken,
        FaultKind::Quota,
        FaultKind::TooManyConcurrent(None),
    ] {
        let id = desk.receive("Hi");
        once(&desk, kind, "search_threads");
        once(&desk, kind, "update_message_labels");
        assert_eq!(desk.admin("archive --label INBOX --max 1").ok()["counts"]["done"], 1);
        assert!(!desk.has_label(&id, "INBOX"));
    }
    let id = desk.receive("Hi");
    once(&desk, FaultKind::ToolError, "update_message_labels");
    desk.admin(&format!("archive {id}")).ok();
    assert_eq!(desk.manage("undo --since 1h").ok()["counts"]["restored"], 5);
}

#[test]
fn an_unmarked_client_is_told_from_a_dead_login() {
    let desk = Desk::open();
    desk.gmail.set_client_marked(false);
    says(&desk.admin("labels").fails(4, "credential"), "AI-powered agent");
    desk.gmail.set_client_marked(true);
    desk.admin("labels").ok();
    desk.gmail.expire_access_tokens();
    desk.gmail.inject(FaultKind::DeadRefreshToken);
    says(&desk.admin("labels").fails(4, "credential"), "revoked");
}

#[test]
fn a_pause_stops_a_bulk_change_between_two_messages() {
    let desk = Desk::open();
    (0..30).for_each(|index| drop(desk.receive(&index.to_string())));
    once(&desk, FaultKind::HoldAfter, "update_message_labels");
    let archiving = desk.call(ADMIN, &["archive", "--label=INBOX", "--max=30"]).spawn();
    desk.gmail.wait_until_held(1).unwrap();
    desk.manage("pause").ok();
    desk.gmail.release();
    let (result, stopped) = archiving.wait().partial();
    assert!(result["counts"]["done"] == 1 && stopped["cause"] == "paused", "{result} {stopped}");
    assert_eq!(desk.gmail.search("in:inbox").unwrap().len(), 29);
}

#[test]
fn a_call_that_asks_although_such_calls_never_do_waits_like_any_other() {
    let desk = Desk::open();
    let (agent, id) = (desk.agent("agent", ""), desk.receive("Hi"));
    for (tool, line) in [
        ("list_labels", "labels".to_owned()),
        ("update_message_labels", format!("archive {id}")),
        ("create_draft", "draft --subject Later".to_owned()),
        ("create_label", "label-create New".to_owned()),
    ] {
        desk.gmail.inject(Fault::new(FaultKind::Ask).method(&format!("mcp.{tool}")).times(2));
        let request = agent.is_asked(&line);
        desk.manage(&format!("approve {request}")).ok();
        assert_eq!(desk.answers().pop().unwrap(), format!("{tool} ALLOW_ONCE"));
    }
    assert_eq!(desk.gmail.snapshot().drafts.len(), 1);
}

#[test]
fn an_undo_that_fails_after_leaving_trash_is_finished_by_the_next() {
    let desk = Desk::open();
    let (id, by_hand) = (desk.receive("Hello"), desk.receive("Other"));
    let trashed = desk.allow(&format!("trash {id} {by_hand}"), "ALLOW_ONCE\nALLOW_ONCE");
    assert_eq!(trashed.code, Some(0));
    desk.gmail.relabel(&by_hand, &[], &["TRASH"]).unwrap();
    once(&desk, FaultKind::DomainPolicy, "update_message_labels");
    desk.manage("undo --since 1h").partial();
    assert!(!desk.has_label(&id, "TRASH") && !desk.has_label(&id, "INBOX"));
    let counts = desk.manage("undo --since 1h").ok()["counts"].clone();
    assert_eq!((&counts["restored"], &counts["skipped"]), (&1.into(), &1.into()));
    assert!(desk.has_label(&id, "INBOX") && !desk.has_label(&by_hand, "INBOX"));
}
