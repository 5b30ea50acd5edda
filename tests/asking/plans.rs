//! What can be requested, what the approver is shown, and what the asker learns.

use serde_json::json;

use crate::office::{Office, SEND, assert_alike, refused, text};
use crate::support::letter;

#[test]
fn the_approver_sees_the_final_recipients_body_and_attachments() {
    let office = Office::new();
    let mail = "From: a@example.org\r\nReply-To: b@example.org\r\nTo: me@example.com\r\nCc: c@example.org\r\nSubject: Plan\r\nMessage-ID: <1@example.org>\r\n\r\nAgreed?";
    let original = office.gmail().deliver(mail, &["INBOX"]);
    let agent = office.hire("agent modify_no_delete --commands draft");
    office.world.file("terms.txt", "Net 30");
    let draft =
        format!("draft --reply {original} --all --bcc d@example.org --body Yes --attach terms.txt");
    let draft = text(&agent.run(&draft).ok()["draft_id"]);
    let id = office.unchanged(|| agent.ask(&format!("draft-send {draft}")));

    let request = &office.owner().queue()[0];
    assert_eq!(request["from"], "agent");
    assert_eq!(request["reason"], "It is needed.");
    assert_eq!(request["reason_is_untrusted"], true);
    let plan = &request["plan"];
    let recipients = ["to", "cc", "bcc"].map(|field| text(&plan[field][0]["email"]));
    assert_eq!(recipients, ["b@example.org", "c@example.org", "d@example.org"]);
    assert_eq!(plan["subject"], "Re: Plan");
    assert!(text(&plan["body"]).starts_with("Yes") && text(&plan["body"]).contains("> Agreed?"));
    assert_eq!(plan["attachments"][0]["filename"], "terms.txt");

    let bytes = office.gmail().raw(&draft).unwrap();
    office.owner().approve(&id).ok();
    let [sent] = &office.gmail().sent()[..] else { panic!("not one mail") };
    assert_eq!((&sent.submitted, &sent.recipients[..]), (&bytes, &recipients[..]));
    let status = agent.status(&id);
    assert_eq!((&status["state"], &status["result"]["id"]), (&json!("approved"), &json!(sent.id)));
}

#[test]
fn html_that_says_more_than_the_plain_text_is_shown_too() {
    let office = Office::new();
    let agent = office.hire("agent modify_no_delete --commands draft");
    let html =
        r#"<p>Pay 900</p><p style="display:none">secret</p><img src="https://example.net/?k=7">"#;
    office.world.file("body.html", html);
    let draft = agent.run("draft --to a@example.org --body 'Pay 9' --html-file body.html").ok();
    let plan = office.owner().plan(&agent.ask(&format!("draft-send {}", text(&draft["draft_id"]))));
    assert_eq!(text(&plan["body"]).trim(), "Pay 9");
    assert!(text(&plan["html_body"]).contains("Pay 900"));
    assert!(text(&plan["html_source"]).contains("?k=7"));
    assert_eq!(plan["hidden_chars"], 6);
}

#[test]
fn a_bulk_change_shows_count_and_sample_and_leaves_later_mail_alone() {
    let office = Office::new();
    let news = || office.gmail().deliver(letter("news@example.org", "News", "-"), &["INBOX"]);
    let earlier: Vec<_> = (0..12).map(|_| news()).collect();
    let agent = office.hire("agent readonly");
    let id = office.unchanged(|| agent.ask("archive --query subject:news --max 50"));
    let plan = office.owner().plan(&id);
    assert_eq!((&plan["count"], plan["sample"].as_array().unwrap().len()), (&json!(12), 10));
    assert_eq!(plan["remove_labels"], json!(["INBOX"]));
    let later = news();
    assert_eq!(office.owner().approve(&id).ok()["result"]["counts"]["done"], 12);
    assert!(earlier.iter().all(|id| office.gmail().labels_of(id).unwrap().is_empty()));
    assert_eq!(office.gmail().labels_of(&later).unwrap(), ["INBOX"]);
}

#[test]
fn a_read_runs_in_the_askers_view_on_the_approvers_budget() {
    let office = Office::new();
    let manager = office.hire("manager readonly --depth 1 --cap read=5");
    let agent = manager.hire("agent readonly --hide-label Private --cap read=0");
    refused(&agent.run("list"), "cap");
    let id = agent.ask("list --max 3");
    assert_eq!(manager.plan(&id), json!({"command": "list", "arguments": ["--max", "3"]}));
    assert!(agent.status(&id)["result"].is_null());
    manager.approve(&id).ok();
    let messages = &agent.status(&id)["result"]["messages"];
    assert_eq!(
        (messages.as_array().unwrap().len(), &messages[0]["id"]),
        (1, &json!(office.invoice))
    );
    assert_eq!((manager.left("read"), agent.left("read")), (json!(4), json!(0)));
}

#[test]
fn a_hidden_id_is_as_absent_to_a_request_as_to_a_command() {
    let office = Office::new();
    let agent = office.hire("agent readonly --hide-label Private");
    let (hidden, absent) = (office.diagnosis.as_str(), "00000000000000aa");
    for command in ["read", "thread", "trash", "reply --body Hi", "forward --to a@example.org"] {
        let ask = |id: &str| agent.try_ask(&format!("{command} {id}"));
        let run = office.unchanged(|| ask(hidden));
        run.fails(5, "not_found");
        assert_alike((&run, hidden), (&ask(absent), absent));
        ask(&office.invoice).ok();
    }
    let draft = office.gmail().create_draft("To: a@example.org\r\n\r\nMine").unwrap();
    for command in ["draft-send", "draft-read"] {
        let ask = |id: &str| agent.try_ask(&format!("{command} {id}"));
        assert_alike((&ask(&draft), &draft), (&ask("r-404"), "r-404"));
    }
    assert_eq!(agent.try_ask("trash --label INBOX --max 0").fails(2, "too_many")["matched"], 1);
}

#[test]
fn a_request_is_no_search_for_a_grant_that_has_none() {
    let office = Office::new();
    let agent = office.hire("agent modify_no_delete --commands send");
    let [found, none] =
        ["invoice", "lottery"].map(|word| agent.ask(&format!("archive --query {word} --max 0")));
    assert_eq!([&found, &none].map(|id| text(&agent.status(id)["state"])), ["pending"; 2]);
    assert!(office.owner().plan(&found)["fails"].is_string());
    office.unchanged(|| office.owner().approve(&found).fails(2, "too_many"));
    assert_eq!(agent.status(&found)["result"]["matched"], 1);
}

#[test]
fn a_manager_cannot_read_past_its_grant_through_a_childs_requests() {
    let office = Office::new();
    let forward = |id: &str| format!("forward {id} --to a@example.org");
    let manager = office.hire("manager modify_no_delete --depth 1 --cap read=1");
    let child = manager.hire("child readonly --cap read=0");
    let (first, second) =
        (child.ask(&forward(&office.invoice)), child.ask(&forward(&office.diagnosis)));
    for _ in 0..2 {
        assert!(text(&manager.plan(&first)["body"]).contains("Please pay"));
        let plan = manager.plan(&second);
        assert!(plan["withheld"] == true && !plan.to_string().contains("A cold"), "{plan}");
    }
    assert_eq!(manager.left("read"), 0);
    assert!(text(&office.owner().plan(&second)["body"]).contains("A cold"));

    let blind = office.hire("blind modify_no_delete --depth 1 --commands send");
    let child = blind.hire("child modify_no_delete");
    let bulk = child.ask(&format!("archive {}", office.invoice));
    assert_eq!(blind.plan(&bulk), json!({"command": "archive", "withheld": true}));
    assert_eq!(text(&blind.plan(&child.ask(SEND))["body"]).trim(), "It is ready.");
}

#[test]
fn what_cannot_be_requested_is_a_usage_error_and_queues_nothing() {
    let office = Office::new();
    let agent = office.hire("agent readonly");
    office.world.file("a.txt", "text");
    let with = |option| format!("send --to a@example.org --subject Hi {option}");
    let sends = [
        "--attach a.txt",
        "--body-file a.txt",
        "--html-file a.txt",
        "--dry-run",
        "--task t",
        "--help",
    ];
    let others = [
        "archive -",
        "export --out .",
        "changes --wait 5",
        "whoami",
        "agent-inbox",
        "grant",
        "request --reason x -- list",
        "send",
    ];
    for command in sends.map(with).into_iter().chain(others.map(str::to_owned)) {
        agent.try_ask(&command).fails(2, "usage");
    }
    refused(&agent.try_ask(&with("--account other")), "account");
    office.owner().try_ask(SEND).fails(2, "usage");
    assert!(office.owner().queue().is_empty());
    agent.ask(&with("--body a.txt"));
}

#[test]
fn a_plan_shows_what_cannot_be_seen_in_a_subject_and_a_name_leaves_without_it() {
    let office = Office::new();
    let agent = office.hire("agent modify_no_delete --commands draft");
    let line =
        "send --to '\"Ann\u{200b}\" <a@example.org>' --subject 'Hi\u{e0041}\u{202e}' --body Hi";
    let plan = office.owner().plan(&agent.ask(line));
    assert_eq!(
        [text(&plan["subject"]), text(&plan["to"][0]["name"])],
        ["Hi\u{e0041}\u{202e}", "Ann"]
    );
    assert_eq!(plan["hidden_chars"], 2);
}
