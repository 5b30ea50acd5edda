//! `--recipient me` and `--recipient known`.

use crate::office::{Agent, Office};
use crate::support::{ADMIN, Fault, FaultKind, method};

fn to(address: &str) -> String {
    format!("send --to {address} --subject Hello")
}

impl Office {
    /// Puts mail with the owner in From into the mailbox.
    fn files_as_sent(&self, headers: &str, labels: &[&str]) {
        let raw = format!("From: me@example.com\r\n{headers}\r\nSubject: Earlier\r\n\r\nText");
        self.gmail.deliver(raw, &[labels, &["SENT"]].concat());
    }

    fn assistant(&self, limits: &str) -> Agent<'_> {
        self.agent("assistant", &format!("--recipient known --cap send=unlimited {limits}"))
    }
}

#[test]
fn me_is_the_mailbox_and_its_verified_aliases() {
    let office = Office::new();
    let agent = office.agent("digest", "--recipient ME");
    agent.ok(&to("Me@example.com --cc me+digest@example.com"));
    agent.ok(&to("support@example.com"));
    for other in
        ["m.e@example.com", "me@example.net", "support+x@example.com", "customer@example.org"]
    {
        agent.refused(&to(&format!("me@example.com --bcc {other}")), "recipient");
    }
    agent.refused("reply $TRAP --body Hello", "recipient");
    agent.refused("draft --to customer@example.org", "recipient");
}

#[test]
fn known_is_whom_the_owner_put_in_to_or_cc() {
    let office = Office::new();
    office.files_as_sent(
        "To: Ann <ann@example.org>\r\nCc: bob+x@example.org\r\nBcc: blind@example.org",
        &[],
    );
    office.files_as_sent("To: \"named@example.net\" <carol@example.org>", &[]);
    let agent = office.assistant("");
    agent.ok(&to("ANN@example.org --bcc bob+x@example.org"));
    // The last two are on mail that came in, and on the owner's draft.
    for name in ["blind", "bob", "an", "customer", "boss"] {
        agent.refused(&to(&format!("ann@example.org --cc {name}@example.org")), "recipient");
    }
    agent.refused(&to("named@example.net"), "recipient");
}

#[test]
fn mail_that_an_attacker_can_bring_into_sent_makes_nobody_known() {
    let office = Office::new();
    let agent = office.assistant("");
    for (header, labels) in [
        ("Delivered-To: me@example.com", &[][..]),
        ("Authentication-Results: mx.google.com; spf=fail", &[]),
        ("X-Forged: yes", &["INBOX"]),
        ("Auto-Submitted: auto-replied", &[]),
        ("X-Autoreply: yes", &[]),
        ("Precedence: bulk", &[]),
    ] {
        office.files_as_sent(&format!("To: eve@example.net\r\n{header}"), labels);
        agent.refused(&to("eve@example.net"), "recipient");
    }
    office.files_as_sent("To: eve@example.net\r\nAuto-Submitted: no", &[]);
    agent.ok(&to("eve@example.net"));
}

#[test]
fn mail_that_this_suite_sent_makes_nobody_known() {
    let office = Office::new();
    let (agent, free) = (office.assistant(""), office.agent("free", ""));
    free.ok(&to("granted@example.net"));
    free.ok(&format!("draft-send {}", free.draft("--to drafted@example.net")));
    office.typed(ADMIN, &to("role@example.net")).ok();
    office.manage(&format!("approve {}", agent.request(&to("approved@example.net")))).ok();
    office.gmail.inject(Fault::new(FaultKind::DropAfter).method(method("messages.send")).times(1));
    free.run(&to("unsure@example.net")).fails(9, "outcome_unknown");
    assert_eq!(office.gmail.sent().len(), 5);

    let all_are_strangers = || {
        for name in ["granted", "drafted", "role", "approved", "unsure"] {
            agent.refused(&to(&format!("{name}@example.net")), "recipient");
        }
    };
    all_are_strangers();
    office.files_as_sent("To: granted@example.org", &[]);
    agent.ok(&to("granted@example.org"));
    office.manage("forget --account default").ok();
    all_are_strangers();
}

#[test]
fn the_owners_mail_is_found_behind_the_agents_own() {
    let office = Office::new();
    office.files_as_sent("To: ann@example.org", &[]);
    let agent = office.assistant("");
    for _ in 0..8 {
        agent.ok(&to("ann@example.org"));
    }
    assert_eq!(office.gmail.sent().len(), 8);
}

#[test]
fn hidden_mail_makes_nobody_known_and_a_child_keeps_the_limit() {
    let office = Office::new();
    office.files_as_sent("To: doctor@example.org", &["Private"]);
    let manager = office.assistant("--depth 1");
    manager.child("plain", "--cap send=5").ok(&to("doctor@example.org"));
    let child = manager.child("child", "--hide-label Private --cap send=5");
    child.refused(&to("doctor@example.org"), "recipient");
    for wider in ["me", "eve@example.net"] {
        manager
            .manage(&format!("grant --role admin --to wide --recipient {wider}"))
            .fails(6, "grant");
    }
    office.manage("grant --role admin --to typo --recipient knwon").fails(2, "usage");
}

#[test]
fn a_refused_message_can_be_requested_with_its_files() {
    let office = Office::new();
    let agent = office.agent("agent", "--recipient me");
    office.file("minutes.txt", "Agreed.");
    let refusal = agent.refused(
        "send --to client@example.net --subject Minutes --attach minutes.txt",
        "recipient",
    );
    let (_, line) = refusal["request"].as_str().unwrap().split_once(' ').unwrap();
    let request = office.unchanged_by(|| agent.ok(line))["request"].take();
    let waiting = office.manage("requests").ok().to_string();
    assert!(waiting.contains("minutes.txt"), "{waiting}");
    office.manage(&format!("approve {request}")).ok();
    assert!(String::from_utf8_lossy(&office.gmail.sent()[0].raw).contains("minutes.txt"));
    agent.run("request --reason Please --attach minutes.txt -- archive $BILL").fails(2, "usage");
}
