//! The route through Gmail's REST API. Reads are a closed set of GET requests; a write is a typed
//! call of google-gmail1.

mod errors;
pub mod price;
mod read;
mod requests;
mod write;

use std::rc::Rc;

pub use google_gmail1::api;

pub use self::write::{
    Hub, HubResult, ME, Recorder, Write, holds_upload_boundary, relabel_many, relabel_one,
};
use crate::Connection;
pub use crate::upload;

/// A connection of an account on this route.
pub struct Rest(pub(crate) Rc<Connection>);
