//! The values of one argument of a tool call. Strict hosts make a model fill in every argument, and
//! others send JSON as text, so what only fills a place counts as not given.

use clap::{Arg, Args};
use gmail_roles_core::command::Targets;
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::wire::{MAX_VALUES, values_in};
use gmail_roles_core::{Failure, Result};
use gmail_roles_engine::bulk::check_number_of_ids;
use serde_json::Value;

use super::Effect;
use crate::schema;

/// As a command line would have them; a flag that is set has one. `effect` is the tool's.
pub(super) fn values(arg: &Arg, given: &Value, effect: Effect) -> Result<Vec<String>> {
    let property = schema::property(arg);
    let item = property.get("items");
    let kind = item.unwrap_or(&property)["type"].as_str().unwrap_or_default();
    let is_list = item.is_some();
    let may_be_json = is_list || kind != "string";
    if may_be_json && given.as_str().is_some_and(|text| values_in(text.as_bytes()) > MAX_VALUES) {
        let name = schema::name(arg);
        return Err(Failure::too_large(format!(
            "`{name}` may have {MAX_VALUES} values. Split it."
        )));
    }
    let decoded =
        given.as_str().filter(|_| may_be_json).and_then(|text| decoded(text, kind, is_list));
    let texts = match decoded.as_ref().unwrap_or(given) {
        Value::Null => Some(Vec::new()),
        Value::Array(values) if is_list => {
            check_number_of_ids(values.len())?;
            values.iter().map(|it| text(it, kind)).collect()
        }
        single => text(single, kind).map(|text| vec![text]),
    };
    let mut texts = texts.ok_or_else(|| {
        let wanted = if is_list { format!("array of {kind}") } else { kind.to_owned() };
        Failure::usage(format!("`{}` must be of the type {wanted}.", schema::name(arg)))
    })?;
    if arg.is_required_set() {
        return Ok(texts);
    }
    if is_list && texts.iter().any(|text| is_blank(text)) {
        refuse_widening(arg, !given.as_str().is_some_and(is_blank), effect)?;
    }
    texts.retain(|text| match (kind, text.as_str()) {
        (_, text) if is_blank(text) => false,
        ("boolean", text) => text == "true",
        // Without its bound a tool that changes something might change more.
        ("integer", "0") if effect == Effect::Reads => takes_zero(arg),
        ("number", "0") => takes_zero(arg),
        _ => true,
    });
    // The default beside an alternative, such as `max` beside `all`, would be a conflict.
    if arg
        .get_default_values()
        .iter()
        .map(|it| it.to_string_lossy())
        .eq(texts.iter().map(|it| &**it))
    {
        texts.clear();
    }
    Ok(texts)
}

/// Null or an array that came as JSON text. A label may be called `[2026]`, so an array counts only
/// if its items fit.
fn decoded(json: &str, kind: &str, is_list: bool) -> Option<Value> {
    serde_json::from_str(json).ok().filter(|value| match value {
        Value::Null => kind != "string" && !is_list,
        Value::Array(items) => is_list && items.iter().all(|item| text(item, kind).is_some()),
        _ => false,
    })
}

/// `None` if the value is not of this kind.
fn text(value: &Value, kind: &str) -> Option<String> {
    match (kind, value) {
        (_, Value::String(text)) if kind == "string" || is_blank(text) => Some(text.clone()),
        (_, Value::String(json)) => {
            text(&serde_json::from_str(json).ok().filter(|it: &Value| !it.is_string())?, kind)
        }
        ("boolean", Value::Bool(flag)) => Some(flag.to_string()),
        // 5.0 is a whole number to JSON Schema, and prints as one.
        ("integer" | "number", Value::Number(number)) if number.is_f64() => {
            number.as_f64().map(|number| number.to_string())
        }
        ("integer" | "number", Value::Number(number)) => Some(number.to_string()),
        _ => None,
    }
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn takes_zero(arg: &Arg) -> bool {
    let alone = Arg::new("value").value_parser(arg.get_value_parser().clone());
    clap::Command::new("").arg(alone).try_get_matches_from(["", "0"]).is_ok()
}

/// A blank among a grant's limits or a write's targets is a value that got lost. Without it the
/// grant or the write would reach further than was meant.
fn refuse_widening(arg: &Arg, is_item: bool, effect: Effect) -> Result<()> {
    let chooses_targets = is_item && effect != Effect::Reads && is_among::<Targets>(arg);
    if chooses_targets || is_among::<LimitArgs>(arg) {
        return Err(Failure::usage(format!(
            "`{}` holds a blank value, and to ignore it would widen this call. Give the value, or [] for none.",
            schema::name(arg)
        )));
    }
    Ok(())
}

fn is_among<Group: Args>(arg: &Arg) -> bool {
    let group = Group::augment_args(clap::Command::new(""));
    group.get_arguments().any(|member| member.get_id() == arg.get_id())
}
