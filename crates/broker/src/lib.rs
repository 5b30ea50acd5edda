//! The broker. It alone reads credentials; an agent holds a handle, and every call is checked
//! against the grant behind it. It runs the handlers of the role executables, through a narrower
//! view and a check of each plan.

mod agents;
mod asking;
mod broker;
mod calls;
mod checker;
mod grant;
mod granting;
mod ledger;
mod mail;
mod narrow;
mod server;

pub use ledger::lineage;
pub use server::{Server, owner_secret, socket_path};
