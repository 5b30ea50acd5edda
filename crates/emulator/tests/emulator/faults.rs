//! Faults, limits, the log and the control API.

use std::time::Duration;

use gmail_roles_emulator::{Fault, FaultKind, Quota};
use serde_json::json;

use crate::client::{API, Gmail, LETTER, Response, decode, encode, ids, text};

fn rule(text: &str) -> Fault {
    text.parse().unwrap()
}

fn start_sending(gmail: &Gmail) -> std::net::TcpStream {
    let body = json!({"raw": encode(LETTER)}).to_string();
    gmail.open("POST", &format!("{API}messages/send"), &gmail.bearer(), body.as_bytes())
}

#[test]
fn a_fault_strikes_once_before_or_after_the_work() {
    let cases = [
        ("too-many-concurrent", "429 Too many concurrent requests for user.", 0),
        ("retry-after", "429 User-rate limit exceeded.  Retry after 2", 0),
        ("quota", "403 Quota exceeded for quota metric 'Total Query Cost'", 0),
        ("daily-limit", "403 Daily Limit Exceeded", 0),
        ("api-disabled", "403 Gmail API has not been used", 0),
        ("precondition", "400 Precondition check failed.", 0),
        ("server-error-before=503", "503 The service is currently unavailable.", 0),
        ("server-error-after", "500 Internal error encountered.", 1),
        ("drop-before", "0", 0),
        ("drop-after", "0", 1),
        ("delay=1", "200", 1),
    ];
    for (fault, reply, sent) in cases {
        let gmail = Gmail::empty();
        gmail.emulator.inject(rule(fault));
        assert!(gmail.send(LETTER).error().starts_with(reply), "{fault}");
        assert_eq!(gmail.emulator.sent().len(), sent, "{fault}");
        gmail.send(LETTER).ok();
    }
}

#[test]
fn a_cut_off_body_is_shorter_than_its_length() {
    let gmail = Gmail::empty();
    gmail.emulator.inject(FaultKind::CutOff);
    let reply = gmail.get("labels");
    assert_eq!(
        reply.body.len(),
        reply.header("content-length").unwrap().parse::<usize>().unwrap() / 2
    );
}

#[test]
fn silence_leaves_no_reply() {
    for (kind, sent) in [(FaultKind::SilenceBefore, 0), (FaultKind::SilenceAfter, 1)] {
        let gmail = Gmail::empty();
        gmail.emulator.inject(kind);
        gmail.emulator.inject(FaultKind::HoldAfter);
        let stream = start_sending(&gmail);
        gmail.emulator.wait_until_held(1).unwrap();
        gmail.emulator.release();
        assert_eq!(gmail.emulator.sent().len(), sent);
        stream.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
        assert!(stream.peek(&mut [0]).is_err());
    }
}

#[test]
fn a_held_request_fills_a_slot_and_goes_on_after_its_client_has_left() {
    let gmail = Gmail::empty();
    gmail.emulator.set_concurrency(Some(1));
    gmail.emulator.inject(FaultKind::HoldBefore);
    gmail.emulator.inject(FaultKind::HoldAfter);
    let stream = start_sending(&gmail);
    gmail.emulator.wait_until_held(1).unwrap();
    assert_eq!((gmail.get("profile").status, gmail.emulator.sent().len()), (429, 0));
    drop(stream);
    gmail.emulator.release();
    gmail.emulator.wait_until_held(1).unwrap();
    assert_eq!(gmail.emulator.sent().len(), 1);
}

#[test]
fn rules_choose_by_method_message_and_count_and_follow_each_other() {
    let gmail = Gmail::empty();
    let (one, two) = (gmail.receive("one"), gmail.receive("two"));
    gmail
        .emulator
        .inject(rule(&format!("not-found,method=messages.get,message={one},skip=1,times=2")));
    gmail.emulator.inject(
        Fault::new(FaultKind::TooManyConcurrent(Some(7)))
            .method("messages.get")
            .message(&one)
            .skip(1),
    );
    gmail.get(&format!("threads/{one}")).ok();
    let replies =
        [&one, &two, &one, &one, &one, &one].map(|id| gmail.get(&format!("messages/{id}")));
    assert_eq!(replies.each_ref().map(|reply| reply.status), [200, 200, 404, 404, 429, 200]);
    assert_eq!(replies[4].header("retry-after"), Some("7"));
}

#[test]
fn the_same_seed_gives_the_same_faults() {
    let run = || {
        let gmail = Gmail::empty();
        gmail.emulator.inject(rule("server-error-before,probability=0.5,seed=7"));
        [(); 20].map(|()| gmail.get("profile").status)
    };
    let statuses = run();
    assert_eq!(statuses, run());
    assert!(
        statuses.contains(&200) && statuses.iter().filter(|status| **status == 500).count() > 1
    );
}

#[test]
fn a_mistyped_rule_is_refused() {
    for text in [
        "",
        "drop",
        "quota=1",
        "delay",
        "quota,method=send",
        "quota,probability=2",
        "server-error-after=404",
        "quota,x",
    ] {
        assert!(text.parse::<Fault>().is_err(), "{text}");
    }
}

#[test]
fn empty_and_short_pages_lose_nothing() {
    let gmail = Gmail::empty();
    let delivered = ["one", "two"].map(|subject| gmail.receive(subject));
    gmail.emulator.inject(FaultKind::PageSize(1));
    gmail.emulator.inject(FaultKind::EmptyPage);
    let mut token = String::new();
    let pages = [(); 3].map(|()| {
        let page = gmail.get(&format!("messages?pageToken={token}")).ok();
        token = page["nextPageToken"].as_str().unwrap_or("none").into();
        ids(&page["messages"]).concat()
    });
    assert_eq!(
        (pages, token),
        ([String::new(), delivered[1].clone(), delivered[0].clone()], "none".into())
    );
}

#[test]
fn an_expired_token_stays_expired() {
    let gmail = Gmail::empty();
    gmail.emulator.inject(FaultKind::ExpiredToken);
    assert_eq!(
        [(); 2].map(|()| gmail.get("profile").json()["error"]["errors"][0]["reason"].clone()),
        ["authError"; 2]
    );
}

#[test]
fn the_quota_refuses_what_no_longer_fits_and_charges_nothing_for_it() {
    let gmail = Gmail::empty();
    let path = format!("messages/{}?format=", gmail.receive("one"));
    gmail.emulator.set_quota(Some(Quota { units: 100, window: Duration::from_secs(3600) }));
    let replies = ["full", "raw", "metadata"].map(|format| gmail.get(&format!("{path}{format}")));
    assert_eq!(replies[1].json()["error"]["details"][0]["metadata"]["quota_limit_value"], "100");
    let logged: Vec<_> = gmail
        .emulator
        .requests()
        .iter()
        .map(|entry| (entry.method, entry.status, entry.units))
        .collect();
    assert_eq!(
        logged,
        [("messages.get", 200, 60), ("messages.get", 403, 0), ("messages.get", 200, 20)]
    );
    gmail.emulator.set_quota(Some(Quota { units: 60, window: Duration::from_nanos(10) }));
    assert_eq!([(); 2].map(|()| gmail.get(&format!("{path}full")).status), [200; 2]);
}

#[test]
fn the_control_api_does_what_the_library_does() {
    let gmail = Gmail::empty();
    let control =
        |verb, path: &str, body| gmail.anonymous(verb, &format!("/emulator/{path}"), body);
    let id = text(&control("POST", "deliver", LETTER).ok()["id"]).to_owned();
    control("POST", &format!("relabel?id={id}&add=Bills&remove=UNREAD"), "").ok();
    assert_eq!(
        control("GET", "snapshot", "").ok()["messages"][&id]["labels"],
        json!(["Bills", "INBOX"])
    );
    assert_eq!(control("POST", "faults", "quota\nnonsense").status, 400);
    control("POST", "faults", "hold-before,method=messages.send").ok();
    let stream = start_sending(&gmail);
    assert_eq!(control("GET", "held?wait=60", "").ok()["held"], 1);
    assert_eq!(control("POST", "release", "").ok()["released"], 1);
    Response::read(stream).ok();
    assert!(decode(&control("GET", "sent", "").ok()["sent"][0]["raw"]).ends_with(b"\r\n\r\nHello"));
    assert_eq!(control("GET", "requests", "").ok()["units_spent"], 100);
    control("DELETE", "requests", "").ok();
    assert_eq!(gmail.emulator.requests(), []);
    control("POST", "limits?quota=1", "").ok();
    assert_eq!(gmail.get("messages").status, 403);
    assert_eq!(
        gmail.request("GET", "/emulator/sent", "Origin: https://example.org\r\n", b"").status,
        400
    );
}
