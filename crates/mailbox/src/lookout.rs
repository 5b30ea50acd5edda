//! When to look for new mail on the MCP route, which has no history, and when to search for it. All of
//! it travels in a cursor. Times are epoch milliseconds.

use gmail_roles_core::MessageId;

use crate::Message;

/// Starts the cursor, and is its version.
const MARK: &str = "a1";
/// Stands for the digest of the counts until the first search is made.
const UNSTARTED: &str = "unstarted";
const MINUTE: i64 = 60_000;
/// Counts can cancel out. These searches cost 960 of the day's requests.
const SEARCH_AT_LEAST_EVERY: i64 = 15 * MINUTE;
/// Looks come ever more seldom while nothing arrives, until they cost 480 a day.
const LOOKS_APART: (i64, i64) = (2_000, 3 * MINUTE);
/// Mail can turn up in searches later than its date, so each one reaches back this far.
const OVERLAP: i64 = 20 * MINUTE;

#[derive(Debug, PartialEq)]
pub struct Lookout {
    /// Mail from before this is not new.
    floor: i64,
    quiet_since: i64,
    looked: i64,
    searched: i64,
    activity: String,
    /// The mail since the floor that is not new, with its time.
    reported: Vec<(MessageId, i64)>,
}

impl Lookout {
    pub fn new(now: i64, activity: String) -> Self {
        Self {
            floor: now,
            quiet_since: now,
            looked: now,
            searched: now,
            activity,
            reported: Vec::new(),
        }
    }

    /// It reaches back, so that mail which turns up late is not lost. What is there already must
    /// then be given to [`Self::start`].
    pub fn unstarted(now: i64) -> Self {
        Self { floor: (now - OVERLAP).max(0), ..Self::new(now, UNSTARTED.to_owned()) }
    }

    pub fn has_started(&self) -> bool {
        self.activity != UNSTARTED
    }

    pub fn parse(cursor: &str) -> Option<Self> {
        let mut parts = cursor.split('.');
        parts.next().filter(|mark| *mark == MARK)?;
        let mut time = || parts.next()?.parse().ok().filter(|time| (0..1 << 50).contains(time));
        let (floor, quiet_since, looked, searched) = (time()?, time()?, time()?, time()?);
        let activity = parts.next()?.to_owned();
        let entry = |entry: &str| {
            entry.split_once(':').and_then(|(id, time)| id.parse().ok().zip(time.parse().ok()))
        };
        let reported = parts.map(entry).collect::<Option<_>>()?;
        Some(Self { floor, quiet_since, looked, searched, activity, reported })
    }

    pub fn cursor(&self) -> String {
        let Self { floor, quiet_since, looked, searched, activity, reported } = self;
        let start = format!("{MARK}.{floor}.{quiet_since}.{looked}.{searched}.{activity}");
        reported.iter().fold(start, |cursor, (id, time)| format!("{cursor}.{id}:{time}"))
    }

    pub fn floor(&self) -> i64 {
        self.floor
    }

    /// How long the next look can wait. A clock that was set back adds nothing to that.
    pub fn until_due(&self, now: i64) -> u64 {
        let pause = (self.looked - self.quiet_since).clamp(LOOKS_APART.0, LOOKS_APART.1);
        let due = (self.looked + pause).min(self.searched + SEARCH_AT_LEAST_EVERY);
        if now < self.looked { 0 } else { (due - now).max(0).unsigned_abs() }
    }

    /// Notes a look at the counts.
    pub fn needs_search(&mut self, now: i64, activity: String) -> bool {
        self.looked = now;
        let has_changed = std::mem::replace(&mut self.activity, activity) != self.activity;
        has_changed || !(0..SEARCH_AT_LEAST_EVERY).contains(&(now - self.searched))
    }

    /// Notes the first search. If mail has come since the watch was made, the next look searches again.
    pub fn start(&mut self, activity: String, found: Vec<Message>) {
        let started = self.searched;
        let (new, old): (Vec<_>, _) = found.into_iter().partition(|it| is_since(it, started));
        self.activity = if new.is_empty() { activity } else { String::new() };
        self.take_in(started, old);
    }

    /// Notes a search that began at `now`, and returns what is new in it.
    pub fn take_in(&mut self, now: i64, mut found: Vec<Message>) -> Vec<Message> {
        found.retain(|message| is_since(message, self.floor));
        (self.searched, self.floor) = (now, self.floor.max(now - OVERLAP));
        found.retain(|message| !self.reported.iter().any(|(id, _)| *id == message.id));
        self.reported.extend(found.iter().map(|it| (it.id.clone(), it.internal_date)));
        self.reported.retain(|(_, time)| time.saturating_add(1_000) > self.floor);
        if !found.is_empty() {
            self.quiet_since = now;
        }
        found
    }
}

/// Google may give a date only to the second. Mail of the floor's own second then counts as new,
/// since losing it would be worse than reporting one that came just before.
fn is_since(message: &Message, floor: i64) -> bool {
    let date = message.internal_date;
    date >= floor || date == floor - floor % 1_000
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: i64 = 24 * 60 * MINUTE;

    #[test]
    fn a_quiet_day_costs_under_1500_requests_and_has_a_search_every_quarter_of_an_hour() {
        let (mut watch, mut now) = (Lookout::new(0, "same".into()), 0);
        let (mut requests, mut last_search) = (11, 0);
        while now < DAY {
            now += i64::try_from(watch.until_due(now)).unwrap();
            requests += 1;
            if watch.needs_search(now, "same".into()) {
                assert!(now - last_search <= SEARCH_AT_LEAST_EVERY);
                (requests, last_search) = (requests + 10, now);
                watch.take_in(now, Vec::new());
            }
            watch = Lookout::parse(&watch.cursor()).unwrap();
        }
        assert!((1_400..=1_500).contains(&requests), "{requests}");
    }

    #[test]
    fn a_clock_that_was_set_back_does_not_stop_the_looks() {
        let mut watch = Lookout::new(DAY, "same".into());
        assert_eq!(watch.until_due(0), 0);
        assert!(watch.needs_search(0, "same".into()));
    }
}
