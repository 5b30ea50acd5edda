//! Agents that run for months: the policy file, rates, the log, and what the owner does about them.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code, reason = "the suite of grants uses the rest")]
#[path = "../grants/office.rs"]
mod office;

mod applying;
mod clock;
mod console;
mod forgetting;
mod forms;
mod guide;
mod log;
mod month;
mod overseeing;
mod policy_file;
mod rates;
mod runs;
mod service;
mod setting;
mod tasks;
mod updating;
mod upgrade;
