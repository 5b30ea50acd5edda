//! The commands that the executable answers itself.

use clap::Subcommand;
use clap_complete::Shell;
use gmail_roles_core::Word;

#[derive(Debug, Subcommand)]
pub(crate) enum LocalCommand {
    /// Show what you may do, and what is left of any grant
    Whoami,
    /// Describe the commands as JSON Schema, for programs
    Schema {
        /// Only this command
        command: Option<Word>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}
