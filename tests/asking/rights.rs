//! Notify, consult and delegate are three separate rights.

use serde_json::{Value, json};

use crate::office::{Office, Party, assert_alike, refused, text};
use crate::support::ADMIN;

const KINDS: [(&str, &str); 3] =
    [("notify", "notify"), ("consult", "consult"), ("delegate", "task")];

fn approach(word: &str, name: &str) -> String {
    format!("agent-{word} {name} Hello{}", if word == "delegate" { " --role readonly" } else { "" })
}

#[test]
fn only_the_intended_cells_of_right_by_kind_by_consent_pass() {
    let office = Office::new();
    let consents: String = (0..8).map(|set| format!(" --accept-tasks-from giver{set}")).collect();
    // A right of their own gives each an inbox.
    let willing = office.hire(&format!("willing readonly {consents}"));
    let unwilling = office.hire("unwilling readonly --accept-tasks-from someone");
    for set in 0..8 {
        let holds = |index: usize| set >> index & 1 == 1;
        let rights = KINDS.iter().enumerate().filter(|(index, _)| holds(*index));
        let rights: String = rights
            .map(|(_, (word, _))| format!(" --may-{word} willing --may-{word} unwilling"))
            .collect();
        let name = format!("giver{set}");
        let giver = office.hire(&format!("{name} readonly --depth 1 {rights}"));
        for (receiver, its_name, consents) in
            [(&willing, "willing", true), (&unwilling, "unwilling", false)]
        {
            let mut expected = Vec::new();
            for (index, (word, kind)) in KINDS.into_iter().enumerate() {
                let run = giver.run(&approach(word, its_name));
                if holds(index) && (consents || kind != "task") {
                    expected.push((run.ok()["id"].clone(), json!(kind)));
                } else {
                    refused(&run, "right");
                }
            }
            let items = receiver.inbox().into_iter().filter(|item| item["from"] == name);
            let arrived: Vec<_> =
                items.map(|item| (item["id"].clone(), item["kind"].clone())).collect();
            assert_eq!(arrived, expected, "{name} to {its_name}");
        }
    }
}

#[test]
fn an_agent_out_of_reach_answers_as_one_that_does_not_exist() {
    let office = Office::new();
    office.hire("real readonly");
    let without = office.hire("without readonly --depth 1");
    let with = office.hire("with readonly --depth 1 --may-delegate real --may-delegate ghost");
    for agent in [&without, &with] {
        for (word, _) in KINDS {
            let [real, ghost] = ["real", "ghost"].map(|name| agent.run(&approach(word, name)));
            assert_alike((&real, "real"), (&ghost, "ghost"));
        }
    }
    for name in ["real", "ghost"] {
        assert_eq!(without.try_ask(&approach("notify", name)).ok()["state"], "pending");
    }
}

#[test]
fn a_question_is_answered_once_by_its_receiver_and_a_notice_never() {
    let office = Office::new();
    let asker = office.hire("asker readonly --may-consult clerk --may-notify clerk");
    let clerk = office.hire("clerk readonly");
    let other = office.hire("other readonly --may-notify clerk");
    let [notice, first, second] =
        ["notify", "consult", "consult"].map(|word| asker.post(&approach(word, "clerk")));
    clerk.run(&format!("agent-answer {notice} Thanks")).fails(2, "usage");
    refused(&clerk.run(&approach("notify", "asker")), "right");
    clerk.run(&format!("agent-accept {first}")).fails(2, "usage");
    clerk.run(&format!("list --task {first}")).fails(5, "not_found");
    for outsider in [&other, &asker] {
        outsider.run(&format!("agent-answer {first} Forged")).fails(5, "not_found");
    }
    // The notice is taken by reading; the questions stay until they are closed.
    assert_eq!((clerk.inbox().len(), clerk.inbox().len()), (3, 2));
    clerk.post(&format!("agent-answer {first} Paid"));
    clerk.post(&format!("agent-decline {second}"));
    clerk.run(&format!("agent-answer {first} Again")).fails(2, "usage");
    let answers = asker.inbox();
    let brief = |item: &Value| ["kind", "from", "answers", "state"].map(|field| text(&item[field]));
    assert_eq!(brief(&answers[0]), ["answer", "clerk", &first, "answered"]);
    assert_eq!(brief(&answers[1]), ["answer", "clerk", &second, "declined"]);
    assert_eq!(answers[0]["text"], "Paid");
    assert!(asker.inbox().is_empty() && clerk.inbox().is_empty());
}

#[test]
fn the_inbox_waits_for_something_new() {
    let office = Office::new();
    let (asker, clerk) =
        (office.hire("asker readonly --may-consult clerk"), office.hire("clerk readonly"));
    assert_eq!(clerk.run("agent-inbox --wait 0.1").ok()["items"], json!([]));
    for count in [1, 2] {
        let waiting = clerk.call(ADMIN.executable, "agent-inbox --wait 60").spawn();
        let id = asker.post(&approach("consult", "clerk"));
        assert_eq!(waiting.wait().ok()["items"][count - 1]["id"], id);
    }
}

#[test]
fn a_right_binds_to_the_first_bearer_of_a_name() {
    let office = Office::new();
    let early = office.hire("early readonly --depth 1 --may-notify clerk");
    let notify = approach("notify", "clerk");
    office.hire("clerk readonly");
    early.post(&notify);
    office.owner().manage("revoke clerk").ok();
    let namesake = office.hire("clerk readonly");
    refused(&early.run(&notify), "right");
    refused(&early.hire("child readonly --may-notify clerk").run(&notify), "right");
    let id = office.hire("late readonly --may-notify clerk").post(&notify);
    assert_eq!(namesake.inbox().iter().map(|item| text(&item["id"])).collect::<Vec<_>>(), [id]);
}

#[test]
fn consent_does_not_pass_to_a_namesake() {
    let office = Office::new();
    office.hire("worker readonly --accept-tasks-from giver");
    let terms = "giver readonly --depth 1 --may-delegate worker";
    office.hire(terms).post(&approach("delegate", "worker"));
    office.owner().manage("revoke giver").ok();
    refused(&office.hire(terms).run(&approach("delegate", "worker")), "right");
}

#[test]
fn a_holder_gives_only_rights_that_it_holds_or_toward_its_own_tree() {
    let office = Office::new();
    office.hire("clerk readonly");
    let manager = office.hire("manager readonly --depth 1 --may-notify clerk");
    for right in [
        "may-consult clerk",
        "may-delegate clerk",
        "accept-tasks-from clerk",
        "may-notify manager2",
    ] {
        let error = refused(&manager.try_hire(&format!("child readonly --{right}")), "right");
        assert_eq!(error["findings"], json!([{"class": "D1"}]));
    }
    let plain = manager.hire("plain readonly");
    refused(&plain.run(&approach("notify", "clerk")), "right");
    let child = manager
        .hire("child readonly --may-notify clerk --may-consult manager --may-notify manager/plain");
    for (word, name) in [("notify", "clerk"), ("consult", "manager"), ("notify", "manager/plain")] {
        child.post(&approach(word, name));
    }
}

/// The words of this topic in `whoami`, which `--help` and `schema` must match.
fn shown(agent: &Party<'_>) -> Vec<String> {
    let ours = |word: &String| word.starts_with("agent-") || word.starts_with("request");
    let listed = |command: &str, pointer: &str| -> Vec<String> {
        let commands = agent.readonly(command).ok()["commands"].as_array().unwrap().clone();
        commands.iter().map(|entry| text(entry.pointer(pointer).unwrap())).filter(ours).collect()
    };
    let help = agent.readonly("--help");
    let in_help = help.text().lines().filter_map(|line| line.split_whitespace().next());
    let words = listed("whoami", "");
    assert_eq!(in_help.map(str::to_owned).filter(ours).collect::<Vec<_>>(), words);
    assert_eq!(listed("schema", "/name"), words);
    words
}

#[test]
fn the_agent_commands_are_shown_only_to_those_whom_a_right_concerns() {
    let office = Office::new();
    let asking = ["request", "request-status"];
    let inbox = ["agent-inbox", "agent-accept", "agent-answer", "agent-decline"];
    assert!(shown(&office.owner()).is_empty());
    let clerk = office.hire("clerk readonly");
    assert_eq!(shown(&clerk), asking);
    refused(&clerk.run("agent-inbox"), "right");
    let asker = office.hire("asker readonly --may-consult clerk");
    assert_eq!(shown(&asker), [&asking[..], &["agent-consult"], &inbox].concat());
    assert_eq!(shown(&clerk), [&asking[..], &inbox].concat());
    assert!(clerk.inbox().is_empty());
}
