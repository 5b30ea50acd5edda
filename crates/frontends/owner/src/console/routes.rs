//! Which code answers each call of the page. A GET changes nothing.

use gmail_roles_broker::fingerprint;
use gmail_roles_core::{Failure, Result};
use gmail_roles_storage::digest;
use gmail_roles_storage::journal::pause;
use maud::Markup;
use serde_json::{Value, json};

use super::backend::Backend;
use super::fields::Fields;
use super::{actions, undo, views};

pub(super) enum Content {
    Html(Markup),
    Json(Value),
}

pub(super) fn answer(
    backend: &Backend,
    method: &str,
    path: &str,
    fields: &Fields,
) -> Result<Content> {
    let markup = match (method, path.strip_prefix("/api/").unwrap_or_default()) {
        ("GET", "pulse") => return pulse(backend).map(Content::Json),
        ("GET", "waiting") => views::waiting(backend),
        ("GET", "agents") => views::agents(backend),
        ("GET", "activity") => views::activity(backend, fields),
        ("GET", "entry") => views::entry(backend, fields),
        ("GET", "revoke") => views::ask_to_revoke(backend, fields),
        ("GET", "undo") => undo::preview(backend, fields),
        ("POST", "undo") => undo::run(backend, fields),
        ("POST", "answer") => undo::answer(backend, fields),
        ("POST", "approve") => actions::approve(backend, fields),
        ("POST", "deny") => actions::deny(backend, fields),
        ("POST", "pause") => actions::set_pause(backend, fields, true),
        ("POST", "resume") => actions::set_pause(backend, fields, false),
        ("POST", "revoke") => actions::revoke(backend, fields),
        ("POST", "start-broker") => actions::start_broker(backend),
        _ => Err(Failure::not_found("The console has no such page.")),
    };
    markup.map(Content::Html)
}

/// What every page shows. `queue` changes when the waiting requests do.
fn pulse(backend: &Backend) -> Result<Value> {
    let requests = backend.requests().map(|queue| queue.requests).ok();
    let all: String = requests.iter().flatten().map(fingerprint).collect();
    Ok(json!({
        "broker": backend.has_broker()?,
        "paused": pause::check(&backend.state).is_err(),
        "waiting": requests.as_ref().map(Vec::len),
        "queue": requests.map(|_| digest(all.as_bytes())),
    }))
}
