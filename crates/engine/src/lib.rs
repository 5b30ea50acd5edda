//! The gate. A [`Session`] is the only door to a mailbox: it is opened for a [`Principal`], and alone
//! gives a handler its view, its [`Output`] and its [`Permit`].
//!
//! It names no action crate. Each executable hands it a table of [`Handlers`], and so holds the
//! code of those actions and no others.

#![deny(clippy::let_underscore_must_use, clippy::unused_result_ok)]
#![deny(clippy::wildcard_enum_match_arm)]

mod approval;
mod attempt;
mod authorship;
pub mod bulk;
mod check;
pub mod compose;
mod forms;
mod gate;
mod grant_view;
mod granting;
mod handlers;
mod known;
mod log;
mod operation;
mod origin;
mod output;
mod permit;
mod preview;
mod principal;
mod route;
mod session;
mod undo;
mod watching;

pub use approval::{Approval, Approved, SealedProposal};
pub use attempt::attempt;
pub use forms::{HeldUp, ReadingTool};
pub use gate::{Gate, Purpose};
pub use granting::NamedLabels;
pub use handlers::{Handlers, Reader, Writer};
pub use output::{Discard, Output, Sink};
pub use permit::{McpPermit, Permit, RestPermit, RoutePermit};
pub use principal::{GrantStore, HeldGrant, Principal, Receipt};
pub use session::{KeyUse, Session};
pub use watching::{Arrivals, Sighting, WatchPlace, Watcher};
