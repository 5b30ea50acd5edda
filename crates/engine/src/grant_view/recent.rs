//! Which messages are younger than some age. A list on REST has no dates, so it is compared with a
//! search by date alone, which no query of the caller's can bend.

use std::collections::HashSet;
use std::rc::Rc;

use futures_util::TryStreamExt;
use gmail_roles_core::{MessageId, Result, Route};
use gmail_roles_mailbox::{Depth, Mailbox, Search, Sweep, View, likely_time, side_by_side};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

/// Mail can be in history before a search finds it.
const SECONDS_UNTIL_FOUND: i64 = 600;

pub(super) struct Recent {
    whole: Rc<Mailbox>,
    /// In epoch seconds.
    since: i64,
    /// With what it has found so far.
    sweep: Mutex<(Sweep, HashSet<MessageId>)>,
}

impl Recent {
    pub(super) fn new(whole: Rc<Mailbox>, age: SignedDuration) -> Self {
        let since = (Timestamp::now().as_second() - age.as_secs()).max(0);
        let sweep = Sweep::new(Search { query: format!("after:{since}"), ..Search::everything() });
        Self { whole, since, sweep: Mutex::new((sweep, HashSet::new())) }
    }

    /// What finds them in a query.
    pub(super) fn term(&self) -> String {
        format!("after:{}", self.since)
    }

    pub(super) fn holds(&self, internal_date: i64) -> bool {
        internal_date >= self.since * 1_000
    }

    pub(super) async fn among(&self, mut open: HashSet<&MessageId>) -> Result<HashSet<MessageId>> {
        let mut recent = HashSet::new();
        // On the MCP route a search has brought the dates along.
        if self.whole.route() == Route::Rest {
            let (sweep, found) = &mut *self.sweep.lock().await;
            loop {
                recent.extend(open.extract_if(|id| found.contains(*id)).cloned());
                if open.is_empty() {
                    break;
                }
                let Some(more) = sweep.next_round(&*self.whole).await? else { break };
                found.extend(more.into_iter().map(|it| it.id));
            }
            let just_now = Timestamp::now().as_second() - SECONDS_UNTIL_FOUND;
            open.retain(|id| likely_time(id).is_some_and(|time| time >= just_now));
        }
        let mut messages =
            side_by_side(open.into_iter().map(|id| self.whole.message(id, Depth::Labels)));
        while let Some(message) = messages.try_next().await? {
            recent.extend(message.filter(|it| self.holds(it.internal_date)).map(|it| it.id));
        }
        Ok(recent)
    }
}
