//! The commands that the executable answers itself.

use std::path::PathBuf;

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
    /// Print an Agent Skills file that teaches these commands
    Skill,
    /// Serve these commands as MCP tools on standard input and output
    Mcp {
        /// Tools may read files below this folder
        #[arg(long, value_name = "DIR")]
        allow_read: Vec<PathBuf>,
        /// Tools may save files below this folder
        #[arg(long, value_name = "DIR")]
        allow_write: Vec<PathBuf>,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: Shell,
    },
}
