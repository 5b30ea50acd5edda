//! Grants, through the real broker and executables.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod bad_requests;
mod budgets;
mod commands;
#[cfg(target_os = "linux")]
mod confined;
mod crashes;
mod ending;
mod journal;
mod labels;
mod large;
mod ledger;
mod narrowing;
mod office;
mod properties;
mod recipients;
mod serving;
mod visibility;
mod wire;
