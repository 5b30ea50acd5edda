//! A hidden label hides the labels below it.

use crate::common::{never_says, text};
use crate::office::{Office, SEND, everything};
use crate::support::{ADMIN, OWNER};

const HIDING: &str = "--hide-label Private --depth 1";

#[test]
fn sub_labels_are_hidden_at_any_depth_and_in_any_case() {
    let office = Office::new();
    let below = ["Private/Medical", "Private/Tax/2026/Spring", "PRIVATE/Diary"];
    let hidden = below.map(|label| office.receive(&["INBOX", label]));
    let alike =
        ["Privateer", "Privateer/Ship", "Work/Private"].map(|label| office.receive(&[label]));
    let manager = office.agent("manager", HIDING);
    for agent in [&manager.child("child", ""), &manager] {
        alike.iter().for_each(|id| agent.sees(id));
        assert_eq!(agent.listed("in:inbox"), office.words("$BILL $TRAP $TICKET"));
        assert_eq!(agent.ok("count in:inbox")["count"], 3);
        for id in &hidden {
            agent.misses(id);
            agent.finds_nothing(&format!("thread {id}"));
            agent.finds_nothing(&format!("archive {id}"));
        }
    }
}

#[test]
fn a_sub_label_made_after_the_grant_hides_its_whole_thread() {
    let office = Office::new();
    let manager = office.agent("manager", HIDING);
    let (child, later) = (manager.child("child", ""), office.follow_up());
    [&manager, &child].iter().for_each(|agent| agent.sees("$TICKET"));
    office.relabel(&later, &["Private/New"], &[]);
    [&manager, &child].iter().for_each(|agent| agent.misses("$TICKET"));
}

#[test]
fn a_label_that_was_once_below_stays_hidden() {
    let office = Office::new();
    let at_grant = office.receive(&["Private/Medical"]);
    let manager = office.agent("manager", HIDING);
    let earlier = manager.child("earlier", "");
    office.gmail.rename_label("Private/Medical", "Medical").unwrap();
    let at_call = office.receive(&["Private/Tax"]);
    manager.sees("$BILL");
    office.gmail.rename_label("Private/Tax", "Tax").unwrap();
    let later = manager.child("later", "");
    let newcomer = office.agent("newcomer", HIDING);
    for _ in ["before a restart", "after it"] {
        for id in [&at_grant, &at_call] {
            newcomer.sees(id);
            [&earlier, &later, &manager].iter().for_each(|agent| agent.misses(id));
        }
        assert!(!manager.label_names().iter().any(|name| name == "Medical" || name == "Tax"));
        office.restart();
    }
}

#[test]
fn hidden_sub_labels_are_not_listed_even_when_unused() {
    let office = Office::new();
    office.receive(&["Private/Medical"]);
    ["Private/Unused", "Privateer"].iter().for_each(|name| drop(office.gmail.create_label(name)));
    let agent = office.agent("agent", HIDING);
    assert!(agent.label_names().contains(&"Privateer".to_owned()));
    ["labels", "labels --counts"].iter().for_each(|line| never_says(&agent.run(line), "Private/"));
}

#[test]
fn a_hidden_sub_label_is_absent_when_given_by_id() {
    let office = Office::new();
    office.receive(&["Private/Medical"]);
    office.gmail.create_label("Private/Unused");
    let agent = office.agent("agent", &format!("{} {HIDING}", everything()));
    let uses = ["list --label", "changes --label", "modify $TICKET --add-label", "label-delete"];
    for start in uses {
        for name in ["Private/Medical", "Private/Unused"] {
            let line = format!("{start} {}", office.label_id(name));
            let run = office.unchanged_by(|| agent.run(&line));
            run.fails(5, "not_found");
            never_says(&run, name);
        }
    }
    uses.iter().for_each(|start| drop(agent.ok(&format!("{start} {}", office.label_id("Bills")))));
}

#[test]
fn a_row_of_ones_own_mail_names_no_hidden_sub_label() {
    let office = Office::new();
    let agent = office.agent("agent", HIDING);
    let sent = text(&agent.ok(SEND)["id"]);
    let changes = format!("changes --since {}", agent.ok("changes")["cursor"]);
    office.relabel(&sent, &["Private/Medical", "Bills"], &[]);
    for line in [
        "list in:sent".to_owned(),
        "list in:sent --threads".to_owned(),
        format!("read {sent}"),
        format!("thread {sent}"),
        format!("archive {sent} --dry-run"),
        changes,
    ] {
        let run = agent.run(&line);
        assert!(run.text().contains("Bills"), "{run:?}");
        never_says(&run, "Medical");
    }
}

#[test]
fn no_grant_removes_a_sub_label_that_a_live_grant_hides() {
    let office = Office::new();
    let early = office.receive(&["Private/Medical", "Privateer"]);
    office.agent("guarded", HIDING);
    // The hiding grant makes no call that could find this one.
    let late = office.receive(&["Private/Tax"]);
    let agent = office.agent("agent", "");
    let lines = [
        format!("modify {early} --remove-label Private/Medical"),
        format!("modify {late} --remove-label Private/Tax"),
    ];
    lines.iter().for_each(|line| drop(agent.refused(line, "label")));
    agent.ok(&format!("modify {early} --remove-label Privateer"));
    office.manage("revoke guarded").ok();
    lines.iter().for_each(|line| drop(agent.ok(line)));
}

#[test]
fn deleting_a_hidden_sub_label_leaves_nothing_to_see() {
    let office = Office::new();
    let medical = office.receive(&["Private/Medical"]);
    office.gmail.create_label("Privateer");
    let agent = office.agent("agent", HIDING);
    office.gmail.delete_label("Privateer").unwrap();
    assert!(agent.ok("read $BILL").get("grant_warning").is_none());
    office.gmail.delete_label("Private/Medical").unwrap();
    let missing = agent.run(&format!("read {medical}")).fails(5, "not_found");
    let counted = agent.ok("count in:anywhere");
    assert_eq!(counted["count"], 0);
    for told in [&missing["message"], &counted["grant_warning"]] {
        assert!(text(told).contains("has been deleted"), "{told}");
    }
    office.agent("newcomer", HIDING).sees(&medical);
}

#[test]
fn the_request_of_an_ended_grant_finds_no_label_that_was_below_since() {
    let office = Office::new();
    let manager = office.agent("manager", HIDING);
    let line = "run --no-sandbox --role readonly --commands count -- sh -c \
                '\"$0\" request --reason Needed -- list in:anywhere'";
    let asking = format!("{line} {}", ADMIN.executable);
    let request = text(&manager.call(OWNER, &asking).run().ok()["request"]);
    let medical = office.receive(&["Private/Medical"]);
    manager.misses(&medical);
    office.gmail.rename_label("Private/Medical", "Medical").unwrap();
    let approved = manager.manage(&format!("approve {request}"));
    assert!(approved.text().contains(&office.fill("$BILL")));
    never_says(&approved, &medical);
}
