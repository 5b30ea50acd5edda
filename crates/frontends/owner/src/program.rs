//! `gmail-roles` from its arguments to its exit code.

use std::io::Write;
use std::process::ExitCode;

use clap::FromArgMatches;
use clap::error::ErrorKind;
use gmail_roles_cli::output::{Envelope, is_closed_output, json_line, print, with_help_hint};
use gmail_roles_core::grammar::usage;
use gmail_roles_core::result::Reply;
use gmail_roles_core::text::printable_block;
use gmail_roles_core::{Environment, Failure, Result};
use gmail_roles_engine::Handlers;

use crate::args::{Arguments, NAME, command_line};
use crate::context::Context;
use crate::dispatch::dispatch;
use crate::render;

/// Prints in the form that was asked for.
pub(crate) struct Output {
    pub(crate) json: bool,
    pub(crate) envelope: Envelope,
}

/// The whole of `gmail-roles`.
pub fn main(handlers: Handlers) -> ExitCode {
    #[expect(clippy::disallowed_methods, reason = "this is the program's start")]
    let context = Context { handlers, environment: Environment::of_process(), owner: None };
    let command_line = command_line();
    // Read apart from the parser, which may fail before it gets to either.
    let own: Vec<_> = std::env::args_os().skip(1).take_while(|argument| argument != "--").collect();
    let word = own
        .iter()
        .find(|argument| *argument != "--json")
        .and_then(|word| command_line.find_subcommand(word));
    let envelope = Envelope {
        role: None,
        word: None,
        command: word.map(|word| &*word.get_name().to_owned().leak()),
    };
    let output = Output { json: own.iter().any(|argument| argument == "--json"), envelope };

    let outcome = match command_line
        .try_get_matches()
        .and_then(|matches| Arguments::from_arg_matches(&matches))
    {
        Ok(arguments) => dispatch(arguments.command, &context, &output),
        Err(error) => match error.kind() {
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
                print(error.render().to_string()).map(|()| 0)
            }
            ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => Err(Failure::usage(format!(
                "No command was given. `{NAME} --help` lists them; `{NAME} setup` is the place to start."
            ))),
            _ => Err(usage(error)),
        },
    };
    outcome.unwrap_or_else(|failure| output.fail(&with_help_hint(failure))).into()
}

impl Output {
    /// Prints a result, and returns the failure of one that is partial.
    pub(crate) fn show(
        &self,
        reply: Reply,
        text: impl FnOnce(&Reply) -> Result<String>,
    ) -> Result<u8> {
        let printed = if self.json {
            print(json_line(&self.envelope.success(&reply)))
        } else {
            text(&reply).and_then(print)
        };
        reply.shortfall.map_or(printed, Err).map(|()| 0)
    }

    /// Prints a failure, and returns its exit code.
    pub(crate) fn fail(&self, failure: &Failure) -> u8 {
        if is_closed_output(failure) {
            return 0;
        }
        let text = || {
            let form = render::forms_in(&failure.details);
            format!("{NAME}: {}\n{form}", printable_block(&failure.message, "")).into_bytes()
        };
        // There is nowhere else to say that this failed.
        let _ = std::io::stderr().write_all(&if self.json {
            json_line(&self.envelope.failure(failure))
        } else {
            text()
        });
        // All other codes belong to the command that `run` runs.
        if self.envelope.command == Some("run") { 125 } else { failure.exit as u8 }
    }
}
