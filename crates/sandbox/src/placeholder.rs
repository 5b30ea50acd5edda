//! A file that exists only so that a name can be made read-only while sandboxes run.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::paths::head;

/// Removing the file would lift the mounts on it in other sandboxes, so each holds a shared lock,
/// and the last to leave removes it.
#[derive(Debug)]
pub(crate) struct Placeholder {
    path: PathBuf,
    file: File,
}

impl Placeholder {
    /// `None` if something else is there, or if nothing can be put there.
    pub(crate) fn hold(path: &Path, content: &str) -> Option<Self> {
        loop {
            if path.symlink_metadata().is_err() {
                // Whole or not at all: git fails on an empty one.
                let mut staged = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
                staged.write_all(content.as_bytes()).ok()?;
                staged.as_file().set_permissions(fs::Permissions::from_mode(0o644)).ok()?;
                let _ = staged.persist_noclobber(path);
            }
            if path.is_symlink() || head(path, 64) != content {
                return None;
            }
            let file = File::open(path).ok()?;
            file.lock_shared().ok()?;
            if file.metadata().ok()?.nlink() > 0 {
                return Some(Self { path: path.to_owned(), file });
            }
        }
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        if self.file.try_lock().is_ok() && self.file.metadata().is_ok_and(|m| m.nlink() > 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
