//! Descriptors, token exchanges and UCAN chains.

use std::fs;
use std::path::Path;

use gmail_roles_verify::Graph;

use crate::{Edits, edited, summary};

const UCAN: &str = include_str!("../samples/ucan.json");
const EXCHANGE: &str = include_str!("../samples/rfc8693.json");

fn descriptor(framework: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/descriptors");
    fs::read_to_string(folder.join(framework).with_extension("json")).unwrap()
}

#[test]
fn inherited_credentials_make_a_deputy_and_scoped_ones_do_not() {
    let findings = |name| summary(Graph::from_descriptor(descriptor(name).as_bytes()));
    for name in ["langgraph-deepagents", "claude-agent-sdk"] {
        assert_eq!(findings(name), "D8 e1, D8 e2, D7 e3, D8 e3", "{name}");
    }
    for name in ["openai-agents-sdk", "crewai", "autogen", "google-adk", "pydantic-ai", "a2a"] {
        assert_eq!(findings(name), "D8 e1, D8 e2, D8 e3", "{name}");
    }
}

#[test]
fn a_descriptor_follows_its_evidence_and_its_credentials() {
    let signed = edited(&descriptor("crewai"), &[(r#""none""#, r#""signed token""#)]);
    let read = |edits: Edits<'_>| Graph::from_descriptor(edited(&signed, edits).as_bytes());
    assert_eq!(summary(read(&[])), "");
    assert_eq!(summary(read(&[("signed token", "logged attestation")])), "");
    assert_eq!(summary(read(&[(r#"["read_file"]"#, r#"["shell"]"#)])), "D1 e3");
    assert_eq!(summary(read(&[(r#""scoped""#, r#""none""#)])), "D6 e2", "the cap is dropped too");
    let misspelt = read(&[(r#""formatter", "tools""#, r#""formatter", "tool""#)]).unwrap_err();
    assert!(misspelt.to_string().contains("generations[2].tool"));
}

#[test]
fn the_innermost_actor_of_an_exchange_is_the_earliest() {
    let findings =
        |edits: Edits<'_>| summary(Graph::from_rfc8693(edited(EXCHANGE, edits).as_bytes()));
    assert_eq!(findings(&[]), "");
    assert_eq!(findings(&[(r#""earliest""#, r#""earliest", "scope": "index.update""#)]), "D1 e3");
    assert_eq!(findings(&[("index.update", "secret.read")]), "D7 e2");
}

#[test]
fn a_ucan_is_compared_with_its_proof() {
    let read = |edits: Edits<'_>| Graph::from_ucan(edited(UCAN, edits).as_bytes());
    let capability = r#"bills", "can": "data.read""#;
    assert_eq!(summary(read(&[])), "");
    assert_eq!(summary(read(&[("mail/bills", "mailbox")])), "D1 e2");
    assert_eq!(summary(read(&[("1800000000", "null")])), "D4 e2");
    assert_eq!(summary(read(&[("1800000000", r#"1800000000, "nbf": 5"#)])), "D4 e2");
    assert_eq!(summary(read(&[(capability, r#"bills", "can": "data.delete""#)])), "D7 e2");
    for (edit, cause) in [
        (("[0]", "[1]"), "an earlier token"),
        (("[0]", "[0, 0]"), "only one proof"),
        (("[0]", "[]"), "second root"),
        ((r#""iss": "did:example:lead""#, r#""iss": "did:example:ann""#), "only the holder"),
        (("1800000000", r#"1, "nnc": {"a": 1, "a": 2}"#), "is repeated"),
    ] {
        assert!(read(&[edit]).unwrap_err().to_string().contains(cause), "{cause}");
    }
}
