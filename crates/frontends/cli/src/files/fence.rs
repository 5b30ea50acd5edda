//! Keeps file options out of the state folder, so that `--attach` cannot mail a credential away.

use std::collections::HashSet;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use gmail_roles_core::text::printable;
use gmail_roles_core::{Environment, Failure, Result};
use gmail_roles_storage::StateFolder;

/// Deeper than anything that we keep.
const MAX_DEPTH: usize = 6;

/// Knows files by identity and not by name, which covers symbolic links, hard links and mounts.
pub(super) struct Fence(HashSet<(u64, u64)>);

impl Fence {
    /// Pointing `GMAIL_ROLES_HOME` elsewhere does not open the usual folder.
    pub(super) fn survey(environment: &Environment) -> Self {
        let mut fence = Self(HashSet::new());
        for state in
            [StateFolder::locate(environment).ok(), StateFolder::platform_default(environment)]
                .into_iter()
                .flatten()
        {
            fence.enclose(state.path(), 0);
        }
        fence
    }

    fn enclose(&mut self, path: &Path, depth: usize) {
        let Ok(metadata) = path.metadata() else { return };
        if self.0.insert((metadata.dev(), metadata.ino())) && metadata.is_dir() && depth < MAX_DEPTH
        {
            for entry in path.read_dir().into_iter().flatten().flatten() {
                self.enclose(&entry.path(), depth + 1);
            }
        }
    }

    fn encloses(&self, metadata: &Metadata) -> bool {
        self.0.contains(&(metadata.dev(), metadata.ino()))
    }

    /// Judges the file that was really opened.
    pub(super) fn check_opened(&self, metadata: &Metadata, path: &Path) -> Result<()> {
        if self.encloses(metadata) { Err(refusal(path)) } else { Ok(()) }
    }

    /// Judges a path, which need not exist. Returns it without links.
    pub(super) fn check_path(&self, path: &Path) -> Result<PathBuf> {
        let resolved = resolve(path);
        let fenced =
            |folder: &Path| folder.metadata().is_ok_and(|metadata| self.encloses(&metadata));
        // A process's environment holds its grant's handle.
        let is_process_data = resolved.starts_with("/proc") && resolved.is_file();
        if is_process_data || resolved.ancestors().any(fenced) {
            Err(refusal(path))
        } else {
            Ok(resolved)
        }
    }
}

fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute.components().fold(PathBuf::new(), |mut resolved, component| {
        if component == Component::ParentDir {
            resolved.pop();
            return resolved;
        }
        resolved.push(component);
        resolved.canonicalize().unwrap_or(resolved)
    })
}

pub(super) fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn refusal(path: &Path) -> Failure {
    Failure::usage(format!(
        "'{}' is, or leads into, the state folder of gmail-roles or a process's own data. Those hold secrets, \
         so no option may read or write there. Choose another path.",
        shown(path)
    ))
}
