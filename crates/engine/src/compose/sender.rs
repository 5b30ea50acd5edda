//! Which of the mailbox's addresses a message comes from.

use gmail_roles_core::command::Compose;
use gmail_roles_core::{Address, Failure, LabelId, Result};
use gmail_roles_mailbox::{Message, SendAs};
use gmail_roles_mime::parse_addresses;

/// `--from`, else `preferred`, else the default. Gmail would replace an unknown sender in silence.
pub(super) fn choose<'a>(
    compose: &Compose,
    senders: &'a [SendAs],
    preferred: Option<&'a SendAs>,
) -> Result<&'a SendAs> {
    let chosen = match &compose.from {
        None => preferred.or(senders.first()),
        Some(text) => match &parse_addresses(text)?[..] {
            [from] => senders.iter().find(|sender| from.is(&sender.send_as_email)),
            _ => None,
        },
    };
    chosen.ok_or_else(|| {
        let known: Vec<_> = senders.iter().map(|sender| sender.send_as_email.as_str()).collect();
        Failure::usage(format!(
            "--from must be one verified address of this mailbox: {}.",
            known.join(", ")
        ))
    })
}

/// The name in `--from 'Name <address>'`.
pub(super) fn given_name(compose: &Compose) -> Option<String> {
    parse_addresses(compose.from.as_deref()?).ok()?.pop()?.name
}

/// The alias that the message was sent to, or, for our own, from.
pub(super) fn addressed<'a>(original: &Message, senders: &'a [SendAs]) -> Option<&'a SendAs> {
    let own = original.has(&LabelId::sent()).then_some("From");
    let mut addresses = own
        .into_iter()
        .chain(["To", "Cc", "Delivered-To"])
        .flat_map(|name| original.payload.addresses(name));
    addresses.find_map(|address| owning(&address, senders))
}

/// The address of ours that mail to this one arrives at.
pub(super) fn owning<'a>(address: &Address, senders: &'a [SendAs]) -> Option<&'a SendAs> {
    let delivered = mailbox_of(&address.email);
    let exact = senders.iter().find(|sender| address.is(&sender.send_as_email));
    // An alias with a tag of its own claims no other tag: the rest of that mailbox may not be ours.
    let mut untagged = senders.iter().filter(|sender| !sender.send_as_email.contains('+'));
    exact.or_else(|| untagged.find(|sender| mailbox_of(&sender.send_as_email) == delivered))
}

/// The account's own address. On the MCP route no alias has a status, and it comes first.
pub(super) fn primary(senders: &[SendAs]) -> Option<&SendAs> {
    senders.iter().find(|sender| sender.verification_status.is_none())
}

/// Whether mail to it reaches the owner alone. An alias may lie with another provider, where a `+tag`
/// could be someone else's.
pub(crate) fn stays_with_owner(email: &str, senders: &[SendAs]) -> bool {
    primary(senders).is_some_and(|own| mailbox_of(&own.send_as_email) == mailbox_of(email))
        || senders.iter().any(|sender| sender.send_as_email.eq_ignore_ascii_case(email))
}

/// Gmail ignores a `+tag`, and at gmail.com also dots.
fn mailbox_of(email: &str) -> String {
    let email = email.to_ascii_lowercase();
    let Some((local, domain)) = email.split_once('@') else { return email };
    let local = local.split('+').next().unwrap_or(local);
    match domain {
        "gmail.com" | "googlemail.com" => format!("{}@gmail.com", local.replace('.', "")),
        _ => format!("{local}@{domain}"),
    }
}
