//! From an empty state folder to working roles, by every kind of login.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use gmail_roles_emulator::{Consent, SCOPE_ADMIN, SCOPE_MODIFY, SCOPE_READONLY};
use serde_json::json;

use crate::support::*;

/// Follows the consent page's redirect, as a browser does.
const BROWSER: &str = "curl --silent --location --noproxy *";

fn newcomer() -> World {
    let world = World::direct(Options::sample());
    fs::remove_dir_all(&world.home).unwrap();
    world.file("client.json", world.gmail.client_secret().to_string());
    world
}

/// Standard error may hold consent URLs before any error.
fn in_browser(world: &World, options: &str) -> Run {
    let arguments: Vec<_> = ["--json", "login"].into_iter().chain(options.split(' ')).collect();
    let mut run = world.program(OWNER, &arguments).env("BROWSER", BROWSER).run();
    run.stderr = run.stderr.lines().filter(|line| !line.starts_with(world.gmail.url())).collect();
    run
}

fn mailbox(world: &World, role: Role, options: &str) -> String {
    world.typed(role, &format!("profile {options}")).ok()["email"].as_str().unwrap().to_owned()
}

#[test]
fn a_browser_logs_each_role_in_with_its_own_scope_and_the_client_is_remembered() {
    let world = newcomer();
    assert!(world.program(OWNER, &["setup"]).run().text().contains("7 days"));
    in_browser(&world, "--role admin --client client.json").ok();
    in_browser(&world, "--role readonly,modify_no_delete").ok();
    let consents = world.gmail.requests().into_iter().filter(|call| call.method == "consent");
    let asked: Vec<_> = consents.flat_map(|call| call.query).collect();
    let values =
        |name| asked.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str());
    assert!(values("scope").eq([SCOPE_ADMIN, SCOPE_READONLY, SCOPE_MODIFY]));
    assert!(values("code_challenge_method").eq(["S256"; 3]));
    assert!(values("include_granted_scopes").all(|value| value == "false"));
    for role in ROLES {
        assert_eq!(mailbox(&world, role, ""), "me@example.com");
        assert_eq!(
            fs::metadata(world.credential(role)).unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
    assert_eq!(fs::metadata(&world.home).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_denied_or_wider_consent_stores_nothing() {
    let world = newcomer();
    let merged = Consent::Grant(vec![SCOPE_READONLY.into(), SCOPE_ADMIN.into()]);
    for (consent, reason) in [(Consent::Deny, "credential"), (merged, "scope_mismatch")] {
        world.gmail.set_consent(consent);
        in_browser(&world, "--role readonly --client client.json").fails(4, reason);
        assert!(!world.credential(READONLY).exists());
    }
}

#[test]
fn a_login_that_cannot_be_stored_fails_before_the_consent() {
    let world = newcomer();
    fs::write(&world.home, "a file in the folder's place").unwrap();
    let run = in_browser(&world, "--role readonly --client client.json");
    assert!(run.code != Some(0) && run.stderr.contains("state"), "{run:?}");
    assert_eq!(world.gmail.requests(), []);
}

#[test]
fn a_pasted_redirect_logs_in_without_a_desktop() {
    let world = newcomer();
    let arguments =
        ["--json", "login", "--role", "readonly", "--client", "client.json", "--no-browser"];
    let mut command = world.program(OWNER, &arguments).command;
    let mut login =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(login.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let curl = ["--silent", "--output", "page.html", "--write-out", "%{redirect_url}", &url];
    let redirect = world.program("curl", &curl).run();
    writeln!(login.stdin.as_mut().unwrap(), "{}", redirect.text()).unwrap();
    assert!(login.wait().unwrap().success());
    assert_eq!(mailbox(&world, READONLY, ""), "me@example.com");
}

#[test]
fn token_files_of_other_tools_are_imported_and_a_wider_one_is_refused() {
    let world = newcomer();
    let mut python = world.gmail.credential(&[SCOPE_READONLY]);
    python.as_object_mut().unwrap().remove("type");
    python["scopes"] = json!([SCOPE_READONLY]);
    world.file("python.json", python.to_string());
    let token = world.gmail.refresh_token(&[SCOPE_MODIFY]);
    world.file("node.json", json!({"refresh_token": token, "token_type": "Bearer"}).to_string());
    in_browser(&world, "--role readonly --import node.json --client client.json")
        .fails(4, "scope_mismatch");
    in_browser(&world, "--role readonly --import python.json").ok();
    in_browser(&world, "--role modify_no_delete --import node.json --client client.json").ok();
    assert_eq!([READONLY, MODIFY].map(|role| mailbox(&world, role, "")), ["me@example.com"; 2]);
}

#[test]
fn accounts_are_kept_apart_and_one_account_is_one_mailbox() {
    let world = World::direct(Options::sample());
    let work =
        Emulator::start(Options { email: "work@example.org".into(), ..Options::empty() }).unwrap();
    world.file("token.json", work.credential(&[SCOPE_READONLY]).to_string());
    let refused = in_browser(&world, "--role readonly --import token.json");
    assert!(refused.code != Some(0) && refused.stderr.contains("work@example.org"), "{refused:?}");
    in_browser(&world, "--role readonly --import token.json --account work").ok();
    assert_eq!(mailbox(&world, READONLY, ""), "me@example.com");
    assert_eq!(mailbox(&world, READONLY, "--account work"), "work@example.org");
    let by_variable = world.call(READONLY, &["profile"]).env("GMAIL_ROLES_ACCOUNT", "work").run();
    assert_eq!(by_variable.ok()["email"], "work@example.org");
    let listed = world.owner(&["accounts"]).ok().to_string();
    assert!(listed.contains("\"default\"") && listed.contains("work@example.org"), "{listed}");
}

#[test]
fn a_service_account_serves_one_role() {
    let world = newcomer();
    let generate = ["genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048"];
    let pem =
        String::from_utf8(Command::new("openssl").args(generate).output().unwrap().stdout).unwrap();
    let email = "reader@project.example.com";
    world.gmail.register_service_account(email, &pem, &[SCOPE_READONLY, SCOPE_ADMIN]).unwrap();
    let key = json!({"type": "service_account", "client_email": email, "private_key": pem, "emulator": world.gmail.endpoints()});
    world.file("key.json", key.to_string());
    in_browser(&world, "--role readonly --import key.json --subject me@example.com").ok();
    assert_eq!(world.typed(READONLY, "count subject:lunch").ok()["count"], 1);
    let second = in_browser(&world, "--role admin --import key.json --subject me@example.com");
    assert!(second.code != Some(0) && !world.credential(ADMIN).exists(), "{second:?}");
}

#[test]
fn logout_ends_one_role_and_revokes_nothing() {
    let world = World::direct(Options::sample());
    world.typed(ADMIN, "list").ok();
    world.owner(&["logout", "--role", "admin"]).ok();
    world.typed(ADMIN, "list").fails(4, "credential");
    world.typed(READONLY, "list").ok();
    assert!(world.gmail.requests().iter().all(|call| call.method != "revoke"));
}

#[test]
fn doctor_sees_google_refuse_the_narrow_tokens_and_names_the_remedy_of_each_problem() {
    let world = World::direct(Options::sample());
    world.unchanged(|| world.owner(&["doctor", "--live"]).ok());
    assert_eq!(world.gmail.requests().iter().filter(|call| call.status == 403).count(), 3);
    fs::set_permissions(world.credential(MODIFY), fs::Permissions::from_mode(0o644)).unwrap();
    fs::copy(world.credential(ADMIN), world.credential(READONLY)).unwrap();
    let run = world.program(OWNER, &["doctor"]).run();
    assert_eq!(run.code, Some(4), "{run:?}");
    assert!(
        run.stdout.contains("chmod 600") && run.stdout.contains("login --role readonly"),
        "{run:?}"
    );
}
