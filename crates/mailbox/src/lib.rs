//! The only way to read a mailbox. Handlers see a [`View`]: the whole [`Mailbox`] in a role
//! executable, a narrower one in the broker.

mod cache;
mod history;
mod labels;
mod mailbox;
mod probe;
mod query;
mod row;
mod view;

pub use gmail_roles_google::rest::{
    Depth, DraftRef, Event, HistoryPage, IdPage, Message, MessageRef, PAGE_SIZE, Search, SendAs,
};
pub use history::{History, history_since};
pub use labels::Labels;
pub use mailbox::Mailbox;
pub use probe::{Scan, probe};
pub use query::{bulk_search, search};
pub use row::{attachment_row, row};
pub use view::{
    View, all_ids, fill_page, no_such_draft, no_such_message, side_by_side, with_bodies,
};
