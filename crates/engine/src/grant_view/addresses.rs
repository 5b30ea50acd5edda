//! Judging threads by their addresses, for `--hide-address`.
//!
//! Gmail's search and a thread's headers can disagree on mail that an attacker has made for that. So
//! the kind of read chooses between them, and never the price: that depends on how much hidden mail
//! matches, which the attacker's mail would then give away by coming and going.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures_util::TryStreamExt;
use gmail_roles_core::grant::AddressPattern;
use gmail_roles_core::{Result, Route, ThreadId};
use gmail_roles_mailbox::{
    Depth, Mailbox, Message, RestOfThread, Search, Sweep, View, side_by_side,
};
use gmail_roles_mime::Part;
use tokio::sync::OnceCell;

/// As headers, and as the operators of a search.
const FIELDS: [&str; 4] = ["from", "to", "cc", "bcc"];
/// Keeps a query well inside what a URL can hold.
const PATTERNS_IN_A_SEARCH: usize = 10;

/// How a command has come by what is judged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// Bare ids, of which there can be very many.
    List,
    Message,
}

pub(super) struct AddressJudge {
    whole: Rc<Mailbox>,
    hidden: Vec<AddressPattern>,
    /// The threads that Gmail's search finds by the addresses.
    found: OnceCell<Result<HashSet<ThreadId>>>,
    /// Whether each thread that was fetched is hidden.
    by_headers: RefCell<HashMap<ThreadId, bool>>,
}

impl AddressJudge {
    pub(super) fn new(whole: Rc<Mailbox>, hidden: Vec<AddressPattern>) -> Self {
        Self { whole, hidden, found: OnceCell::new(), by_headers: RefCell::default() }
    }

    /// How much of a thread [`Self::learn`] needs.
    pub(super) fn depth(&self) -> Depth {
        if self.hidden.is_empty() { Depth::Labels } else { Depth::Headers }
    }

    /// Whether its own headers hide it. False for one that came without them.
    pub(super) fn hides(&self, message: &Message) -> bool {
        match message.payload.headers.is_empty() {
            _ if self.hidden.is_empty() => false,
            true => self.is_on(&Part::parse(head_of(&message.raw))),
            false => self.is_on(&message.payload),
        }
    }

    /// An entry that does not parse counts by each of its words.
    fn is_on(&self, message: &Part) -> bool {
        let is_hidden = |word: &str| {
            self.hidden.iter().any(|pattern| pattern.covers(word.trim_matches(['\'', '.'])))
        };
        let ends_a_word = |c: char| c.is_whitespace() || "<>()[],;:".contains(c);
        let mut addresses = FIELDS.iter().flat_map(|field| message.addresses(field));
        addresses.any(|address| address.email.replace('"', "").split(ends_a_word).any(is_hidden))
    }

    /// Takes a verdict from the messages that Gmail has just returned of a thread. One that it kept
    /// back could have a hidden address.
    pub(super) async fn learn(&self, id: &ThreadId, messages: &[Message]) -> Result<()> {
        if self.hidden.is_empty() {
            return Ok(());
        }
        let RestOfThread { drafts, withheld } = self.whole.rest_of_thread(id).await?;
        let is_hidden = withheld || messages.iter().chain(&drafts).any(|it| self.hides(it));
        // Gmail ignores letter case and leading zeros in the id that it is asked for.
        let id = messages.first().map_or(id, |first| &first.thread_id);
        self.by_headers.borrow_mut().insert(id.clone(), is_hidden);
        Ok(())
    }

    /// Those of the threads that are hidden.
    pub(super) async fn hidden_among<'t>(
        &self,
        mut threads: HashSet<&'t ThreadId>,
        source: Source,
    ) -> Result<HashSet<&'t ThreadId>> {
        if self.hidden.is_empty() || threads.is_empty() {
            return Ok(HashSet::new());
        }
        let by_headers = |thread: &ThreadId| self.by_headers.borrow().get(thread).copied();
        // The rows of a list follow it. On the MCP route a search brings its threads along.
        if self.whole.route() == Route::Rest && (source == Source::List || self.found.initialized())
        {
            let found =
                self.found.get_or_init(|| self.search()).await.as_ref().map_err(Clone::clone)?;
            threads.retain(|thread| {
                found.contains(thread)
                    || source == Source::Message && by_headers(thread) == Some(true)
            });
            return Ok(threads);
        }
        let gets = threads.iter().filter(|thread| by_headers(thread).is_none()).map(async |id| {
            self.learn(id, &self.whole.thread(id, Depth::Headers).await?.unwrap_or_default()).await
        });
        side_by_side(gets).try_collect::<()>().await?;
        threads.retain(|thread| by_headers(thread) != Some(false));
        Ok(threads)
    }

    async fn search(&self) -> Result<HashSet<ThreadId>> {
        let sweeps = self.hidden.chunks(PATTERNS_IN_A_SEARCH).map(async |some| {
            let terms =
                some.iter().flat_map(|it| FIELDS.map(|field| format!("{field}:{}", it.searched())));
            let query = format!("{{{}}}", terms.collect::<Vec<_>>().join(" "));
            let (mut sweep, mut threads) =
                (Sweep::new(Search { query, ..Search::everything() }), HashSet::new());
            while let Some(found) = sweep.next_round(&*self.whole).await? {
                threads.extend(found.into_iter().map(|it| it.thread_id));
            }
            Ok(threads)
        });
        side_by_side(sweeps).try_concat().await
    }
}

fn head_of(raw: &[u8]) -> &[u8] {
    let lines = raw.split_inclusive(|byte| *byte == b'\n');
    let length = lines.take_while(|line| !matches!(*line, b"\n" | b"\r\n")).map(<[u8]>::len).sum();
    &raw[..length]
}
