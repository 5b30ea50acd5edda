//! The whole mailbox, as its credential sees it.

use std::cell::{LazyCell, RefCell};
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use gmail_roles_core::result::{LabelCounts, LabelRow};
use gmail_roles_core::{
    Blob, DraftId, Label, LabelId, MessageId, Result, Route, ThreadId, is_sublabel,
};
use gmail_roles_google::{Connection, Profile, Reads};
use gmail_roles_storage::OrLog;
use tokio::sync::{Mutex, OnceCell};

use crate::cache::Cache;
use crate::kept_lists::Followed;
use crate::{
    Depth, DraftRef, HistoryPage, IdPage, LabelNames, Labels, Message, RestOfThread, Search,
    SendAs, Sweep, View, Wanted, fill_page, history_within, side_by_side,
};

/// Beyond this, fetching labels again is quicker than following history.
const MAX_HISTORY_PAGES: usize = 20;

type LazyCache = LazyCell<Option<Cache>, Box<dyn FnOnce() -> Option<Cache>>>;

/// All the mail of an account, for one command.
pub struct Mailbox {
    gmail: Box<dyn Reads>,
    route: Route,
    cache: LazyCache,
    learnt: RefCell<Rc<Learnt>>,
}

/// What a command asks for once.
#[derive(Default)]
pub(crate) struct Learnt {
    pub(crate) followed: Mutex<Followed>,
    labels: OnceCell<Result<Rc<Labels>>>,
    profile: OnceCell<Result<Profile>>,
    cache_is_current: OnceCell<bool>,
}

impl Mailbox {
    /// Caches mail in `cache_folder`, if one is given and the route has the history that keeps
    /// a cache true.
    pub fn new(connection: &Rc<Connection>, cache_folder: Option<PathBuf>) -> Self {
        let (role, fingerprint) = (connection.role(), connection.fingerprint().to_owned());
        let route = connection.route();
        let cache_folder = cache_folder.filter(|_| route == Route::Rest);
        let cache: LazyCache =
            LazyCell::new(Box::new(move || Cache::open(&cache_folder?, role, &fingerprint)));
        Self { gmail: connection.reads(), route, cache, learnt: RefCell::default() }
    }

    /// All labels. A [`View`] has no such list, since names can tell of hidden mail.
    pub async fn labels(&self) -> Result<Rc<Labels>> {
        let fetch = async || {
            let mut labels = self.gmail.labels().await?;
            labels.sort_by_cached_key(|label| (!label.is_system(), label.name.to_lowercase()));
            Ok(Rc::new(Labels(labels)))
        };
        self.learnt().labels.get_or_init(fetch).await.clone()
    }

    /// How many messages have the label.
    pub async fn label_counts(&self, id: &LabelId) -> Result<LabelCounts> {
        let totals = self.gmail.label_totals(id).await?.unwrap_or_default();
        Ok(LabelCounts { total: totals.messages_total, unread: totals.messages_unread })
    }

    /// The threads that have lost a message since that point. `None` when Gmail cannot tell.
    pub async fn shrunk_since(&self, since: u64) -> Result<Option<HashSet<ThreadId>>> {
        let (mut threads, mut token) = (HashSet::new(), None);
        while let Some(page) = self.gmail.deletions(since, token.as_deref()).await? {
            threads.extend(page.events.into_iter().map(|event| event.thread_id));
            token = page.next;
            if token.is_none() {
                return Ok(Some(threads));
            }
        }
        Ok(None)
    }

    /// What [`View::thread`] has just left out of that thread.
    pub async fn rest_of_thread(&self, id: &ThreadId) -> Result<RestOfThread> {
        self.gmail.rest_of_thread(id).await
    }

    pub(crate) fn cache(&self) -> Option<&Cache> {
        self.cache.as_ref()
    }

    pub(crate) fn learnt(&self) -> Rc<Learnt> {
        self.learnt.borrow().clone()
    }

    /// Brings the cached labels up to date, once for each command.
    async fn catch_up(&self, cache: &Cache) -> bool {
        let work = async {
            let cursor = cache.cursor();
            if let Some(since) = cursor
                && let Some(history) = history_within(self, since, MAX_HISTORY_PAGES).await?
            {
                return Ok(cache.advance(since, history.events(), history.latest));
            }
            Result::<bool>::Ok(cache.restart(cursor, self.profile().await?.history_id))
        };
        let caught_up = async || work.await.or_log("bring the mail cache up to date") == Some(true);
        *self.learnt().cache_is_current.get_or_init(caught_up).await
    }

    /// The cache with its cursor, to be taken before fetching what will be put in it.
    async fn writable_cache(&self) -> Option<(&Cache, u64)> {
        let cache = self.cache.as_ref()?;
        if cache.cursor().is_none() {
            self.catch_up(cache).await;
        }
        Some((cache, cache.cursor()?))
    }

    async fn cached(&self, id: &MessageId, depth: Depth) -> Option<crate::cache::Hit> {
        let cache = self.cache.as_ref().filter(|cache| cache.holds(id, depth))?;
        let current = self.catch_up(cache).await;
        let mut hit = cache.get(id, depth)?;
        hit.labels_known &= current;
        // Such a body hangs on a token that may have expired.
        (depth < Depth::Full || hit.message.payload.detached_bodies().is_empty()).then_some(hit)
    }

    async fn fetch(&self, id: &MessageId, depth: Depth) -> Result<Option<Message>> {
        let cache = self.writable_cache().await;
        let message: Option<Message> = self.gmail.message(id, depth).await?;
        // Lets the requests that waited for a slot go out before this reply is worked on.
        tokio::task::yield_now().await;
        match (cache, &message) {
            (Some((cache, as_of)), Some(message)) => cache.put(message, depth, as_of),
            (Some((cache, _)), None) => cache.remove(id.as_str()),
            (None, _) => {}
        }
        Ok(message)
    }

    async fn fetch_thread(&self, id: &ThreadId, depth: Depth) -> Result<Option<Vec<Message>>> {
        let cache = self.writable_cache().await;
        let Some(mut messages) = self.gmail.thread(id, depth).await? else {
            return Ok(None);
        };
        if let Some((cache, as_of)) = cache {
            messages.iter().for_each(|message| cache.put(message, depth, as_of));
        }
        messages.sort_by_key(|message| message.internal_date);
        Ok(Some(messages))
    }

    /// A thread that was read before costs a third, and one new message in it a half, of the whole.
    async fn reread_thread(&self, id: &ThreadId, cache: &Cache) -> Result<Option<Vec<Message>>> {
        let Some(members) = self.fetch_thread(id, Depth::Labels).await? else { return Ok(None) };
        if members.iter().filter(|member| !cache.holds(&member.id, Depth::Full)).count() > 1 {
            return self.fetch_thread(id, Depth::Full).await;
        }
        let messages =
            side_by_side(members.iter().map(|member| self.message(&member.id, Depth::Full)));
        Ok(Some(messages.try_collect::<Vec<_>>().await?.into_iter().flatten().collect()))
    }
}

#[async_trait(?Send)]
impl View for Mailbox {
    fn route(&self) -> Route {
        self.route
    }

    async fn profile(&self) -> Result<Profile> {
        self.learnt().profile.get_or_init(|| self.gmail.profile()).await.clone()
    }

    async fn senders(&self) -> Result<Vec<SendAs>> {
        let mut senders = self.gmail.senders().await?;
        senders.retain(SendAs::is_verified);
        senders.sort_by_key(|sender| !sender.is_default);
        if senders.is_empty() {
            let send_as_email = self.profile().await?.email_address;
            senders.push(SendAs { send_as_email, is_default: true, ..SendAs::default() });
        }
        Ok(senders)
    }

    async fn label(&self, given: &str) -> Result<Option<Label>> {
        Ok(self.labels().await?.find(given).cloned())
    }

    async fn sub_labels(&self, parent: &Label) -> Result<Vec<Label>> {
        let labels = self.labels().await?;
        Ok(labels.0.iter().filter(|it| is_sublabel(&it.name, &parent.name)).cloned().collect())
    }

    fn hides_labels(&self) -> bool {
        false
    }

    async fn label_names(&self) -> Result<LabelNames> {
        self.labels().await.map(LabelNames::new)
    }

    async fn label_rows(&self, counts: bool) -> Result<Vec<LabelRow>> {
        let labels = self.labels().await?;
        let rows = labels.0.iter().map(async |label| {
            let mut row = LabelRow { id: label.id.clone(), name: label.name.clone(), counts: None };
            if counts {
                row.counts = Some(self.label_counts(&label.id).await?);
            }
            Ok(row)
        });
        side_by_side(rows).try_collect().await
    }

    async fn known_count(&self, search: &Search) -> Result<Option<usize>> {
        self.gmail.known_count(search).await
    }

    async fn count(&self, search: &Search) -> Result<usize> {
        let (mut sweep, mut matches) = (Sweep::new(search.clone()), 0);
        while let Some(found) = sweep.next_round(self).await? {
            matches += found.len();
        }
        Ok(matches)
    }

    async fn activity(&self) -> Result<String> {
        self.gmail.activity().await
    }

    async fn ids(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage> {
        self.gmail.ids(search, page, max).await
    }

    async fn page(&self, search: &Search, page: Option<&str>, max: usize) -> Result<IdPage> {
        fill_page(self, search, page, max).await
    }

    async fn warm_up(&self) {
        if let Some(cache) = &*self.cache {
            self.catch_up(cache).await;
        }
    }

    async fn message(&self, id: &MessageId, depth: Depth) -> Result<Option<Message>> {
        if depth == Depth::Raw {
            return self.gmail.message(id, depth).await;
        }
        match self.cached(id, depth).await {
            Some(hit) if hit.labels_known => Ok(Some(hit.message)),
            Some(hit) => {
                let fresh = self.fetch(id, Depth::Labels).await?;
                Ok(fresh.map(|fresh| Message { label_ids: fresh.label_ids, ..hit.message }))
            }
            None => self.fetch(id, depth).await,
        }
    }

    fn is_withheld(&self, id: &MessageId) -> bool {
        self.gmail.is_withheld(id)
    }

    async fn attachment(&self, message: &MessageId, token: &str) -> Result<Option<Blob>> {
        self.gmail.attachment(message, token).await
    }

    async fn thread(&self, id: &ThreadId, depth: Depth) -> Result<Option<Vec<Message>>> {
        let first_is_cached = |cache: &&Cache| {
            id.as_str().parse().is_ok_and(|first| cache.holds(&first, Depth::Full))
        };
        match self.cache.as_ref().filter(|_| depth == Depth::Full).filter(first_is_cached) {
            Some(cache) => self.reread_thread(id, cache).await,
            None => self.fetch_thread(id, depth).await,
        }
    }

    async fn drafts(&self) -> Result<Vec<DraftRef>> {
        let (mut drafts, mut token) = (Vec::new(), None);
        loop {
            let page = self.gmail.drafts(token.as_deref()).await?;
            drafts.extend(page.drafts);
            token = page.next;
            if token.is_none() {
                return Ok(drafts);
            }
        }
    }

    async fn draft(&self, id: &DraftId, depth: Depth) -> Result<Option<Message>> {
        self.gmail.draft(id, depth).await
    }

    async fn history(
        &self,
        since: u64,
        page: Option<&str>,
        wanted: Wanted<'_>,
    ) -> Result<Option<HistoryPage>> {
        let mut page = self.gmail.history(since, page).await?;
        page.iter_mut().for_each(|page| page.events.retain(wanted));
        Ok(page)
    }

    fn refresh(&self) {
        self.learnt.take();
        self.gmail.refresh();
    }

    fn masks(&self) -> bool {
        false
    }

    fn limits_links(&self) -> bool {
        false
    }

    fn may_use_aliases(&self) -> bool {
        self.route == Route::Rest
    }
}
