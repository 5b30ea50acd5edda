//! The files that a command names. The executable reads and writes each itself, so no path reaches
//! a handler or the broker.

mod fence;
mod inputs;
mod out_folder;
mod reach;

pub(crate) use inputs::Files;
pub(crate) use out_folder::OutFolder;
pub(crate) use reach::Reach;
