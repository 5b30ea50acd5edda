//! Requests, approval, and what agents may say to each other.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod approvers;
mod limits;
mod office;
mod once;
mod plans;
mod remedies;
mod review;
mod rights;
mod staleness;
mod tasks;
