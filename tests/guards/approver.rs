//! What an approver is shown cannot be arranged by the asker.

use serde_json::{Value, json};

use crate::common::plan;
use crate::office::{Office, column};
use crate::support::{OWNER, letter};

const OLD_DRAFT: &str = "To: ann@example.org\r\nCc: bob@example.org\r\nBcc: cay@example.org\r\n\
    Subject: Resignation\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
    --b\r\nContent-Type: text/plain\r\n\r\nWeeks of work.\r\n\
    --b\r\nContent-Type: application/pdf\r\nContent-Disposition: attachment; filename=terms.pdf\r\n\r\n\
    Terms\r\n--b--\r\n";
const OLD_FIELDS: [(&str, &str); 6] = [
    ("to", "ann@example.org"),
    ("cc", "bob@example.org"),
    ("bcc", "cay@example.org"),
    ("subject", "Resignation"),
    ("body", "Weeks of work."),
    ("attachments", "terms.pdf"),
];

/// The owner's view of one request: its plan, and the text form of the queue.
fn requested(office: &Office, command: &str) -> (Value, String) {
    let id = office.agent("asker", "--commands list --all-drafts").request(command);
    let shown = plan(&office.manage("requests"), &id);
    let for_people = office.command(OWNER, "requests").run().text().to_owned();
    office.manage("revoke asker").ok();
    (shown, for_people)
}

/// The newsletters come first, in the order of a search too.
fn mixed(newsletters: usize, contracts: usize) -> (Office, [String; 2]) {
    let office = Office::generated(0);
    let deliver = |from, subject, count| {
        (0..count)
            .map(|_| office.gmail.deliver(letter(from, subject, "Text."), &["INBOX"]))
            .collect()
    };
    let mut ids: Vec<Vec<_>> = vec![deliver("legal@example.net", "Contract", contracts)];
    ids.insert(0, deliver("news@example.org", "Newsletter", newsletters));
    (
        office,
        [format!("delete {}", ids.concat().join(" ")), "trash --label INBOX --max 40".to_owned()],
    )
}

fn has_number(text: &str, number: usize) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != ':')
        .any(|word| word.trim_end_matches(':') == number.to_string())
}

#[test]
fn a_sample_is_spread_over_the_senders() {
    for (newsletters, contracts) in [(10, 30), (39, 1)] {
        let (office, commands) = mixed(newsletters, contracts);
        for command in commands {
            let (plan, for_people) = requested(&office, &command);
            let subjects = column(&plan["sample"], "subject");
            assert_eq!(subjects.len(), 10);
            for subject in ["Newsletter", "Contract"] {
                assert!(subjects.iter().any(|shown| shown == subject), "{subjects:?}");
                assert!(for_people.contains(subject), "{for_people}");
            }
        }
    }
}

#[test]
fn the_order_of_ids_does_not_choose_the_sample() {
    let (office, [command, _]) = mixed(60, 0);
    let mut sample = column(&requested(&office, &command).0["sample"], "id");
    let mut first: Vec<_> = command.split(' ').skip(1).take(10).collect();
    sample.sort();
    first.sort();
    // By chance, once in 75 billion runs.
    assert_ne!(sample, first);
}

#[test]
fn a_bulk_plan_counts_every_sender() {
    let (office, commands) = mixed(11, 29);
    for command in commands {
        let (plan, for_people) = requested(&office, &command);
        let expected = json!([{"email": "legal@example.net", "count": 29}, {"email": "news@example.org", "count": 11}]);
        assert_eq!(plan["by_sender"], expected);
        let counts = |line: &str| line.contains("legal@example.net") && has_number(line, 29);
        assert!(for_people.lines().any(counts), "{for_people}");
    }
}

#[test]
fn the_senders_of_a_large_plan_are_counted_on_a_hundred_that_the_asker_cannot_choose() {
    let (office, [command, _]) = mixed(100, 60);
    let (plan, _) = requested(&office, &command);
    assert!(plan["count"] == 160 && plan["sampled"] == 100, "{plan}");
    let senders = plan["by_sender"].as_array().unwrap();
    let counts: Vec<_> = senders.iter().map(|sender| sender["count"].as_u64().unwrap()).collect();
    assert!(
        matches!(counts[..], [more, fewer] if more >= fewer && more + fewer == 100),
        "{counts:?}"
    );
    assert_eq!(plan["sample"].as_array().unwrap().len(), 10);
}

#[test]
fn a_plan_shows_the_draft_that_it_replaces_or_destroys() {
    let office = Office::generated(0);
    let draft = office.gmail.create_draft(OLD_DRAFT).unwrap();
    let rewrite = "--to x@example.org --cc y@example.org --bcc z@example.org --subject Hi --body Hi --detach terms.pdf";
    for (command, field) in [
        (format!("draft-update {draft} {rewrite}"), "replaces"),
        (format!("draft-delete {draft}"), "destroys"),
    ] {
        let (plan, for_people) = requested(&office, &command);
        for (name, old) in OLD_FIELDS {
            assert!(plan[field][name].to_string().contains(old), "no {field}.{name} in {plan}");
            assert!(for_people.contains(old), "no {old} in {for_people}");
        }
    }
}

#[test]
fn a_plan_to_delete_a_label_counts_its_mail() {
    let office = Office::generated(0);
    (0..73).for_each(|_| drop(office.receive(&["Bills"])));
    office.receive(&["INBOX"]);
    let (plan, for_people) = requested(&office, "label-delete Bills");
    assert_eq!(plan["messages"], 73, "{plan}");
    assert!(has_number(&for_people, 73), "{for_people}");
}
