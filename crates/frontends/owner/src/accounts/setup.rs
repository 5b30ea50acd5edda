//! `setup`: the steps in the Google Cloud console, which has no API for creating an OAuth client.

use gmail_roles_core::{Environment, Result, Role};
use gmail_roles_google::auth::Slot;
use gmail_roles_storage::StateFolder;
use serde_json::json;

use crate::accounts::args::SetupArgs;
use crate::accounts::report::{Report, shown};

const CONSOLE: &str = "https://console.cloud.google.com";
const STEPS: [(&str, &str); 5] = [
    ("Create a Google Cloud project. It needs no billing account.", "projectcreate"),
    ("Enable the Gmail API in that project.", "apis/library/gmail.googleapis.com"),
    (
        "Name the app and choose its audience: Internal on Workspace, else External.",
        "auth/overview",
    ),
    (
        "If External, press \"Publish app\": the tokens of an app in Testing die in 7 days.",
        "auth/audience",
    ),
    ("Create a client of type \"Desktop app\" and download its JSON file.", "auth/clients"),
];

pub(crate) fn run(
    args: SetupArgs,
    state: &StateFolder,
    environment: &Environment,
) -> Result<Report> {
    let account = environment.account(args.account)?;
    let login = Slot::new(state, &account, Role::Readonly, environment).command("login");
    let next = format!("{login} --client client_secret.json");
    let mut lines = vec!["You need an OAuth client of your own, once:".to_owned(), String::new()];
    let mut steps = Vec::new();
    for (number, (step, page)) in (1..).zip(STEPS) {
        let url = format!("{CONSOLE}/{page}");
        lines.extend([format!("{number}. {step}"), format!("   {url}")]);
        steps.push(json!({"step": step, "url": url}));
    }
    lines.extend([
        String::new(),
        "Then log in the roles that you need, and check them:".to_owned(),
        format!("   {next}"),
        "   gmail-roles doctor --live".to_owned(),
        String::new(),
        "Google will warn that the app is unverified. It is your own, so continue.".to_owned(),
        format!("Credentials are kept in {}.", shown(state.path())),
    ]);
    let folder = state.path().to_string_lossy();
    Ok(Report::new(
        [("steps", steps.into()), ("next", next.into()), ("state_folder", folder.into())],
        &lines,
    ))
}
