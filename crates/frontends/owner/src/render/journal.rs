//! `log` and `undo` as text.

use gmail_roles_cli::output::text::{inline, lines};
use gmail_roles_core::result::Reply;
use serde_json::Value;

use super::list;

const MAX_LISTED: usize = 20;

pub(super) fn log(reply: &Reply) -> String {
    match list(reply, "entries") {
        [] => "Nothing is in the journal for that.\n".to_owned(),
        [Value::Object(entry)] if entry.contains_key("ids") => {
            let mut entry = entry.clone();
            entry.shift_remove("ids");
            lines(&entry)
        }
        entries => entries.iter().map(log_line).collect(),
    }
}

fn log_line(entry: &Value) -> String {
    let who = inline(if entry["grant"].is_null() { &entry["role"] } else { &entry["grant"] });
    let marked = [
        ("add_labels", "+"),
        ("remove_labels", "-"),
        ("to", "to "),
        ("new_name", ""),
        ("peer", ""),
        ("reason", ""),
    ];
    let about = marked
        .iter()
        .filter_map(|(field, mark)| Some(format!("  {mark}{}", inline(entry.get(field)?))));
    let [op, time, command, status, count] =
        ["op", "time", "command", "status", "count"].map(|field| inline(&entry[field]));
    format!(
        "{op:<8} {time}  {who:<18} {command:<14} {status:<8} {count:>5}{}\n",
        about.collect::<String>()
    )
}

pub(super) fn undo(reply: &Reply) -> String {
    let counts = reply.fields.get("counts").unwrap_or(&Value::Null);
    let verb = if reply.fields.contains_key("dry_run") { "Would restore" } else { "Restored" };
    let mut text = format!("{verb} {}, skipped {}.\n", counts["restored"], counts["skipped"]);
    let skipped = list(reply, "exceptions");
    for exception in skipped.iter().take(MAX_LISTED) {
        text += &format!(
            "  {}: {}\n",
            inline(&exception["id"]),
            inline(&exception["status"]).replace('_', " ")
        );
    }
    if skipped.len() > MAX_LISTED {
        text += "  ... --json lists them all.\n";
    }
    for entry in list(reply, "not_undone") {
        text += &format!(
            "Not undone: {} {}. {}\n",
            inline(&entry["op"]),
            inline(&entry["command"]),
            inline(&entry["why"])
        );
    }
    text
}
