//! Grants as text.

use gmail_roles_cli::output::text::inline;
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::{HANDLE_VARIABLE, SOCKET_VARIABLE};
use serde_json::Value;

use super::list;

const LIMITS: [&str; 12] = [
    "show_label",
    "hide_label",
    "write_label",
    "recipient",
    "reply_only",
    "all_drafts",
    "depth",
    "approver",
    "may_notify",
    "may_consult",
    "may_delegate",
    "accept_tasks_from",
];

fn describe(grant: &Value, margin: &str) -> String {
    let [name, id, role, account, end] =
        ["name", "id", "role", "account", "expires_at"].map(|field| inline(&grant[field]));
    let caps = grant["caps"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(cap, _)| grant["caps_granted"][cap] != 0);
    let caps = caps.map(|(cap, left)| match left {
        Value::Number(_) => format!("{cap} {left} of {}", grant["caps_granted"][cap]),
        _ => format!("{cap} unlimited"),
    });
    let limits = LIMITS.iter().filter_map(|limit| match &grant[limit] {
        Value::Bool(true) => Some(limit.replace('_', "-")),
        value
            if value.is_null()
                || *value == false
                || *value == 0
                || value.as_array().is_some_and(Vec::is_empty) =>
        {
            None
        }
        value => Some(format!("{} {}", limit.replace('_', "-"), inline(value))),
    });
    let details = [
        ("commands", inline(&grant["commands"])),
        ("left", caps.collect::<Vec<_>>().join(", ")),
        ("limits", limits.collect::<Vec<_>>().join("; ")),
    ];
    let details = details
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(title, text)| format!("{margin}  {title}: {text}\n"));
    format!(
        "{margin}{name} ({id}): {role} on {account}, until {end}\n{}",
        details.collect::<String>()
    )
}

pub(super) fn granted(reply: &Reply) -> String {
    let grant = reply.fields.get("grant").unwrap_or(&Value::Null);
    let warnings: String = list(reply, "warnings")
        .iter()
        .map(|warning| format!("Note: {}\n", inline(warning)))
        .collect();
    let socket = shlex::try_quote(reply.text("socket").unwrap_or_default()).unwrap_or_default();
    let handover = match reply.fields.get("mcp") {
        Some(server) => format!(
            "Configure its MCP server so; the handle is a secret, shown only now:\n{server:#}\n"
        ),
        None => format!(
            "Put these in its environment; the handle is a secret, shown only now:\n  {HANDLE_VARIABLE}={}\n  {SOCKET_VARIABLE}={socket}\n",
            inline(&grant["handle"])
        ),
    };
    format!("{}{warnings}\n{handover}", describe(grant, ""))
}

pub(super) fn tree(reply: &Reply) -> String {
    let depth = |grant: &Value| inline(&grant["name"]).matches('/').count();
    match list(reply, "grants") {
        [] => "No grant is live. `gmail-roles grant` makes one.\n".to_owned(),
        grants @ [top, ..] => grants
            .iter()
            .map(|grant| describe(grant, &"    ".repeat(depth(grant).saturating_sub(depth(top)))))
            .collect(),
    }
}

pub(super) fn revoked(reply: &Reply) -> String {
    match list(reply, "revoked") {
        [] => "No live grant was left to revoke.\n".to_owned(),
        names => format!("Revoked: {}.\n", inline(&names.into())),
    }
}
