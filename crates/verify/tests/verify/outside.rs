//! Other people's examples and vectors, from the folder in `GMAIL_ROLES_OUTSIDE_DATA`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use crate::verify_file;

fn folder(name: &str) -> PathBuf {
    Path::new(&env::var("GMAIL_ROLES_OUTSIDE_DATA").unwrap()).join(name)
}

fn assert_findings(file: &Path, format: &str, expected: &Value) {
    let (clean, printed) = verify_file(file, &["--json", "--from", format]).unwrap();
    assert_eq!(&printed.parse::<Value>().unwrap(), expected, "{}", file.display());
    assert_eq!(clean, *expected == json!([]));
}

fn read(file: &Path) -> Value {
    fs::read_to_string(file).unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs outside data"]
fn outside_dgraph_examples_give_their_findings() {
    for name in ["fan-out", "confused-deputy", "restatement"] {
        let file = folder("dgraph").join(name).with_extension("json");
        assert_findings(&file, "dgraph", &read(&file.with_extension("expected.json")));
    }
}

#[test]
#[ignore = "needs outside data"]
fn outside_attenu_vectors_give_their_reasons() {
    let files = fs::read_dir(folder("attenu-vectors")).unwrap().map(|entry| entry.unwrap().path());
    let vectors: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|e| e == "json")).collect();
    assert_eq!(vectors.len(), 20);
    for file in vectors {
        let reason = read(&file).get("expect_reject_reason").cloned();
        let expected = reason.map(|reason| json!({"class": "chain", "reason": reason}));
        assert_findings(&file, "attenu", &expected.into_iter().collect());
    }
}
