//! From the options of a message to its bytes. Drafts and sends share it; it only reads Gmail.

mod body;
mod handover;
mod letter;
mod links;
mod recipients;
mod sender;

use futures_util::try_join;
use gmail_roles_core::command::Compose;
use gmail_roles_core::plan::{ModifyPlan, Origin, Outgoing, StoredDraft};
use gmail_roles_core::text::printable;
use gmail_roles_core::{Blob, DraftId, Failure, MessageId, Result, Route, ThreadId};
use gmail_roles_mailbox::{
    Depth, Message, View, check_unmasked, no_such_draft, no_such_message, with_bodies,
};
use gmail_roles_mime::{Draft, MAX_PART_DEPTH, MAX_PARTS, Part, envelope, loads_from_the_web};

use self::letter::Letter;
pub(crate) use self::sender::stays_with_owner;

const CUT_QUOTE: &str = "The original is too large to be quoted whole, so only its start is.";

/// What becomes of a message that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Send,
    /// Unless it is `plain`, it gets an HTML twin: Gmail's web page hard-wraps a plain draft.
    Draft {
        plain: bool,
    },
}

/// A message that answers nothing.
pub async fn new_message(
    compose: &Compose,
    delivery: Delivery,
    view: &dyn View,
) -> Result<Outgoing> {
    let mut letter = Letter::new(compose, delivery, view.route())?;
    letter.sign(&view.senders().await?, None)?;
    letter.build(None, Origin::New, view)
}

/// A reply in the thread, to the author or to `all`, which quotes the original.
pub async fn reply(
    id: &MessageId,
    all: bool,
    compose: &Compose,
    delivery: Delivery,
    view: &dyn View,
) -> Result<Outgoing> {
    let mut letter = Letter::new(compose, delivery, view.route())?;
    // On the MCP route only the bytes have Reply-To.
    let depth = if view.route() == Route::Mcp { Depth::Raw } else { Depth::Full };
    let (original, senders) = try_join!(original(id, depth, view), view.senders())?;
    let original = with_bodies(view, original).await?;
    recipients::add_for_reply(&mut letter.draft, &original, all, &senders, &mut letter.warnings)?;
    let addressed = sender::addressed(&original, &senders).filter(|_| view.may_use_aliases());
    letter.sign(&senders, addressed)?;
    handover::answering(&mut letter, &original, &senders)?;
    if !letter.draft.answer(&original.payload) && letter.handover.is_none() {
        letter.warnings.push(CUT_QUOTE.to_owned());
    }
    letter.build(Some(original.thread_id), Origin::Reply(original.id), view)
}

/// A forward, with every attachment of the original.
pub async fn forward(
    id: &MessageId,
    compose: &Compose,
    delivery: Delivery,
    view: &dyn View,
) -> Result<Outgoing> {
    let mut letter = Letter::new(compose, delivery, view.route())?;
    // Only the raw message has every attachment byte for byte, and it takes a single call.
    let (original, senders) = try_join!(original(id, Depth::Raw, view), view.senders())?;
    check_unmasked(&original, "forwarded")?;
    letter.sign(&senders, None)?;
    if original.is_summary {
        letter.draft.forward(&original.payload);
    } else {
        let message = Part::parse(&original.raw);
        letter.warnings.extend(past_limits(&message).map(|cause| {
            format!("{cause} The rest of its text and files go as one unnamed file of raw MIME.")
        }));
        letter.draft.forward(&message);
    }
    let thread = handover::forwarding(&letter, &original)?;
    letter.build(thread, Origin::Forward(original.id), view)
}

/// Gmail replaces a draft whole, so all that is not named is carried over.
pub async fn update(
    id: &DraftId,
    detach: &[String],
    compose: &Compose,
    plain: bool,
    view: &dyn View,
) -> Result<ModifyPlan> {
    let ((stored, message), senders) = try_join!(stored(id, view), view.senders())?;
    handover::check_update(view.route(), &message, compose)?;
    let parts = Part::parse(&message.raw);
    if let Some(cause) = past_limits(&parts) {
        let remedy = "An update would lose the rest; the owner can edit it in Gmail.";
        return Err(Failure::too_large(cause).and(remedy));
    }
    let mut draft = Draft::of(&parts);
    for name in detach {
        let position = draft
            .attachments
            .iter()
            .position(|attachment| attachment.filename == *name)
            .ok_or_else(|| {
                Failure::not_found(format!(
                    "Draft {id} has no attachment '{}'. `draft-read {id}` lists them.",
                    printable(name)
                ))
            })?;
        draft.attachments.remove(position);
    }
    let letter = Letter::revised(draft, compose, plain, view.route(), &senders)?;
    let mail = letter.build(Some(message.thread_id), Origin::Draft, view)?;
    Ok(ModifyPlan::UpdateDraft { draft: stored, replaced: message.raw, mail })
}

/// A draft as it would be sent.
pub async fn saved(id: &DraftId, view: &dyn View) -> Result<(StoredDraft, Outgoing)> {
    let (draft, message) = stored(id, view).await?;
    let (html, mut mail) = match message.is_summary {
        true => (Draft::of(&message.payload).html, handover::draft_with_files(&message)?),
        false => (
            Draft::parse(&message.raw).html,
            outgoing(message.raw, Some(message.thread_id), Origin::Draft)?,
        ),
    };
    // Whoever approves the sending may not have seen the draft's own warnings.
    mail.warnings.extend(html.filter(|html| loads_from_the_web(html)).map(|_| body::LOADS.into()));
    // Sending writes no words: a grant's own were judged when it saved them.
    mail.links = Some(Vec::new());
    Ok((draft, mail))
}

/// A draft as it stands, with its raw bytes.
async fn stored(id: &DraftId, view: &dyn View) -> Result<(StoredDraft, Message)> {
    let message = view.draft(id, Depth::Raw).await?.ok_or_else(|| no_such_draft(id))?;
    check_unmasked(&message, "changed or sent")?;
    Ok((StoredDraft { id: id.clone(), message_id: message.id.clone() }, message))
}

/// The recipients are read back out of the bytes, so that every check sees what Gmail will.
pub(crate) fn outgoing(raw: Blob, thread_id: Option<ThreadId>, origin: Origin) -> Result<Outgoing> {
    let read = envelope(&raw)?;
    let (from, to, cc, bcc) = (read.from, read.to, read.cc, read.bcc);
    Ok(Outgoing {
        raw,
        thread_id,
        from,
        to,
        cc,
        bcc,
        subject: read.subject,
        in_reply_to: read.in_reply_to,
        origin,
        handover: None,
        warnings: Vec::new(),
        names_sender: false,
        mailbox: None,
        links: None,
    })
}

/// The message to answer or forward. A draft is none: its text was never sent.
async fn original(id: &MessageId, depth: Depth, view: &dyn View) -> Result<Message> {
    let message = view.message(id, depth).await?.ok_or_else(|| no_such_message(id))?;
    if message.is_draft() {
        return Err(Failure::usage(format!(
            "Message {id} is a draft that was never sent. Take the id of a sent or received \
             message, or use `draft-update` and `draft-send`."
        )));
    }
    Ok(message)
}

/// Says so if the message cannot be written out again part by part.
fn past_limits(message: &Part) -> Option<String> {
    (!Draft::can_hold(message)).then(|| {
        format!("The message has more than {MAX_PARTS} parts, or nests them more than {MAX_PART_DEPTH} deep.")
    })
}
