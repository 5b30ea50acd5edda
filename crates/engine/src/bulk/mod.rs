//! Changes to many messages: choosing them, and making the change in confirmed, journalled chunks.
//! The actions share this, and each brings its own calls to Gmail.

mod chunks;
mod relabel;
mod selection;

pub use self::chunks::{BulkChange, Fate, in_chunks};
pub(crate) use self::relabel::observed;
pub use self::relabel::{Delta, plan_relabel};
pub use self::selection::select;
