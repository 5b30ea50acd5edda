//! Slowing down together. Quota is shared by all of a user's processes and roles, so the first to
//! be refused leaves a note that the others read before each request. Without a note nothing
//! waits, since we cannot know which quota the user has.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use gmail_roles_storage::{OrLog, open_private, remove_if_there};
use jiff::Timestamp;

const FORMAT_VERSION: i64 = 1;
const SHORTEST_PAUSE_MS: i64 = 250;
const LONGEST_PAUSE_MS: i64 = 3_000;
/// A note whose pause ended longer ago than this belongs to an earlier shortage.
const SHORTAGE_GAP_MS: i64 = 10_000;

pub(crate) struct Pace(pub(crate) PathBuf);

/// Epoch milliseconds.
struct Note {
    refused_since: i64,
    wait_until: i64,
}

impl Pace {
    /// How long to hold back now.
    pub(crate) fn pause(&self) -> Option<Duration> {
        let left = self.read()?.wait_until.saturating_sub(Timestamp::now().as_millisecond());
        // A longer pause comes from a damaged note or a clock that was set back.
        (1..=LONGEST_PAUSE_MS).contains(&left).then(|| milliseconds(left))
    }

    /// Notes a refusal. Returns for how long the account has had nothing but refusals.
    pub(crate) fn refused(&self) -> Option<Duration> {
        let now = Timestamp::now().as_millisecond();
        let ongoing =
            self.read().filter(|note| now.abs_diff(note.wait_until) < SHORTAGE_GAP_MS as u64);
        let since = ongoing.map_or(now, |note| note.refused_since.clamp(0, now));
        let until = now + ((now - since) / 2).clamp(SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
        // Fixed width, so one write replaces the whole note.
        let note = format!("{FORMAT_VERSION} {since:020} {until:020}\n");
        let written = open_private(&self.0).and_then(|mut file| file.write_all(note.as_bytes()));
        written.or_log("leave the note to slow down")?;
        Some(milliseconds(now - since))
    }

    /// A request that had to wait went through: a new window has begun.
    pub(crate) fn relieved(&self) {
        remove_if_there(&self.0).or_log("remove the note to slow down");
    }

    fn read(&self) -> Option<Note> {
        let text = std::fs::read_to_string(&self.0).ok()?;
        let mut numbers = text.split_whitespace().map_while(|word| word.parse().ok());
        numbers.next().filter(|version| *version == FORMAT_VERSION)?;
        Some(Note { refused_since: numbers.next()?, wait_until: numbers.next()? })
    }
}

fn milliseconds(count: i64) -> Duration {
    Duration::from_millis(count.unsigned_abs())
}
