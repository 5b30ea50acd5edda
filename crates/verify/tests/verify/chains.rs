//! Signed chains: each reason, and the order of the steps.

use gmail_roles_verify::verify_chain;
use serde_json::Value;

use crate::signing::{HEADER, chain_file};
use crate::{Edits, edited, verify};

const CLAIMS: &str = include_str!("../samples/claims.json");

fn signed(edits: Edits<'_>) -> Value {
    chain_file(HEADER, &edited(CLAIMS, edits))
}

fn verdict(file: &Value) -> String {
    let fault = verify_chain(file.to_string().as_bytes()).unwrap();
    fault.map_or("good".into(), |fault| format!("{} {}", fault.reason, fault.token))
}

#[test]
fn each_fault_in_the_claims_has_its_reason() {
    let zone = r#"["eu"]}],"scopes":["crm.read"]"#;
    for (old, new, expected) in [
        (r#""clerk""#, r#""clérk\n","x":[0.000001,1e-7,{"𐀀":1,"～":2}]"#, "good"),
        (r#""clerk""#, r#""clerk","x":{"～":2,"𐀀":1}"#, "non_canonical 1"),
        (r#""clerk""#, r#""cl\u0065rk""#, "non_canonical 1"),
        (":300", ":300.0", "non_canonical 1"),
        (":300", ": 300", "non_canonical 1"),
        (":300", ":-0", "non_canonical 1"),
        (":300", r#":300,"exp":300"#, "duplicate_member 1"),
        (":300", ":Infinity", "non_finite 1"),
        (":300", ":nope", "malformed 1"),
        (":300", ":9007199254740992", "malformed 1"),
        (":300", r#":"300""#, "malformed 1"),
        ("PARENT", "AAAA", "par_hash_mismatch 1"),
        (r#""sub":"lead""#, r#""par_hash":"AAAA","sub":"lead""#, "malformed 0"),
        (r#"depth":1"#, r#"depth":2"#, "depth_invalid 1"),
        (r#"max_depth":2"#, r#"max_depth":1"#, "depth_invalid 1"),
        (r#""del_max_depth":2,"#, "", "depth_invalid 0"),
        ("crm.read", "crm", "malformed 1"),
        ("crm.read", "crm.*.read", "malformed 1"),
        ("crm.read", "Crm.read", "malformed 1"),
        ("crm.read", "crm.notes.*", "good"),
        ("crm.read", "crmx.read", "not_narrower 1"),
        ("crm.read", "mail.*", "not_narrower 1"),
        (":10}", ":100}", "good"),
        (":10}", ":100.5}", "not_narrower 1"),
        (":10}", r#":10},{"key":"rows","max":999}"#, "malformed 1"),
        (r#"{"key":"rows","max":10},"#, "", "not_narrower 1"),
        (r#""none""#, r#""any""#, "not_narrower 1"),
        (zone, r#"["us"]}],"scopes":["crm.read"]"#, "not_narrower 1"),
        (":300", ":906", "not_narrower 1"),
        (":300", ":905", "expired 1"),
        (":300", ":60", "good"),
        (":300", ":59", "expired 1"),
        (r#""iat":5"#, r#""iat":5,"nbf":61"#, "expired 1"),
    ] {
        assert_eq!(verdict(&signed(&[(old, new)])), expected, "{new}");
    }
}

#[test]
fn only_the_signers_key_and_algorithm_are_believed() {
    let mut file = signed(&[]);
    assert_eq!(verdict(&file), "good");
    file["signer"] = signed(&[])["signer"].clone();
    assert_eq!(verdict(&file), "signature_invalid 0");
    assert_eq!(verdict(&chain_file(r#"{"alg":"none"}"#, CLAIMS)), "signature_invalid 0");
    file["tokens"][1] = "a.b".into();
    assert_eq!(verdict(&file), "malformed 1", "every token is parsed before any signature");
}

#[test]
fn the_command_prints_the_reason_and_marks_the_token() {
    let print =
        |edits, flag| verify(signed(edits).to_string(), &["--from", "attenu", flag]).unwrap();
    let wider: Edits<'_> = &[("crm.read", "pay.send")];
    assert_eq!(print(&[], "--json"), (true, "[]\n".into()));
    let rejected = "[{\"class\": \"chain\", \"reason\": \"not_narrower\"}]\n";
    assert_eq!(print(wider, "--json"), (false, rejected.into()));
    assert!(print(wider, "--mermaid").1.contains("e2<br>held by clerk<br>chain not_narrower"));
}

#[test]
fn a_chain_without_a_usable_signer_is_refused_and_the_secret_is_not_shown() {
    let mut file = signed(&[]);
    let secret = file["signer"]["secret_hex"].as_str().unwrap().to_owned();
    file["signer"]["secret_hex"] = format!("{secret}x").into();
    let refusal = verify_chain(file.to_string().as_bytes()).unwrap_err().to_string();
    assert!(refusal.contains("signer.secret_hex") && !refusal.contains(&secret[..8]));
    file.as_object_mut().unwrap().remove("signer");
    let refusal = verify_chain(file.to_string().as_bytes()).unwrap_err().to_string();
    assert!(refusal.contains(r#""signer" is missing"#));
}
