//! The ways to reach Gmail. An account has one, and a connection offers no other.

use std::rc::Rc;

use crate::rest::Rest;
use crate::{Connection, Reads};

/// How an account reaches Gmail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Gmail's REST API.
    Rest,
}

/// A connection that can write, by its route. Each action matches on it.
pub enum Writes {
    Rest(Rest),
}

impl Connection {
    /// The reads of its route.
    pub fn reads(self: &Rc<Self>) -> Box<dyn Reads> {
        match self.link.route {
            Route::Rest => Box::new(Rest(self.clone())),
        }
    }

    /// The writes of its route. Only a permit asks for them.
    pub fn writes(self: &Rc<Self>) -> Writes {
        match self.link.route {
            Route::Rest => Writes::Rest(Rest(self.clone())),
        }
    }
}
