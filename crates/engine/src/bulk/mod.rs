//! Changes to many messages: choosing them, and making the change in confirmed, journalled chunks.
//! The actions share this, and each brings its own calls to Gmail.

mod chunks;
mod one_by_one;
mod relabel;
mod selection;
mod tally;

pub use self::chunks::{BulkChange, Fate, in_chunks};
pub use self::one_by_one::one_by_one;
pub(crate) use self::relabel::former_places;
pub use self::relabel::{Delta, plan_relabel};
pub use self::selection::{check_number_of_ids, select};
