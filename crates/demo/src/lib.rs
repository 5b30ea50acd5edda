//! The demo: the real executables against the emulator.

use gmail_roles_core::Result;
use gmail_roles_core::result::Reply;

/// Hands each piece of text to `show` as it is ready, and returns the same facts as fields.
pub fn run(show: &dyn Fn(&str) -> Result<()>) -> Result<Reply> {
    show("The demo has no scenarios yet.\n").map(|()| Reply::default())
}
