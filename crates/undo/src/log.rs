//! `gmail-roles log`.

use gmail_roles_core::command::LogArgs;
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Result, whole_seconds};
use gmail_roles_storage::StateFolder;
use gmail_roles_storage::journal::{Entry, Journal, Standing};
use serde_json::{Value, json};

use crate::{Standpoint, chosen};

pub fn log(state: &StateFolder, args: &LogArgs, from: &Standpoint) -> Result<Reply> {
    let journal = Journal::open(state)?;
    let entries = chosen(&journal, &args.operations, from, args.max)?;
    let show = |entry| {
        if args.operations.op.is_some() { in_full(entry, &journal) } else { Ok(in_brief(entry)) }
    };
    let entries: Vec<_> = entries.iter().map(show).collect::<Result<_>>()?;
    Ok(Reply::default().with("entries", entries))
}

fn in_brief(entry: &Entry) -> Value {
    let grant = entry.actor.grant.as_ref();
    let mut shown = json!({
        "op": entry.op.to_string(),
        "time": whole_seconds(entry.time),
        "account": entry.actor.account,
        "role": entry.actor.role,
        "grant": grant.map(|grant| &grant.name),
        "grant_id": grant.map(|grant| &grant.id),
        "command": entry.command,
        "status": entry.status,
        "count": entry.count,
    });
    if let (Value::Object(shown), Ok(Value::Object(detail))) =
        (&mut shown, serde_json::to_value(&entry.detail))
    {
        shown.extend(detail);
    }
    shown
}

fn in_full(entry: &Entry, journal: &Journal) -> Result<Value> {
    let changes = journal.changes(entry.op)?;
    let reached = changes.iter().filter(|change| change.standing != Standing::NotDone);
    let mut ids: Vec<_> = reached.map(|change| change.id.as_str()).collect();
    let is_mail = entry.detail.subject.is_some();
    ids.extend(entry.detail.id.as_deref().filter(|_| is_mail));
    let mut shown = in_brief(entry);
    shown["ids"] = json!(ids);
    shown["changes"] = changes
        .iter()
        .map(|change| json!({"id": change.id, "added": change.added, "removed": change.removed, "status": change.standing}))
        .collect();
    Ok(shown)
}
