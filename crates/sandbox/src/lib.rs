//! Runs a sub-agent so that the broker's socket is its only way to the mailbox.
//!
//! [`Confinement::prepare`] looks at the machine (`survey`, `installation`, `git`), decides what to
//! mount (`layout`) and tries it out (`bubblewrap`). [`Prepared::run`] starts the command and
//! passes signals on to it (`signals`, `processes`). [`Proxy`] can be its only way to the network.

mod bubblewrap;
mod confinement;
mod git;
mod installation;
mod layout;
mod paths;
mod placeholder;
mod processes;
mod proxy;
mod signals;
mod survey;
mod unconfined;

pub use bubblewrap::start_if_inside;
pub use confinement::{Confinement, Network, Prepared};
pub use proxy::{Destination, Proxy};
