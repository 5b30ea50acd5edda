//! `--preset`.

use serde_json::{Value, json};

use crate::office::{Office, SEND};
use crate::support::OWNER;

const ALL: [&str; 5] = ["reader", "triage", "drafter", "support", "assistant"];

impl Office {
    /// The options of a grant, as `whoami` shows them.
    fn preset(&self, options: &str) -> Value {
        self.manage(&format!("grant --to a{} --preset {options}", fastrand::u32(..))).ok()["grant"]
            .take()
    }
}

fn rates(grant: &Value) -> Vec<String> {
    let rates = grant["budgets"].as_array().unwrap().iter().filter(|it| it["per"].is_string());
    rates.map(|it| format!("{}={}", it["cap"].as_str().unwrap(), it["limit"])).collect()
}

#[test]
fn each_preset_has_the_limits_of_its_job() {
    let office = Office::new();
    let [reader, triage, drafter, support, assistant] = ALL.map(|name| office.preset(name));
    let has =
        |grant: &Value, word: &str| grant["commands"].as_array().unwrap().contains(&json!(word));
    for grant in [&reader, &triage, &drafter, &support, &assistant] {
        assert_eq!(
            (&grant["mask_secrets"], &grant["link_host"]),
            (&json!(true), &json!(["mail.google.com"]))
        );
        assert!(has(grant, "senders") && !has(grant, "export"));
    }
    assert_eq!(reader["role"], "readonly");
    assert_eq!(
        (&triage["recipient"], rates(&triage)),
        (&json!(["me"]), vec!["modify=500".into(), "send=5".into()])
    );
    assert!(has(&triage, "label-create") && !has(&triage, "forward"));
    assert!(
        drafter["reply_only"] == true
            && has(&drafter, "draft-update")
            && !has(&drafter, "draft-send")
    );
    assert!(
        support["per_conversation"] == true
            && has(&support, "reply")
            && rates(&support) == ["send=20"]
    );
    let whole_role = office.manage("grant --to all --role modify_no_delete").ok()["grant"].take();
    let mut words = whole_role["commands"].as_array().unwrap().clone();
    words.retain(|word| word != "export");
    assert_eq!(
        (&assistant["commands"], &assistant["recipient"]),
        (&json!(words), &json!(["me", "known"]))
    );
}

#[test]
fn an_option_beside_a_preset_replaces_the_presets() {
    let office = Office::new();
    let grant = office.preset(
        "Triage --recipient a@example.org --cap send=9/day --link-host any --no-mask-secrets",
    );
    assert_eq!(
        (&grant["recipient"], &grant["mask_secrets"]),
        (&json!(["a@example.org"]), &json!(false))
    );
    assert_eq!(
        (rates(&grant), &grant["link_host"]),
        (vec!["modify=500".into(), "send=9".into()], &json!([]))
    );
    assert_eq!(
        office.preset("triage --role readonly")["commands"],
        office.preset("reader")["commands"]
    );
    assert_eq!(office.preset("triage --commands list")["commands"], json!(["list"]));
}

#[test]
fn the_printed_policy_file_makes_the_same_grants_as_the_names() {
    let office = Office::new();
    office.file("printed.toml", office.command(OWNER, "presets").run().text());
    office.manage("apply printed.toml").ok();
    let named: String =
        ALL.iter().map(|name| format!("[grants.{name}]\npreset = '{name}'\n")).collect();
    let applied = office.try_apply(&named, "").ok();
    assert_eq!(crate::office::column(&applied["grants"], "status"), ["unchanged"; 5]);
}

#[test]
fn a_run_takes_a_preset_and_no_preset_lifts_a_parents_masking() {
    let office = Office::new();
    let (_run, agent) = office.lasting_run("--preset triage");
    agent.refused(SEND, "recipient");
    agent.ok("send --to me@example.com --subject Digest");
    let parent = office.agent("parent", "--mask-secrets --depth 1");
    let child = parent.manage("grant --to child --preset reader --no-mask-secrets").ok();
    assert_eq!(child["grant"]["mask_secrets"], true);
}

#[test]
fn a_mistyped_preset_makes_no_grant() {
    let office = Office::new();
    for options in [
        "--preset suport",
        "--preset ''",
        "--role readonly --no-mask-secrets",
        "--preset reader --preset triage",
    ] {
        office.manage(&format!("grant --to x {options}")).fails(2, "usage");
    }
    let message = |keys: &str| {
        office.try_apply(&format!("[grants.x]\n{keys}"), "").fails(2, "usage")["message"]
            .to_string()
    };
    assert!(
        message("preset = 'suport'").contains("Did you mean"),
        "{}",
        message("preset = 'suport'")
    );
    assert!(message("preset = 'support'\nper_conversation = false").contains("takes nothing"));
    assert!(message("role = 'readonly'\nno_mask_secrets = true").contains("preset"));
    assert_eq!(office.live_grants(), [""; 0]);
    office.try_apply("[grants.x]\npreset = ' Support'\nno_mask_secrets = true", "").ok();
}
