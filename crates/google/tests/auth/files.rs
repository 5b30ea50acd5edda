//! Credential files, good and bad. Nothing here opens a connection.

use std::fs;
use std::process::Command;

use gmail_roles_core::{Exit, Role};
use gmail_roles_google::net::Endpoints;
use serde_json::{Value, json};

use crate::Home;

const LOGIN: &str = "gmail-roles login --role readonly --account work";

fn credential() -> Value {
    json!({"type": "authorized_user", "client_id": "id", "client_secret": "hunter2", "refresh_token": "hunter2"})
}

fn with(field: &str, value: Value) -> String {
    let mut credential = credential();
    credential[field] = value;
    credential.to_string()
}

fn assert_refused(home: &Home, cause: &str) {
    let failure = home.open().unwrap_err();
    assert_eq!((failure.exit, failure.reason.as_str()), (Exit::Credential, "credential"));
    let message = failure.message;
    assert!(message.contains(cause) && message.contains(LOGIN), "{cause}: {message}");
    assert!(!message.contains("hunter2"), "{message}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let home = Home::with(Role::Readonly, &credential());
    let clean = home.open().unwrap();
    let marked = format!("\u{feff}{:#}\n\n", credential()).replace('\n', "\r\n");
    for content in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        with("type", Value::Null).into_bytes(),
        with("refresh_token", json!(" hunter2\n")).into_bytes(),
        with("token_uri", json!("https://elsewhere.test/token")).into_bytes(),
    ] {
        home.write(content);
        let session = home.open().unwrap();
        assert_eq!(session.fingerprint(), clean.fingerprint());
        assert_eq!(session.endpoints(), &Endpoints::google());
    }
}

#[test]
fn a_bad_file_is_named_with_its_fix_and_left_alone() {
    let home = Home::empty(Role::Readonly);
    assert_refused(&home, "not logged in");
    let off_machine = json!({"api_root": "http://127.0.0.1/", "token_uri": "https://a.test/"});
    for (content, cause) in [
        (String::new(), "is empty"),
        (credential().to_string()[..70].to_owned(), "half-written"),
        ("hunter2".into(), "not JSON at line 1"),
        ("\"hunter2\"".into(), "not a JSON object"),
        ("[".repeat(10_000), "not JSON"),
        ("\0".repeat(200), "not UTF-8"),
        (with("padding", json!("x".repeat(70_000))), "larger than 64 KiB"),
        (json!({"installed": credential()}).to_string(), "OAuth client file"),
        (with("refresh_token", json!("")), "no refresh_token"),
        (with("client_id", json!(7)), "no client_id"),
        (with("type", json!("external_account")), "its type"),
        (with("emulator", json!("http://127.0.0.1/")), "api_root and token_uri"),
        (with("emulator", off_machine), "emulator.token_uri must be a loopback"),
        (
            json!({"type": "service_account", "client_email": "a@b", "private_key": "hunter2"})
                .to_string(),
            "no subject",
        ),
    ] {
        home.write(&content);
        assert_refused(&home, cause);
        assert_eq!(home.read(), content.as_bytes());
    }
}

#[test]
fn a_folder_or_a_fifo_is_refused_without_waiting() {
    let home = Home::empty(Role::Readonly);
    fs::create_dir_all(home.slot.path()).unwrap();
    assert_refused(&home, "not a regular file");
    fs::remove_dir(home.slot.path()).unwrap();
    assert!(Command::new("mkfifo").arg(home.slot.path()).status().unwrap().success());
    assert_refused(&home, "not a regular file");
}

#[test]
fn a_session_knows_when_its_file_is_replaced_or_removed() {
    let home = Home::with(Role::Readonly, &credential());
    let first = home.open().unwrap();
    assert!(first.is_current());
    home.write(with("refresh_token", json!("hunter3")));
    let second = home.open().unwrap();
    assert!(!first.is_current() && second.is_current());
    assert_ne!(first.fingerprint(), second.fingerprint());
    assert!(!format!("{second:?}").contains("hunter"));
    fs::remove_file(home.slot.path()).unwrap();
    assert!(!second.is_current());
}
