//! A message for Google's MCP server, which takes fields and not bytes. What it would change in
//! silence is refused here, or named in a warning. On REST all of this does nothing.

use gmail_roles_core::command::Compose;
use gmail_roles_core::plan::{Handover, Origin, Outgoing};
use gmail_roles_core::{Blob, Failure, Result, Route, ThreadId};
use gmail_roles_mailbox::{Message, SendAs, check_unmasked};
use gmail_roles_mime::{Draft, MAX_PARTS, parse_addresses};

use super::letter::Letter;
use super::{Delivery, body, outgoing, recipients, sender};

/// The files are read back out of our own bytes, whose body takes some of the parts.
const MAX_FILES: usize = MAX_PARTS - 10;

const NO_REPLY_TO: &str = "Google's MCP server does not tell the Reply-To of mail with files, so this \
                           reply goes to the address in From.";
const NO_IMAGES: &str = "Google's MCP server removes each image from the HTML that is not attached \
                         and named as cid:NAME.";
const NO_NAME: &str =
    "Google's MCP server sets the sender's name itself, so the one in --from is not used.";
const UNSURE_QUOTE: &str = "Google's MCP server may send this reply without a quote of the original. \
                            One saved with `draft --reply` always has it.";
const UNLISTED_FILES: &str =
    "The draft has files, which go with it. Google's MCP server does not list them.";

/// `own` is the caller's own words, to which Google adds the signature and the original.
pub(super) fn of(route: Route, own: &Draft, compose: &Compose) -> Result<Option<Handover>> {
    if route == Route::Rest {
        return Ok(None);
    }
    if compose.files.iter().any(|file| file.content.is_empty()) {
        return Err(Failure::route("attach an empty file", "Leave it out."));
    }
    if compose.files.len() > MAX_FILES {
        return Err(Failure::route(&format!("take more than {MAX_FILES} files"), "Attach fewer."));
    }
    // The server makes no plain form of HTML, so it gets the one that our own bytes would have.
    let text = Some(own.plain_form()).filter(|text| !text.is_empty());
    let html = own.html.clone().filter(|_| text.is_some() || !own.has_only_a_twin());
    Ok(Some(Handover { text, html, signature: compose.signature }))
}

pub(super) fn sending_as(letter: &mut Letter<'_>, senders: &[SendAs]) -> Result<()> {
    let Some(from) = letter.compose.from.as_deref().filter(|_| letter.handover.is_some()) else {
        return Ok(());
    };
    let own = senders.first().map(|own| own.send_as_email.as_str()).unwrap_or_default();
    if parse_addresses(from)?.iter().any(|from| !from.is(own)) {
        return Err(Failure::route("send from another address", "Leave out --from."));
    }
    letter.warnings.extend(sender::given_name(letter.compose).map(|_| NO_NAME.to_owned()));
    Ok(())
}

pub(super) fn answering(
    letter: &mut Letter<'_>,
    original: &Message,
    senders: &[SendAs],
) -> Result<()> {
    if letter.handover.is_none() {
        return Ok(());
    }
    check_unmasked(original, "answered on this route, where Google quotes it unmasked")?;
    // Google might fill an empty To with the author, whom the caller has put elsewhere.
    if letter.draft.to.is_empty() {
        return Err(Failure::route("reply with nobody in To", "Name someone with --to."));
    }
    if original.is_summary && !recipients::is_own(original, senders) {
        letter.warnings.push(NO_REPLY_TO.to_owned());
    }
    if let Some(alias) = sender::addressed(original, senders).filter(|sender| !sender.is_default) {
        letter.warnings.push(format!(
            "Google's MCP server cannot send from the alias {}, so this reply shows the account's own address.",
            alias.send_as_email
        ));
    }
    // A quote of our own would stand twice if Google adds one.
    letter.warnings.extend((letter.delivery == Delivery::Send).then(|| UNSURE_QUOTE.to_owned()));
    Ok(())
}

/// Returns the thread that the forward may join.
pub(super) fn forwarding(letter: &Letter<'_>, original: &Message) -> Result<Option<ThreadId>> {
    match letter.delivery {
        _ if letter.handover.is_none() => Ok(None),
        Delivery::Draft { .. } if original.is_summary => Err(Failure::route(
            "draft a forward of mail with files",
            "`forward` sends it with them.",
        )),
        Delivery::Draft { .. } => Ok(None),
        Delivery::Send if letter.compose.subject.is_some() => {
            Err(Failure::route("give a forward another subject", "Leave out --subject."))
        }
        Delivery::Send => Ok(Some(original.thread_id.clone())),
    }
}

pub(super) fn check_update(route: Route, draft: &Message, compose: &Compose) -> Result<()> {
    match route {
        Route::Mcp if draft.is_summary => Err(Failure::route(
            "update a draft without losing its files",
            "Write a new draft, or have the owner edit this one in Gmail.",
        )),
        Route::Mcp if compose.signature => {
            Err(Failure::route("add the signature in an update", "Leave out --signature."))
        }
        Route::Mcp | Route::Rest => Ok(()),
    }
}

pub(super) fn finish(letter: &mut Letter<'_>, origin: &Origin) {
    let Letter { compose, delivery, draft, handover: Some(handover), warnings, .. } = letter else {
        return;
    };
    // No tool drafts a forward, and an update replaces the whole body.
    let is_whole_body = match origin {
        Origin::Forward(_) => *delivery != Delivery::Send,
        Origin::Draft => compose.body.is_some() || compose.html().is_some(),
        Origin::New | Origin::Reply(_) => false,
    };
    if is_whole_body {
        (handover.text, handover.html) = (Some(draft.plain_form()), draft.html.clone());
    }
    if handover.html.as_deref().is_some_and(loses_images) {
        warnings.retain(|warning| warning != body::LOADS);
        warnings.push(NO_IMAGES.to_owned());
    }
    without_names(draft);
}

/// The server takes bare addresses.
fn without_names(draft: &mut Draft) {
    let recipients = draft.to.iter_mut().chain(&mut draft.cc).chain(&mut draft.bcc);
    recipients.for_each(|address| address.name = None);
}

fn loses_images(html: &str) -> bool {
    let html = html.to_ascii_lowercase();
    let mut images = html.split("<img").skip(1).filter_map(|tag| tag.split('>').next());
    images.any(|tag| !tag.contains("cid:"))
}

/// What can be known of a draft whose bytes the server refuses.
pub(super) fn draft_with_files(message: &Message) -> Result<Outgoing> {
    let mut draft = Draft::of(&message.payload);
    without_names(&mut draft);
    Ok(Outgoing {
        handover: Some(Handover::default()),
        warnings: vec![UNLISTED_FILES.to_owned()],
        ..outgoing(Blob(draft.build()?), Some(message.thread_id.clone()), Origin::Draft)?
    })
}
