//! Sessions, against the emulator and against a scripted server for replies that it never gives.
#![allow(clippy::unwrap_used, clippy::panic)]

mod emulator;
mod files;
mod replies;
mod script;
mod sharing;

use std::fs;
use std::time::Duration;

use gmail_roles_core::{Environment, Name, Result, Role};
use gmail_roles_google::auth::{Slot, TokenSource};
use gmail_roles_storage::{StateFolder, write_private};
use secrecy::ExposeSecret;
use serde_json::Value;
use tempfile::TempDir;

const PATIENT: Duration = Duration::from_secs(60);

/// A scratch state folder, and one role of its account `work`.
struct Home {
    slot: Slot,
    _folder: TempDir,
}

impl Home {
    fn empty(role: Role) -> Self {
        let folder = TempDir::new().unwrap();
        let account: Name = "work".parse().unwrap();
        Self {
            slot: Slot::new(
                &StateFolder::at(folder.path()),
                &account,
                role,
                &Environment::default(),
            ),
            _folder: folder,
        }
    }

    fn with(role: Role, credential: &Value) -> Self {
        let home = Self::empty(role);
        home.write(credential.to_string());
        home
    }

    fn write(&self, content: impl AsRef<[u8]>) {
        write_private(&self.slot.path(), content.as_ref()).unwrap();
    }

    fn read(&self) -> Vec<u8> {
        fs::read(self.slot.path()).unwrap()
    }

    fn open(&self) -> Result<TokenSource> {
        TokenSource::open(self.slot.clone())
    }

    /// As a new process would get it.
    async fn token(&self) -> Result<String> {
        token_of(&self.open()?).await
    }
}

async fn token_of(session: &TokenSource) -> Result<String> {
    Ok(session.token(PATIENT).await?.expose_secret().to_owned())
}
