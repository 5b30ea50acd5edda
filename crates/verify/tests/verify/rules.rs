//! The eight rules at their boundaries.

use gmail_roles_verify::{Graph, Policy};
use serde_json::json;

use crate::{Edits, GRAPH, edited, summary};

fn findings(edits: Edits<'_>) -> String {
    summary(Graph::parse(edited(GRAPH, edits).as_bytes()))
}

fn explanation(edits: Edits<'_>) -> String {
    let graph = Graph::parse(edited(GRAPH, edits).as_bytes()).unwrap();
    graph.check(&Policy::default()).remove(0).explanation
}

fn with_limits(top: &str, left: &str, right: &str) -> String {
    let [top, left, right] = [top, left, right].map(|limit| format!(":{limit}}}"));
    findings(&[(": 100}", &top), (": 60}", &left), (": 40}", &right)])
}

#[test]
fn a_pattern_contains_itself_its_folder_and_what_lies_below() {
    for (parent, child, is_inside) in [
        (r#""mail/*""#, "mail", true),
        (r#""mail/*""#, "mail/a/*", true),
        (r#""mail/*""#, "mail/../x", true),
        (r#""mail/*""#, "mailbox", false),
        (r#""mail/*""#, "Mail/a", false),
        (r#""mail/*""#, "*", false),
        (r#""mail""#, "mail/*", false),
        (r#""/*""#, "*", false),
        (r#""*""#, "a/*", true),
        (r#""*", "a/*""#, "b", true),
        (r#""a/*", "a/b/*", "a-b/*""#, "a/c", true),
        (r#""a/b/*", "a/c/*""#, "a/*", false),
    ] {
        let found = findings(&[(r#""mail/*""#, parent), ("mail/bills/*", child)]);
        assert_eq!(found, if is_inside { "" } else { "D1 left" }, "{child} in {parent}");
    }
}

#[test]
fn limits_never_round() {
    assert_eq!(with_limits("9007199254740992", "9007199254740993", "0"), "D6 left");
    assert_eq!(with_limits("9007199254740992.0", "9007199254740992", "1"), "D5 top");
    assert_eq!(with_limits("18446744073709551617", "18446744073709551616", "1"), "");
    assert_eq!(with_limits("18446744073709551617", "18446744073709551616", "2"), "D5 top");
    assert_eq!(with_limits("0.3", "0.1", "0.2"), "D5 top");
    assert_eq!(with_limits("0.75", "0.5", "2.5e-1"), "");
    assert_eq!(with_limits("1e308", "1e308", "5e-324"), "D5 top");
    assert_eq!(with_limits("1e-323", "5e-324", "5e-324"), "");
    assert_eq!(with_limits("0", "-0", "-0.0"), "");
}

#[test]
fn only_a_wider_or_looser_child_switches_overspending_off() {
    let over = (": 40}", ": 41}");
    assert_eq!(findings(&[over]), "D5 top");
    assert_eq!(findings(&[over, ("mail/bills/*", "db")]), "D1 left");
    assert_eq!(findings(&[over, (": 60}", ": 101}")]), "D6 left");
    assert_eq!(findings(&[over, ("T11:", "T18:")]), "D5 top, D4 left");
}

#[test]
fn findings_come_by_edge_and_then_by_class() {
    let found = findings(&[
        (r#""signature""#, r#""none""#),
        (
            r#""redelegation": true, "depth_budget": 3"#,
            r#""redelegation": false, "depth_budget": 1"#,
        ),
        (r#"["data.read"]"#, r#"["data.delete", "new"]"#),
        ("T10:", "T08:"),
        (": 60}", ": 101}"),
    ]);
    let left = "D1 left, D2 left, D3 left, D4 left, D6 left, D7 left";
    assert_eq!(found, format!("D8 top, {left}, D2 right, D3 right"));
}

#[test]
fn an_explanation_says_what_was_exceeded_and_by_how_much() {
    for (edit, expected) in [
        ((": 40}", ": 60.5}"), r#"hold 120.5 of "reads" against a cap of 100 (20.5 over)"#),
        ((": 60}", ": 130}"), r#"holds 130 of "reads" against a cap of 100 (30 over)"#),
        ((r#""reads", "limit": 60"#, r#""other", "limit": 1"#), r#"drops the cap "reads" of 100"#),
        (("T11:00:00", "T17:01:30"), "90 s after 2026-03-01T17:00:00Z"),
        ((r#""2026-03-01T11:00:00Z""#, "null"), "it has no end"),
        ((r#"budget": 3"#, r#"budget": 1"#), "depth 2, 1 level past the root's depth_budget of 1"),
        ((r#"["data.read"]"#, r#"["a","b","c","d","e","f","g"]"#), r#""d", "e" and 2 more"#),
        (
            (r#"["data.read"]"#, r#"["data.delete"]"#),
            r#"(T2) gets the protected actions "data.delete""#,
        ),
    ] {
        let explanation = explanation(&[edit]);
        assert!(explanation.contains(expected), "{explanation}");
    }
}

#[test]
fn odd_but_legal_graphs_are_accepted() {
    assert_eq!(findings(&[]), "");
    assert_eq!(findings(&[("T11:", "T01:")]), "", "an end before the start");
    assert_eq!(findings(&[("2026-03-01T17:00:00Z", "9999-12-31T23:59:59Z")]), "");
    assert_eq!(findings(&[(r#"budget": 3"#, r#"budget": 99999999999999999999999"#)]), "");
    assert_eq!(findings(&[(r#""signature", "ref": "sig:1""#, r#""none", "ref": null"#)]), "D8 top");
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let edge = |index: usize| {
        let parent = index.checked_sub(1).map(|parent| parent.to_string());
        json!({"id": index.to_string(), "parent_edge": parent, "issuer": "n", "holder": "n"})
    };
    let document = json!({
        "schema": "dgraph/1",
        "nodes": [{"id": "n", "kind": "agent", "trust_tier": "T0"}],
        "edges": (0..10_000).rev().map(edge).collect::<Vec<_>>(),
    });
    let bytes = document.to_string().into_bytes();
    let check = move || Graph::parse(&bytes).unwrap().check(&Policy::new(9_999, [""; 0])).len();
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap();
    assert_eq!(thread.join().unwrap(), 10_000 + 1, "D8 on each edge and D2 on the last");
}
