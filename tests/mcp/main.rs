//! The MCP servers over raw standard input and output, and the other things that an agent is shown.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

mod calls;
mod client;
mod files;
mod grants;
mod protocol;
mod skills;
