//! The command lines as Markdown. Options that many commands share are listed once.

use clap::{Arg, ArgAction, Args, Command};
use gmail_roles_core::command::{Compose, Filters, Options, Targets, Window};
use gmail_roles_core::grammar::Presentation;
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::{Role, Word};
use serde_json::Value;

const COMMON: &str = "COMMON";

fn shared_sets() -> Vec<(&'static str, Command)> {
    let empty = || Command::new("");
    vec![
        (COMMON, Presentation::augment_args(Options::augment_args(empty()))),
        ("TARGETS", Targets::augment_args(empty())),
        ("FILTERS", Filters::augment_args(empty())),
        ("WINDOW", Window::augment_args(empty())),
        ("COMPOSE", Compose::augment_args(empty())),
        ("LIMITS", LimitArgs::augment_args(empty())),
    ]
}

pub(crate) fn of(roles: &Command, owner: &Command) -> String {
    let mut page = "\n## Shared options\n".to_owned();
    for (name, set) in shared_sets() {
        page += &format!("\n### {name}\n{}", table(set.get_arguments()));
    }
    page += "\n## Commands of the role executables\n";
    for command in roles.get_subcommands() {
        let word: Word = command.get_name().parse().unwrap();
        let role = Role::ALL.into_iter().find(|role| role.check(word).is_ok()).unwrap();
        let action = word.action().map(|action| format!(" Action: {}.", action.name()));
        let note = action.or(word.needs_grant().then(|| " Only under a grant.".to_owned()));
        page += &section(command, word.name(), &note.unwrap_or_default());
        page += &result(&gmail_roles_cli::schema::output(word));
        page += &format!("\n```sh\n{} {word} {}\n```\n", role.executable(), word.example());
    }
    page += "\n## Commands of gmail-roles\n";
    for command in owner.get_subcommands() {
        page += &section(command, &format!("gmail-roles {}", command.get_name()), "");
        let after = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples = after.lines().map(str::trim).filter(|line| line.starts_with("gmail-roles "));
        let examples: Vec<_> = examples.collect();
        if !examples.is_empty() {
            page += &format!("\n```sh\n{}\n```\n", examples.join("\n"));
        }
    }
    page
}

fn section(command: &Command, title: &str, note: &str) -> String {
    let mut text = format!("\n### {title}\n\n{}.{note}", command.get_about().unwrap());
    text.extend(command.get_visible_aliases().map(|alias| format!(" Alias: `{alias}`.")));
    let mut own: Vec<_> = command.get_arguments().collect();
    for (name, set) in shared_sets() {
        let same = |one: &Arg, other: &Arg| {
            one.get_id() == other.get_id() && one.get_help() == other.get_help()
        };
        if set.get_arguments().all(|shared| own.iter().any(|arg| same(arg, shared))) {
            own.retain(|arg| !set.get_arguments().any(|shared| same(arg, shared)));
            if name != COMMON {
                text += &format!(" Takes [{name}](#{}).", name.to_lowercase());
            }
        }
    }
    text + "\n" + &table(own.into_iter())
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let rows: String = arguments.filter(|arg| !arg.is_hide_set()).map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn row(arg: &Arg) -> String {
    let value =
        arg.get_value_names().map_or(arg.get_id().as_str(), |names| &names[0]).to_uppercase();
    let takes_value = arg.get_action().takes_values();
    let form = match arg.get_long() {
        Some(long) if takes_value => format!("--{long} {value}"),
        Some(long) => format!("--{long}"),
        None if arg.is_last_set() => format!("-- {value}"),
        None => value,
    };
    let mut notes = Vec::new();
    notes.extend(arg.is_required_set().then(|| "required".to_owned()));
    notes.extend(matches!(arg.get_action(), ArgAction::Append).then(|| "repeatable".to_owned()));
    if takes_value {
        let choices: Vec<_> =
            arg.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
        notes.extend((!choices.is_empty()).then(|| choices.join(", ")));
        notes
            .extend(arg.get_default_values().iter().map(|it| format!("default: {}", it.display())));
    }
    let notes = if notes.is_empty() { String::new() } else { format!(" [{}]", notes.join("; ")) };
    let help = arg.get_help().unwrap().to_string().replace('|', "\\|").replace('*', "\\*");
    format!("| `{form}` | {help}{notes} |\n")
}

fn result(schema: &Value) -> String {
    let names =
        |object: &Value| object["properties"].as_object().cloned().unwrap_or_default().into_iter();
    let is_everywhere =
        |name: &str| ["role", "action", "command", "status", "quota_units"].contains(&name);
    let fields = names(schema).filter(|(name, _)| !is_everywhere(name)).map(|(name, field)| {
        let inner: Vec<_> = names(&field["items"]).map(|(name, _)| name).collect();
        match inner.is_empty() || ["to", "cc", "bcc", "sample"].contains(&name.as_str()) {
            true => format!("`{name}`"),
            false => format!("`{name}: [{{{}}}]`", inner.join(", ")),
        }
    });
    let fields: Vec<_> = fields.collect();
    if fields.is_empty() { String::new() } else { format!("\nResult: {}.\n", fields.join(", ")) }
}
