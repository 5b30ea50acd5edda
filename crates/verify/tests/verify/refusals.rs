//! Bad input is refused with its place and cause; a file as people save it is read.

use std::path::Path;

use gmail_roles_verify::{Graph, Policy};

use crate::{GRAPH, edited, verify, verify_file};

fn refusal(input: impl AsRef<[u8]>) -> String {
    Graph::parse(input.as_ref()).unwrap_err().to_string()
}

#[test]
fn a_refusal_names_line_column_path_and_cause() {
    assert_eq!(
        refusal(edited(GRAPH, &[(": 60}", ": -1}")])),
        "line 19, column 54 (edges[1].caveats.caps[0].limit): a limit must be 0 or more"
    );
}

#[test]
fn each_fault_of_a_graph_is_refused() {
    let left = r#""left", "parent_edge": "top", "issuer": "lead""#;
    let long_integer = format!(": {}}}", "9".repeat(401));
    for (old, new, cause) in [
        ("dgraph/1", "dgraph/2", r#"(schema): expected "dgraph/1""#),
        (r#""T2""#, r#""t2""#, r#"found "t2""#),
        (r#""kind": "human", "#, "", r#"(nodes[0]): the key "kind" is missing"#),
        (r#""id": "clerk""#, r#""id": "lead""#, r#"the node id "lead" is repeated"#),
        (r#""id": "right""#, r#""id": "left""#, r#"(edges[2]): the edge id "left" is repeated"#),
        (r#""id": "right""#, r#""id": """#, "must not be empty"),
        (r#""id": "right""#, r#""id": "\ud800""#, "surrogate"),
        (r#""parent_edge": null, "#, "", r#""parent_edge" is missing"#),
        (left, r#""left", "parent_edge": null, "issuer": "lead""#, "second root"),
        (left, r#""left", "parent_edge": "left", "issuer": "clerk""#, "cycle"),
        (left, r#""left", "parent_edge": "nope", "issuer": "lead""#, "is not an edge"),
        (left, r#""left", "parent_edge": "top", "issuer": "owner""#, r#"is held by "lead""#),
        (r#""holder": "lead""#, r#""holder": "x""#, "not among the nodes"),
        (r#""redelegation""#, r#""redelegate""#, r#"unknown key "redelegate""#),
        (r#""redelegation": true"#, r#""redelegation": null"#, "found null"),
        (r#""depth_budget": 3"#, r#""depth_budget": 0"#, "1 or more"),
        (r#""depth_budget": 3"#, r#""depth_budget": 3.0"#, "whole number"),
        (r#""depth_budget": 3"#, r#""depth_budget": 3, "depth\u005fbudget": 9"#, "is repeated"),
        (r#"T13:00:00Z""#, r#"T13:00:00Z", "depth_budget": 1"#, "only the root"),
        (": 60}", r#": 60}, {"name": "reads", "limit": 1}"#, r#"the cap "reads" is repeated"#),
        (": 60}", ": NaN}", "line 19, column 54: NaN and Infinity"),
        (": 60}", ": -Infinity}", "NaN and Infinity"),
        (": 60}", ": 1e999}", "infinity"),
        (": 60}", &long_integer, "more than 400 digits"),
        (": 60}", r#": "60"}"#, "expected a number, found a string"),
        (": 60}", ": 60,}", "line 19, column 57: this is not valid JSON"),
        ("mail/bills/*", "mail*", "not a resource pattern"),
        ("mail/bills/*", "*/*", "not a resource pattern"),
        (r#"["internal"]"#, r#"["secret"]"#, "data_classes[0]"),
        (r#"["read"]"#, r#""read""#, "expected an array"),
        (r#", "ref": "sig:1""#, "", r#""ref" is missing"#),
        (r#""2026-03-01T09:00:00Z""#, "null", "found null"),
    ] {
        let refusal = refusal(edited(GRAPH, &[(old, new)]));
        assert!(refusal.starts_with("line ") && refusal.contains(cause), "{new}: {refusal}");
    }
}

#[test]
fn a_graph_without_a_root_is_refused() {
    let edits =
        [(r#""parent_edge": null"#, r#""parent_edge": "left""#), (r#" "depth_budget": 3,"#, "")];
    assert!(refusal(edited(GRAPH, &edits)).contains("(edges): there is no root"));
}

#[test]
fn a_time_has_one_spelling() {
    for time in [
        "2026-02-29T09:00:00Z",
        "2026-3-1T09:00:00Z",
        "2026-03-01T09:00:60Z",
        "2026-03-01T09:00:00.5Z",
        "2026-03-01T09:00:00+00:00",
        "2026-03-01 09:00:00Z",
        "2026-03-01t09:00:00z",
        "0000-03-01T09:00:00Z",
        "2026-03-01Z",
    ] {
        let refusal = refusal(edited(GRAPH, &[("2026-03-01T09:00:00Z", time)]));
        assert!(refusal.contains("YYYY-MM-DDTHH:MM:SSZ"), "{time}: {refusal}");
    }
}

#[test]
fn what_is_no_graph_at_all_is_refused() {
    assert!(refusal(" \n").contains("empty"));
    assert!(refusal(&GRAPH[..200]).contains("cut short"));
    assert!(refusal("[]").contains("expected an object"));
    assert!(refusal(b"{\n\"\xe9\"}").starts_with("line 2, column 2: this is not UTF-8"));
    assert!(refusal(r#"{"chain": []}"#).contains("--from ucan"));
    assert!(
        refusal(r#"{"schema": "dgraph/1", "nodes": [], "edges": []}"#).contains("not be empty")
    );
    assert!(refusal(vec![0; (256 << 20) + 1]).contains("limit of 256 MiB"));
    let nested = format!(r#"{{"x": {}{}}}"#, "[".repeat(5000), "]".repeat(5000));
    assert!(Graph::from_ucan(nested.as_bytes()).unwrap_err().to_string().contains("128 deep"));
}

#[test]
fn a_byte_order_mark_crlf_and_utf16_change_nothing() {
    let overspent = edited(GRAPH, &[(": 40}", ": 41}")]);
    let saved = format!("\u{feff}{}", overspent.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(order).collect();
    for bytes in [saved.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(verify(bytes, &[]).unwrap(), verify(&overspent, &[]).unwrap());
    }
}

#[test]
fn a_policy_needs_both_of_its_keys_and_no_others() {
    for (pack, cause) in [
        (r#"{"max_depth": 2}"#, r#""protected_actions" is missing"#),
        (r#"{"protected_actions": []}"#, r#""max_depth" is missing"#),
        (r#"{"max_depth": 2, "protected_actions": [], "depth": 1}"#, "unknown key"),
    ] {
        assert!(Policy::parse(pack.as_bytes()).unwrap_err().to_string().contains(cause));
    }
    assert!(Policy::parse(br#"{"max_depth": 2, "protected_actions": [], "version": 1}"#).is_ok());
}

#[test]
fn the_command_names_the_file_or_the_flags_at_fault() {
    let message = |flags| verify(GRAPH, flags).unwrap_err().to_string();
    assert!(message(&["--from", "ucan"]).contains("my input.json: line 1, column 1"));
    assert!(message(&["--pack", "absent.json"]).starts_with("absent.json: cannot read it"));
    assert!(message(&["--json", "--sarif"]).contains("choose one"));
    assert!(message(&["--from", "attenu", "--pack", "p"]).contains("leave out --pack"));
    let both = verify_file(Path::new("-"), &["--pack", "-"]).unwrap_err();
    assert!(both.to_string().contains("standard input"));
}
