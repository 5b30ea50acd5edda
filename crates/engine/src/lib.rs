//! The one path of a mail command: plan, check, debit, journal, commit.
//!
//! It names no action crate. Each executable hands it a table of [`Handlers`], and so holds the
//! code of those actions and no others.

mod flow;
mod guard;
mod handlers;
mod operation;
mod permit;
mod preview;

pub use flow::Engine;
pub use guard::{Guard, Unguarded};
pub use handlers::{Handlers, Reader, Sink, Writer};
pub use operation::Operation;
pub use permit::Permit;
pub use preview::preview;
