//! Where the broker listens, and how it knows the owner.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use gmail_roles_core::{Failure, Result};
use gmail_roles_storage::{StateFolder, create_private_folder, digest, random_hex, write_private};

use super::cannot_start;

const SOCKET_NAME: &str = "broker.sock";
/// macOS takes 104 bytes for a socket's path, Linux 108.
const MAX_PATH_BYTES: usize = 100;
const SECRET_PREFIX: &str = "gro1_";

/// The same for a state folder every time. The socket is alone in its folder, so that a sandbox or
/// container can be given the folder and still find the socket after a restart.
pub fn socket_path(state: &StateFolder) -> Result<PathBuf> {
    let home = create_private_folder(state.path()).and_then(|()| state.path().canonicalize());
    let home = home.map_err(|error| cannot_start(state.path(), &error))?;
    let user = rustix::process::geteuid().as_raw();
    let mut folder = home.join("socket");
    if folder.join(SOCKET_NAME).as_os_str().len() > MAX_PATH_BYTES {
        folder =
            format!("/tmp/gmail-roles-{user}-{:.16}", digest(home.as_os_str().as_bytes())).into();
    }
    let metadata = create_private_folder(&folder).and_then(|()| folder.symlink_metadata());
    let metadata = metadata.map_err(|error| cannot_start(&folder, &error))?;
    // Whoever could put a socket there would be handed the owner's secret.
    if !metadata.is_dir() || metadata.uid() != user || metadata.mode() & 0o022 != 0 {
        return Err(Failure::internal(format!(
            "{} is not a folder that only you can write. Remove it.",
            folder.display()
        )));
    }
    Ok(folder.join(SOCKET_NAME))
}

/// `None` until a broker has made one. The owner is known by this, never by user id: a sub-agent
/// usually has the same.
pub fn owner_secret(state: &StateFolder) -> Option<String> {
    let text = std::fs::read_to_string(state.owner_secret()).ok()?;
    Some(text.trim().to_owned()).filter(|secret| {
        secret.starts_with(SECRET_PREFIX) && secret.len() == SECRET_PREFIX.len() + 64
    })
}

pub(super) fn ensure_owner_secret(state: &StateFolder) -> Result<String> {
    if let Some(secret) = owner_secret(state) {
        return Ok(secret);
    }
    let secret = format!("{SECRET_PREFIX}{}", random_hex(32)?);
    write_private(&state.owner_secret(), secret.as_bytes())
        .map_err(|error| cannot_start(&state.owner_secret(), &error))?;
    Ok(secret)
}
