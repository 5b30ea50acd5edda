//! Which code runs each command.

use gmail_roles_cli::output::{block_on, json_line, print};
use gmail_roles_cli::signals::stop_on_signals;
use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::grant::presets_as_policy_file;
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Failure, Reason, Result};
use gmail_roles_verify::VerifyArgs;

use crate::accounts::AccountCommand;
use crate::allow::allow;
use crate::apply::apply;
use crate::args::{NAME, OwnerCommand, command_line};
use crate::context::Context;
use crate::link::serve;
use crate::log::print_log;
use crate::manage::manage;
use crate::oversee::{forget, set_pause, status};
use crate::program::Console;
use crate::review::review;
use crate::run::run;
use crate::service::service;
use crate::watch::{in_words, watch};
use crate::{describe, render, tools};

/// Returns the exit code.
pub(crate) fn dispatch(command: OwnerCommand, context: &Context, console: &Console) -> Result<u8> {
    match command {
        OwnerCommand::Account(command) => account(command, context, console),
        OwnerCommand::Manage(ManageCommand::Requests { review: true, .. }) => review(context),
        OwnerCommand::Manage(ManageCommand::Log(args)) => {
            block_on(print_log(args, context, console))
        }
        OwnerCommand::Manage(command) => {
            let (text, is_graph) =
                (render::of(&command), matches!(command, ManageCommand::Graph { .. }));
            let reply = block_on(manage(command, context, &stop_on_signals()))?;
            // A graph is a document of its own, with no envelope.
            if is_graph { print(text(&reply)?).map(|()| 0) } else { console.show(reply, text) }
        }
        OwnerCommand::Allow(args) => allow(args, context, console),
        OwnerCommand::Run(args) => block_on(run(*args, &context.environment)),
        OwnerCommand::Watch(args) => {
            console.show(block_on(watch(&args, &context.environment, !console.json))?, in_words)
        }
        OwnerCommand::Presets => {
            let file = presets_as_policy_file();
            console.show(Reply::default().with("policy_file", &file), |_| Ok(file))
        }
        OwnerCommand::Serve { detached } => serve(detached, context),
        OwnerCommand::Service { action } => service(action, context, console),
        OwnerCommand::Apply(args) => {
            console.show(apply(&args, context)?, |reply| reply.parse().map(render::applied))
        }
        OwnerCommand::Status => status(context, console),
        OwnerCommand::Pause { grant } => set_pause(grant, true, context, console),
        OwnerCommand::Resume { grant } => set_pause(grant, false, context, console),
        OwnerCommand::Forget(args) => forget(args, context, console),
        OwnerCommand::Verify(args) => verify(&args, console.json),
        OwnerCommand::Demo => {
            let show = |text: &str| if console.json { Ok(()) } else { print(text) };
            console.show(crate::demo::run(&show, &context.environment)?, |_| Ok(String::new()))
        }
        OwnerCommand::Mcp => tools::serve(context).map(|()| 0),
        OwnerCommand::Schema { command } => {
            let described = describe::schema(command.as_deref(), context.is_under_grant())?;
            print(json_line(&console.envelope.success(&described))).map(|()| 0)
        }
        OwnerCommand::Skill => print(describe::skill()).map(|()| 0),
        OwnerCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command_line(), NAME, &mut script);
            print(script).map(|()| 0)
        }
    }
}

fn account(command: AccountCommand, context: &Context, console: &Console) -> Result<u8> {
    let report = block_on(crate::accounts::run_or_guide(command, context, console.json))?;
    let mut result = console
        .envelope
        .success(&Reply { fields: report.fields, shortfall: report.failure.clone() });
    if report.failure.as_ref().is_some_and(|failure| failure.reason != Reason::Partial) {
        result.insert("status".into(), "error".into());
    }
    let printed = if console.json { print(json_line(&result)) } else { print(report.text + "\n") };
    report.failure.map_or(printed, Err).map(|()| 0)
}

fn verify(args: &VerifyArgs, json: bool) -> Result<u8> {
    let mut findings = Vec::new();
    let clean = gmail_roles_verify::run(args, json, &mut findings)
        .map_err(|refusal| Failure::usage(refusal.to_string()))?;
    // The verdict stands even if nobody reads the findings.
    match print(findings) {
        Err(failure) if !gmail_roles_cli::output::is_closed_output(&failure) => {
            Err(Failure::usage(failure.message))
        }
        _ => Ok(u8::from(!clean)),
    }
}
