//! Latency, the quota window, MCP's day and the cap on calls in flight.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::civil::Date;

use crate::errors;
use crate::options::Options;
use crate::wire::Reply;
use crate::world::{now, pacific};

/// A budget of quota units, which is whole again at the start of each window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    pub units: u64,
    pub window: Duration,
}

impl Quota {
    /// Google gives a new project 6,000.
    pub fn per_minute(units: u64) -> Self {
        Self { units, window: Duration::from_secs(60) }
    }
}

#[derive(Default)]
pub(crate) struct Limits {
    pub(crate) latency: Duration,
    pub(crate) concurrency: Option<usize>,
    pub(crate) peak: usize,
    pub(crate) spent: u64,
    pub(crate) day: Day,
    quota: Option<Quota>,
    window: Option<Window>,
    in_flight: usize,
    refusals: u64,
}

/// The first window opens with the first call, so windows are not aligned to the clock.
struct Window {
    start: Instant,
    used: u64,
}

/// MCP's quota of requests, which is whole again at midnight Pacific time.
#[derive(Default)]
pub(crate) struct Day {
    /// Since the log was last cleared.
    pub(crate) spent: u64,
    limit: Option<u64>,
    used: u64,
    date: Date,
}

impl Day {
    pub(crate) fn set_limit(&mut self, limit: Option<u64>) {
        self.limit = limit;
        self.used = 0;
    }

    pub(crate) fn has_room(&mut self, requests: u64, at: Timestamp) -> bool {
        let date = pacific().to_datetime(at).date();
        if std::mem::replace(&mut self.date, date) != date {
            self.used = 0;
        }
        self.limit.is_none_or(|limit| self.used + requests <= limit)
    }

    pub(crate) fn charge(&mut self, requests: u64) {
        self.used += requests;
        self.spent += requests;
    }

    pub(crate) fn refund(&mut self, requests: u64) {
        self.used = self.used.saturating_sub(requests);
        self.spent = self.spent.saturating_sub(requests);
    }
}

/// Why a call is not let in.
pub(crate) enum Refused {
    Concurrent,
    Quota { units: u64, window_start: Option<i64> },
}

impl From<Refused> for Reply {
    fn from(refused: Refused) -> Self {
        match refused {
            Refused::Concurrent => errors::too_concurrent(),
            Refused::Quota { units, window_start } => errors::quota_exceeded(units, window_start),
        }
    }
}

impl Limits {
    pub(crate) fn new(options: &Options) -> Self {
        let Options { latency, concurrency, quota, .. } = *options;
        Self { latency, concurrency, quota, ..Self::default() }
    }

    pub(crate) fn set_quota(&mut self, quota: Option<Quota>) {
        self.quota = quota;
        self.window = None;
    }

    pub(crate) fn reset_counters(&mut self) {
        self.peak = self.in_flight;
        self.spent = 0;
        self.day.spent = 0;
    }

    /// Admits a call and charges it. A refused call costs nothing.
    pub(crate) fn enter(&mut self, units: u64) -> Result<(), Refused> {
        self.peak = self.peak.max(self.in_flight + 1);
        if self.concurrency.is_some_and(|cap| self.in_flight >= cap) {
            return Err(Refused::Concurrent);
        }
        self.charge(units)?;
        self.spent += units;
        self.in_flight += 1;
        Ok(())
    }

    pub(crate) fn leave(&mut self) {
        self.in_flight = self.in_flight.saturating_sub(1);
    }

    fn charge(&mut self, units: u64) -> Result<(), Refused> {
        let Some(quota) = self.quota else { return Ok(()) };
        let window = self.window.get_or_insert_with(|| Window { start: Instant::now(), used: 0 });
        let passed = window.start.elapsed().as_nanos() / quota.window.as_nanos().max(1);
        if passed > 0 {
            let start = window.start + quota.window * u32::try_from(passed).unwrap_or(u32::MAX);
            *window = Window { start, used: 0 };
        }
        if window.used + units <= quota.units {
            window.used += units;
            return Ok(());
        }
        // Google names the window's start in about a third of its refusals.
        self.refusals += 1;
        let start = (now() - window.start.elapsed().as_millis() as i64) / 1000;
        let window_start = self.refusals.is_multiple_of(3).then_some(start);
        Err(Refused::Quota { units: quota.units, window_start })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_starts_anew_at_midnight_pacific_time() {
        for (before, midnight) in [
            ("2027-01-15T07:59:59Z", "2027-01-15T08:00:00Z"),
            ("2027-07-15T06:59:59Z", "2027-07-15T07:00:00Z"),
        ] {
            let [before, midnight]: [Timestamp; 2] =
                [before, midnight].map(|it| it.parse().unwrap());
            let mut day = Day::default();
            day.set_limit(Some(10));
            assert!(day.has_room(10, before - Duration::from_secs(23 * 3600)));
            day.charge(10);
            assert!(!day.has_room(1, before));
            assert!(day.has_room(10, midnight) && !day.has_room(11, midnight));
            assert_eq!(day.spent, 10);
        }
    }
}
