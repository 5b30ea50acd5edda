//! Token files of other tools, turned into a credential. What a file says of its scopes, its
//! access token and its `token_uri` is dropped: only a refresh tells the truth.

use std::path::Path;

use gmail_roles_core::{Failure, Result};
use gmail_roles_google::auth::{Credential, Document, Slot, read_document, text_field};

use crate::accounts::client::{OAuthClient, authorized_user};
use crate::accounts::report::shown;

pub(crate) fn read(
    path: &Path,
    subject: Option<&str>,
    client: Option<&OAuthClient>,
    slot: &Slot,
) -> Result<Credential> {
    let unusable = |flaw: String| {
        Failure::credential(format!(
            "Cannot import {}: {flaw}. Give --import a token file or a service-account key, or \
             run `{} --client FILE`.",
            shown(path),
            slot.command("login")
        ))
    };
    let mut document = read_document(path).map_err(unusable)?;
    if let Some(emulator) = client.and_then(|client| client.emulator.clone()) {
        document.entry("emulator").or_insert(emulator);
    }
    let document = match text_field(&document, "type") {
        Some("service_account") => with_subject(document, subject)?,
        _ if subject.is_some() => {
            return Err(Failure::usage(
                "--subject is only for a service-account key, and this is none. Leave it out.",
            ));
        }
        None | Some("authorized_user") => user_token(document, client, slot)?,
        Some(_) => document,
    };
    Credential::from_document(document).map_err(unusable)
}

fn with_subject(mut key: Document, subject: Option<&str>) -> Result<Document> {
    if let Some(subject) = subject {
        key.insert("subject".into(), subject.trim().into());
    }
    if !text_field(&key, "subject").is_some_and(|subject| subject.contains('@')) {
        return Err(Failure::usage(
            "A service account has no mailbox of its own. Add --subject ADDRESS, the Workspace \
             user that it acts for.",
        ));
    }
    Ok(key)
}

/// A file that is no token at all is passed on, for the credential's own check to name its flaw.
fn user_token(file: Document, client: Option<&OAuthClient>, slot: &Slot) -> Result<Document> {
    let Some(refresh_token) = text_field(&file, "refresh_token") else {
        return Ok(file);
    };
    let emulator = file.get("emulator");
    let own_id = text_field(&file, "client_id");
    if let (Some(id), Some(secret)) = (own_id, text_field(&file, "client_secret")) {
        return Ok(authorized_user(id, secret, refresh_token, emulator));
    }
    let recalled;
    let client = match client {
        Some(client) => client,
        None => {
            recalled = OAuthClient::recall(slot).map_err(|_| {
                Failure::usage(
                    "This token file does not hold its OAuth client, as Node's never do. Add \
                     --client FILE, the client file that the token was made with.",
                )
            })?;
            &recalled
        }
    };
    let emulator = emulator.or(client.emulator.as_ref());
    Ok(authorized_user(&client.id, &client.secret, refresh_token, emulator))
}
