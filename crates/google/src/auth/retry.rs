//! Three tries for a call that is safe to repeat.

use std::time::Duration;

use gmail_roles_core::{Failure, Result};

/// The least pause before each further try. Jitter at most doubles it.
const PAUSES_MS: [u64; 2] = [200, 600];

pub enum Setback {
    /// Another try may succeed. Holds the cause, as a clause.
    Passing(String),
    Final(Failure),
}

/// Gives up with exit 8, naming `server`.
pub async fn persevere<T, F>(server: &str, mut attempt: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T, Setback>>,
{
    let mut pauses = PAUSES_MS.into_iter();
    loop {
        let cause = match attempt().await {
            Ok(value) => return Ok(value),
            Err(Setback::Final(failure)) => return Err(failure),
            Err(Setback::Passing(cause)) => cause,
        };
        let Some(pause) = pauses.next() else {
            return Err(Failure::unavailable(format!(
                "No usable reply from {server} in three tries: {cause}. Nothing was changed. \
                 Check the network, or that the emulator is running, and try again."
            )));
        };
        tokio::time::sleep(Duration::from_millis(fastrand::u64(pause..2 * pause))).await;
    }
}
