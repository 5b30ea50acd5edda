//! Writes the three role credentials into a state folder.

use std::fs::{self, DirBuilder, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::oauth::{CLIENT_ID, SCOPE_ADMIN, SCOPE_MODIFY, SCOPE_READONLY};

const ROLES: [(&str, &str); 3] = [
    ("readonly.json", SCOPE_READONLY),
    ("modify_no_delete.json", SCOPE_MODIFY),
    ("admin.json", SCOPE_ADMIN),
];

pub(crate) fn write(home: &Path, account: &str, credential: impl Fn(&str) -> Value) -> Result<()> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    ensure!(
        account.starts_with(plain) && account.chars().all(|c| plain(c) || c == '_' || c == '-'),
        "{account:?} is not an account name. Use lower-case letters, digits, '_' and '-', starting with a letter or digit."
    );
    let folder = home.join("accounts").join(account);
    for (name, _) in ROLES {
        ensure_replaceable(&folder.join(name))?;
    }
    let cannot_write = || format!("Cannot write credentials to {}", folder.display());
    // A folder that holds other things keeps its mode: it may be shared.
    if fs::read_dir(home).is_ok_and(|mut entries| entries.next().is_none()) {
        fs::set_permissions(home, Permissions::from_mode(0o700)).with_context(cannot_write)?;
    }
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).with_context(cannot_write)?;
    for (name, scope) in ROLES {
        let mut file = tempfile::NamedTempFile::new_in(&folder).with_context(cannot_write)?;
        writeln!(file, "{:#}", credential(scope)).with_context(cannot_write)?;
        file.persist(folder.join(name)).with_context(cannot_write)?;
    }
    Ok(())
}

/// Only a file that an emulator wrote may go; whatever else is there could be a real login.
fn ensure_replaceable(path: &Path) -> Result<()> {
    let ours = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Err(error) => {
            return Err(error).with_context(|| format!("Cannot look at {}", path.display()));
        }
        Ok(metadata) => metadata.is_file() && is_ours(path),
    };
    ensure!(
        ours,
        "{} is not an emulator's credential, so nothing was written. Choose another --home or --account.",
        path.display()
    );
    Ok(())
}

fn is_ours(path: &Path) -> bool {
    let text = fs::read_to_string(path).unwrap_or_default();
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    file["client_id"] == CLIENT_ID && file["emulator"].is_object()
}
