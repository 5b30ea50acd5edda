//! Ctrl-C and SIGTERM stop a command at a point where it can say what was done.

use std::time::Duration;

use gmail_roles_google::Stop;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// For a command that is stuck, say on a pipe that nobody reads.
const LAST_RESORT: Duration = Duration::from_secs(10);

/// A thread of its own hears the signal whatever the command is blocked on. SIGHUP is left alone,
/// since a handler would override `nohup`.
pub fn stop_on_signals() -> Stop {
    let stop = Stop::default();
    if let Ok(mut signals) = Signals::new([SIGINT, SIGTERM]) {
        let stop = stop.clone();
        let _ = std::thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                stop.request();
                std::thread::sleep(LAST_RESORT);
                std::process::exit(128 + signal);
            }
        });
    }
    stop
}
