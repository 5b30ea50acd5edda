//! What gmail-roles keeps on disk: the state folder, versioned SQLite files and the journal.

#![deny(clippy::let_underscore_must_use, clippy::unused_result_ok)]

pub mod database;
mod diagnostics;
mod files;
mod folder;
pub mod journal;
pub mod mail_cache;
pub mod revocations;
mod secrets;

pub use diagnostics::{DiagnosticFile, OrLog};
pub use files::{
    create_private, create_private_folder, lock_file, open_private, remove_if_there, write_private,
};
pub use folder::StateFolder;
pub use secrets::{digest, random_hex};
