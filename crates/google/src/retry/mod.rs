//! When to try a call again, how many to have in flight, and slowing down together.

mod pace;
mod precedence;
mod setback;
mod throttle;
mod tries;

pub(crate) use self::pace::Pace;
pub(crate) use self::precedence::Precedence;
pub(crate) use self::setback::Setback;
pub(crate) use self::throttle::{Throttle, Turn};
pub(crate) use self::tries::{Tries, jitter, out_of_time};
