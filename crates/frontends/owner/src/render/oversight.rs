//! `apply`, `status`, `pause GRANT` and `forget` as text.

use gmail_roles_cli::output::text::inline;
use gmail_roles_core::result::{Activity, Applied, AppliedGrant, Forgotten, Overview, PausedGrant};
use gmail_roles_core::text::printable;
use serde::Deserialize;
use serde_json::json;

use super::grants::handover;
use super::plan::counted;
use super::{local_time, notes};

/// The result of `apply`, with what the command line adds to the broker's answer.
#[derive(Deserialize)]
pub(crate) struct AppliedAt {
    #[serde(flatten)]
    applied: Applied,
    socket: String,
}

pub(crate) fn applied(AppliedAt { applied, socket }: AppliedAt) -> String {
    let Applied { grants, changes, warnings, dry_run } = applied;
    let mut lines: Vec<_> = changes.iter().map(|change| printable(change)).collect();
    for AppliedGrant { name, status, changes, handle, servers } in &grants {
        lines.push(format!("{name}: {}", inline(&json!(status))));
        lines.extend(changes.iter().map(|change| format!("  {}", printable(change))));
        lines.extend(
            handover(handle.as_ref(), servers, &socket).lines().map(|line| format!("  {line}")),
        );
    }
    if grants.is_empty() {
        lines.push("The file has no grant.".to_owned());
    }
    let last = if dry_run { "This was a dry run, so nothing was changed.\n" } else { "" };
    format!("{}\n{}{last}", lines.join("\n"), notes(&warnings))
}

pub(crate) fn status(
    accounts: &str,
    Overview { waiting, grants, warnings, .. }: &Overview,
) -> String {
    let width = grants.iter().map(|grant| grant.name.as_str().len()).max().unwrap_or(0).max(5);
    let mut text = match grants[..] {
        [] => format!("{accounts}\n\nNo grant is live.\n"),
        _ => format!("{accounts}\n\n{:width$}    read  modify  delete    send refused\n", "Today"),
    };
    for grant in grants {
        let Activity { read, modify, delete, send, refused } = grant.today;
        let paused = if grant.paused { "  paused" } else { "" };
        text += &format!(
            "{:width$}{read:8}{modify:8}{delete:8}{send:8}{refused:8}{paused}\n",
            grant.name.as_str()
        );
    }
    let last = if warnings.is_empty() { "Nothing needs your attention.\n" } else { "" };
    format!("{text}\nRequests waiting: {waiting}.\n{}{last}", notes(warnings))
}

/// `wanted` is whether it was to be paused.
pub(crate) fn paused(PausedGrant { grant, paused }: &PausedGrant, wanted: bool) -> String {
    match (wanted, paused) {
        (true, _) => format!(
            "'{grant}' and its descendants are paused. `gmail-roles resume {grant}` lifts that.\n"
        ),
        (false, true) => format!(
            "'{grant}' stays paused, since a grant above it is. `gmail-roles status` shows which.\n"
        ),
        (false, false) => format!("'{grant}' may work again.\n"),
    }
}

pub(crate) fn forgotten(Forgotten { entries, requests, before, warnings }: Forgotten) -> String {
    let (entries, requests) = (counted(entries, "operation"), counted(requests, "request"));
    let before =
        before.map(|time| format!(" from before {}", local_time(&time))).unwrap_or_default();
    format!(
        "Erased the cached mail, and the text of {entries} and {requests}{before}.\n{}",
        notes(&warnings)
    )
}
