//! A request to stop: Ctrl-C, SIGTERM, or a client that has gone.

use std::time::{Duration, Instant};

use gmail_roles_core::{Failure, Reason, Result};
use tokio::sync::watch;

/// Lets a call in flight finish and be confirmed, so that we can say what was done.
const GRACE: Duration = Duration::from_secs(3);

/// Shared by its clones: when one is asked to stop, all are.
#[derive(Clone, Debug, Default)]
pub struct Stop(watch::Sender<Option<Instant>>);

impl Stop {
    pub fn request(&self) {
        self.0.send_modify(|since| *since = since.or_else(|| Some(Instant::now())));
    }

    pub fn check(&self) -> Result<()> {
        if self.0.borrow().is_some() { Err(Self::failure()) } else { Ok(()) }
    }

    pub fn failure() -> Failure {
        Failure::new(Reason::Interrupted, "The command was interrupted.")
    }

    /// Runs `work` until it ends or a stop is requested.
    pub async fn unless_requested<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.race(work, Duration::ZERO).await.unwrap_or_else(|| Err(Self::failure()))
    }

    /// Runs `work` until it ends or the grace after a stop has passed.
    pub(crate) async fn unless_overdue<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.race(work, GRACE).await
    }

    async fn race<T>(&self, work: impl Future<Output = T>, grace: Duration) -> Option<T> {
        let stopped = async {
            let since = self.0.subscribe().wait_for(Option::is_some).await.ok().and_then(|it| *it);
            let deadline = since.unwrap_or_else(Instant::now) + grace;
            if deadline > Instant::now() {
                tokio::time::sleep_until(deadline.into()).await;
            }
        };
        tokio::select! {
            biased;
            () = stopped => None,
            outcome = work => Some(outcome),
        }
    }
}
