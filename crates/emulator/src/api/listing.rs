//! Filters and pages, for every list method.

use serde_json::{Value, json};

use super::{Context, set_list};
use crate::errors;
use crate::faults::FaultKind;
use crate::mailbox::{Mailbox, Message};
use crate::search::Filter;
use crate::wire::Answer;

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 500;
/// What Gmail estimates whenever there is a further page.
const ESTIMATE_WITH_MORE: usize = 201;

pub(super) struct Page<T> {
    pub(super) items: Vec<T>,
    /// The position after which the next page starts.
    next: Option<u64>,
}

impl Context<'_> {
    pub(super) fn filter(&self, mailbox: &Mailbox) -> Answer<Filter> {
        let labels = self
            .call
            .params("labelIds")
            .map(|id| mailbox.labels.argument(id))
            .collect::<Answer<_>>()?;
        let spam_and_trash = self.flag("includeSpamTrash")?.unwrap_or(false);
        Filter::new(mailbox, self.call.param("q").unwrap_or_default(), labels, spam_and_trash)
    }

    /// A token is a position in the mailbox, and is not tied to a query.
    pub(super) fn page_token(&self) -> Answer<Option<u64>> {
        let token = self.call.param("pageToken").filter(|token| !token.is_empty());
        token
            .map(|token| token.parse().map_err(|_| errors::invalid("Invalid pageToken")))
            .transpose()
    }

    fn page_size(&self) -> Answer<usize> {
        let asked = match self.call.param("maxResults") {
            Some(text) => text
                .parse::<u32>()
                .map_err(|_| errors::mistyped("max_results", "TYPE_UINT32", text))?
                as usize,
            None => DEFAULT_PAGE,
        };
        if asked == 0 {
            return Err(errors::invalid("Invalid maxResults"));
        }
        Ok(asked.min(MAX_PAGE).min(self.effects.page_size.unwrap_or(MAX_PAGE)))
    }

    /// Takes a page from the items that follow the position `start`.
    pub(super) fn page<T>(
        &self,
        start: u64,
        mut items: impl Iterator<Item = T>,
        position: impl Fn(&T) -> u64,
    ) -> Answer<Page<T>> {
        let size = self.page_size()?;
        if self.effects.failure == Some(FaultKind::EmptyPage) {
            return Ok(Page { items: Vec::new(), next: Some(start) });
        }
        let taken: Vec<T> = items.by_ref().take(size).collect();
        let next = taken.last().filter(|_| items.next().is_some()).map(position);
        Ok(Page { items: taken, next })
    }

    /// A page of messages, newest first.
    pub(super) fn messages<'a>(
        &self,
        mailbox: &'a Mailbox,
        wanted: impl Fn(&Message) -> bool,
    ) -> Answer<Page<&'a Message>> {
        match self.page_token()?.unwrap_or(u64::MAX) {
            0 => Ok(Page { items: Vec::new(), next: Some(u64::MAX) }),
            start => self.page(
                start,
                mailbox.older_than(start).filter(|message| wanted(message)),
                |message| message.rank,
            ),
        }
    }
}

impl<T> Page<T> {
    pub(super) fn render(&self, key: &str, entry: impl Fn(&T) -> Value) -> Value {
        let mut reply = json!({});
        set_list(&mut reply, key, self.items.iter().map(entry));
        if let Some(next) = self.next {
            reply["nextPageToken"] = format!("{next:020}").into();
        }
        reply
    }

    /// With `resultSizeEstimate`, which is `on_last_page` only there.
    pub(super) fn render_estimated(
        &self,
        key: &str,
        on_last_page: usize,
        entry: impl Fn(&T) -> Value,
    ) -> Value {
        let mut reply = self.render(key, entry);
        reply["resultSizeEstimate"] = self.next.map_or(on_last_page, |_| ESTIMATE_WITH_MORE).into();
        reply
    }
}
