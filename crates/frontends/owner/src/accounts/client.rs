//! The user's OAuth client: read from the console's file, and remembered.

use std::io;
use std::path::{Path, PathBuf};

use gmail_roles_core::{Failure, Result};
use gmail_roles_google::auth::{Document, Slot, endpoints_of, read_document, text_field};
use gmail_roles_google::net::Endpoints;
use gmail_roles_storage::write_private;
use serde_json::Value;

use crate::accounts::list::filled_slots;
use crate::accounts::report::shown;

const REMEMBERED: &str = "client.json";

/// Holds a secret, so it has no `Debug`.
pub(crate) struct OAuthClient {
    pub(crate) id: String,
    pub(crate) secret: String,
    pub(crate) endpoints: Endpoints,
    pub(crate) emulator: Option<Value>,
    pub(crate) redirect_uris: Vec<String>,
    /// Google sends a Web client's consent only to a registered redirect URI.
    pub(crate) is_web: bool,
    document: Document,
}

impl OAuthClient {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        read_document(path).and_then(Self::from_client_file).map_err(|flaw| {
            Failure::usage(format!(
                "{} is not a usable OAuth client file: {flaw}. Give --client the file of a \
                 \"Desktop app\" client; `gmail-roles setup` says where to download it.",
                shown(path)
            ))
        })
    }

    /// The account's own client, else the one in its credentials, else the last one given.
    pub(crate) fn recall(slot: &Slot) -> Result<Self> {
        let [for_account, for_all] = remembered_paths(slot);
        let credentials = filled_slots(&slot.state, &slot.environment, &slot.account).into_iter();
        std::iter::once(for_account)
            .chain(credentials.map(|slot| slot.path()))
            .chain([for_all])
            .find_map(|path| read_document(&path).and_then(Self::from_document).ok())
            .ok_or_else(|| {
                Failure::usage(
                    "No OAuth client is known yet. Add --client FILE; `gmail-roles setup` says \
                     where to download it.",
                )
            })
    }

    pub(crate) fn remember(&self, slot: &Slot) -> io::Result<()> {
        let content = format!("{:#}\n", Value::Object(self.document.clone()));
        remembered_paths(slot).iter().try_for_each(|path| write_private(path, content.as_bytes()))
    }

    fn from_client_file(document: Document) -> Result<Self, String> {
        if document.contains_key("refresh_token") || document.contains_key("private_key") {
            return Err("it holds a token or a key, so it belongs after --import".into());
        }
        Self::from_document(document)
    }

    fn from_document(document: Document) -> Result<Self, String> {
        let nested = ["installed", "web"].iter().find_map(|kind| document.get(*kind)?.as_object());
        let client = nested.unwrap_or(&document);
        let field = |name| {
            text_field(client, name).map(str::to_owned).ok_or_else(|| format!("it has no {name}"))
        };
        let aimed = if document.contains_key("emulator") { &document } else { client };
        let uris = client.get("redirect_uris").and_then(Value::as_array).into_iter().flatten();
        Ok(Self {
            id: field("client_id")?,
            secret: field("client_secret")?,
            endpoints: endpoints_of(aimed)?,
            emulator: aimed.get("emulator").cloned(),
            redirect_uris: uris.filter_map(Value::as_str).map(str::to_owned).collect(),
            is_web: document.contains_key("web"),
            document,
        })
    }
}

fn remembered_paths(slot: &Slot) -> [PathBuf; 2] {
    [slot.path().with_file_name(REMEMBERED), slot.state.path().join(REMEMBERED)]
}

/// A credential file of Google's `authorized_user` kind.
pub(crate) fn authorized_user(
    client_id: &str,
    client_secret: &str,
    refresh_token: &str,
    emulator: Option<&Value>,
) -> Document {
    let fields = [
        ("type", "authorized_user"),
        ("client_id", client_id),
        ("client_secret", client_secret),
        ("refresh_token", refresh_token),
    ];
    let fields = fields.into_iter().map(|(name, text)| (name.to_owned(), text.into()));
    fields.chain(emulator.map(|emulator| ("emulator".to_owned(), emulator.clone()))).collect()
}
