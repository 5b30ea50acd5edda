//! The four ways to print findings.

use std::path::Path;

use serde_json::{Value, json};

use crate::{GRAPH, command_line, edited, verify};

fn overspent_and_unbound() -> String {
    edited(GRAPH, &[(": 40}", ": 60}"), (r#""attestation", "ref": "log:3""#, r#""none""#)])
}

#[test]
fn json_is_the_bare_list() {
    assert_eq!(verify(GRAPH, &["--json"]).unwrap(), (true, "[]\n".into()));
    let list = r#"[{"class": "D5", "edge": "top"}, {"class": "D8", "edge": "right"}]"#;
    assert_eq!(verify(overspent_and_unbound(), &["--json"]).unwrap(), (false, format!("{list}\n")));
}

#[test]
fn text_explains_and_says_that_signatures_were_not_checked() {
    let clean = "No findings in 3 grants. Signatures were not checked.\n";
    assert_eq!(verify(GRAPH, &[]).unwrap().1, clean);
    let text = verify(overspent_and_unbound(), &[]).unwrap().1;
    let first = r#"D5 overspent on "top" (line 9): its 2 children together hold 120 of "reads""#;
    assert!(text.starts_with(first), "{text}");
    assert!(text.ends_with("2 findings in 3 grants. Signatures were not checked.\n"));
}

#[test]
fn a_pack_replaces_the_default_policy() {
    let pack = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/pack.json");
    let found: Value = verify(GRAPH, &["--json", "--pack", pack]).unwrap().1.parse().unwrap();
    let expected = [("D2", "left"), ("D7", "left"), ("D2", "right")];
    assert_eq!(found, json!(expected.map(|(class, edge)| json!({"class": class, "edge": edge}))));
}

#[test]
fn sarif_gives_rule_level_and_line() {
    let sarif: Value = verify(overspent_and_unbound(), &["--sarif"]).unwrap().1.parse().unwrap();
    let results = &sarif["runs"][0]["results"];
    assert_eq!(sarif["version"], "2.1.0");
    assert_eq!([&results[0]["ruleId"], &results[0]["level"]], ["D5", "error"]);
    assert_eq!([&results[1]["ruleId"], &results[1]["level"]], ["D8", "note"]);
    let place = &results[1]["locations"][0]["physicalLocation"];
    assert_eq!(place["region"]["startLine"], 21);
    assert!(place["artifactLocation"]["uri"].as_str().unwrap().ends_with("/my%20input.json"));
}

#[test]
fn mermaid_draws_the_tree_and_marks_findings() {
    let chart = verify(overspent_and_unbound(), &["--mermaid"]).unwrap().1;
    for line in [r#"g0["top<br>held by lead<br>D5 overspent"]"#, "class g0 finding", "g0 --> g2"] {
        assert!(chart.contains(line), "{chart}");
    }
    assert!(!chart.contains("class g1"));
}

#[test]
fn an_id_stays_text_in_every_output() {
    let id = "\"]\n\u{1b}[2J\u{9b}\u{202e}<img> [a](b) {0}";
    let graph = edited(&overspent_and_unbound(), &[(r#""right""#, &json!(id).to_string())]);
    let print = |flags: &[&str]| verify(&graph, flags).unwrap().1;
    for flags in [&[][..], &["--json"], &["--sarif"], &["--mermaid"]] {
        assert!(!print(flags).contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{flags:?}");
    }
    assert_eq!(print(&[]).lines().count(), 3);
    assert_eq!(print(&["--json"]).parse::<Value>().unwrap()[1]["edge"], id);
    let chart = print(&["--mermaid"]);
    assert!(!chart.contains("<img") && chart.matches('"').count() == 6, "{chart}");
    let sarif: Value = print(&["--sarif"]).parse().unwrap();
    let message = sarif["runs"][0]["results"][1]["message"]["text"].as_str().unwrap();
    assert!(message.contains(r"\[a\](b) {{0}}"), "{message}");
}

#[test]
fn a_closed_pipe_keeps_the_verdict_but_a_full_disk_is_an_error() {
    let line =
        command_line(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/graph.json"), &[]);
    let (_, mut closed) = std::io::pipe().unwrap();
    assert_eq!(gmail_roles_verify::run(&line.args, false, &mut closed), Ok(true));
    assert!(gmail_roles_verify::run(&line.args, false, &mut [0; 4].as_mut_slice()).is_err());
}
