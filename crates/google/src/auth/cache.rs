//! The access token that processes share. The file is only a short cut: when it is damaged,
//! foreign or unwritable, we ask the server.

use std::fs::File;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gmail_roles_core::Role;
use gmail_roles_storage::{OrLog, lock_file, remove_if_there, write_private};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::auth::document::read_document;
use crate::auth::issuer::{AccessToken, is_header_safe};
use crate::auth::slot::Slot;

const VERSION: u32 = 1;
/// A token is renewed this long before its end, so that it outlasts the call it is taken for.
const MARGIN: Duration = Duration::from_secs(225);
const LOCK_POLL: Duration = Duration::from_millis(5);

/// A token that has passed the scope check for `role`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    version: u32,
    role: Role,
    /// The credential before and after the refresh, which may have rotated it.
    fingerprints: [String; 2],
    /// Seconds since 1970: a monotonic clock stands still while a laptop sleeps.
    renew_at: u64,
    pub(crate) token: String,
}

impl Entry {
    pub(crate) fn new(role: Role, fingerprints: [String; 2], token: &AccessToken) -> Self {
        let usable = token.lifetime - MARGIN.min(token.lifetime / 2);
        Self {
            version: VERSION,
            role,
            fingerprints,
            renew_at: now() + usable.as_secs(),
            token: token.secret.expose_secret().to_owned(),
        }
    }

    pub(crate) fn is_fresh(&self) -> bool {
        now() < self.renew_at
    }

    pub(crate) fn read(slot: &Slot, fingerprint: &str) -> Option<Self> {
        let document = read_document(&slot.token_cache()).ok()?;
        serde_json::from_value(document.into()).ok().filter(|entry: &Self| {
            entry.version == VERSION
                && entry.role == slot.role
                && entry.fingerprints.iter().any(|known| known == fingerprint)
                && is_header_safe(&entry.token)
        })
    }

    pub(crate) fn write(&self, slot: &Slot) {
        if let Ok(content) = serde_json::to_vec(self) {
            write_private(&slot.token_cache(), &content).or_log("cache an access token");
        }
    }
}

/// Removes the file if it holds `token`, unless a refresh is about to replace it anyway.
pub(crate) fn forget(slot: &Slot, fingerprint: &str, token: &str) {
    let lock = lock_file(&slot.refresh_lock());
    let is_cached = Entry::read(slot, fingerprint).is_some_and(|entry| entry.token == token);
    if is_cached && !matches!(lock, Ok(None)) {
        remove_if_there(&slot.token_cache()).or_log("drop a refused access token");
    }
}

/// Waits for other processes' refreshes. Past `patience`, a second refresh is better than a hang.
pub(crate) async fn lock(slot: &Slot, patience: Duration) -> Option<File> {
    let start = Instant::now();
    loop {
        match lock_file(&slot.refresh_lock()) {
            Ok(None) if start.elapsed() < patience => sleep(LOCK_POLL).await,
            outcome => return outcome.ok().flatten(),
        }
    }
}

pub(crate) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
