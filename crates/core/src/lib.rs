//! The vocabulary of gmail-roles: roles, commands, plans, results and failures. No I/O.

mod address;
mod blob;
mod failure;
mod ids;
mod role;
pub mod text;

pub use address::Address;
pub use blob::Blob;
pub use failure::{Exit, Failure, Limit, Result};
pub use ids::{DraftId, LabelId, MessageId, Name, ThreadId};
pub use role::{Action, Role};
