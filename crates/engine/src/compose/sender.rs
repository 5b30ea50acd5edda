//! Which of the mailbox's addresses a message comes from.

use gmail_roles_core::command::Compose;
use gmail_roles_core::{Failure, LabelId, Result};
use gmail_roles_mailbox::{Message, SendAs};
use gmail_roles_mime::parse_addresses;

/// `--from`, else `preferred`, else the default. Gmail would replace an unknown sender in silence.
pub(crate) fn choose<'a>(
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

/// The alias that the message was sent to, or, for our own, from.
pub(crate) fn addressed<'a>(original: &Message, senders: &'a [SendAs]) -> Option<&'a SendAs> {
    let own = original.has(&LabelId::sent()).then_some("From");
    let mut addresses = own
        .into_iter()
        .chain(["To", "Cc", "Delivered-To"])
        .flat_map(|name| original.payload.addresses(name));
    addresses.find_map(|address| senders.iter().find(|sender| address.is(&sender.send_as_email)))
}
