//! `doctor --live`: see Google refuse a token the changes that its scope does not cover.

use gmail_roles_core::{Failure, Reason, Result, Role};
use gmail_roles_google::auth::Slot;
use gmail_roles_storage::random_hex;
use hyper::{Method, StatusCode};

use crate::accounts::mailbox::Mailbox;

struct Change {
    name: &'static str,
    /// The narrowest role whose scope covers it.
    needs: Role,
    method: Method,
    suffix: &'static str,
    json: &'static str,
}

const CHANGES: [Change; 2] = [
    Change {
        name: "a change of labels",
        needs: Role::ModifyNoDelete,
        method: Method::POST,
        suffix: "/modify",
        json: r#"{"addLabelIds":["STARRED"]}"#,
    },
    Change { name: "a deletion", needs: Role::Admin, method: Method::DELETE, suffix: "", json: "" },
];

/// Says what was refused. Not for admin, to which nothing is forbidden.
pub(crate) async fn run(mailbox: &Mailbox<'_>, slot: &Slot) -> Result<String> {
    let message = absent_message(mailbox).await?;
    let mut refused = Vec::new();
    for change in CHANGES.into_iter().filter(|change| change.needs > slot.role) {
        let path = format!("{message}{}", change.suffix);
        let reply = mailbox.call(change.method, &path, change.json).await?;
        if !reply.is_refusal_for_scope() {
            return Err(Failure::scope_mismatch(format!(
                "Google did not refuse {} for its scope, but answered {}. Do not rely on this \
                 token; run `{}`.",
                change.name,
                reply.summary(),
                slot.command("login")
            )));
        }
        refused.push(change.name);
    }
    Ok(format!("Google refused {} for the token's scope.", refused.join(" and ")))
}

/// The path of a message that Gmail has just said it does not have.
async fn absent_message(mailbox: &Mailbox<'_>) -> Result<String> {
    // An id must be hexadecimal and below 2^63. Real ones grow with time and now start with 1.
    let path = format!("messages/70{}", random_hex(7)?);
    let reply = mailbox.call(Method::GET, &format!("{path}?format=minimal"), "").await?;
    if reply.status != StatusCode::NOT_FOUND {
        let message = format!(
            "No change was tried, because Gmail did not confirm that a made-up message is \
             absent ({}). Run the check again.",
            reply.summary()
        );
        return Err(Failure::new(Reason::Google, message));
    }
    Ok(path)
}
