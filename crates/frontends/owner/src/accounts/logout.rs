//! `logout`. It never revokes, because Google would end the other roles' logins too.

use std::path::Path;
use std::{fs, io};

use gmail_roles_core::{Environment, Failure, Result};
use gmail_roles_google::auth::{Slot, own_name_cache};
use gmail_roles_storage::StateFolder;
use serde_json::json;

use crate::accounts::args::LogoutArgs;
use crate::accounts::list::filled_slots;
use crate::accounts::report::{Report, shown};

pub(crate) fn run(
    args: LogoutArgs,
    state: &StateFolder,
    environment: &Environment,
) -> Result<Report> {
    let roles = args.selection.roles();
    let account = environment.account(args.selection.account)?;
    let (mut logged_out, mut lines) = (Vec::new(), Vec::new());
    for role in roles {
        let slot = Slot::new(state, &account, role, environment);
        if remove(&slot.path())? {
            logged_out.push(role);
            lines.push(format!("Logged out role {role} of account {account}."));
        } else {
            lines.push(format!("Role {role} of account {account} was not logged in."));
        }
        remove(&slot.token_cache())?;
    }
    remove(&own_name_cache(state, &account))?;
    state.purge_mail_cache(&account).map_err(|error| stuck(&state.mail_cache(&account), &error))?;
    if !logged_out.is_empty() {
        lines.push(
            "Nothing was revoked. To end every role's login at Google, remove the app at \
             https://myaccount.google.com/permissions"
                .to_owned(),
        );
    }
    let mut warnings = Vec::new();
    if !logged_out.is_empty() && filled_slots(state, environment, &account).is_empty() {
        warnings.push(format!(
            "The journal and the ledger still hold the account's subjects and addresses. `gmail-roles forget --account {account}` erases them."
        ));
    }
    lines.extend(warnings.clone());
    let fields = [
        ("account", json!(account)),
        ("logged_out", json!(logged_out)),
        ("warnings", json!(warnings)),
    ];
    Ok(Report::new(fields, &lines))
}

/// Whether there was a file.
fn remove(path: &Path) -> Result<bool> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(false),
        Err(error) => Err(stuck(path, &error)),
    }
}

fn stuck(path: &Path, error: &io::Error) -> Failure {
    Failure::internal(format!(
        "Cannot remove {}: {error}. Remove it by hand, and log out again.",
        shown(path)
    ))
}
