//! Idempotency keys. Gmail has none, so a key is recorded before sending and never sent under again
//! unless Gmail surely did nothing.

use std::fs::File;
use std::time::Duration;

use gmail_roles_core::result::Reply;
use gmail_roles_core::{Exit, Failure, Result};
use rusqlite::params;

use crate::database::Json;
use crate::journal::{Actor, Journal, Op, now};
use crate::{digest, lock_file};

const LIFETIME_MS: i64 = 30 * 86_400_000;
const MAX_KEY_BYTES: usize = 256;
const POLL: Duration = Duration::from_millis(20);

pub enum Claim {
    Fresh(Key),
    Replay(Reply),
}

/// An unused key. Others who bring it wait until this is dropped, or its process dies.
pub struct Key {
    digest: String,
    inputs: String,
    _lock: File,
}

impl Journal {
    /// `inputs` are the command's arguments, with files by their bytes.
    pub async fn claim(&self, actor: &Actor, key: &str, inputs: &[u8]) -> Result<Claim> {
        if key.is_empty() || key.len() > MAX_KEY_BYTES {
            return Err(Failure::usage(format!(
                "--idempotency-key takes 1 to {MAX_KEY_BYTES} bytes of text."
            )));
        }
        let grant = actor.grant.as_ref().map_or("", |grant| &grant.id);
        let key = digest(format!("{}\n{grant}\n{key}", actor.account).as_bytes());
        let key = Key { _lock: self.lock(&key).await?, digest: key, inputs: digest(inputs) };
        let sql = "SELECT inputs, op, result FROM keys WHERE key = ? AND time > ?";
        let earlier = self.store.rows(sql, params![key.digest, now() - LIFETIME_MS], |row| {
            Ok((row.get::<_, String>(0)?, Op(row.get(1)?), row.get::<_, Option<Json<_>>>(2)?))
        })?;
        match earlier.into_iter().next() {
            None => Ok(Claim::Fresh(key)),
            Some((inputs, op, _)) if inputs != key.inputs => Err(Failure::new(
                Exit::Usage,
                "key_conflict",
                format!("This idempotency key was used for other inputs ({op}). Nothing was done; give each message its own key."),
            )),
            Some((_, _, Some(Json(fields)))) => Ok(Claim::Replay(Reply { fields, shortfall: None }.with("replayed", true))),
            Some((_, op, None)) => Err(Failure::outcome_unknown(
                "An earlier call with this idempotency key was handed to Gmail and its outcome is unknown, so \
                 nothing was repeated. Look for the message with `list in:sent --after 1d`, or `drafts`; if it \
                 is not there, use a new key.",
            )
            .with("op", op.to_string())),
        }
    }

    /// Keys share 256 lock files, so that the files do not pile up.
    async fn lock(&self, digest: &str) -> Result<File> {
        let path = self.state.lock(&format!("key-{digest:.2}"));
        loop {
            let taken = lock_file(&path).map_err(|error| {
                Failure::internal(format!(
                    "{} cannot be locked: {error}. Make the state folder writable.",
                    path.display()
                ))
            })?;
            match taken {
                Some(lock) => return Ok(lock),
                None => tokio::time::sleep(POLL).await,
            }
        }
    }

    /// From here on the outcome under this key is unknown, until it is settled or released.
    pub fn use_key(&self, key: &Key, op: Op) -> Result<()> {
        self.store.transact(|| {
            self.store.execute("DELETE FROM keys WHERE time <= ?", [now() - LIFETIME_MS])?;
            let values = params![key.digest, key.inputs, now(), op.0];
            self.store.execute("INSERT INTO keys VALUES (?, ?, ?, ?, NULL)", values).map(drop)
        })
    }

    pub fn settle_key(&self, key: &Key, result: &Reply) -> Result<()> {
        let values = params![Json(&result.fields), key.digest];
        self.afterwards(|store| store.execute("UPDATE keys SET result = ? WHERE key = ?", values))
            .map(drop)
    }

    pub fn release_key(&self, key: &Key) -> Result<()> {
        self.store.execute("DELETE FROM keys WHERE key = ?", [&key.digest]).map(drop)
    }
}
