//! The reads of the MCP route.

use async_trait::async_trait;
use gmail_roles_core::{Blob, DraftId, Label, LabelId, MessageId, Result, Route, ThreadId, Word};
use gmail_roles_mime::Part;
use serde_json::json;

use super::Mcp;
use super::call::{typed, unknown_shape};
use super::model::Fields;
use super::tool::GET_MESSAGE;
use super::wire::Returned;
use crate::{
    Depth, DraftPage, DraftRef, HistoryPage, IdPage, LabelTotals, Message, Profile, Reads,
    RestOfThread, Search, SendAs,
};

#[async_trait(?Send)]
impl Reads for Mcp {
    /// No tool tells the address, so it is the credential's. There is no history, and no total.
    async fn profile(&self) -> Result<Profile> {
        let email_address = self.0.link.tokens.addresses().first().cloned().unwrap_or_default();
        Ok(Profile { email_address, messages_total: 0, history_id: 0 })
    }

    async fn senders(&self) -> Result<Vec<SendAs>> {
        let sender = |(position, address): (usize, &String)| SendAs {
            send_as_email: address.clone(),
            is_default: position == 0,
            ..SendAs::default()
        };
        Ok(self.0.link.tokens.addresses().iter().enumerate().map(sender).collect())
    }

    async fn labels(&self) -> Result<Vec<Label>> {
        self.all_labels().await
    }

    async fn label_totals(&self, id: &LabelId) -> Result<Option<LabelTotals>> {
        self.totals_of(id).await
    }

    async fn known_count(&self, search: &Search) -> Result<Option<usize>> {
        let Some(label) = self.sole_label(search).await? else { return Ok(None) };
        Ok(self.totals_of(&label).await?.map(|totals| totals.messages_total))
    }

    async fn activity(&self) -> Result<String> {
        self.digest_of_totals().await
    }

    async fn ids(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage> {
        self.search(search, page, max).await
    }

    /// At [`Depth::Raw`], a message with files comes as at [`Depth::Full`], without its bytes.
    async fn message(&self, id: &MessageId, depth: Depth) -> Result<Option<Message>> {
        let format = match depth {
            Depth::Labels | Depth::Headers => match self.memo().message(id) {
                None => "MINIMAL",
                known => return Ok(known),
            },
            Depth::Full => "FULL_CONTENT",
            Depth::Raw => "RAW",
        };
        let arguments = json!({"messageId": id, "messageFormat": format});
        let returned = match self.read(GET_MESSAGE, arguments).await {
            Err(failure) if self.is_refused_as_draft(id, &failure).await => Returned::Absent,
            returned => returned?,
        };
        let fields: Fields = match returned {
            Returned::Fields(fields) => typed(GET_MESSAGE, fields)?,
            Returned::NoRaw if depth == Depth::Raw => return self.message(id, Depth::Full).await,
            Returned::Absent | Returned::NoRaw => return Ok(None),
            Returned::Withheld => {
                self.memo().withheld.borrow_mut().insert(id.clone());
                return Ok(None);
            }
        };
        let is_bare = depth == Depth::Raw && fields.date.is_none();
        let message = match (fields.id.clone(), fields.thread_id.clone()) {
            (Some(id), Some(thread)) if !is_bare => fields.into_message(id, thread),
            _ if depth == Depth::Raw => {
                let described = self.message(id, Depth::Headers).await?;
                return Ok(described.map(|message| with_bytes(message, fields.raw)));
            }
            _ => return Err(unknown_shape(GET_MESSAGE)),
        };
        self.memo().remember(&message);
        Ok(Some(message))
    }

    async fn attachment(&self, _: &MessageId, _: &str) -> Result<Option<Blob>> {
        Route::Mcp.check(Word::Attachment).map(|()| None)
    }

    async fn thread(&self, id: &ThreadId, depth: Depth) -> Result<Option<Vec<Message>>> {
        Ok(Some(self.thread_at(id, depth).await?).filter(|messages| !messages.is_empty()))
    }

    async fn rest_of_thread(&self, id: &ThreadId) -> Result<RestOfThread> {
        self.left_out_of(id).await
    }

    fn is_withheld(&self, id: &MessageId) -> bool {
        self.memo().withheld.borrow().contains(id)
    }

    async fn drafts(&self, _: Option<&str>) -> Result<DraftPage> {
        let drafts = self.all_drafts().await?.into_iter();
        Ok(DraftPage {
            drafts: drafts.map(|(id, message)| DraftRef { id, message }).collect(),
            next: None,
        })
    }

    async fn draft(&self, id: &DraftId, depth: Depth) -> Result<Option<Message>> {
        self.draft_at(id, depth).await
    }

    async fn deletions(&self, _: u64, _: Option<&str>) -> Result<Option<HistoryPage>> {
        Ok(None)
    }

    async fn history(&self, _: u64, _: Option<&str>) -> Result<Option<HistoryPage>> {
        Ok(None)
    }

    fn refresh(&self) {
        self.0.mcp.memo.take();
    }
}

pub(super) fn with_bytes(message: Message, raw: Blob) -> Message {
    match raw.is_empty() {
        true => message,
        false => Message { payload: Part::parse(&raw), raw, is_summary: false, ..message },
    }
}
