//! Importing other tools' files, and the rules between an account's roles.

use std::fs;
use std::process::Command;

use gmail_roles_core::{Exit, Role};
use gmail_roles_emulator::{
    CLIENT_ID, CLIENT_SECRET, Fault, FaultKind, SCOPE_ADMIN, SCOPE_READONLY,
};
use serde_json::{Value, json};

use crate::owner::{Owner, other_mailbox};

#[test]
fn python_gcloud_and_node_files_give_the_same_credential() {
    let owner = Owner::new();
    let gcloud = owner.emulator.credential(&[SCOPE_READONLY]);
    let python = json!({
        "token": "stale", "refresh_token": gcloud["refresh_token"], "account": "",
        "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "scopes": [SCOPE_ADMIN],
        "token_uri": format!("{}ignored", owner.emulator.url()), "emulator": gcloud["emulator"],
    });
    let node = json!({"access_token": "stale", "refresh_token": gcloud["refresh_token"]});
    owner.import(&node, "--role readonly").failed(Exit::Usage, "Add --client FILE");
    let mut expected = gcloud.clone();
    expected["account"] = json!("me@example.com");
    for (file, options) in
        [(&gcloud, ""), (&python, ""), (&node, " --client client.json"), (&node, "")]
    {
        owner.import(file, &format!("--role readonly{options}")).succeeded();
        assert_eq!(owner.stored(Role::Readonly).unwrap(), expected);
        fs::remove_file(owner.path(Role::Readonly)).unwrap();
    }
}

#[test]
fn a_bad_import_never_replaces_a_good_login() {
    let owner = Owner::logged_in();
    let before = owner.stored(Role::Readonly);
    let good = owner.emulator.credential(&[SCOPE_READONLY]);
    let mut wide = owner.emulator.credential(&[SCOPE_ADMIN]);
    wide["scopes"] = json!([SCOPE_READONLY]);
    let mut dead = good.clone();
    dead["refresh_token"] = json!("unknown");
    let other = other_mailbox();
    for (file, words) in [
        (wide, "wider than the role"),
        (dead, "invalid_grant"),
        (other.credential(&[SCOPE_READONLY]), "other@example.com"),
        (owner.emulator.client_secret(), "OAuth client file"),
        (json!({"token": "only"}), "no refresh_token"),
    ] {
        owner.import(&file, "--role readonly").failed(Exit::Credential, words);
    }
    owner.import(&good, "--role readonly,admin").failed(Exit::Usage, "one role");
    owner.import(&good, "--role readonly --subject a@b").failed(Exit::Usage, "--subject");
    assert_eq!(owner.stored(Role::Readonly), before);
    owner.import(&good, "--role readonly").succeeded();
    owner.import(&other.credential(&[SCOPE_READONLY]), "--role readonly --account b").succeeded();
}

#[test]
fn an_emulators_login_does_not_replace_a_real_one() {
    let owner = Owner::new();
    let real = json!({"client_id": "a", "client_secret": "b", "refresh_token": "c"});
    gmail_roles_storage::write_private(&owner.path(Role::Admin), real.to_string().as_bytes())
        .unwrap();
    let file = owner.emulator.credential(&[SCOPE_ADMIN]);
    owner.import(&file, "--role admin").failed(Exit::Credential, "logged in to Google");
    assert_eq!(owner.stored(Role::Admin), Some(real));
    owner.import(&file, "--role admin --account trial").succeeded();
}

#[test]
fn an_unknown_mailbox_is_an_error_only_beside_another_role() {
    let owner = Owner::new();
    owner.emulator.inject(Fault::new(FaultKind::NotFound).method("getProfile").always());
    let fields = owner.import(&owner.emulator.credential(&[SCOPE_READONLY]), "--role readonly");
    assert_eq!(fields.succeeded()["logins"][0]["email"], Value::Null);
    let admin = owner.emulator.credential(&[SCOPE_ADMIN]);
    owner.import(&admin, "--role admin").failed(Exit::Refused, "could not be compared");
    assert_eq!(owner.stored(Role::Admin), None);
    owner.emulator.clear_faults();
    owner.import(&admin, "--role admin").succeeded();
}

#[test]
fn a_dead_role_still_guards_its_mailbox_but_blocks_no_renewal() {
    let owner = Owner::new();
    owner.import(&owner.emulator.credential(&[SCOPE_ADMIN]), "--role admin").succeeded();
    let mut dead = owner.stored(Role::Admin).unwrap();
    dead["refresh_token"] = json!("unknown");
    fs::write(owner.path(Role::Admin), dead.to_string()).unwrap();
    let other = other_mailbox();
    let stranger = other.credential(&[SCOPE_READONLY]);
    owner.import(&stranger, "--role readonly").failed(Exit::Credential, "me@example.com");
    let ours = owner.emulator.credential(&[SCOPE_READONLY]);
    owner.import(&ours, "--role readonly").succeeded();

    dead["account"] = Value::Null;
    fs::write(owner.path(Role::Admin), dead.to_string()).unwrap();
    assert!(owner.import(&ours, "--role readonly").text.contains("Not compared with role admin"));
}

#[test]
fn a_service_account_serves_one_role_for_its_subject() {
    let owner = Owner::new();
    let generate = ["genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048"];
    let pem = Command::new("openssl").args(generate).output().unwrap().stdout;
    let pem = String::from_utf8(pem).unwrap();
    owner.emulator.register_service_account("a@sa.test", &pem, &[SCOPE_READONLY]).unwrap();
    let mut key = json!({
        "type": "service_account", "client_email": "a@sa.test", "private_key": pem,
        "token_uri": format!("{}ignored", owner.emulator.url()),
        "emulator": owner.emulator.endpoints(),
    });
    owner.import(&key, "--role readonly").failed(Exit::Usage, "--subject");
    let as_admin = "--role admin --subject me@example.com";
    owner.import(&key, as_admin).failed(Exit::Credential, "must delegate https://mail.google.com/");
    owner.import(&key, "--role readonly --subject me@example.com").succeeded();
    assert!(owner.emulator.requests().iter().any(|request| request.method == "tokeninfo"));
    owner.run("doctor --live").succeeded();

    owner.emulator.register_service_account("a@sa.test", &pem, &[SCOPE_ADMIN]).unwrap();
    owner.import(&key, as_admin).failed(Exit::Credential, "one service account for each role");
    assert_eq!(owner.stored(Role::Admin), None);
    owner.emulator.register_service_account("b@sa.test", &pem, &[SCOPE_ADMIN]).unwrap();
    (key["client_email"], key["subject"]) = (json!("b@sa.test"), json!("me@example.com"));
    owner.import(&key, "--role admin").succeeded();
    key["private_key"] = json!("not a key");
    owner.import(&key, "--role admin").failed(Exit::Credential, "not an RSA key");
}
