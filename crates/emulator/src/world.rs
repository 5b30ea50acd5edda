//! The state that the server and the library handle share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::tz::TimeZone;

use crate::api::{AttachmentIds, Uploads};
use crate::faults::{Faults, Holds};
use crate::limits::Limits;
use crate::log::Log;
use crate::mailbox::Mailbox;
use crate::mcp;
use crate::oauth::Authority;

pub(crate) struct World {
    /// The root URL, with its final slash.
    pub(crate) url: String,
    pub(crate) email: String,
    pub(crate) mailbox: Locked<Mailbox>,
    pub(crate) authority: Locked<Authority>,
    pub(crate) limits: Locked<Limits>,
    pub(crate) faults: Locked<Faults>,
    pub(crate) log: Locked<Log>,
    pub(crate) uploads: Locked<Uploads>,
    pub(crate) mcp: Locked<mcp::State>,
    pub(crate) holds: Holds,
    pub(crate) attachment_ids: AttachmentIds,
}

impl World {
    pub(crate) fn clear_faults(&self) {
        self.faults.lock().clear();
        self.holds.release();
    }

    pub(crate) fn clear_requests(&self) {
        self.log.lock().clear();
        self.limits.lock().reset_counters();
    }
}

/// A mutex that outlives a panic, so that one failed request does not end the server.
#[derive(Default)]
pub(crate) struct Locked<T>(Mutex<T>);

impl<T> Locked<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The time in milliseconds since the epoch.
pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// Google's days, for quota and for dates in a query.
pub(crate) fn pacific() -> TimeZone {
    TimeZone::posix("PST8PDT,M3.2.0,M11.1.0").unwrap_or(TimeZone::UTC)
}

/// Letters and digits for ids and for tokens, which guard nothing but made-up mail.
pub(crate) fn random_text(length: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(length).collect()
}
