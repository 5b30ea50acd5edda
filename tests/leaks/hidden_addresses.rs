//! `--hide-address`. That hidden mail answers as absent mail is tested beside `--hide-label`.

use crate::office::{Office, SEND, column};
use crate::support::{letter, on_rest};

const LIMIT: &str = "--hide-address '*@bank.example' --hide-address doctor@example.org";

impl Office {
    /// A thread of two. Only its first message has this header.
    fn thread_with(&self, number: usize, header: &str) -> [String; 2] {
        let (rest, id) =
            (format!("Subject: Case {number}\r\n\r\nText"), format!("<{number}@case>"));
        let first = format!("{header}\r\nMessage-ID: {id}\r\n{rest}");
        let reply =
            format!("From: ann@example.org\r\nIn-Reply-To: {id}\r\nReferences: {id}\r\n{rest}");
        [first, reply].map(|raw| self.gmail.deliver(raw, &["INBOX", "Cases"]))
    }
}

#[test]
fn an_address_in_any_of_four_headers_hides_its_whole_thread() {
    let office = Office::new();
    let agent = office.agent("agent", LIMIT);
    let cursor = agent.ok("changes")["cursor"].take();
    let hidden = [
        "From: Bank <CODES@Bank.Example>",
        "From: a@mail.bank.example",
        "From: a@example.org\r\nTo: b@example.org, doctor@example.org",
        "From: a@example.org\r\nCc: team: doctor@example.org;",
        "From: me@example.com\r\nBcc: doctor@example.org",
    ];
    let seen = [
        "From: a@notbank.example",
        "From: not.doctor@example.org",
        "From: a@example.org\r\nReply-To: doctor@example.org",
    ];
    let mut expected = Vec::new();
    for (number, header) in hidden.iter().chain(&seen).enumerate() {
        for id in office.thread_with(number, header) {
            let code = if number < hidden.len() { 5 } else { 0 };
            assert_eq!(agent.run(&format!("read {id}")).code, Some(code), "{header}");
            expected.extend((code == 0).then_some(id));
        }
    }
    let sorted = |mut ids: Vec<String>| {
        ids.sort();
        ids
    };
    let expected = sorted(expected);
    assert_eq!(sorted(agent.listed("--label Cases")), expected);
    assert_eq!(agent.ok("count --label Cases")["count"], expected.len());
    let changes = agent.ok(&format!("changes --type added --since {cursor}"))["changes"].take();
    let mut changed = column(&changes, "id");
    // Without history, `changes` also finds what came just before its cursor.
    changed.retain(|id| on_rest() || office.has_label(id, "Cases"));
    assert_eq!(sorted(changed), expected);
}

#[test]
fn a_thread_is_hidden_once_the_address_joins_it_but_the_grants_own_mail_stays() {
    let office = Office::new();
    let agent = office.agent("agent", LIMIT);
    agent.ok("read $TICKET");
    let own = agent.ok("reply $TICKET --body Yes --cc doctor@example.org")["id"].take();
    agent.finds_nothing("read $TICKET");
    agent.ok(&format!("read {own}"));
}

#[test]
fn mail_on_which_search_and_headers_differ_does_not_give_hidden_matches_away() {
    for odd in ["a@bank.example.au", "\"doctor\"@example.org"] {
        let office = Office::new();
        let deliver = |from, text| office.gmail.deliver(letter(from, "Note", text), &["INBOX"]);
        let [odd_one, ..] =
            [odd, "a@example.org", "b@example.org"].map(|from| deliver(from, "canary"));
        for _ in 0..5 {
            deliver("codes@bank.example", "4711");
        }
        for (name, more) in [("plain", ""), ("labels", "--hide-label Private")] {
            let agent = office.agent(name, &format!("{LIMIT} {more}"));
            let guess = |code| agent.ok(&format!("count '{{canary {code}}}'"))["count"].take();
            assert_eq!(guess(4711), guess(4712), "{odd}");
            // On MCP, the server's own reading of a header is all that we get.
            let code = if odd.contains("doctor") && on_rest() { 5 } else { 0 };
            assert_eq!(agent.run(&format!("read {odd_one}")).code, Some(code), "{odd}");
        }
    }
}

#[test]
fn a_child_a_run_and_an_update_only_add_to_it() {
    let office = Office::new();
    let parent = office.standing("hide_address = 'lawyer@example.net'\ndepth = 1");
    let child = parent.child("child", "--hide-address shop@example.org");
    ["read $SECRET", "read $BILL"].iter().for_each(|line| child.finds_nothing(line));
    parent.ok("read $BILL");
    office.run_as("bot --hide-address shop@example.org", "read $SECRET").fails(5, "not_found");
    office.apply_bot("hide_address = '*@example.org'\ndepth = 1");
    parent.finds_nothing("read $TICKET");
    child.refused(SEND, "revoked");
}

#[test]
fn a_mistyped_address_is_an_error() {
    let office = Office::new();
    for address in ["bank.example", "'*'", "'*@*.bank.example'", "me", "'a|b@bank.example'"] {
        office
            .manage(&format!("grant --role admin --to a --hide-address {address}"))
            .fails(2, "usage");
    }
}

#[test]
fn a_large_mailbox_is_judged_by_one_search() {
    let office = Office::generated(2_000);
    for number in 0..30 {
        office
            .gmail
            .deliver(letter("codes@bank.example", &format!("Code {number}"), ""), &["INBOX"]);
    }
    let everything = office.agent("wide", "").ok("count")["count"].as_u64().unwrap();
    let (agent, before) = (office.agent("agent", LIMIT), office.gmail.units_spent());
    assert_eq!(agent.ok("count")["count"], everything - 30);
    let units = office.gmail.units_spent() - before;
    assert!(units <= 100, "{units}");
}
