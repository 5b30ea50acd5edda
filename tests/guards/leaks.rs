//! Nothing leaves before the check, be it in a frame or in a plan.

use crate::common::{never_says, plan};
use crate::office::{Office, column};

const HIDING: &str = "--hide-label Private --depth 2";
/// What `$TICKET` holds.
const CONTENT: [&str; 3] = ["Broken lamp", "scan.pdf", "It flickers"];
const QUOTING: [&str; 3] =
    ["forward $TICKET --to boss@example.org", "reply $TICKET --body Soon", "trash $TICKET"];

#[test]
fn no_file_is_named_before_the_read_budget_is_checked() {
    let office = Office::new();
    let (poor, rich) =
        (office.agent("poor", "--cap read=0"), office.agent("rich", "--cap read=20"));
    for line in [
        "attachment --query has:attachment --max 5 --out files",
        "attachment $TICKET --out files",
        "attachment $TICKET --name 'scan*' --out files",
    ] {
        assert!(rich.frames(line).iter().any(|frame| frame.get("file").is_some()), "{line}");
        let frames = poor.frames(line);
        assert!(
            frames.len() == 1 && frames[0]["done"]["Err"]["details"]["limit"] == "cap",
            "{line}: {frames:?}"
        );
    }
}

#[test]
fn a_requested_write_finds_no_label_of_hidden_mail_by_id() {
    let office = Office::new();
    let manager = office.agent("manager", HIDING);
    let child = manager.child("child", "--commands list");
    for command in [
        "label-rename ID z",
        "label-delete ID",
        "modify $BILL --add-label ID",
        "modify $BILL --remove-label ID",
        "archive --label ID --max 5",
    ] {
        child.request(&command.replace("ID", &office.label_id("Bills")));
        let run = child.try_request(&command.replace("ID", &office.label_id("Lawsuit")));
        run.fails(5, "not_found");
        never_says(&run, "Lawsuit");
    }
    ["requests", "log"].iter().for_each(|line| never_says(&manager.manage(line), "Lawsuit"));
}

#[test]
fn a_requested_task_finds_no_label_of_hidden_mail_by_id() {
    let office = Office::new();
    let manager = office.agent("manager", HIDING);
    let child = manager.child("child", "--commands list");
    for option in ["--show-label", "--hide-label"] {
        let task = |label| {
            format!(
                "agent-delegate helper Look --role readonly {option} {}",
                office.label_id(label)
            )
        };
        child.request(&task("Bills"));
        let run = child.try_request(&task("Lawsuit"));
        run.fails(5, "not_found");
        never_says(&run, "Lawsuit");
    }
    never_says(&manager.manage("requests"), "Lawsuit");
}

#[test]
fn a_requested_read_finds_no_label_of_hidden_mail_by_id() {
    let office = Office::new();
    let manager = office.agent("manager", HIDING);
    let child = manager.child("child", "--commands profile");
    for start in ["list --label", "count --label", "changes --label"] {
        let approved = |label: &str| {
            let request = child.request(&format!("{start} {label}"));
            never_says(&manager.manage("requests"), "Lawsuit");
            let run = manager.manage(&format!("approve {request}"));
            (run.code, (run.stdout + &run.stderr).replace(&request, ""))
        };
        assert_eq!(approved(&office.label_id("Bills")).0, Some(0), "{start}");
        let absent = approved("Label_999");
        assert_eq!(absent.0, Some(2), "{start}");
        assert_eq!(approved(&office.label_id("Lawsuit")), absent, "{start}");
    }
}

#[test]
fn a_withheld_plan_shows_no_subject_file_or_sender() {
    let office = Office::new();
    let poor = office.agent("poor", "--depth 1 --cap read=0");
    let rich = office.agent("rich", "--depth 1");
    let children = [&poor, &rich].map(|manager| manager.child("child", "--commands count"));
    for command in QUOTING {
        let [unpaid, paid] = children.each_ref().map(|child| child.request(command));
        assert!(plan(&rich.manage("requests"), &paid).to_string().contains(CONTENT[0]));
        let requests = poor.manage("requests");
        let withheld = plan(&requests, &unpaid);
        assert!(withheld["withheld"] == true && withheld["by_sender"].is_null(), "{withheld}");
        CONTENT.iter().for_each(|word| never_says(&requests, word));
    }
}

#[test]
fn a_drafted_forward_is_withheld_from_a_manager_that_has_no_command_to_read_it() {
    let office = Office::new();
    for (name, commands, withheld) in [("blind", "", true), ("reader", ",draft-read", false)] {
        let manager =
            office.agent(name, &format!("--depth 1 --commands draft,draft-send{commands}"));
        let child = manager.child("child", "--commands draft");
        let draft = child.draft("--forward $TICKET --to boss@example.org");
        child.request(&format!("draft-send {draft}"));
        child.request(&format!("draft-update {draft} --body Short"));
        let requests = manager.manage("requests");
        assert!(
            CONTENT.iter().all(|word| requests.text().contains(word) != withheld),
            "{requests:?}"
        );
    }
}

#[test]
fn a_plan_whose_mail_has_been_hidden_since_is_withheld() {
    let office = Office::new();
    let manager = office.agent("manager", HIDING);
    let child = manager.child("child", "--commands count");
    let ids = QUOTING.map(|command| child.request(command));
    let untouched = child.request("trash $BILL");
    assert!(CONTENT.iter().all(|word| manager.manage("requests").text().contains(word)));
    office.relabel(&office.follow_up(), &["Private"], &[]);
    let requests = manager.manage("requests");
    for id in &ids {
        let plan = plan(&requests, id);
        assert!(plan["withheld"] == true && plan["by_sender"].is_null(), "{plan}");
    }
    CONTENT.iter().for_each(|word| never_says(&requests, word));
    assert_eq!(plan(&requests, &untouched)["sample"][0]["subject"], "Bill");
    assert!(office.manage("requests").text().contains(CONTENT[0]));
}

#[test]
fn an_undo_does_not_tell_whether_hidden_mail_has_changed() {
    let office = Office::new();
    let manager = office.agent("manager", HIDING);
    manager.child("child", "").ok("archive $TICKET");
    office.relabel(&office.follow_up(), &["Private"], &[]);
    let undo =
        || office.unchanged_by(|| manager.manage("undo --since 1h").ok())["exceptions"].take();
    let before = undo();
    assert_eq!(before[0]["status"], "refused");
    office.relabel("$TICKET", &["STARRED"], &[]);
    assert_eq!(undo(), before);
}

#[test]
fn a_deletion_does_not_tell_whether_the_owner_is_drafting_an_answer() {
    let changes = ["", "In-Reply-To: <ticket@example.org>\r\nReferences: <ticket@example.org>\r\n"]
        .map(|thread| {
            let office = Office::new();
            office
                .gmail
                .create_draft(format!("{thread}Subject: Re: Broken lamp\r\n\r\nText."))
                .unwrap();
            let agent = office.agent("agent", HIDING);
            let since = format!("changes --since {}", agent.ok("changes")["cursor"]);
            office.gmail.delete(&office.fill("$TICKET")).unwrap();
            column(&agent.ok(&since)["changes"], "type")
        });
    assert_eq!(changes[0], changes[1]);
}
