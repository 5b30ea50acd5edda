//! A broker's calendar that a test can move. libfaketime does it, so the product has no such switch.

use std::path::PathBuf;
use std::process::Command;

use crate::support::World;

pub(crate) const HOUR: i64 = 3_600;
pub(crate) const DAY: i64 = 24 * HOUR;

pub(crate) struct Clock(PathBuf);

impl Clock {
    /// Restarts the broker under it.
    pub(crate) fn of(world: &World) -> Self {
        let clock = Self(world.work.with_file_name("clock"));
        clock.set(0);
        *world.broker_variables.lock().unwrap() = vec![
            ("LD_PRELOAD", library()),
            ("FAKETIME_TIMESTAMP_FILE", clock.0.to_str().unwrap().to_owned()),
            ("FAKETIME_NO_CACHE", "1".to_owned()),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1".to_owned()),
            ("FAKETIME_DISABLE_SHM", "1".to_owned()),
        ];
        world.kill_broker();
        world.socket();
        clock
    }

    /// So many seconds ahead of the true time.
    pub(crate) fn set(&self, ahead: i64) {
        let staged = self.0.with_extension("new");
        std::fs::write(&staged, format!("{ahead:+}\n")).unwrap();
        std::fs::rename(staged, &self.0).unwrap();
    }
}

/// `faketime` fails if its process id is that of a killed broker, whose semaphore is still there.
fn library() -> String {
    let ask =
        || Command::new("faketime").args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]).output();
    let mut answers = (0..100).map(|_| ask().expect("install faketime"));
    let answer = answers.find(|answer| answer.status.success()).expect("faketime does not run");
    String::from_utf8(answer.stdout).unwrap().trim().to_owned()
}
