//! How an update changes a grant, in words.

use gmail_roles_core::grant::{Amount, Cap, CapArg, NEVER};
use gmail_roles_core::{Word, whole_seconds};
use serde_json::Value;

use crate::limit::listed;
use crate::{Right, Terms};

/// A line for each key of a policy file whose value differs. Without `old`, one for each that
/// limits anything.
pub fn changes(old: Option<&Terms>, new: &Terms) -> Vec<String> {
    let Some(old) = old else {
        let set = values(new).into_iter().filter(|(_, value)| value != UNSET);
        let commands = format!("commands: {}", listed(new.policy.commands()));
        return set.map(|(key, value)| format!("{key}: {value}")).chain([commands]).collect();
    };
    let pairs = values(old).into_iter().zip(values(new)).filter(|(before, now)| before != now);
    let mut lines: Vec<_> =
        pairs.map(|((key, before), (_, now))| format!("{key}: {now} (was {before})")).collect();
    let (before, now) = (old.policy.commands(), new.policy.commands());
    for (verb, words) in [("gains", now.difference(before)), ("loses", before.difference(now))] {
        let words: Vec<&Word> = words.collect();
        lines.extend((!words.is_empty()).then(|| format!("commands: {verb} {}", listed(words))));
    }
    lines
}

const UNSET: &str = "not set";

/// The same keys in the same order for any terms. Lists are sorted, as their order means nothing.
fn values(
    Terms { policy, budgets, rates, expires_at, rights }: &Terms,
) -> Vec<(&'static str, String)> {
    let mut values = vec![("role", policy.role().to_string())];
    let fields = policy.descriptions().into_iter().filter_map(|limit| limit.field);
    values.extend(fields.map(|(key, value)| (key, in_words(&value))));
    for cap in Cap::ALL {
        let total = Some(budgets.of(cap).granted).filter(|total| *total != Amount::Unlimited);
        let total = total.map(|total| CapArg(cap, total, None).to_string());
        let rates = rates.iter().filter(|rate| rate.cap == cap).map(ToString::to_string);
        let named = listed(total.into_iter().chain(rates));
        let unlimited = || CapArg(cap, Amount::Unlimited, None).to_string();
        values.push(("cap", if named.is_empty() { unlimited() } else { named }));
    }
    let end = (*expires_at != NEVER).then(|| whole_seconds(*expires_at));
    values.push(("expires", in_words(&end.into())));
    for right in Right::ALL {
        let held = rights.iter().filter(|held| held.right == right);
        values.push((right.name(), in_words(&held.map(|it| it.toward.as_str()).collect())));
    }
    values
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Array(entries) if !entries.is_empty() => {
            listed(entries.iter().map(in_words).collect::<std::collections::BTreeSet<_>>())
        }
        Value::String(text) => text.clone(),
        Value::Bool(true) => value.to_string(),
        Value::Number(_) if *value != 0 => value.to_string(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::Array(_) | Value::Object(_) => {
            UNSET.to_owned()
        }
    }
}
