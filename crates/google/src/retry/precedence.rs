//! When quota is short, the owner goes first: agents must not starve the undo of their own work.
//! The owner's command leaves a claim that all others read before each request.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use gmail_roles_storage::{OrLog, open_private, remove_if_there};

/// Longer than the longest pause. So a command that was killed, or waits for a person, holds up nobody.
const CLAIM_LASTS: Duration = Duration::from_secs(5);

/// One command's rank. The claim is an empty file, and its time is all that it says.
pub(crate) struct Precedence {
    path: PathBuf,
    goes_first: Cell<bool>,
    has_claimed: Cell<bool>,
}

impl Precedence {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, goes_first: Cell::new(false), has_claimed: Cell::new(false) }
    }

    pub(crate) fn go_first(&self) {
        self.goes_first.set(true);
    }

    pub(crate) fn goes_first(&self) -> bool {
        self.goes_first.get()
    }

    /// Whether a request must give way. `is_short` says that this command has had to wait for quota.
    pub(crate) fn gives_way(&self, is_short: bool) -> bool {
        if !self.goes_first.get() {
            let claimed = std::fs::metadata(&self.path).and_then(|it| it.modified());
            return claimed.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < CLAIM_LASTS));
        }
        if is_short || self.has_claimed.get() {
            self.has_claimed.set(true);
            let claimed =
                open_private(&self.path).and_then(|it| it.set_modified(SystemTime::now()));
            claimed.or_log("claim the quota for the owner");
        }
        false
    }
}

impl Drop for Precedence {
    fn drop(&mut self) {
        if self.has_claimed.get() {
            remove_if_there(&self.path).or_log("give up the owner's claim to the quota");
        }
    }
}
