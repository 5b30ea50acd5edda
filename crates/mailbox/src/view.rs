//! What a handler may ask of a mailbox.

use std::collections::HashSet;

use async_trait::async_trait;
use futures_util::{Stream, StreamExt, stream};
use gmail_roles_core::result::LabelRow;
use gmail_roles_core::{
    Blob, DraftId, Failure, Label, LimitKind, MessageId, Result, Route, ThreadId,
};
use gmail_roles_google::Profile;

use crate::{
    Depth, DraftRef, Event, HistoryPage, IdPage, LabelNames, Message, MessageRef, PAGE_SIZE,
    Search, SendAs,
};

/// Twice the requests in flight, so that one slow reply leaves none of them idle.
const READ_AHEAD: usize = 40;

/// Which events of history a caller has a use for.
pub type Wanted<'a> = &'a dyn Fn(&Event) -> bool;

/// What is hidden from a view answers exactly as what is absent: with `None`.
#[async_trait(?Send)]
pub trait View {
    fn route(&self) -> Route;

    async fn profile(&self) -> Result<Profile>;

    /// The verified senders, the default one first. Never empty.
    async fn senders(&self) -> Result<Vec<SendAs>>;

    /// The label that a user gave by id or name.
    async fn label(&self, given: &str) -> Result<Option<Label>>;

    /// The labels below this one, at any depth, that [`View::label_rows`] would list.
    async fn sub_labels(&self, parent: &Label) -> Result<Vec<Label>>;

    /// Whether there may be labels that it does not list.
    fn hides_labels(&self) -> bool;

    /// For naming the labels on this view's messages.
    async fn label_names(&self) -> Result<LabelNames>;

    /// For listing the labels.
    async fn label_rows(&self, counts: bool) -> Result<Vec<LabelRow>>;

    /// The number of matches, where it is known without searching.
    async fn known_count(&self, search: &Search) -> Result<Option<usize>>;

    /// By listing them, since Gmail's own estimate can be off by a hundredfold.
    async fn count(&self, search: &Search) -> Result<usize>;

    /// A digest that is likely to change when mail arrives, and that tells nothing else.
    async fn activity(&self) -> Result<String>;

    /// One page, which may be of any length and repeat earlier matches. Its token is not for users' eyes.
    async fn ids(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage>;

    /// `max` matches, or all that are left, with a token for users.
    async fn page(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage>;

    /// Starts what [`View::message`] would otherwise wait for; run it beside a search.
    async fn warm_up(&self);

    /// The MCP route has no bytes of a message with files: see [`Message::is_summary`].
    async fn message(&self, id: &MessageId, depth: Depth) -> Result<Option<Message>>;

    /// Whether a message that was just found absent is there, and Google keeps it back.
    fn is_withheld(&self, id: &MessageId) -> bool;

    /// `token` comes from a part of that message. Gmail may refuse an old one.
    async fn attachment(&self, id: &MessageId, token: &str) -> Result<Option<Blob>>;

    /// Oldest first, with its mail in Trash. On REST also with its drafts and its mail in Spam.
    async fn thread(&self, id: &ThreadId, depth: Depth) -> Result<Option<Vec<Message>>>;

    async fn drafts(&self) -> Result<Vec<DraftRef>>;

    async fn draft(&self, id: &DraftId, depth: Depth) -> Result<Option<Message>>;

    /// With only the wanted events. `None` when Gmail has forgotten that point.
    async fn history(
        &self,
        since: u64,
        page: Option<&str>,
        wanted: Wanted<'_>,
    ) -> Result<Option<HistoryPage>>;

    /// Forgets what this command has learnt, for one that waits.
    fn refresh(&self);

    /// Whether a reply may come from the alias that was addressed.
    fn may_use_aliases(&self) -> bool;

    /// Whether text that is read out of a message's parts must be masked.
    fn masks(&self) -> bool;

    /// Whether the links of mail that is written will be judged.
    fn limits_links(&self) -> bool;
}

/// For a message that is absent, and for one that is hidden.
pub fn no_such_message(id: &MessageId) -> Failure {
    Failure::not_found(format!("There is no message {id}. Take an id from `list`."))
}

/// For a draft that is absent, and for one that is hidden.
pub fn no_such_draft(id: &DraftId) -> Failure {
    Failure::not_found(format!("There is no draft {id}. Take a draft_id from `drafts`."))
}

/// For a message that a view has masked. `what` would hand it on whole.
pub fn check_unmasked(message: &Message, what: &str) -> Result<()> {
    let Some(masked) = message.masked else { return Ok(()) };
    let why = match masked.secrets {
        0 => "is too large to be searched for secrets",
        _ => "holds a code, password or sign-in link that this grant masks",
    };
    let id = &message.id;
    let sentence = format!(
        "Message {id} {why}, so it cannot be {what}. Only the owner can do that, in Gmail. \
         To read the secret yourself, request `read {id} --unmask`."
    );
    Err(Failure::grant(LimitKind::Secret, sentence).beyond_request())
}

/// Runs the calls side by side and yields their results in order.
pub fn side_by_side<F: Future>(
    calls: impl IntoIterator<Item = F>,
) -> impl Stream<Item = F::Output> {
    stream::iter(calls).buffered(READ_AHEAD)
}

/// Follows Gmail's pages, which can be short or empty, until there are `max` matches.
pub async fn fill_page(
    view: &dyn View,
    search: &Search,
    page: Option<&str>,
    max: usize,
) -> Result<IdPage> {
    let mut filled = IdPage { ids: Vec::new(), next: page.map(str::to_owned) };
    // Mail that arrives meanwhile can push a row on to the next page as well.
    let mut seen = HashSet::new();
    loop {
        let wanted = (max - filled.ids.len()).min(PAGE_SIZE);
        let page = view.ids(search, filled.next.as_deref(), wanted).await?;
        filled.ids.extend(page.ids.into_iter().filter(|found| seen.insert(found.id.clone())));
        filled.next = page.next;
        if filled.next.is_none() || filled.ids.len() >= max {
            return Ok(filled);
        }
    }
}

/// Every match, newest first.
pub async fn all_ids(view: &dyn View, search: &Search) -> Result<Vec<MessageRef>> {
    Ok(fill_page(view, search, None, usize::MAX).await?.ids)
}

/// Fetches the text that Gmail has moved behind attachment tokens.
pub async fn with_bodies(view: &dyn View, mut message: Message) -> Result<Message> {
    for part in message.payload.detached_bodies() {
        let token = part.body.attachment_id.as_deref().unwrap_or_default();
        let data = view.attachment(&message.id, token).await?;
        part.body.data = Some(data.ok_or_else(|| {
            Failure::unavailable(format!(
                "Gmail did not hand over the text of message {}. Try again.",
                message.id
            ))
        })?);
    }
    Ok(message)
}
