//! The mailbox as a grant sees it. Visibility is decided on ids and current labels, never by editing
//! a query, and what is hidden answers exactly as what is absent.

mod labels;
mod paging;
mod sight;
mod threads;

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::{join, try_join};
use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::result::LabelRow;
use gmail_roles_core::{Blob, DraftId, LabelId, MessageId, Result, ThreadId};
use gmail_roles_google::rest::Profile;
use gmail_roles_mailbox::{
    Depth, DraftRef, HistoryPage, IdPage, Labels, Message, MessageRef, Search, SendAs, View,
};

use self::paging::Pager;
use self::sight::Sight;
pub(crate) use self::threads::ThreadJudge;
use crate::broker::Broker;
use crate::grant::Grant;

pub(crate) struct NarrowView<'a> {
    broker: &'a Broker,
    whole: &'a dyn View,
    grant: &'a Grant,
    /// Whose read budget is spent. None for the owner, and for what only an approver will see.
    payer: Option<&'a Grant>,
    sight: RefCell<Rc<Sight<'a>>>,
    pager: RefCell<Option<Pager>>,
    concealed: RefCell<Vec<LabelId>>,
}

impl<'a> NarrowView<'a> {
    pub(crate) fn new(
        broker: &'a Broker,
        whole: &'a dyn View,
        grant: &'a Grant,
        payer: Option<&'a Grant>,
    ) -> Self {
        let sight = RefCell::new(Rc::new(Sight::new(broker, whole, grant)));
        Self {
            broker,
            whole,
            grant,
            payer,
            sight,
            pager: RefCell::default(),
            concealed: RefCell::default(),
        }
    }

    /// Label ids can be counted through, and a resolved label shows its name. So of the labels that a
    /// command gives by id, those that `labels` would leave out become absent.
    pub(crate) async fn conceal_labels(&self, given: Vec<&str>) -> Result<()> {
        self.concealed.replace(labels::unlisted_among(self, &given).await?);
        Ok(())
    }

    fn sight(&self) -> Rc<Sight<'a>> {
        self.sight.borrow().clone()
    }
}

fn reference(message: &Message) -> MessageRef {
    MessageRef { id: message.id.clone(), thread_id: message.thread_id.clone() }
}

#[async_trait(?Send)]
impl View for NarrowView<'_> {
    async fn profile(&self) -> Result<Profile> {
        self.whole.profile().await
    }

    async fn senders(&self) -> Result<Vec<SendAs>> {
        self.whole.senders().await
    }

    async fn labels(&self) -> Result<Rc<Labels>> {
        let (labels, concealed) = (self.whole.labels().await?, self.concealed.borrow());
        if concealed.is_empty() {
            return Ok(labels);
        }
        let kept = labels.0.iter().filter(|label| !concealed.contains(&label.id));
        Ok(Rc::new(Labels(kept.cloned().collect())))
    }

    async fn label_rows(&self, counts: bool) -> Result<Vec<LabelRow>> {
        labels::rows(self, counts).await
    }

    async fn ids(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage> {
        if !self.grant.limits().hides_anything() {
            return self.whole.ids(search, page, max).await;
        }
        // A thread can match through a message that is hidden, so messages are what is searched.
        let (sight, by_message) = (self.sight(), Search { threads: false, ..search.clone() });
        let (page, ()) =
            try_join!(self.whole.ids(&by_message, page, max), sight.prepare_for_ids())?;
        let mut ids = sight.visible(page.ids).await?;
        if search.threads {
            ids = ids.iter().filter_map(paging::thread_entry).collect();
        }
        Ok(IdPage { ids, next: page.next })
    }

    async fn page(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage> {
        if !self.grant.limits().hides_anything() {
            return self.whole.page(search, page, max).await;
        }
        let mut pager = self
            .pager
            .take()
            .filter(|pager| pager.continues(page))
            .unwrap_or_else(|| Pager::new(search));
        let page = pager.page(self.whole, &self.sight(), page, max).await?;
        self.pager.replace(Some(pager));
        Ok(page)
    }

    async fn warm_up(&self) {
        self.whole.warm_up().await;
    }

    async fn message(&self, id: &MessageId, depth: Depth) -> Result<Option<Message>> {
        let sight = self.sight();
        let (message, prepared) = join!(self.whole.message(id, depth), sight.prepare());
        prepared?;
        Ok(sight.visible_messages(message?.into_iter().collect()).await?.pop())
    }

    /// Gmail ignores the message's id here; the token came from a message that this view returned.
    async fn attachment(&self, id: &MessageId, token: &str) -> Result<Option<Blob>> {
        self.whole.attachment(id, token).await
    }

    async fn thread(&self, id: &ThreadId, depth: Depth) -> Result<Option<Vec<Message>>> {
        let sight = self.sight();
        let Some(messages) = self.whole.thread(id, depth).await? else { return Ok(None) };
        sight.learn_thread(&messages).await?;
        Ok(Some(sight.visible_messages(messages).await?).filter(|messages| !messages.is_empty()))
    }

    async fn drafts(&self) -> Result<Vec<DraftRef>> {
        self.sight().visible_drafts().await
    }

    async fn draft(&self, id: &DraftId, depth: Depth) -> Result<Option<Message>> {
        let sight = self.sight();
        let is_own = sight.is_own(id.as_str())?;
        if !is_own && !self.grant.limits().all_drafts {
            return Ok(None);
        }
        let Some(message) = self.whole.draft(id, depth).await? else { return Ok(None) };
        Ok((is_own || !sight.visible(vec![reference(&message)]).await?.is_empty())
            .then_some(message))
    }

    async fn history(&self, since: u64, page: Option<&str>) -> Result<Option<HistoryPage>> {
        let Some(page) = self.whole.history(since, page).await? else { return Ok(None) };
        Ok(Some(HistoryPage { events: self.sight().visible_events(page.events).await?, ..page }))
    }

    fn refresh(&self) {
        self.whole.refresh();
        self.sight.replace(Rc::new(Sight::new(self.broker, self.whole, self.grant)));
    }

    fn spend_reads(&self, messages: usize) -> Result<()> {
        let cost = [(Cap::Read, messages as u64)];
        self.payer
            .map_or(Ok(()), |payer| self.broker.ledger(|ledger| ledger.debit(&payer.id, &cost)))
    }

    fn refund_reads(&self, messages: usize) {
        let cost = [(Cap::Read, messages as u64)];
        let _ =
            self.payer.map(|payer| self.broker.ledger(|ledger| ledger.refund(&payer.id, &cost)));
    }

    /// A sample is a list row, so it needs what a list would.
    fn spend_on_samples(&self, wanted: usize) -> usize {
        let Some(payer) = self.payer else { return wanted };
        let may_read = payer.limits().may_read();
        let affordable = match payer.terms.budgets.of(Cap::Read).left() {
            Amount::Limited(left) => wanted.min(usize::try_from(left).unwrap_or(wanted)),
            Amount::Unlimited => wanted,
        };
        if may_read && self.spend_reads(affordable).is_ok() { affordable } else { 0 }
    }

    fn may_use_aliases(&self) -> bool {
        self.grant.limits().recipients.is_empty()
    }
}
