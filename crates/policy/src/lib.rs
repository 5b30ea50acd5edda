//! What a grant may do, see and spend, and how a child narrows it. No I/O: whatever a judgement
//! needs to know of the mailbox or the ledger comes in as [`Facts`].

#![deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
#![warn(missing_docs)]

mod budget;
mod changes;
mod facts;
mod grant;
mod graph;
mod guarded_labels;
mod limit;
mod limits;
mod narrowing;
mod needs;
mod policy;
#[cfg(test)]
mod properties;
mod rate;
mod rights;
mod sender_name;
mod spending;
#[cfg(test)]
mod testing;
mod visibility;

pub use budget::{Budget, Budgets, Cost, cost};
pub use changes::changes;
pub use facts::{Fact, Facts, Objection};
pub use grant::{Grant, GrantState, Run};
pub use graph::{GraphMember, graph};
pub use guarded_labels::{LabelUse, UseKind};
pub use limit::Asked;
pub use limits::Policy;
pub use narrowing::{Terms, narrow};
pub use needs::narrowest_credential;
pub use rate::{Rate, Window};
pub use rights::{HeldRight, Right};
pub use visibility::{ShownLabel, ThreadRule, Visibility, lies_under};
