//! Printing results and failures.

mod envelope;
mod json;
mod printer;
pub mod text;

use std::io::{ErrorKind, Write};

pub use envelope::Envelope;
use gmail_roles_core::{Failure, Reason, Result};
pub use json::{in_users_zone, json_line, localise};
pub(crate) use printer::{Fields, Printer};
use serde_json::Value;

/// Takes a result's items as they come.
pub(crate) trait Items {
    fn push(&self, item: Value) -> Result<()>;

    fn progress(&self, _done: usize, _total: usize) {}
}

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(bytes.as_ref()).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::new(Reason::OutputClosed, "Standard output was closed."),
        _ => Failure::internal(format!(
            "The command ran, but its result could not be written: {error}."
        )),
    })
}

/// A reader that has had enough, as `head` has, is no failure.
pub fn is_closed_output(failure: &Failure) -> bool {
    failure.reason == Reason::OutputClosed || failure.details.cause == Some(Reason::OutputClosed)
}

/// For a command that failed after some of its items had gone out.
pub fn only_the_first(count: usize, cause: Failure) -> Failure {
    Failure::partial_because(&format!("Only the first {count} were returned."), cause)
}

/// A failure as a command line shows it.
pub fn with_help_hint(failure: Failure) -> Failure {
    match failure.see_help {
        true => failure.and("`--help` after the command shows its options and an example."),
        false => failure,
    }
}

/// One thread serves: a command waits for the network, not for the processor.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime
        .map_err(|error| Failure::internal(format!("The program cannot start: {error}.")))?;
    let outcome = runtime.block_on(work);
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
