//! What each call costs in quota units, for Cloud projects made since May 2026.

use super::requests::Read;
use crate::{Depth, IN_FLIGHT};

/// What one user may spend in a minute.
pub const UNITS_PER_MINUTE: u32 = 6_000;

pub const ID_PAGE: u32 = 5;
pub const MESSAGE: u32 = 20;
pub const THREAD: u32 = 40;

/// What a wait for Gmail is worth when we choose between ways of reading: the quota of 300 ms.
pub const ROUND_TRIP: usize = 30;

/// What these calls cost side by side, with their waits.
pub fn with_waits(calls: usize, units_each: u32) -> usize {
    calls * units_each as usize + calls.div_ceil(IN_FLIGHT) * ROUND_TRIP
}

pub const RELABEL_ONE: u32 = 5;
pub const BULK_WRITE: u32 = 50;
pub const LABEL_WRITE: u32 = 5;
pub const DRAFT_WRITE: u32 = 10;
pub const DRAFT_REPLACE: u32 = 15;
pub const SEND: u32 = 100;

pub(super) fn of(read: &Read<'_>) -> u32 {
    let surcharge = |depth| if depth >= Depth::Full { 3 } else { 1 };
    match *read {
        Read::Profile | Read::Labels | Read::Label(_) | Read::SendAs => 1,
        Read::History { .. } => 2,
        Read::Ids { search, .. } if search.threads => 2 * ID_PAGE,
        Read::Ids { .. } | Read::Drafts { .. } => ID_PAGE,
        Read::Attachment { .. } => MESSAGE,
        Read::Message(_, depth) | Read::Draft(_, depth) => MESSAGE * surcharge(depth),
        Read::Thread(_, depth) => THREAD * surcharge(depth),
    }
}
