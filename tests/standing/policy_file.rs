//! A policy file as people write and save it.

use serde_json::json;

use crate::office::Office;
use crate::setting::bot;
use crate::support::{column, says};

const CLEAN: &str = r#"version = 1
retention = "90d"

[grants.support]
role = "modify_no_delete"
commands = ["list", "reply"]
show_label = ["Support/*"]
cap = ["send=20/day"]
reply_only = true
depth = 1
"#;

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let office = Office::new();
    office.file("clean.toml", CLEAN);
    office.manage("apply clean.toml").ok();
    let utf16 =
        [0xfeff].into_iter().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN
            .replace(r#"["Support/*"]"#, r#""Support/*""#)
            .replace(r#"["send=20/day"]"#, "'send=20/day'"),
        CLEAN
            .replace(r#"["list", "reply"]"#, r#""reply, list""#)
            .replace("show_label", "show-label"),
        CLEAN.to_uppercase().replace("TRUE", "true"),
        CLEAN
            .replace("= 1", "= \"1\"")
            .replace("true", "'True'\nall_drafts = false\nhide_label = []"),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        office.file("saved.toml", &saved);
        let applied = office.manage("apply saved.toml").ok();
        let expected = json!([{"name": "support", "status": "unchanged", "changes": []}]);
        assert_eq!(applied["grants"], expected, "{}", String::from_utf8_lossy(&saved));
        assert_eq!(applied["changes"], json!([]));
    }
}

#[test]
fn a_mistake_names_its_line_suggests_the_nearest_and_changes_nothing() {
    let office = Office::new();
    office.standing("cap = 'send=3/day'");
    let before = office.manage("grants").ok();
    // Line 8 is the second table's third.
    let with = |line: &str| {
        format!("{}\n[grants.other]\nrole = 'readonly'\n{line}", bot("cap = 'send=9/day'"))
    };
    for (line, exit, words) in [
        ("show_lable = 'Support'", 2, "Did you mean 'show_label'?"),
        ("show_label = ['Support', 'Suport/*']", 5, "Did you mean 'Support'?"),
        ("hide_label = 'Privat'", 5, "Did you mean 'Private'?"),
        ("write_label = 'Bils'", 5, "Did you mean 'Bills'?"),
        ("cap = 'send=20/dya'", 2, "Did you mean 'day'?"),
        ("cap = 'send=20/month'", 2, "hour, day or week"),
        ("cap = 'sned=20/day'", 2, "Did you mean 'send'?"),
        ("cap = 'send=unlimited/day'", 2, "whole number"),
        ("cap = { send = 20 }", 2, "in quotes"),
        ("commands = ['list', 'raed']", 2, "Did you mean 'read'?"),
        ("approver = 'ownr'", 2, "Did you mean 'owner'?"),
        ("recipient = '*.example.org'", 2, "bare address"),
        ("recipient = []", 2, "would set no limit"),
        ("reply_only = 'yes'", 2, "true or false"),
        ("depth = 9", 2, "0..=5"),
        ("expires = 30", 2, "such as 2h"),
        ("expires = 2027-05-01", 2, "such as 2h"),
        ("commands = 'send'", 2, "has no `send`"),
        ("retention = '30d'", 2, "above the first"),
        ("Role = 'admin'", 2, "on line 7 already"),
        ("to = 'other'", 2, "no key `to`"),
        ("hide_label = Private", 2, "not TOML"),
    ] {
        let failure = office
            .try_apply(&with(line), "")
            .fails(exit, if exit == 2 { "usage" } else { "not_found" });
        assert_eq!(failure["line"], 8, "{failure}");
        says(&failure, "agents.toml, line 8: ");
        says(&failure, words);
    }
    assert_eq!(office.manage("grants").ok(), before);
    let applied = office.try_apply(&with("show_label = 'Support/*'"), "").ok();
    assert_eq!(column(&applied["grants"], "status"), ["updated", "created"]);
}

#[test]
fn a_file_that_is_no_policy_prunes_nothing() {
    let office = Office::new();
    let agent = office.standing("");
    let deep = format!("version = 1\non_request = {}{}", "[".repeat(5_000), "]".repeat(5_000));
    for (content, words) in [
        (&b""[..], "version = 1"),
        (b"[grants.bot]\nrole = 'admin'", "version = 1"),
        (b"version = 2\nnew_key = 1", "upgrade"),
        (b"version = 1\n[grant.bot]\nrole = 'admin'", "Did you mean 'grants'?"),
        (b"version = 1\nrole = 'admin'", "below a grant's heading"),
        (b"version = 1\n[[grants]]\nrole = 'admin'", "a table of its own"),
        (b"version = 1\n[grants.'a b']\nrole = 'admin'", "cannot be a grant's name"),
        (b"version = 1\n[grants.bot]\nrole = 'admn'", "Did you mean 'admin'?"),
        (b"version = 1\n[grants.bot]", "no `role`"),
        (b"version = 1\nretention = '3m'", "for three months"),
        (b"version = 1\nretention = '30s'", "for three months"),
        (b"version = 1 # \xff", "not UTF-8"),
        (deep.as_bytes(), "line 2"),
    ] {
        office.file("odd.toml", content);
        says(&office.manage("apply odd.toml --prune").fails(2, "usage"), words);
    }
    office.manage("apply /dev/zero --prune").fails(2, "too_large");
    says(&office.manage("apply missing.toml").fails(2, "usage"), "cannot be read");
    agent.ok("count");
    office.try_apply("", "--prune").ok();
    agent.refused("count", "revoked");
}

#[test]
fn a_label_is_found_however_its_accents_are_stored() {
    let office = Office::new();
    office.gmail.deliver("From: a@example.org\r\nSubject: Scan\r\n\r\nText", &["Priv\u{e9}"]);
    let agent = office.standing("show_label = 'Prive\u{301}'");
    assert_eq!(agent.listed("--label prive\u{301}").len(), 1);
    assert_eq!(office.apply_bot("show_label = 'Priv\u{e9}'")["status"], "unchanged");
}
