//! `--show-label`, `--hide-label` and `--all-drafts`: what is hidden answers as what is absent.

use serde_json::{Value, json};

use crate::office::{Agent, Office, SECRET, all_commands, column, everything};
use crate::support::{Fault, FaultKind, is_served, letter};

/// Each names hidden mail, or would find it.
const PROBES: [&str; 38] = [
    "read $SECRET",
    "read $SEQUEL --headers-only",
    "read $SECRET --part 1",
    "read $TICKET $SEQUEL",
    "thread $SECRET",
    "thread $SEQUEL",
    "attachment $SECRET --out files",
    "attachment $SECRET 7 --out files",
    "attachment --query from:lawyer --max 0 --out files",
    "export from:lawyer --out mail",
    "list from:lawyer",
    "list from:lawyer --threads",
    "list --max 1",
    "list --max 1 --threads",
    "list is:unread --max 1",
    "list --all --ids-only",
    "list --label Private",
    "list --page at-$SEQUEL",
    "count",
    "count from:lawyer",
    "count in:anywhere",
    "labels --counts",
    "modify $SEQUEL --add-label STARRED",
    "archive $SECRET",
    "archive $SECRET --thread",
    "archive $SECRET $SEQUEL $TICKET $TRAP $BINNED --dry-run",
    "archive --query is:unread --max 1 --thread --dry-run",
    "archive --label INBOX --max 1",
    "mark-read $SEQUEL",
    "mark-unread $SEQUEL",
    "untrash $SEQUEL",
    "trash $SEQUEL",
    "spam $SEQUEL",
    "delete $SEQUEL",
    "reply $SEQUEL --body x",
    "forward $SECRET --to colleague@example.org",
    "draft --reply $SEQUEL --body x",
    "draft --forward $SECRET",
];

fn answers(agent: &Agent<'_>, lines: &[&str]) -> Vec<(Option<i32>, String, String)> {
    let answer = |line: &&str| {
        let run = agent.office.unchanged_by(|| agent.run(line));
        // What a command costs is left out only where labels hide mail.
        let cost_free = run.stdout.split("\"quota_units\"").next().unwrap().to_owned();
        (run.code, cost_free, run.stderr)
    };
    lines.iter().map(answer).collect()
}

fn assert_answers_as_if_absent(agent: &Agent<'_>, lines: &[&str], remove: impl FnOnce()) {
    let hidden = answers(agent, lines);
    remove();
    for ((line, hidden), absent) in lines.iter().zip(hidden).zip(answers(agent, lines)) {
        assert_eq!(hidden, absent, "{line}");
        assert!(!hidden.1.contains(SECRET) && !hidden.2.contains("--help"), "{line}: {hidden:?}");
    }
}

fn delete_the_secret_thread(office: &Office) {
    office.words("$SECRET $SEQUEL").iter().for_each(|id| office.gmail.delete(id).unwrap());
    office.gmail.delete_label("Lawsuit").unwrap();
}

#[test]
fn a_thread_with_a_hidden_label_answers_as_if_absent_even_from_the_cache() {
    let office = Office::new();
    let wide = office.agent("wide", "");
    assert!(wide.run("thread $SEQUEL").text().contains(SECRET));
    assert!(wide.run("read $SECRET $SEQUEL").text().contains(SECRET));
    let agent = office.agent("agent", &format!("{} --hide-label Private", all_commands()));
    assert_answers_as_if_absent(&agent, &PROBES, || delete_the_secret_thread(&office));
    assert_eq!(agent.listed("in:inbox"), office.words("$BILL $TRAP $TICKET"));
    assert!(!office.work.join("mail").read_dir().is_ok_and(|mut files| files.next().is_some()));
}

#[test]
fn a_thread_without_a_shown_label_answers_as_if_absent() {
    let office = Office::new();
    office.gmail.relabel(&office.fill("$SEQUEL"), &[], &["Support"]).unwrap();
    office.gmail.relabel(&office.fill("$SECRET"), &[], &["Private"]).unwrap();
    let agent = office.agent("agent", &format!("{} --show-label Support", all_commands()));
    assert_answers_as_if_absent(&agent, &PROBES, || delete_the_secret_thread(&office));
    assert_eq!(agent.listed(""), office.words("$TRAP $TICKET"));
    if is_served("attachment") {
        assert_eq!(agent.ok("export --out mail")["files"].as_array().unwrap().len(), 2);
        assert_eq!(
            column(&agent.ok("attachment $TICKET --out files")["files"], "status"),
            ["saved"]
        );
    }
}

#[test]
fn one_shown_message_shows_its_thread_and_any_shown_label_will_do() {
    let office = Office::new();
    let agent = office.agent("agent", "--show-label Lawsuit --show-label Bills");
    assert_eq!(agent.listed(""), office.words("$BILL $SEQUEL $SECRET"));
}

#[test]
fn the_drafts_of_others_answer_as_if_absent() {
    let office = Office::new();
    let agent = office.agent("agent", &all_commands());
    let message = office.gmail.snapshot().drafts[&office.fill("$DRAFT")].clone();
    let by_message =
        ["read", "thread", "forward --to a@example.org"].map(|word| format!("{word} {message}"));
    let mut probes = vec![
        "drafts",
        "draft-read $DRAFT",
        "draft-update $DRAFT --subject x",
        "draft-send $DRAFT",
        "draft-delete $DRAFT",
        "list in:drafts",
        "list subject:notice --threads",
        "count subject:notice",
        "export subject:notice --out mail",
        "labels --counts",
    ];
    probes.extend(by_message.iter().map(String::as_str));
    assert_answers_as_if_absent(&agent, &probes, || {
        let wide = office.agent("wide", &everything());
        assert!(wide.run("draft-read $DRAFT").text().contains(SECRET));
        for draft in office.words("$DRAFT $SPARE") {
            office.gmail.delete(&office.gmail.snapshot().drafts[&draft]).unwrap();
        }
    });
}

#[test]
fn a_draft_belongs_to_its_maker_and_the_makers_ancestors() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1 --show-label Support");
    let (maker, sibling) = (manager.child("maker", ""), manager.child("sibling", ""));
    let managers = manager.draft("--subject Plans");
    let draft = maker.draft("--to customer@example.org --subject Offer");
    maker.ok(&format!("draft-update {draft} --body Better"));
    assert_eq!(column(&maker.ok("drafts")["drafts"], "draft_id"), [draft.as_str()]);
    maker.finds_nothing(&format!("draft-read {managers}"));
    sibling.finds_nothing(&format!("draft-send {draft}"));
    manager.manage("revoke manager/maker").ok();
    manager.ok(&format!("draft-send {draft}"));
}

#[test]
fn a_draft_in_a_visible_thread_stays_hidden_and_all_drafts_obeys_labels() {
    let office = Office::new();
    let writer = office.agent("writer", "");
    let open = writer.draft(&format!("--reply $TICKET --body {SECRET}"));
    let closed = writer.draft("--reply $SEQUEL --body x");
    assert!(!office.agent("other", "").run("thread $TICKET").text().contains(SECRET));
    let editor = office.agent("editor", "--all-drafts --hide-label Private");
    editor.ok(&format!("draft-read {open}"));
    editor.finds_nothing(&format!("draft-read {closed}"));
    assert!(!editor.run("drafts").text().contains(&closed));
}

#[test]
fn history_leaves_out_hidden_mail_and_the_drafts_of_others() {
    let office = Office::new();
    let (agent, wide) =
        (office.agent("agent", "--hide-label Private"), office.agent("wide", &everything()));
    let since = format!("changes --since {}", agent.ok("changes")["cursor"]);
    office.gmail.deliver(letter("a@example.net", "New", SECRET), &["Private"]);
    wide.ok("mark-read $SEQUEL $TICKET");
    wide.ok("draft-update $DRAFT --subject Edited");
    wide.ok("draft-delete $SPARE");
    assert_eq!(column(&agent.ok(&since)["changes"], "id"), office.words("$TICKET"));
    wide.ok("delete $SECRET $SEQUEL");
    assert_eq!(column(&agent.ok(&since)["changes"], "id"), office.words("$TICKET"));
    assert!(column(&wide.ok(&since)["changes"], "id").contains(&office.fill("$SEQUEL")));
}

#[test]
fn arrivals_leave_out_hidden_mail_and_the_drafts_of_others() {
    let office = Office::new();
    let agent = office.agent("agent", "--hide-label Private");
    let since = format!("changes --type added --since {}", agent.ok("changes")["cursor"]);
    office.gmail.deliver(letter("a@example.net", "New", SECRET), &["Private"]);
    let wide = office.agent("wide", "");
    wide.ok("reply $SEQUEL --body x");
    wide.draft("--reply $TICKET --body x");
    let open = office.gmail.deliver(letter("a@example.net", "Open", "Text"), &["INBOX"]);
    assert_eq!(column(&agent.ok(&since)["changes"], "id"), [open]);
}

#[test]
fn pages_are_full_and_end_with_the_last_visible_message() {
    let office = Office::generated(60);
    let mut expected = office.gmail.search("label:Newsletters").unwrap();
    let agent = office.agent("agent", "--show-label Newsletters");
    office.gmail.inject(Fault::new(FaultKind::PageSize(7)));
    let mut page = agent.ok("list --label Newsletters --max 4");
    assert_eq!(expected.len(), 12);
    loop {
        assert_eq!(column(&page["messages"], "id"), expected.drain(..4).collect::<Vec<_>>());
        let Value::String(token) = &page["next_page"] else { break };
        page = agent.ok(&format!("list --label Newsletters --max 4 --page {token}"));
    }
    assert!(expected.is_empty());
}

#[test]
fn visibility_follows_current_labels_through_a_renaming() {
    let office = Office::new();
    let agent = office.agent("agent", "--hide-label Private");
    agent.ok("read $TICKET");
    office.gmail.rename_label("Private", "Personal").unwrap();
    office.gmail.relabel(&office.fill("$TICKET"), &["Personal"], &[]).unwrap();
    office.gmail.relabel(&office.fill("$SECRET"), &["TRASH"], &[]).unwrap();
    agent.finds_nothing("read $TICKET");
    agent.finds_nothing("read $SEQUEL");
    assert_eq!(agent.listed(""), office.words("$BILL $TRAP"));
}

#[test]
fn a_vanished_label_leaves_nothing_to_see_even_if_a_namesake_is_made() {
    let office = Office::new();
    let agents =
        [office.agent("a", "--hide-label Private"), office.agent("b", "--show-label Support")];
    agents.iter().for_each(|agent| drop(agent.ok("read $TICKET")));
    for label in ["Private", "Support"] {
        office.gmail.delete_label(label).unwrap();
        office.gmail.relabel(&office.fill("$BILL"), &[label], &[]).unwrap();
    }
    for agent in agents {
        assert_eq!(agent.ok("count in:anywhere")["count"], 0);
        agent.finds_nothing("read $SECRET $TICKET $BILL");
    }
}

#[test]
fn a_grant_sees_what_it_sent_and_no_other_sent_mail() {
    let office = Office::new();
    let agents = ["a", "b"].map(|name| office.agent(name, "--show-label Support"));
    let sent = agents.each_ref().map(|agent| agent.ok(crate::office::SEND)["id"].take());
    assert_eq!(json!(agents[0].listed("in:sent")), json!([sent[0]]));
    agents[0].ok(&format!("read {}", sent[0]));
    agents[0].finds_nothing(&format!("read {}", sent[1]));
}

#[test]
fn counting_through_label_ids_does_not_tell_the_labels_of_hidden_mail() {
    let office = Office::new();
    let agent = office.agent("agent", &format!("{} --hide-label Private --depth 1", everything()));
    let id = |name| office.gmail.label_id(name).unwrap();
    let probes =
        ["list --label", "changes --label", "modify $BILL --dry-run --add-label", "label-delete"];
    let probes = probes.map(|start| format!("{start} {}", id("Lawsuit")));
    agent
        .manage(&format!("grant --role readonly --to a --show-label {}", id("Lawsuit")))
        .fails(5, "not_found");
    assert_answers_as_if_absent(&agent, &probes.each_ref().map(String::as_str), || {
        office.gmail.delete_label("Lawsuit").unwrap();
    });
    assert_eq!(agent.listed(&format!("--label {}", id("Bills"))), office.words("$BILL"));
}

#[test]
fn a_thread_with_a_hidden_address_answers_as_if_absent() {
    let office = Office::new();
    office.gmail.relabel(&office.fill("$SECRET"), &[], &["Private"]).unwrap();
    assert!(office.agent("wide", "").run("read $SECRET $SEQUEL").text().contains(SECRET));
    let agent =
        office.agent("agent", &format!("{} --hide-address Lawyer@example.net", all_commands()));
    assert_answers_as_if_absent(&agent, &PROBES, || delete_the_secret_thread(&office));
    assert_eq!(agent.listed("in:inbox"), office.words("$BILL $TRAP $TICKET"));
}
