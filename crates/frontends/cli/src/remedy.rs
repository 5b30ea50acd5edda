//! What a refused agent should do next: ask, not work round it.

use std::ffi::OsString;

use gmail_roles_core::grammar::mistyped_option;
use gmail_roles_core::{Action, Failure, Role, Word};

use crate::broker::under_grant;

/// A longer command is given only in the `request` field.
const MAX_QUOTED_BYTES: usize = 2_000;

/// `arguments` start at the command word.
pub(crate) fn with_remedy(
    failure: Failure,
    role: Role,
    word: Word,
    arguments: &[OsString],
) -> Failure {
    // Adding Trash or Spam is deleting, whichever command was used.
    let failure = match failure.word_instead() {
        Some(instead) if !role.permits(Action::Delete) => {
            role.refusal(Action::Delete, word).instead(instead)
        }
        _ => failure,
    };
    let limit = failure.details.get("limit").and_then(|limit| limit.as_str());
    let can_be_asked = word.action().is_some()
        || matches!(word, Word::AgentNotify | Word::AgentConsult | Word::AgentDelegate);
    match &*failure.reason {
        "usage" => mistyped_option(word, arguments).unwrap_or(failure),
        "role" if !under_grant() => {
            failure.and("Ask whoever gave you this task for a broader role.")
        }
        "role" | "grant"
            if can_be_asked && !matches!(limit, Some("expired" | "revoked" | "account")) =>
        {
            suggest_request(failure, role, arguments)
        }
        _ => failure,
    }
}

fn suggest_request(failure: Failure, role: Role, arguments: &[OsString]) -> Failure {
    let mut command: Vec<String> =
        arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let mut request = vec![role.executable().to_owned(), "request".to_owned()];
    request.extend(take_option(&mut command, "--task"));
    command.retain(|argument| argument != "--dry-run");
    if let Some(instead) = failure.word_instead() {
        command.splice(..1, [instead.to_string()]);
        take_option(&mut command, "--add-label");
        take_option(&mut command, "--remove-label");
    }
    let names_input = command.iter().any(|argument| {
        let option = argument.split('=').next().unwrap_or_default();
        matches!(option, "-" | "--attach" | "--body-file" | "--html-file" | "--out")
    });
    request.extend(["--reason", "WHY", "--"].map(str::to_owned));
    request.extend(command);
    let quoted = shlex::try_join(request.iter().map(String::as_str)).unwrap_or_default();
    let shown = if quoted.len() <= MAX_QUOTED_BYTES {
        quoted.as_str()
    } else {
        "the command in the `request` field"
    };
    let caveat = if names_input {
        " A request can name no file and no standard input: give text with --body and ids as arguments, \
         or save a draft and request `draft-send`."
    } else {
        ""
    };
    failure.and(&format!("Do not work round this.{caveat} To ask for it, put your reason for WHY and run: {shown}")).with("request", quoted)
}

/// Removes each use of an option, with its value, and returns them.
fn take_option(arguments: &mut Vec<String>, name: &str) -> Vec<String> {
    let mut taken = Vec::new();
    while let Some(start) =
        arguments.iter().position(|argument| argument.split('=').next() == Some(name))
    {
        let length = if arguments[start] == name { 2 } else { 1 };
        taken.extend(arguments.drain(start..(start + length).min(arguments.len())));
    }
    taken
}
