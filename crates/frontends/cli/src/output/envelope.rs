//! The fields that every result and failure has.

use std::io::Write;
use std::process::ExitCode;

use gmail_roles_core::result::{Reply, envelope, error_object};
use gmail_roles_core::{Failure, Result, Role, Word};
use serde_json::{Map, Value};

use super::{is_closed_output, json_line, localise, with_help_hint};

#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub role: Option<Role>,
    pub word: Option<Word>,
    /// For a command of `gmail-roles`, which has no word.
    pub command: Option<&'static str>,
}

impl Envelope {
    pub fn of(role: Role, word: Option<Word>) -> Self {
        Self { role: Some(role), word, command: word.map(Word::name) }
    }

    pub fn success(&self, reply: &Reply) -> Map<String, Value> {
        let mut fields = envelope(self.role, self.word, self.command, reply);
        fields.values_mut().for_each(localise);
        fields
    }

    pub fn failure(&self, failure: &Failure) -> Map<String, Value> {
        error_object(self.role, self.word, self.command, failure)
    }

    /// Prints any failure as JSON, and gives the exit code.
    pub fn exit(&self, outcome: Result<()>) -> ExitCode {
        match outcome {
            Err(failure) if !is_closed_output(&failure) => {
                let failure = with_help_hint(failure);
                // There is nowhere else to say that this failed.
                let _ = std::io::stderr().write_all(&json_line(&self.failure(&failure)));
                ExitCode::from(failure.exit as u8)
            }
            _ => ExitCode::SUCCESS,
        }
    }
}
