//! What gmail-roles keeps on disk: the state folder, versioned SQLite files and the journal.

pub mod database;
mod files;
mod folder;
pub mod journal;
mod secrets;

pub use files::{create_private, create_private_folder, lock_file, open_private, write_private};
pub use folder::StateFolder;
pub use secrets::{digest, random_hex};
