//! `log` and `undo` as text.

use gmail_roles_cli::output::text::{inline, lines};
use gmail_roles_core::result::{LogEntry, NotUndone, Reply, Skipped, UndoReport};
use gmail_roles_core::text::printable;
use gmail_roles_core::{Result, Word};
use serde_json::{Map, Value, json};

use super::{local_time, notes};

const MAX_LISTED: usize = 20;

/// One that was asked for by its id comes with its messages, and is shown in full.
pub(crate) fn log_entry(entry: Value) -> Result<String> {
    let fields = if let Value::Object(fields) = entry { fields } else { Map::new() };
    let mut entry: LogEntry = Reply { fields, shortfall: None }.parse()?;
    entry.time = local_time(&entry.time);
    if entry.ids.is_none() {
        return Ok(log_line(&entry));
    }
    // Each change names its message.
    entry.ids.take_if(|_| entry.changes.as_ref().is_some_and(|changes| !changes.is_empty()));
    Ok(lines(&Reply::of(entry).fields))
}

/// For an entry that no grant made: whether the owner did, rather than a role's executable.
pub(crate) fn is_owners(entry: &LogEntry) -> bool {
    entry.detail.approved_by.is_some() || entry.command.parse::<Word>().is_err()
}

fn log_line(entry: &LogEntry) -> String {
    let LogEntry { op, time, role, grant, asked_by, command, status, count, detail, .. } = entry;
    let who = asked_by.as_ref().or(grant.as_ref()).map(String::as_str);
    let who = who.unwrap_or(if is_owners(entry) { "owner" } else { role.name() });
    let request =
        detail.request.as_ref().or(detail.id.as_ref().filter(|id| id.starts_with("req-")));
    let marked = [
        ("", json!(detail.dry_run.then_some("dry run").as_slice())),
        ("", json!(detail.replayed.then_some("replayed").as_slice())),
        ("+", json!(detail.add_labels)),
        ("-", json!(detail.remove_labels)),
        ("to ", json!(detail.to)),
        ("cc ", json!(detail.cc)),
        ("bcc ", json!(detail.bcc)),
        ("", json!(detail.new_name.as_slice())),
        ("", json!(detail.host.as_slice())),
        ("message ", json!(detail.id.as_ref().filter(|_| command == "watch").as_slice())),
        ("skipped as ", json!(detail.skipped.as_slice())),
        ("", json!(detail.fate.as_slice())),
        ("", json!(detail.peer.as_slice())),
        ("", json!(request.as_slice())),
        ("approved by ", json!(detail.approved_by.as_slice())),
        ("", json!(detail.reason.as_slice())),
        ("limit ", json!(detail.limit.as_slice())),
        ("query ", json!(detail.query.as_ref().map(|query| format!("'{query:.80}'")).as_slice())),
    ];
    let marked =
        marked.iter().map(|(mark, list)| (mark, inline(list))).filter(|(_, text)| !text.is_empty());
    let about: String = marked.map(|(mark, text)| format!("  {mark}{text}")).collect();
    let status = inline(&json!(status));
    printable(&format!("{op:<8} {time}  {who:<18} {command:<14} {status:<8} {count:>5}"))
        + &about
        + "\n"
}

pub(super) fn undo(
    UndoReport { counts, exceptions, not_undone, dry_run, warnings, .. }: UndoReport,
) -> String {
    let verb = if dry_run { "Would restore" } else { "Restored" };
    let mut text = format!("{verb} {}, skipped {}.\n", counts.restored, counts.skipped);
    if counts.unchanged > 0 {
        text += &format!("Already as before: {}.\n", counts.unchanged);
    }
    for Skipped { id, status } in exceptions.iter().take(MAX_LISTED) {
        text += &format!("  {}: {}\n", printable(id), inline(&json!(status)).replace('_', " "));
    }
    if exceptions.len() > MAX_LISTED {
        text += "  ... --json lists them all.\n";
    }
    for NotUndone { op, command, why, .. } in not_undone {
        text += &(printable(&format!("Not undone: {op} {command}. {why}")) + "\n");
    }
    text + &notes(&warnings)
}
