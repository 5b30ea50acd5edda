//! The route through Google's MCP server. Its reading tools are named here; an action brings its own
//! [`Tool`] for each write.

mod approvals;
mod call;
mod drafts;
mod errors;
mod labels;
mod mail;
mod memo;
mod model;
mod position;
mod read;
mod saved_choices;
mod scope;
mod search;
mod threads;
mod tool;
mod wire;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use jiff::tz::TimeZone;

pub use self::approvals::{Approvals, KeptReplies, Person, Question, StoppedCall, unanswered};
pub use self::errors::declined;
pub(crate) use self::errors::unmarked_client;
pub use self::mail::{changed_fields, mail_fields};
use self::memo::Memo;
pub use self::saved_choices::{READING_TOOLS, SavedChoice, reading_is_allowed, saved_choices};
pub use self::tool::Tool;
pub use self::wire::{Trial, try_tool};
use crate::Connection;

/// A connection of an account on this route.
pub struct Mcp(pub(crate) Rc<Connection>);

/// What one command has spent and learnt on this route.
#[derive(Default)]
pub(crate) struct State {
    daily_requests: Cell<u32>,
    omitted: Cell<Option<u32>>,
    approvals: Approvals,
    memo: RefCell<Rc<Memo>>,
}

impl Connection {
    /// What this command has cost of Google's requests for the day.
    pub fn daily_requests(&self) -> u32 {
        self.mcp.daily_requests.get()
    }

    /// How many matches Google says that it left out. `None` if nothing was searched on this route.
    pub fn omitted(&self) -> Option<u32> {
        self.mcp.omitted.get()
    }

    /// Who answers Google's forms, and which one is open.
    pub fn approvals(&self) -> &Approvals {
        &self.mcp.approvals
    }
}

impl Mcp {
    fn memo(&self) -> Rc<Memo> {
        self.0.mcp.memo.borrow().clone()
    }
}

/// Google's day, for quota and for dates in a query.
pub(crate) fn pacific() -> TimeZone {
    TimeZone::posix("PST8PDT,M3.2.0,M11.1.0").unwrap_or(TimeZone::UTC)
}
