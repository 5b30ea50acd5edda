//! Requests that wait for the test, so that it can act at an exact moment without sleeping.

use std::sync::{Condvar, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;

use crate::world::Locked;

#[derive(Default)]
pub(crate) struct Holds {
    waiting: Locked<Vec<oneshot::Sender<()>>>,
    arrived: Condvar,
}

impl Holds {
    pub(crate) async fn hold(&self) {
        let (sender, released) = oneshot::channel();
        self.waiting.lock().push(sender);
        self.arrived.notify_all();
        // Dropping the sender is the signal.
        let _ = released.await;
    }

    /// Blocks until `count` requests are held or the time is up, and says how many are.
    pub(crate) fn wait_for(&self, count: usize, timeout: Duration) -> usize {
        let waited = self
            .arrived
            .wait_timeout_while(self.waiting.lock(), timeout, |held| held.len() < count);
        waited.unwrap_or_else(PoisonError::into_inner).0.len()
    }

    pub(crate) fn release(&self) -> usize {
        self.waiting.lock().drain(..).count()
    }
}
