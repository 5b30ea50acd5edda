//! Points in time, as written in the input. No clock is read.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};

use crate::json::Json;
use crate::refusal::Result;
use crate::text::quoted;

const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// Seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(i64);

impl Time {
    /// The start of a grant whose format gives none: 2026-01-01T00:00:00Z.
    pub(crate) const ASSUMED_START: Self = Self(1_767_225_600);

    pub(crate) fn read(json: Json<'_>) -> Result<Self> {
        let text = json.string()?;
        Self::parse(&text).ok_or_else(|| {
            let found = quoted(&text);
            json.refuse(format!("expected a real time as YYYY-MM-DDTHH:MM:SSZ, found {found}"))
        })
    }

    pub(crate) fn read_unix(json: Json<'_>) -> Result<Self> {
        let seconds = json.number()?.to_string().parse();
        seconds.map(Self).map_err(|_| json.refuse("expected whole seconds since 1970"))
    }

    pub(crate) fn seconds_from(self, other: Self) -> u64 {
        self.0.abs_diff(other.0)
    }

    fn parse(text: &str) -> Option<Self> {
        let civil: DateTime = text.strip_suffix('Z')?.parse().ok()?;
        let time = Self(civil.duration_since(EPOCH).as_secs());
        // Only the one spelling survives the round trip: no fraction, offset or leap second.
        (civil.year() > 0 && time.to_string() == text).then_some(time)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match EPOCH.checked_add(SignedDuration::from_secs(self.0)) {
            Ok(civil) => write!(f, "{civil}Z"),
            Err(_) => write!(f, "{} seconds after 1970", self.0),
        }
    }
}
