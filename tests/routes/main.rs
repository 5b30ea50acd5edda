//! What is particular to the route through Google's MCP server.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code, reason = "the MCP suite uses the rest")]
#[path = "../mcp/client.rs"]
mod client;

mod allow;
mod arrivals;
mod both_routes;
mod desk;
mod faults;
mod hiding;
mod hosts;
mod limits;
mod look_ups;
mod requests;
mod searching;
mod switches;
