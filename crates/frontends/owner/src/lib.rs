//! `gmail-roles`: the tool of the owner and, with a grant's handle, of managers.

pub mod accounts;
mod allow;
mod args;
mod context;
mod demo;
mod describe;
mod dispatch;
mod link;
mod log;
mod manage;
mod program;
mod render;
mod review;
mod run;
mod tools;

pub use args::command_line;
pub use gmail_roles_engine::Handlers;
pub use program::main;
