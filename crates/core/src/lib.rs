//! The vocabulary of gmail-roles: roles, commands, plans, results and failures. No I/O.

mod address;
mod blob;
pub mod command;
mod failure;
pub mod grammar;
pub mod grant;
mod ids;
mod label;
pub mod plan;
mod refusal;
pub mod result;
mod role;
pub mod text;
mod time;
pub mod wire;
mod word;

pub use address::Address;
pub use blob::Blob;
pub use failure::{Exit, Failure, Limit, Result};
pub use ids::{DraftId, LabelId, MessageId, Name, ThreadId};
pub use label::{Label, label_key};
pub use role::{Action, Role};
pub use time::{Moment, Period, Seconds, whole_seconds};
pub use word::Word;
