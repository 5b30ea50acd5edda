//! Telling a host that a call is still at work.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

const INTERVAL: Duration = Duration::from_secs(2);

/// How far a call has come. Its clones share that.
#[derive(Clone)]
pub struct Progress {
    began: Instant,
    counts: Arc<Mutex<Option<(usize, usize)>>>,
}

impl Progress {
    pub(super) fn starting_now() -> Self {
        Self { began: Instant::now(), counts: Arc::default() }
    }

    /// Since the host asked, which may be before the call had its turn.
    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn set(&self, done: usize, total: usize) {
        *self.counts.lock().unwrap_or_else(PoisonError::into_inner) = Some((done, total));
    }

    /// Runs `work`, and reports meanwhile if the host has asked for that. The number must rise each
    /// time, also while a call waits for quota, so it is the seconds; the counts are in the message.
    pub(super) async fn report_during<T>(
        &self,
        context: &RequestContext<RoleServer>,
        work: impl Future<Output = T>,
    ) -> T {
        let Some(token) = context.meta.get_progress_token() else { return work.await };
        let mut work = std::pin::pin!(work);
        loop {
            if let Ok(outcome) = tokio::time::timeout(INTERVAL, &mut work).await {
                return outcome;
            }
            let mut notice =
                ProgressNotificationParam::new(token.clone(), self.elapsed().as_secs() as f64);
            let counts = *self.counts.lock().unwrap_or_else(PoisonError::into_inner);
            notice.message = counts.map(|(done, total)| format!("{done} of {total}"));
            // A host that has gone cancels the call.
            let _ = context.peer.notify_progress(notice).await;
        }
    }
}
