//! Credential files, access tokens and the scope check. Never interactive.
//!
//! A [`Session`] is all that a mail command needs. The other items serve a login, which must try
//! a credential before it is stored.

mod cache;
mod credential;
mod document;
mod issuer;
mod retry;
mod scopes;
mod service_account;
mod session;
mod slot;

pub use credential::{Credential, endpoints_of};
pub use document::{Document, read_document, text_field};
pub use issuer::{AccessToken, Issuer, TokenReply};
pub use retry::{Setback, persevere};
pub use session::Session;
pub use slot::Slot;
