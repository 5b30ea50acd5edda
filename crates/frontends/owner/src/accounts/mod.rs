//! The owner's commands for accounts: `setup`, `login`, `logout`, `accounts` and `doctor`.

mod args;
mod browser;
mod client;
mod consent;
mod doctor;
mod import;
mod list;
mod listener;
mod login;
mod logout;
mod mailbox;
mod paste;
mod probe;
mod redirect;
mod report;
mod setup;
mod siblings;

pub use args::AccountCommand;
use gmail_roles_core::{Environment, Result};
use gmail_roles_storage::StateFolder;
pub use report::Report;

/// Prompts go to standard error. With `json` there are none but the consent URL, so that a
/// script can read it.
pub async fn run(
    command: AccountCommand,
    state: &StateFolder,
    environment: &Environment,
    json: bool,
) -> Result<Report> {
    match command {
        AccountCommand::Setup(args) => setup::run(args, state, environment),
        AccountCommand::Login(args) => {
            login::run(args, state, environment, report::Prompter { json }).await
        }
        AccountCommand::Logout(args) => logout::run(args, state, environment),
        AccountCommand::Accounts(args) => list::run(args, state, environment),
        AccountCommand::Doctor(args) => doctor::run(args, state, environment).await,
    }
}
