//! The state folder: where each file lives, and how private files are written.

mod files;
mod folder;
mod secrets;

pub use files::{create_private, create_private_folder, lock_file, open_private, write_private};
pub use folder::StateFolder;
pub use secrets::{digest, random_hex};
