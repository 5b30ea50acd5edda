//! `apply`: from a policy file to the broker.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clap::Args;
use gmail_roles_cli::output::block_on;
use gmail_roles_cli::signals::stop_on_signals;
use gmail_roles_core::command::{ApplyOptions, Oversight};
use gmail_roles_core::result::{Applied, Reply};
use gmail_roles_core::text::{decode_file, printable};
use gmail_roles_core::{Environment, Failure, Result};

use crate::context::Context;
use crate::handover::mcp_servers;
use crate::link::broker;
use crate::oversee::call;
use crate::policy_file;

const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, Args)]
pub(crate) struct ApplyArgs {
    /// The policy file, in TOML
    file: PathBuf,
    #[command(flatten)]
    options: ApplyOptions,
}

pub(crate) fn apply(ApplyArgs { file, options }: &ApplyArgs, context: &Context) -> Result<Reply> {
    context.owners_state()?;
    let name = printable(&file.to_string_lossy());
    let in_file = |failure: Failure| match failure.details.printed.contains_key("line") {
        true => {
            let message = format!("{name}, {failure} Nothing was changed.");
            Failure { message, ..failure }
        }
        false => failure,
    };
    let mut policy = policy_file::parse(&read(file, &name)?).map_err(in_file)?;
    let missing = locate_program(&mut policy.settings.on_request, file, &context.environment);
    let configured = policy.grants.iter().filter(|declared| declared.mcp_config);
    let configured: Vec<_> = configured.map(|it| (it.name.clone(), it.offer.clone())).collect();

    let broker = broker(&context.environment)?;
    let reply =
        block_on(call(&broker, Oversight::Apply { policy, options: *options }, &stop_on_signals()))
            .map_err(in_file)?;
    let mut applied: Applied = reply.parse()?;
    applied.warnings.extend(missing);
    for grant in &mut applied.grants {
        let offer = configured.iter().find(|(name, _)| name.as_str() == grant.name.as_str());
        if let Some(((_, offer), handle)) = offer.zip(grant.handle.as_ref()) {
            grant.servers =
                mcp_servers(offer.role, offer.limits.may_grant(), handle, &broker.socket)?;
        }
    }
    Ok(Reply::of(applied).with("socket", &broker.socket))
}

fn read(file: &Path, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            Failure::usage(format!(
                "The policy file {name} cannot be read: {error}. Check its path."
            ))
        })?;
    if bytes.len() > MAX_BYTES {
        return Err(Failure::too_large(format!(
            "{name} is over 1 MiB, the most for a policy file."
        )));
    }
    decode_file(&bytes)
        .ok_or_else(|| Failure::usage(format!("{name} is not UTF-8 text. Save it as that.")))
}

/// Makes the program's path absolute, since the broker has another folder and may have another
/// `PATH`. Returns a warning if it is not there.
fn locate_program(
    command: &mut [String],
    file: &Path,
    environment: &Environment,
) -> Option<String> {
    let program = command.first_mut()?;
    let candidates: Vec<_> = match (program.strip_prefix("~/"), environment.home()) {
        (Some(rest), Some(home)) => vec![home.join(rest)],
        _ if program.contains('/') => vec![file.with_file_name(&*program)],
        _ => {
            let folders = std::env::split_paths(environment.get("PATH").unwrap_or_default());
            folders.map(|folder| folder.join(&*program)).collect()
        }
    };
    let is_program = |path: &&PathBuf| {
        path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let found = candidates.iter().find(is_program);
    let warning = found.is_none().then(|| format!(
        "on_request: '{program}' is no program that can be run. No shell reads it, so write a program with arguments as a list."
    ));
    let path = found.or(candidates.first().filter(|_| program.contains('/')));
    if let Some(path) = path.and_then(|path| std::path::absolute(path).ok()) {
        *program = path.to_string_lossy().into_owned();
    }
    warning
}
