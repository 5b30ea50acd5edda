//! `login`: get a credential, try it out, and only then store it.

use std::path::Path;
use std::{fs, io};

use gmail_roles_core::{Environment, Failure, Name, Result, Role};
use gmail_roles_google::auth::{Credential, Issuer, Slot, TokenReply};
use gmail_roles_storage::{StateFolder, random_hex, remove_if_there, write_private};
use serde::Serialize;
use serde_json::json;

use crate::accounts::args::LoginArgs;
use crate::accounts::client::{OAuthClient, authorized_user};
use crate::accounts::consent::Consent;
use crate::accounts::mailbox::Mailbox;
use crate::accounts::report::{Prompter, Report, shown};
use crate::accounts::{import, siblings};

#[derive(Serialize)]
struct Login {
    role: Role,
    email: Option<String>,
    scope: String,
    notes: Vec<String>,
}

pub(crate) async fn run(
    args: LoginArgs,
    state: &StateFolder,
    environment: &Environment,
    prompter: Prompter,
) -> Result<Report> {
    let account = environment.account(args.selection.account.clone())?;
    let roles = args.selection.roles().into_iter();
    let slots: Vec<_> = roles.map(|role| Slot::new(state, &account, role, environment)).collect();
    let given = args.client.as_deref().map(OAuthClient::read).transpose()?;
    let mut logins = Vec::new();
    let outcome = match (&args.import, slots.as_slice()) {
        (Some(path), [slot]) => {
            by_import(path, slot, given.as_ref(), &args).await.map(|login| logins.push(login))
        }
        (Some(_), _) => Err(Failure::usage(
            "One token has one scope, so --import takes one role. Import a file for each.",
        )),
        (None, _) => by_consent(&slots, given.as_ref(), &args, prompter, &mut logins).await,
    };
    // Only a client that has worked may displace the one remembered.
    if let (Some(client), Some(slot), Some(login)) = (&given, slots.first(), logins.first_mut())
        && let Err(error) = client.remember(slot)
    {
        login.notes.push(format!("The client could not be remembered: {error}."));
    }
    match outcome {
        Ok(()) => Ok(report(&account, &logins)),
        Err(failure) if logins.is_empty() && given.is_some() => {
            Err(failure.and("Give --client again: it is remembered only once it has worked."))
        }
        Err(failure) if logins.is_empty() => Err(failure),
        Err(failure) => Ok(partial(report(&account, &logins), &slots[logins.len()..], &failure)),
    }
}

async fn by_import(
    path: &Path,
    slot: &Slot,
    given: Option<&OAuthClient>,
    args: &LoginArgs,
) -> Result<Login> {
    let mut credential = import::read(path, args.subject.as_deref(), given, slot)?;
    let endpoints = &credential.endpoints().clone();
    check_writable(slot)?;
    siblings::check_server(slot, endpoints)?;
    siblings::check_key(slot, &credential)?;
    let client = &gmail_roles_google::net::client(endpoints, &slot.environment)?;
    let issuer = Issuer { slot, client, endpoints, silence: args.silence.timeout };
    let reply = issuer.refresh(&credential).await?;
    credential.rotate(&reply);
    admit(issuer, credential, reply).await
}

/// Stops at the first role that fails; `logins` holds those before it.
async fn by_consent(
    slots: &[Slot],
    given: Option<&OAuthClient>,
    args: &LoginArgs,
    prompter: Prompter,
    logins: &mut Vec<Login>,
) -> Result<()> {
    let Some(first) = slots.first() else { return Ok(()) };
    let oauth = match given {
        Some(client) => client,
        None => &OAuthClient::recall(first)?,
    };
    let endpoints = &oauth.endpoints;
    slots.iter().try_for_each(check_writable)?;
    siblings::check_server(first, endpoints)?;
    let client = &gmail_roles_google::net::client(endpoints, &first.environment)?;
    let mut consent = Consent::prepare(oauth, args, prompter).await?;
    for slot in slots {
        let issuer = Issuer { slot, client, endpoints, silence: args.silence.timeout };
        let known = siblings::credentials(slot)
            .find_map(|(_, credential)| credential.mailbox().map(str::to_owned));
        let reply = consent.obtain(issuer, known.as_deref()).await?;
        let credential = credential_from(oauth, &reply)?;
        logins.push(admit(issuer, credential, reply).await?);
    }
    Ok(())
}

fn credential_from(client: &OAuthClient, reply: &TokenReply) -> Result<Credential> {
    let refresh_token = reply.refresh_token().ok_or_else(|| {
        Failure::credential(
            "Google gave no refresh token, so the login would end within an hour. Nothing was \
             stored. Log in again with the --client file of a \"Desktop app\".",
        )
    })?;
    let emulator = client.emulator.as_ref();
    Credential::from_document(authorized_user(&client.id, &client.secret, refresh_token, emulator))
        .map_err(|flaw| Failure::internal(format!("The new credential is unusable: {flaw}.")))
}

/// Stores the credential if its real scope fits the role and its mailbox the account.
async fn admit(issuer: Issuer<'_>, mut credential: Credential, reply: TokenReply) -> Result<Login> {
    let Issuer { slot, client, endpoints, silence } = issuer;
    let token = issuer.check(reply).await.map_err(|failure| failure.and("Nothing was stored."))?;
    let address = Mailbox { client, endpoints, token: &token.secret, silence }.address().await;
    let mut notes = siblings::check_mailbox(slot, &address, silence).await?;
    match &address {
        Ok(address) => credential.set_mailbox(address),
        Err(failure) => notes.push(format!("The mailbox is unknown. {failure}")),
    }
    slot.store(&credential).map_err(|error| unwritable(slot, &error))?;
    // The token of the credential that was replaced is of no more use to us.
    if let Err(error) = remove_if_there(&slot.token_cache()) {
        notes.push(format!("The old access token could not be removed from the cache: {error}."));
    }
    Ok(Login { role: slot.role, email: address.ok(), scope: token.scope, notes })
}

/// Finds out before the user is sent to the browser.
fn check_writable(slot: &Slot) -> Result<()> {
    let path = slot.path();
    if path.is_dir() {
        return Err(unwritable(slot, &io::ErrorKind::IsADirectory.into()));
    }
    let path = path.canonicalize().unwrap_or(path);
    let trial = path.with_file_name(format!(".trial-{}", random_hex(8)?));
    write_private(&trial, b"trial")
        .and_then(|()| fs::remove_file(&trial))
        .map_err(|error| unwritable(slot, &error))
}

fn unwritable(slot: &Slot, error: &io::Error) -> Failure {
    Failure::credential(format!(
        "Cannot write {}: {error}. Make it writable, or set GMAIL_ROLES_HOME to another folder.",
        shown(&slot.path())
    ))
}

fn report(account: &Name, logins: &[Login]) -> Report {
    let mut lines = Vec::new();
    for Login { role, email, notes, .. } in logins {
        let mailbox = email.as_ref().map(|email| format!(" to {email}")).unwrap_or_default();
        lines.push(format!("Logged in role {role} of account {account}{mailbox}."));
        lines.extend(notes.iter().map(|note| format!("  {note}")));
    }
    Report::new([("account", json!(account)), ("logins", json!(logins))], &lines)
}

fn partial(mut report: Report, left: &[Slot], cause: &Failure) -> Report {
    let exceptions = left.iter().map(|slot| json!({"id": slot.role, "status": "failed"}));
    report.fields.insert("exceptions".into(), exceptions.collect());
    let left: Vec<_> = left.iter().map(|slot| slot.role.name()).collect();
    let message = format!("Not logged in: {}. {cause}", left.join(", "));
    Report { failure: Some(Failure::partial(message)), ..report }
}
