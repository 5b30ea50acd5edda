//! What a watch has done, as it goes and in its result.

use std::cell::RefCell;
use std::io::Write;

use gmail_roles_core::result::{Fate, Reply, Settled, Taken};
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, MessageId, Result};
use serde::{Deserialize, Serialize};

use crate::args::NAME;

#[derive(Default, Serialize, Deserialize)]
struct Counts {
    done: usize,
    skipped: usize,
    /// Runs, of which a message can have three.
    failed: usize,
    postponed: usize,
    given_up: Vec<MessageId>,
    waiting: usize,
}

pub(super) struct Tally {
    tells: bool,
    counts: RefCell<Counts>,
    /// What keeps it from working just now.
    trouble: RefCell<Option<String>>,
}

impl Tally {
    pub(super) fn new(tells: bool) -> Self {
        Self { tells, counts: RefCell::default(), trouble: RefCell::default() }
    }

    fn tell(&self, line: &str) {
        if self.tells {
            // It works whether or not anybody reads this.
            let _ = writeln!(std::io::stderr(), "{NAME}: {}", printable(line));
        }
    }

    /// Once, however long it lasts.
    pub(super) fn note_trouble(&self, what: &str) {
        if self.trouble.replace(Some(what.to_owned())).is_none_or(|before| before != what) {
            self.tell(&format!("Waiting. {what}"));
        }
    }

    pub(super) fn note_taken(&self, taken: &Taken) {
        taken.settled.iter().for_each(|settled| self.note_settled(settled));
        match taken.held_back.as_ref().filter(|_| taken.waiting > 0) {
            Some(why) => self.note_trouble(why),
            None => drop(self.trouble.take()),
        }
        let counts = &mut *self.counts.borrow_mut();
        (counts.skipped, counts.waiting) = (counts.skipped + taken.skipped, taken.waiting);
    }

    pub(super) fn note_settled(&self, Settled { message, fate }: &Settled) {
        let counts = &mut *self.counts.borrow_mut();
        let (count, words) = match fate {
            Fate::Done => (&mut counts.done, "is done"),
            Fate::TriedAgain => (&mut counts.failed, "failed, and will be tried again"),
            Fate::Postponed => (&mut counts.postponed, "is postponed"),
            Fate::GivenUp => (&mut counts.failed, "failed, and is given up"),
        };
        *count += 1;
        counts.given_up.extend((*fate == Fate::GivenUp).then(|| message.clone()));
        self.tell(&format!("Message {message} {words}."));
    }

    pub(super) fn has_fallen_short(&self) -> bool {
        let Counts { failed, postponed, .. } = *self.counts.borrow();
        failed + postponed > 0 || self.trouble.borrow().is_some()
    }

    pub(super) fn result(&self, is_partial: bool) -> Reply {
        let why = self
            .trouble
            .take()
            .unwrap_or("`gmail-roles log --command watch` has each run.".to_owned());
        let shortfall = Failure::partial("Some runs failed, or were postponed.").and(&why);
        Reply { shortfall: is_partial.then_some(shortfall), ..Reply::of(&*self.counts.borrow()) }
    }
}

pub(crate) fn in_words(result: &Reply) -> Result<String> {
    let Counts { done, skipped, given_up, waiting, .. } = result.parse()?;
    Ok(format!("Done {done}, skipped {skipped}, given up {}, waiting {waiting}.\n", given_up.len()))
}
