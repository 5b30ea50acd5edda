//! One table of a policy file. Its keys are the options of `grant`, and that command's own parser
//! reads them, so a new limit is a key at once.

use std::collections::BTreeMap;
use std::error::Error;

use clap::{Arg, ArgAction, Args, Command, FromArgMatches};
use gmail_roles_core::command::{DeclaredGrant, GrantArgs};
use gmail_roles_core::grammar::{sentence, usage};
use gmail_roles_core::text::{did_you_mean, printable};
use gmail_roles_core::{Failure, Name, Result, Role};

use super::KEYS;
use super::source::{Field, Scalar};

/// Labels and addresses keep their letter case; all else is our own words.
const AS_WRITTEN: [&str; 5] =
    ["show_label", "hide_label", "write_label", "route_label", "recipient"];
/// On a command line, none of these means no limit.
const ALLOWING: [&str; 5] = ["commands", "show_label", "write_label", "recipient", "link_host"];

fn options() -> Command {
    GrantArgs::augment_args(Command::new("grant").no_binary_name(true).disable_help_flag(true))
}

/// The table's heading gives the name.
pub(super) fn keys() -> Vec<String> {
    let options = options();
    let ids = options.get_arguments().map(|option| option.get_id().to_string());
    ids.filter(|id| id != "to").collect()
}

pub(super) fn parse(table: &Field<'_>) -> Result<DeclaredGrant> {
    let name: Name = table.name.parse().map_err(|rule| {
        table.fault(&format!("'{:.80}' cannot be a grant's name: {rule}.", table.name))
    })?;
    let fields = table.table("Give the grant a table of its own, such as [grants.support].")?;
    let (all, mut arguments, mut label_lines) =
        (options(), vec![format!("--to={name}")], BTreeMap::new());
    let has = |key: &str| fields.iter().any(|field| field.key == key);
    for (index, field) in fields.iter().enumerate() {
        let key = field.key.as_str();
        let option = all.get_arguments().find(|option| option.get_id() == key && key != "to");
        let option = option.ok_or_else(|| unknown(field))?;
        if let Some(first) = fields[..index].iter().find(|other| other.key == key) {
            return Err(field.twice(first));
        }
        let values = match option.get_action() {
            ArgAction::Append => field.values()?,
            _ => vec![field.one()?],
        };
        if values.is_empty() && ALLOWING.contains(&key) {
            return Err(field.fault(&format!(
                "An empty `{key}` would set no limit. Name what is allowed, or take the line out."
            )));
        }
        for value in values {
            let is_off = !option.get_action().takes_values()
                && value.text.trim().eq_ignore_ascii_case("false");
            if is_off
                && has("preset")
                && ["mask_secrets", "reply_only", "per_conversation"].contains(&key)
            {
                return Err(field.fault(&format!(
                    "`{key} = false` takes nothing from a preset. `no_mask_secrets = true` lifts its masking; for \
                     the rest, copy its table from `gmail-roles presets`."
                )));
            }
            arguments.extend(argument(option, &value)?);
            if key.ends_with("_label") {
                label_lines.entry(value.text).or_insert(value.line);
            }
        }
    }
    if !has("role") && !has("preset") {
        let roles = Role::ALL.map(Role::name).join(", ");
        return Err(
            table.fault(&format!("'{name}' has no `role`. Give it one of {roles}, or a `preset`."))
        );
    }
    let parsed =
        options().try_get_matches_from(arguments).and_then(|it| GrantArgs::from_arg_matches(&it));
    let GrantArgs { offer, mcp_config, .. } =
        parsed.map_err(|error| table.fault(&usage(error).message))?;
    let outside = offer.limits.commands.iter().find(|word| offer.role.check(**word).is_err());
    if let Some((word, field)) = outside.zip(fields.iter().find(|field| field.key == "commands")) {
        return Err(field.fault(&format!(
            "The role {} has no `{word}`. Leave it out, or name another role.",
            offer.role
        )));
    }
    Ok(DeclaredGrant { name, offer, line: table.line, label_lines, mcp_config })
}

fn unknown(field: &Field<'_>) -> Failure {
    if KEYS.contains(&field.key.as_str()) {
        return field.fault(&format!("`{}` belongs above the first grant's heading.", field.key));
    }
    field.unknown(&keys().iter().map(String::as_str).collect::<Vec<_>>())
}

/// The value as an argument, which is known to parse. A flag that is off gives none.
fn argument(option: &Arg, Scalar { text, line }: &Scalar) -> Result<Option<String>> {
    let (key, long) = (option.get_id().as_str(), option.get_long().unwrap_or_default());
    let text = if AS_WRITTEN.contains(&key) { text.clone() } else { text.trim().to_lowercase() };
    let fault = |rule: &str| {
        let message = format!("'{text:.250}' is no value for `{key}`: {}", sentence(rule));
        Failure::usage(printable(&message)).at_line(*line)
    };
    if !option.get_action().takes_values() {
        let is_on: bool = text.parse().map_err(|_| fault("write true or false"))?;
        return Ok(is_on.then(|| format!("--{long}")));
    }
    let argument = format!("--{long}={text}");
    let alone = Arg::new("value")
        .long(long.to_owned())
        .value_parser(option.get_value_parser().clone())
        .value_delimiter(option.get_value_delimiter())
        .action(ArgAction::Append);
    let alone = Command::new("grant").no_binary_name(true).arg(alone);
    let Err(error) = alone.try_get_matches_from([&argument]) else { return Ok(Some(argument)) };
    let choices = option.get_possible_values();
    let choices = match key {
        "role" => Role::ALL.map(Role::name).to_vec(),
        _ => choices.iter().map(|choice| choice.get_name()).collect(),
    };
    let rule = error
        .source()
        .map_or_else(|| format!("it takes {}", choices.join(", ")), ToString::to_string);
    Err(fault(&(sentence(&rule) + &did_you_mean(&text, choices))))
}
