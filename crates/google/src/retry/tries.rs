//! How long one call waits after each setback, and when it gives up.

use std::time::{Duration, Instant};

use gmail_roles_core::{Failure, Result};

const MAX_TRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const QUOTA_WINDOW: Duration = Duration::from_secs(60);
/// Long enough to have seen the next window begin.
const PATIENCE: Duration = Duration::from_secs(65);
/// For a request that always loses the race for quota to other processes.
const LONGEST_STARVATION: Duration = Duration::from_secs(600);

/// What one call has met so far.
#[derive(Default)]
pub(crate) struct Tries {
    pub(crate) refreshed: bool,
    pub(crate) maybe_done: bool,
    /// Whether it was refused for quota, or held back because another call was.
    pub(crate) out_of_quota: bool,
    broken: u32,
    crowded: u32,
    /// Not the time that has passed, which may hold several windows of waiting for quota.
    waited_for_room: Duration,
    starved_since: Option<Instant>,
}

impl Tries {
    pub(crate) fn wait_after(&mut self, failure: Failure) -> Result<Duration> {
        self.broken += 1;
        let backoff = FIRST_BACKOFF * (1 << (self.broken - 1));
        if self.broken < MAX_TRIES { Ok(backoff + jitter(backoff)) } else { Err(failure) }
    }

    pub(crate) fn wait_for_room(&mut self, named: Option<Duration>) -> Result<Duration> {
        if self.waited_for_room > QUOTA_WINDOW || named.is_some_and(|wait| wait > QUOTA_WINDOW) {
            return Err(rate_limited(named.unwrap_or(QUOTA_WINDOW)));
        }
        let backoff = Duration::from_millis(40) * (1 << self.crowded.min(6));
        self.crowded += 1;
        let wait = named.unwrap_or_default().max(backoff) + jitter(backoff);
        self.waited_for_room += wait;
        Ok(wait)
    }

    /// The owner's calls get through, so this is no shortage, and only starving ends it.
    pub(crate) fn wait_for_owner(&mut self) -> Result<Duration> {
        self.wait_for_quota(Some(Duration::ZERO)).map(|_| FIRST_BACKOFF + jitter(FIRST_BACKOFF))
    }

    /// `shortage` is how long the whole account has been refused, where that could be shared.
    pub(crate) fn wait_for_quota(&mut self, shortage: Option<Duration>) -> Result<Duration> {
        self.out_of_quota = true;
        let waited = self.starved_since.get_or_insert_with(Instant::now).elapsed();
        match shortage {
            _ if shortage.unwrap_or(waited) > PATIENCE || waited > LONGEST_STARVATION => {
                Err(rate_limited(QUOTA_WINDOW))
            }
            Some(_) => Ok(Duration::ZERO),
            None => Ok(Duration::from_secs(1) + jitter(Duration::from_secs(1))),
        }
    }
}

/// For a call whose MCP host would give up first.
pub(crate) fn out_of_time(wait: Duration) -> Failure {
    rate_limited(wait.max(QUOTA_WINDOW))
}

fn rate_limited(wait: Duration) -> Failure {
    let seconds = wait.as_secs().saturating_add(u64::from(wait.subsec_nanos() > 0));
    Failure::rate_limited(
        seconds,
        format!(
            "Gmail is rate limiting this mailbox for longer than this call can wait. Try again in {seconds} seconds."
        ),
    )
}

pub(crate) fn jitter(up_to: Duration) -> Duration {
    up_to.mul_f64(fastrand::f64())
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::Exit;

    use super::*;

    #[test]
    fn three_tries_wait_under_five_seconds_in_all() {
        let mut tries = Tries::default();
        let waits: Vec<_> =
            std::iter::from_fn(|| tries.wait_after(Failure::unavailable("")).ok()).collect();
        assert_eq!(waits.len(), 2);
        assert!(waits.iter().sum::<Duration>() < Duration::from_secs(5));
    }

    #[test]
    fn a_crowded_mailbox_is_given_a_quota_window() {
        let mut tries = Tries::default();
        let waited: Duration = std::iter::from_fn(|| tries.wait_for_room(None).ok()).sum();
        assert!((QUOTA_WINDOW..QUOTA_WINDOW + Duration::from_secs(6)).contains(&waited));
        assert_eq!(tries.wait_for_room(None).unwrap_err().exit, Exit::RateLimited);
    }

    #[test]
    fn a_long_wait_for_quota_leaves_the_patience_for_room_whole() {
        let starved_since = Instant::now().checked_sub(2 * PATIENCE);
        let mut tries = Tries { starved_since, ..Tries::default() };
        assert!(tries.wait_for_quota(Some(Duration::from_secs(59))).is_ok());
        assert!(tries.wait_for_room(None).is_ok());
        assert!(tries.wait_for_quota(Some(2 * PATIENCE)).is_err());
    }
}
