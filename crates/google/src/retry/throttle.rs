//! The number of requests in flight. Gmail's cap for a mailbox is unpublished, so the number
//! halves when Gmail refuses and creeps back while it does not.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::IN_FLIGHT;

pub(crate) struct Throttle {
    slots: Semaphore,
    state: Mutex<State>,
}

struct State {
    width: usize,
    /// Slots in use that must not be handed out again.
    owed: usize,
    successes: usize,
    /// Counts shrinks, so that one wave of refusals shrinks once.
    wave: u64,
}

pub(crate) struct Turn<'a> {
    throttle: &'a Throttle,
    permit: Option<SemaphorePermit<'a>>,
    wave: u64,
}

impl Throttle {
    pub(crate) fn new() -> Self {
        let state = State { width: IN_FLIGHT, owed: 0, successes: 0, wave: 0 };
        Self { slots: Semaphore::new(IN_FLIGHT), state: Mutex::new(state) }
    }

    pub(crate) async fn slot(&self) -> Turn<'_> {
        let permit = self.slots.acquire().await.ok();
        Turn { throttle: self, permit, wave: self.state().wave }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Turn<'_> {
    pub(crate) fn succeeded(self) {
        let mut state = self.throttle.state();
        state.successes += 1;
        if state.width < IN_FLIGHT && state.successes >= 2 * state.width {
            state.successes = 0;
            state.width += 1;
            self.throttle.slots.add_permits(1);
        }
    }

    pub(crate) fn refused(self) {
        let mut state = self.throttle.state();
        if state.wave == self.wave {
            let surplus = state.width / 2;
            state.width -= surplus;
            state.owed += surplus - self.throttle.slots.forget_permits(surplus);
            state.successes = 0;
            state.wave += 1;
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut state = self.throttle.state();
        if state.owed > 0
            && let Some(permit) = self.permit.take()
        {
            state.owed -= 1;
            permit.forget();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn one_wave_of_refusals_halves_the_width_once_and_successes_restore_it() {
        let throttle = Throttle::new();
        let mut wave = Vec::new();
        for _ in 0..IN_FLIGHT {
            wave.push(throttle.slot().await);
        }
        wave.into_iter().for_each(Turn::refused);
        assert_eq!(throttle.slots.available_permits(), IN_FLIGHT / 2);
        for _ in 0..1_000 {
            throttle.slot().await.succeeded();
        }
        assert_eq!(throttle.slots.available_permits(), IN_FLIGHT);
    }

    #[tokio::test]
    async fn one_slot_always_remains() {
        let throttle = Throttle::new();
        for _ in 0..10 {
            throttle.slot().await.refused();
        }
        assert_eq!(throttle.slots.available_permits(), 1);
    }
}
