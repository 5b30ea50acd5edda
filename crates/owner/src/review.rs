//! `requests --review`: a person decides on each request in turn.

use std::collections::HashSet;
use std::time::Duration;

use gmail_roles_cli::output::{block_on, print};
use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Result, Seconds};
use gmail_roles_engine::Handlers;
use gmail_roles_gmail::Stop;
use rustix::termios::{QueueSelector, tcflush};

use crate::manage::manage;
use crate::render;

/// Skipped requests end each wait at once, so the queue is then polled.
const POLL: Duration = Duration::from_secs(1);

/// Ends on `q` or at the end of input.
pub(crate) fn review(handlers: Handlers) -> Result<u8> {
    let call = |command| block_on(manage(command, handlers, &Stop::default()));
    let (mut shown, mut wait) = (HashSet::new(), None);
    loop {
        let queue = call(ManageCommand::Requests { wait, review: false })?;
        let requests = render::list(&queue, "requests");
        let Some(request) = requests.iter().find(|request| shown.insert(request["id"].to_string()))
        else {
            if wait.replace(Seconds::DEFAULT_TIMEOUT).is_none() {
                print("Waiting for requests; Ctrl-C ends.\n")?;
            } else if !requests.is_empty() {
                std::thread::sleep(POLL);
            }
            continue;
        };
        wait = None;
        print(render::request(request))?;
        let id = request["id"].as_str().unwrap_or_default().to_owned();
        let decision = loop {
            match ask("[a]pprove, [d]eny, [s]kip or [q]uit? ")?
                .map(|answer| answer.to_lowercase())
                .as_deref()
            {
                Some("a" | "approve" | "y" | "yes") => break Some(ManageCommand::Approve { id }),
                Some("d" | "deny" | "n" | "no") => {
                    let reason = ask("Why? (optional) ")?.filter(|reason| !reason.is_empty());
                    break Some(ManageCommand::Deny { id, reason });
                }
                Some("s" | "skip") => break None,
                Some("q" | "quit") | None => return Ok(0),
                Some(_) => {}
            }
        };
        match decision.map(call) {
            Some(Ok(reply)) => print(render::decision(&reply) + "\n")?,
            Some(Err(failure)) => print(printable(&failure.message) + "\n\n")?,
            None => print("\n")?,
        }
    }
}

/// `None` at the end of input.
fn ask(question: &str) -> Result<Option<String>> {
    // A key that was pressed before the request appeared must not decide it.
    let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
    print(question)?;
    let mut answer = String::new();
    Ok(std::io::stdin()
        .read_line(&mut answer)
        .is_ok_and(|length| length > 0)
        .then(|| answer.trim().to_owned()))
}
