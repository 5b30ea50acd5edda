//! Who a message goes to.

use std::collections::HashSet;

use gmail_roles_core::command::Compose;
use gmail_roles_core::{Address, Failure, Result};
use gmail_roles_mailbox::{Message, SendAs};
use gmail_roles_mime::{Draft, check_address, parse_addresses};

/// Each option that is given replaces its list; an empty value clears it.
pub(crate) fn set_named(draft: &mut Draft, compose: &Compose) -> Result<()> {
    for (list, given) in
        [(&mut draft.to, &compose.to), (&mut draft.cc, &compose.cc), (&mut draft.bcc, &compose.bcc)]
    {
        if !given.is_empty() {
            let filled = given.iter().filter(|text| !text.trim_matches(' ').is_empty());
            *list = filled.map(|text| parse_addresses(text)).collect::<Result<Vec<_>>>()?.concat();
        }
    }
    remove_repeats(draft);
    Ok(())
}

/// Puts those whom the reply answers before the recipients that were named.
pub(crate) fn add_for_reply(
    draft: &mut Draft,
    original: &Message,
    all: bool,
    senders: &[SendAs],
) -> Result<()> {
    let is_me = |address: &Address| senders.iter().any(|sender| address.is(&sender.send_as_email));
    // A stranger wrote these, so only what is plainly one address is kept.
    let header = |name| -> Vec<Address> {
        original
            .payload
            .addresses(name)
            .iter()
            .filter_map(|address| check_address(address).ok())
            .collect()
    };
    let others =
        |name| header(name).into_iter().filter(|address| !is_me(address)).collect::<Vec<_>>();
    let mut author = header("From");
    author.truncate(1);
    // Anyone can put our address in From; only Gmail can label a message as sent.
    let is_own = original.has(&gmail_roles_core::LabelId::sent());
    let preferred = if is_own { others("To") } else { header("Reply-To") };
    let mut to = if preferred.is_empty() { author } else { preferred };
    if to.is_empty() && draft.to.is_empty() {
        return Err(Failure::usage(format!(
            "Message {} has no usable address to reply to. Name one with --to.",
            original.id
        )));
    }
    if all {
        to.extend(others("To"));
        draft.cc.splice(0..0, others("Cc"));
    }
    draft.to.splice(0..0, to);
    remove_repeats(draft);
    Ok(())
}

fn remove_repeats(draft: &mut Draft) {
    let mut seen = HashSet::new();
    for list in [&mut draft.to, &mut draft.cc, &mut draft.bcc] {
        list.retain(|address| seen.insert(address.email.to_ascii_lowercase()));
    }
}
