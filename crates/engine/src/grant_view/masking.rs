//! Masking a message as it comes from Gmail, so that no handler ever holds its secrets. A window
//! cut from a body could otherwise give a code away digit by digit.

use gmail_roles_core::Result;
use gmail_roles_mailbox::{Depth, Mailbox, Message, with_bodies};
use gmail_roles_mime::{Part, mask_heading, mask_message};
use jiff::SignedDuration;

/// After this, a secret is taken to be spent, and a search may find it.
pub(super) const SECRETS_LIVE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// `depth` is what it was fetched at. A row costs no more for being masked.
pub(super) async fn masked(mut message: Message, depth: Depth, whole: &Mailbox) -> Result<Message> {
    if depth < Depth::Full {
        message.masked = mask_heading(&mut message.payload, &mut message.snippet);
        return Ok(message);
    }
    if !message.raw.is_empty() {
        message.payload = Part::parse(&message.raw);
    }
    let mut message = with_bodies(whole, message).await?;
    message.masked = mask_message(&mut message.payload, &mut message.snippet);
    Ok(message)
}
