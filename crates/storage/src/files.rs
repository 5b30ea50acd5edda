//! Files and folders that only their owner can read.

use std::fs::{DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

/// Creates the folder and its missing parents with mode 0700.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

fn create_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private_folder(parent)?;
    Ok(parent)
}

/// Opens the file as it is, creating it empty with mode 0600 if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    create_parent(path)?;
    File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// Creates an empty file with mode 0600, unless there is one. One that exists is not opened, as
/// closing it would drop the locks that SQLite holds on it in this process.
pub fn create_private(path: &Path) -> io::Result<()> {
    create_parent(path)?;
    match File::options().write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Replaces the file atomically and durably, with mode 0600.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let parent = create_parent(path)?;
    let mut staged = tempfile::NamedTempFile::new_in(parent)?;
    staged.write_all(content)?;
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    File::open(parent)?.sync_all()
}

/// Takes an exclusive lock that ends when the file is dropped or the process dies.
/// `None` while someone else holds it.
pub fn lock_file(path: &Path) -> io::Result<Option<File>> {
    let file = open_private(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Removes a file. That it is gone already is no error.
pub fn remove_if_there(path: &Path) -> io::Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
