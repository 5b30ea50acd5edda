//! The limits that leave an agent nothing to leak, or nobody to leak it to.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code, reason = "the suite of grants uses the rest")]
#[path = "../grants/office.rs"]
mod office;

#[allow(dead_code, reason = "the suite of standing grants uses the rest")]
#[path = "../standing/setting.rs"]
mod setting;

mod hidden_addresses;
mod links;
#[cfg(target_os = "linux")]
mod network;
mod recipients;
mod routing;
