//! Dates, durations and waits as users type them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

const DAY: u64 = 86_400;
const LONGEST_PERIOD: u64 = 3_650 * DAY;
const UNITS: [(char, u64); 4] = [('s', 1), ('m', 60), ('h', 3_600), ('d', DAY)];

/// A point in time: RFC 3339, a date or local time in the user's zone, or a duration ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(pub Timestamp);

impl FromStr for Moment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let local = || {
            let civil = text.parse::<DateTime>().ok().or_else(|| year_first_date(text))?;
            TimeZone::system().to_timestamp(civil).ok()
        };
        let ago = || Timestamp::now().checked_sub(text.parse::<Period>().ok()?.duration()).ok();
        text.parse().ok().or_else(local).or_else(ago).map(Self).ok_or(
            "give a real date with the year first (2026-12-01), an RFC 3339 time, \
             or a duration ago (7d)",
        )
    }
}

/// `2026/12/1` is unambiguous; `01/12/2026` is not.
fn year_first_date(text: &str) -> Option<DateTime> {
    let [year, month, day] = text.split(['-', '/', '.']).collect::<Vec<_>>()[..] else {
        return None;
    };
    let date = Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()?;
    (year.len() == 4).then(|| date.into())
}

/// A whole number with `s`, `m`, `h` or `d`, from one second to ten years.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct Period(u64);

impl Period {
    pub const DAY: Self = Self(DAY);

    pub fn duration(self) -> SignedDuration {
        SignedDuration::from_secs(self.0.cast_signed())
    }
}

/// In its largest whole unit.
impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = UNITS.into_iter().rfind(|(_, seconds)| self.0.is_multiple_of(*seconds));
        let (unit, seconds) = unit.unwrap_or(UNITS[0]);
        write!(f, "{}{unit}", self.0 / seconds)
    }
}

impl TryFrom<u64> for Period {
    type Error = &'static str;

    fn try_from(seconds: u64) -> Result<Self, Self::Error> {
        let fits = (1..=LONGEST_PERIOD).contains(&seconds);
        fits.then_some(Self(seconds)).ok_or("a duration is between 1s and 3650d")
    }
}

impl FromStr for Period {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds = UNITS.into_iter().find_map(|(unit, seconds)| {
            Some(text.strip_suffix(unit)?.parse::<u64>().ok()?.saturating_mul(seconds))
        });
        seconds.ok_or("a duration is a whole number with s, m, h or d, such as 2h")?.try_into()
    }
}

/// A number of seconds to wait, up to a day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(f64);

impl Seconds {
    pub const DEFAULT_TIMEOUT: Self = Self(30.0);

    pub fn duration(self) -> Duration {
        Duration::from_secs_f64(self.0)
    }
}

const SECONDS_RULE: &str = "give a number of seconds from 0 to 86400";

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        (0.0..=86_400.0).contains(&seconds).then_some(Self(seconds.abs())).ok_or(SECONDS_RULE)
    }
}

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_suffix('s').unwrap_or(text).parse::<f64>().map_err(|_| SECONDS_RULE)?.try_into()
    }
}

/// RFC 3339 in UTC, to the second.
pub fn whole_seconds(time: Timestamp) -> String {
    format!("{time:.0}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_date_agree() {
        let clean: Moment = "2026-03-01".parse().unwrap();
        for spelling in ["2026/03/01", "2026/3/1", "2026.3.1", " 2026-03-01T00:00 "] {
            assert_eq!(spelling.parse(), Ok(clean), "{spelling}");
        }
    }

    #[test]
    fn ambiguous_and_unreal_dates_are_refused() {
        for text in ["01/02/2026", "1/2/26", "2026-02-30", "yesterday", "", "0d"] {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_duration_needs_a_whole_number_and_a_unit() {
        assert_eq!("2h".parse(), Ok(Period(7_200)));
        for text in ["2", "h", "1.5h", "-1h", "2w", "99999999999999999d"] {
            assert!(text.parse::<Period>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_wait_is_finite() {
        assert_eq!("0.5".parse::<Seconds>().unwrap().duration(), Duration::from_millis(500));
        for text in ["NaN", "inf", "-1", "1e9"] {
            assert!(text.parse::<Seconds>().is_err(), "{text}");
        }
    }
}
