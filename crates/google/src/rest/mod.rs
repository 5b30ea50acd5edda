//! Transport to Gmail: retries, pacing, and errors sorted by Gmail's reason.
//!
//! There is no generic request. Reads are the closed set [`Read`]; a write is a typed call of
//! google-gmail1 that an action crate brings along, so an executable holds only its own.

mod client;
mod history;
mod model;
mod pace;
pub mod price;
mod read;
mod setback;
mod stop;
mod throttle;
mod tries;
mod write;

pub use client::{CallError, Gmail, Link, Repeat, Watch};
pub use google_gmail1::api;
pub use history::{Event, HistoryPage};
pub use model::{
    DraftPage, DraftRef, IdPage, LabelList, LabelTotals, Message, MessageRef, Profile, SendAs,
    SendAsList, Thread, WithMessage,
};
pub use read::{Depth, PAGE_SIZE, Read, Search};
pub use stop::Stop;
pub use write::{Hub, HubResult, ME, Recorder, Write, holds_upload_boundary};

pub use crate::upload;
