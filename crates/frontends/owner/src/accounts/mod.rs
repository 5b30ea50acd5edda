//! The owner's commands for accounts: `setup`, `login`, `logout`, `accounts` and `doctor`.

mod aliases;
mod args;
mod choices;
mod client;
mod consent;
mod console_steps;
mod doctor;
mod guide;
mod identity;
mod import;
mod list;
mod listener;
mod login;
mod logout;
mod mailbox;
mod mcp_server;
mod name;
mod paste;
mod probe;
mod redirect;
mod report;
mod request;
mod route;
mod setup;
mod siblings;

use std::io::{IsTerminal, stderr, stdin};

pub use args::AccountCommand;
use gmail_roles_core::{Environment, Result};
use gmail_roles_storage::StateFolder;
pub(crate) use list::{address_of, names, overview};
pub use report::Report;

use crate::context::Context;

/// Like [`run`], but `setup` leads a person at a terminal through its steps.
pub(crate) async fn run_or_guide(
    command: AccountCommand,
    context: &Context,
    json: bool,
) -> Result<Report> {
    let state = context.owners_state()?;
    match command {
        AccountCommand::Setup(args) if !json && stdin().is_terminal() && stderr().is_terminal() => {
            guide::run(args, &state, context).await
        }
        command => run(command, &state, &context.environment, json).await,
    }
}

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
            let (prompter, mut input) = (report::Prompter { json }, paste::Paste::default());
            login::run(args, state, environment, prompter, &mut input).await
        }
        AccountCommand::Logout(args) => logout::run(args, state, environment),
        AccountCommand::Accounts(args) => list::run(args, state, environment),
        AccountCommand::Doctor(args) => doctor::run(args, state, environment).await,
    }
}
