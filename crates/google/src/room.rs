//! Memory for large replies. A command holds a few copies of the mail that it works on, and a broker
//! runs hundreds of commands, so those with large mail take turns.

use std::cell::RefCell;
use std::time::Duration;

use tokio::sync::{Mutex, OnceCell, Semaphore, SemaphorePermit};

/// For the largest reply of each command, in all. A reply of under 1 MiB is not counted.
const ROOM_MIB: usize = 96;
/// The reply for a message as large as Gmail sends.
const PLACE_MIB: usize = 48;
/// The first in the queue then goes ahead without a place, so that slow commands stop no others.
const PATIENCE: Duration = Duration::from_secs(10);

static ROOM: Semaphore = Semaphore::const_new(ROOM_MIB);
static QUEUE: Mutex<()> = Mutex::const_new(());

/// One command's share, which it keeps until it ends.
#[derive(Default)]
pub(crate) struct Room {
    held: RefCell<Vec<SemaphorePermit<'static>>>,
    has_waited: OnceCell<()>,
}

impl Room {
    /// Whether a reply may grow to this size. If not, drop it and wait for a place.
    pub(crate) fn fits(&self, bytes: usize) -> bool {
        let mut held = self.held.borrow_mut();
        let have = held.iter().map(SemaphorePermit::num_permits).sum();
        let more = (bytes >> 20).min(ROOM_MIB).saturating_sub(have);
        more == 0
            || ROOM.try_acquire_many(more as u32).map(|permit| held.push(permit)).is_ok()
            || self.has_waited.initialized()
    }

    pub(crate) async fn wait_for_a_place(&self) {
        let wait = async || {
            // Else all could wait for what the others hold.
            self.held.take();
            let _first = QUEUE.lock().await;
            let place = tokio::time::timeout(PATIENCE, ROOM.acquire_many(PLACE_MIB as u32)).await;
            self.held.borrow_mut().extend(place.into_iter().flatten());
        };
        self.has_waited.get_or_init(wait).await;
    }
}
