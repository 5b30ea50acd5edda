//! The emulator's behaviour, as a client sees it over HTTP.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod client;
mod faults;
mod oauth;
mod outside;
mod reading;
mod search;
mod starting;
mod transport;
mod writing;
