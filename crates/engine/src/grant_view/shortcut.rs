//! A search under `--show-label` on REST. Where little mail is shown, it is cheaper to fetch that
//! mail than to page through all matches for it. What this finds is still judged like any match.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::HashSet;

use futures_util::{TryStreamExt, try_join};
use gmail_roles_core::{LabelId, MessageId, Result, Route};
use gmail_roles_google::rest::price;
use gmail_roles_mailbox::{
    Depth, Message, MessageRef, PAGE_SIZE, Search, View, between, side_by_side, with_terms,
};
use tokio::sync::OnceCell;

use super::filter::Filter;
use super::threads::ThreadJudge;

/// A search that has a second page is taken to have this many more, if the mailbox has.
const LIKELY_PAGES: usize = 10;
/// Each takes 37 bytes of a query.
const TIMES_IN_A_SEARCH: usize = 40;

#[derive(Default)]
pub(super) struct Shortcut {
    /// What this command's searches have cost, with their waits.
    spent: Cell<usize>,
    /// All that the grant may see, newest first and without headers.
    mail: OnceCell<Vec<Message>>,
    /// The queries that it could not answer.
    failed: RefCell<HashSet<String>>,
}

impl Filter {
    /// All matches that the grant may see, newest first, if that is cheaper than going on with a
    /// search whose last step has cost `spent`.
    pub(super) async fn by_shortcut(
        &self,
        search: &Search,
        spent: usize,
    ) -> Result<Option<Vec<MessageRef>>> {
        let Self { whole, shortcut, .. } = self;
        let applies = |judge: &&ThreadJudge| {
            let is_wider = |shown: &Vec<_>| !shown.iter().any(|it| search.labels.contains(it));
            whole.route() == Route::Rest
                && judge.rule.shown.as_ref().is_some_and(is_wider)
                && !shortcut.failed.borrow().contains(&search.query)
        };
        let Some(judge) = self.judge().await?.filter(applies) else { return Ok(None) };
        shortcut.spent.set(shortcut.spent.get() + spent);
        let Some(mail) = self.shown_mail(judge).await? else { return Ok(None) };
        let is_candidate = |message: &&Message| {
            search.labels.iter().all(|label| message.has(label))
                && (search.include_spam_trash || !message.label_ids.iter().any(LabelId::is_bin))
        };
        let mut matches: Vec<_> = mail.iter().filter(is_candidate).collect();
        if !search.query.is_empty() {
            let searches =
                matches.chunks(TIMES_IN_A_SEARCH).map(|some| self.matching(search, some));
            let found: Vec<_> = side_by_side(searches).try_collect().await?;
            let Some(found) = found.into_iter().collect::<Option<Vec<_>>>() else {
                shortcut.failed.borrow_mut().insert(search.query.clone());
                return Ok(None);
            };
            matches.retain(|message| found.iter().any(|ids| ids.contains(&message.id)));
        }
        let entry =
            |it: &Message| MessageRef { id: it.id.clone(), thread_id: it.thread_id.clone() };
        Ok(Some(matches.into_iter().map(entry).collect()))
    }

    /// `None` while searching on is cheaper.
    async fn shown_mail(&self, judge: &ThreadJudge) -> Result<Option<&Vec<Message>>> {
        let Self { whole, shortcut, .. } = self;
        if let Some(mail) = shortcut.mail.get() {
            return Ok(Some(mail));
        }
        let likely_pages = (whole.profile().await?.messages_total / PAGE_SIZE).min(LIKELY_PAGES);
        let budget = shortcut.spent.get().max(likely_pages * price::with_waits(1, price::ID_PAGE));
        let Some(threads) = judge.shown_threads(budget).await? else { return Ok(None) };
        let own = self.own_messages().await?;
        let price = price::with_waits(threads.len(), price::THREAD);
        if price + own.len() * price::MESSAGE as usize > budget {
            return Ok(None);
        }
        // Headers cost no more than labels, and the cache then has the rows of a list.
        let of_threads = side_by_side(threads.iter().map(async |id| {
            let messages = whole.thread(id, Depth::Headers).await?.unwrap_or_default();
            judge.learn(id, &messages).await.map(|()| messages)
        }));
        let own = side_by_side(own.iter().map(|id| whole.message(id, Depth::Labels)));
        let fetch = async || {
            let (of_threads, own): (Vec<_>, Vec<_>) =
                try_join!(of_threads.try_collect(), own.try_collect())?;
            let all = of_threads.into_iter().flatten().chain(own.into_iter().flatten());
            let mut mail: Vec<_> =
                all.map(|it| Message { payload: Default::default(), ..it }).collect();
            mail.sort_by_cached_key(|it| Reverse((it.internal_date, it.id.clone())));
            mail.dedup_by(|a, b| a.id == b.id);
            Ok(mail)
        };
        shortcut.mail.get_or_try_init(fetch).await.map(Some)
    }

    /// Only Gmail can tell what a query matches, so it is asked about these messages' seconds.
    /// `None` unless those alone find them all: imported mail can be searched under another date.
    async fn matching(
        &self,
        search: &Search,
        messages: &[&Message],
    ) -> Result<Option<HashSet<MessageId>>> {
        let second = |message: &&Message| {
            let second = Some((message.internal_date / 1_000).max(1));
            format!("({})", between(second, second))
        };
        let times = format!("{{{}}}", messages.iter().map(second).collect::<Vec<_>>().join(" "));
        let Some(narrowed) = with_terms(search, &times) else { return Ok(None) };
        let control = Search { query: times, ..search.clone() };
        let ids = async |search| {
            let page = self.whole.ids(search, None, PAGE_SIZE).await?;
            let ids: HashSet<_> = page.ids.into_iter().map(|found| found.id).collect();
            Result::<_>::Ok(page.next.is_none().then_some(ids))
        };
        let (found, all) = try_join!(ids(&narrowed), ids(&control))?;
        let finds_all = all.is_some_and(|all| messages.iter().all(|it| all.contains(&it.id)));
        Ok(found.filter(|_| finds_all))
    }
}
