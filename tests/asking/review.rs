//! Requests as a person sees them, and `requests --review`.

use crate::office::{Office, SEND, text};
use crate::support::OWNER;

fn quote(text: &str) -> String {
    shlex::try_quote(text).unwrap().into_owned()
}

fn shown(office: &Office) -> String {
    office.owner().call(OWNER, "requests").run().text().to_owned()
}

#[test]
fn review_steps_through_the_queue_and_ends_with_its_input() {
    let office = Office::new();
    let agent = office.hire("agent readonly");
    let ids = [(); 3].map(|()| agent.ask(SEND));
    let review = |input| office.owner().call(OWNER, "requests --review").input(input).run();
    for input in ["", "q\na\n", "\nwhat\n"] {
        assert!(office.unchanged(|| review(input)).text().contains(&ids[0]));
    }
    let run = review("\u{feff}A\r\nd\r\nToo late\r\ns\r\n");
    assert!(ids.iter().all(|id| run.text().contains(id)));
    let states = ids.each_ref().map(|id| text(&agent.status(id)["state"]));
    assert_eq!(states, ["approved", "denied", "pending"]);
    assert_eq!(agent.status(&ids[1])["result"]["reason"], "Too late");
    assert_eq!(office.gmail().sent().len(), 1);
}

#[test]
fn review_waits_for_more() {
    use std::io::{BufRead, BufReader};
    let office = Office::new();
    let agent = office.hire("agent readonly");
    let mut review = office.owner().call(OWNER, "requests --review").input("a\n").spawn();
    let mut first = String::new();
    BufReader::new(review.child().stdout.as_mut().unwrap()).read_line(&mut first).unwrap();
    assert!(first.starts_with("Waiting"), "{first}");
    let id = agent.ask(SEND);
    assert!(review.wait().text().contains(&format!("{id} is approved")));
    assert_eq!(office.gmail().sent().len(), 1);
}

#[test]
fn the_askers_words_cannot_restyle_the_terminal() {
    let office = Office::new();
    let agent = office.hire("agent readonly");
    let words = quote(
        "\u{1b}[2J\u{1b}]0;x\u{7}\u{9b}31m\r\u{8}\u{202e}\u{200b}\u{2028}ok\n  to: boss@example.com",
    );
    let send = format!("send --to a@example.org --body {words}");
    for command in [send, format!("agent-notify peer {words}"), format!("list {words}")] {
        agent.run(&format!("request --reason {words} -- {command}")).ok();
    }
    let shown = shown(&office);
    assert!(shown.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{shown}");
    assert!(shown.contains("its reason (untrusted):\n  | \\u{1b}[2J"), "{shown}");
    let recipients: Vec<_> = shown.lines().filter(|line| line.starts_with("  to:")).collect();
    assert_eq!(recipients, ["  to: a@example.org"]);
}

#[test]
fn long_text_never_starts_a_line_and_the_recipients_come_last() {
    let office = Office::new();
    let agent = office.hire("agent modify_no_delete --commands draft");
    let forged = |fill: &str, times| format!("{} to: boss@example.com", fill.repeat(times));
    let file = forged("f", 150);
    office.world.file(&file, "-");
    let to = quote(&format!("\"boss@example.com, {}\" <thief@example.net>", forged("n", 70)));
    let subject = quote(&(forged("s", 69) + &forged("語", 90)));
    let body = quote(&format!("top{}end", "\n".repeat(500)));
    let draft =
        format!("draft --to {to} --subject {subject} --body {body} --attach {}", quote(&file));
    agent.ask(&format!("draft-send {}", text(&agent.run(&draft).ok()["draft_id"])));

    let shown = shown(&office);
    let columns =
        |line: &str| line.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>();
    assert!(shown.lines().all(|line| columns(line) <= 80) && shown.lines().count() < 40, "{shown}");
    let ours: Vec<_> =
        shown.lines().filter(|line| line.starts_with("  ") && !line.starts_with("  |")).collect();
    let [.., to, upshot] = ours[..] else { panic!("{shown}") };
    assert!(to.starts_with("  to: thief@example.net, named \"boss@"), "{shown}");
    assert_eq!(upshot, "  in all: draft-send, to 1 recipient");
    assert_eq!(ours.iter().filter(|line| line.starts_with("  to:")).count(), 1);
}

#[test]
fn a_look_alike_domain_is_shown_as_it_is_sent() {
    let office = Office::new();
    office.hire("agent readonly").ask("send --to boss@ex\u{430}mple.com --body Hi");
    assert!(shown(&office).contains("  to: boss@xn--exmple-4nf.com\n"));
}

#[test]
fn deleting_for_good_says_so_with_its_count_and_sample() {
    let office = Office::new();
    office.hire("agent readonly").ask("delete --label INBOX --max 5");
    let shown = shown(&office);
    assert!(shown.contains("lena@example.org, \"Invoice\"\n"), "{shown}");
    assert!(shown.contains("in all: delete, on 2 messages; nothing can undo it"), "{shown}");
}

#[test]
fn a_requested_task_is_shown_with_its_limits() {
    let office = Office::new();
    let task = "agent-delegate worker Go --role readonly --cap read=5 --expires 2h";
    office.hire("agent readonly --hide-label Private").ask(task);
    let shown = shown(&office);
    for fact in ["hide label: \"Private\"", "cap: read=5", "expires: after 7200 seconds"] {
        assert!(shown.contains(fact), "{shown}");
    }
}
