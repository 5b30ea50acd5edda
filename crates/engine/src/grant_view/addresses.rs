//! `--hide-address`: whether a message has a hidden address, and which threads Gmail finds by them.

use std::cell::RefCell;
use std::collections::HashSet;

use futures_util::future::try_join_all;
use gmail_roles_core::grant::AddressPattern;
use gmail_roles_core::{Result, ThreadId};
use gmail_roles_google::rest::price;
use gmail_roles_mailbox::{Depth, Message, Search, Sweep, View};
use gmail_roles_mime::Part;
use gmail_roles_policy::Visibility;

/// As headers, and as the operators of a search.
const FIELDS: [&str; 4] = ["from", "to", "cc", "bcc"];
/// Keeps a query well inside what a URL can hold.
const PATTERNS_IN_A_SEARCH: usize = 10;

/// How much of a thread it takes to judge it.
pub(super) fn depth_to_judge(visibility: &Visibility) -> Depth {
    if visibility.hidden_addresses.is_empty() { Depth::Labels } else { Depth::Headers }
}

/// False for a message that came without headers.
pub(super) fn has_hidden_address(message: &Message, visibility: &Visibility) -> bool {
    let hidden = &visibility.hidden_addresses;
    match message.payload.headers.is_empty() {
        _ if hidden.is_empty() => false,
        true => is_on(&Part::parse(head_of(&message.raw)), hidden),
        false => is_on(&message.payload, hidden),
    }
}

fn head_of(raw: &[u8]) -> &[u8] {
    let lines = raw.split_inclusive(|byte| *byte == b'\n');
    let length = lines.take_while(|line| !matches!(*line, b"\n" | b"\r\n")).map(<[u8]>::len).sum();
    &raw[..length]
}

/// Any word of the headers counts, so that one which does not parse still hides its mail.
fn is_on(message: &Part, hidden: &[AddressPattern]) -> bool {
    let is_hidden = |address: &str| {
        let address = address.trim_matches(['\'', '.']);
        address.contains('@') && hidden.iter().any(|pattern| pattern.covers(address))
    };
    let ends_a_word = |c: char| c.is_whitespace() || "<>()[],;:\"".contains(c);
    FIELDS.iter().any(|field| {
        let mut headers = message.headers.iter().filter(|it| it.name.eq_ignore_ascii_case(field));
        headers.any(|header| header.value.split(ends_a_word).any(is_hidden))
            || message.addresses(field).iter().any(|address| is_hidden(&address.email))
    })
}

/// The threads with a hidden address, as far as the searches for them have been read.
pub(super) struct AddressScan {
    sweeps: Vec<Sweep>,
    threads: HashSet<ThreadId>,
}

impl AddressScan {
    pub(super) fn new(hidden: &[AddressPattern]) -> Self {
        let sweep = |some: &[AddressPattern]| {
            let terms =
                some.iter().flat_map(|it| FIELDS.map(|field| format!("{field}:{}", it.searched())));
            let query = format!("{{{}}}", terms.collect::<Vec<_>>().join(" "));
            Sweep::new(Search { query, ..Search::everything() })
        };
        Self {
            sweeps: hidden.chunks(PATTERNS_IN_A_SEARCH).map(sweep).collect(),
            threads: HashSet::new(),
        }
    }

    /// `None` while the searches have not been read far enough to tell.
    pub(super) fn finds(&self, thread: &ThreadId) -> Option<bool> {
        let found = self.threads.contains(thread);
        (found || self.sweeps.iter().all(Sweep::is_complete)).then_some(found)
    }

    /// Reads one more round and returns its price. `None` if there is none, or it is too dear.
    pub(super) async fn advance(
        &mut self,
        whole: &dyn View,
        budget: usize,
    ) -> Result<Option<usize>> {
        let spent = |sweeps: &[Sweep]| sweeps.iter().map(Sweep::spent).sum::<usize>();
        let before = spent(&self.sweeps);
        let open: Vec<_> = self.sweeps.iter_mut().filter(|sweep| !sweep.is_complete()).collect();
        if open.is_empty() || price::with_waits(open.len(), price::ID_PAGE) > budget {
            return Ok(None);
        }
        // Each is noted at once, since another may fail after this one is complete.
        let threads = &RefCell::new(&mut self.threads);
        let read = async |sweep: &mut Sweep| {
            let found = sweep.next_round(whole).await?;
            threads.borrow_mut().extend(found.into_iter().flatten().map(|it| it.thread_id));
            Result::<()>::Ok(())
        };
        try_join_all(open.into_iter().map(read)).await?;
        Ok(Some(spent(&self.sweeps) - before))
    }
}
