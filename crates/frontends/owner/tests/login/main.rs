//! The account commands against the emulator.
#![allow(clippy::unwrap_used, clippy::panic)]

mod consent;
mod doctor;
mod import;
mod owner;
mod store;
