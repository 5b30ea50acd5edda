//! Grants as text.

use gmail_roles_core::grant::Amount;
use gmail_roles_core::result::{GrantInfo, GrantTree, Granted, Handle, Revoked};
use gmail_roles_core::text::printable;
use gmail_roles_core::wire::{HANDLE_VARIABLE, SOCKET_VARIABLE};
use serde::Deserialize;

use super::notes;

/// The result of `grant`, with what the command line adds to the broker's answer.
#[derive(Deserialize)]
pub(super) struct Handover {
    #[serde(flatten)]
    granted: Granted,
    socket: String,
    mcp: Option<serde_json::Value>,
}

fn describe(grant: &GrantInfo, margin: &str) -> String {
    let GrantInfo { name, id, role, account, expires_at, .. } = grant;
    let caps = grant.caps.iter().filter_map(|(cap, left)| match grant.caps_granted.get(cap)? {
        Amount::Limited(0) => None,
        Amount::Limited(granted) => Some(format!("{} {left} of {granted}", cap.name())),
        Amount::Unlimited => Some(format!("{} unlimited", cap.name())),
    });
    let details = [
        ("commands", grant.commands.join(", ")),
        ("left", caps.collect::<Vec<_>>().join(", ")),
        ("limits", grant.limits_in_words.join("; ")),
    ];
    let details = details.iter().filter(|(_, text)| !text.is_empty());
    let details: String =
        details.map(|(title, text)| format!("{margin}  {title}: {}\n", printable(text))).collect();
    format!("{margin}{name} ({id}): {role} on {account}, until {expires_at}\n{details}")
}

pub(super) fn granted(
    Handover { granted: Granted { grant, warnings }, socket, mcp }: Handover,
) -> String {
    let socket = shlex::try_quote(&socket).unwrap_or_default();
    let handover = match (mcp, &grant.handle) {
        (Some(server), _) => format!(
            "Configure its MCP server so; the handle is a secret, shown only now:\n{server:#}\n"
        ),
        (None, Some(Handle(handle))) => format!(
            "Put these in its environment; the handle is a secret, shown only now:\n  {HANDLE_VARIABLE}={handle}\n  {SOCKET_VARIABLE}={socket}\n"
        ),
        (None, None) => String::new(),
    };
    format!("{}{}\n{handover}", describe(&grant, ""), notes(&warnings))
}

pub(super) fn tree(GrantTree { grants, warnings }: GrantTree) -> String {
    let depth = |grant: &GrantInfo| grant.name.as_str().matches('/').count();
    let text = match &grants[..] {
        [] => "No grant is live. `gmail-roles grant` makes one.\n".to_owned(),
        [top, ..] => grants
            .iter()
            .map(|grant| describe(grant, &"    ".repeat(depth(grant).saturating_sub(depth(top)))))
            .collect(),
    };
    text + &notes(&warnings)
}

pub(super) fn revoked(Revoked { revoked, warnings, .. }: Revoked) -> String {
    match (&revoked[..], &warnings[..]) {
        ([], []) => "No live grant was left to revoke.\n".to_owned(),
        ([], _) => notes(&warnings),
        (names, _) => format!("Revoked: {}.\n{}", printable(&names.join(", ")), notes(&warnings)),
    }
}
