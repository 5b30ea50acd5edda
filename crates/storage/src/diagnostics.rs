//! The broker's diagnostic log: its file, and the way to put an error in it that cannot fail a call.
//!
//! The log holds ids, command words, reasons and the system's own errors. A failure's message can
//! quote mail, so it never goes there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use gmail_roles_core::Failure;

use crate::StateFolder;

/// A log of this size is set aside as `broker.log.1`, in place of the one before.
const MAX_BYTES: u64 = 5 << 20;

/// For an error that must not fail the call that met it.
pub trait OrLog<T> {
    /// Logs the error as "could not `what`", and goes on without the value.
    fn or_log(self, what: &'static str) -> Option<T>;
}

impl<T> OrLog<T> for Result<T, Failure> {
    fn or_log(self, what: &'static str) -> Option<T> {
        self.inspect_err(|failure| tracing::warn!(reason = %failure.reason, "could not {what}"))
            .ok()
    }
}

impl<T> OrLog<T> for io::Result<T> {
    fn or_log(self, what: &'static str) -> Option<T> {
        self.inspect_err(|error| tracing::warn!(%error, "could not {what}")).ok()
    }
}

/// Appends to `broker.log`, which only its owner can read, and keeps it small.
pub struct DiagnosticFile {
    path: PathBuf,
    max_bytes: u64,
    /// With its length. Opened on first use, and again after an error.
    file: Option<(File, u64)>,
}

impl DiagnosticFile {
    /// Touches no file yet, so a broker starts even where it cannot log.
    pub fn new(state: &StateFolder) -> Self {
        Self { path: state.broker_log(), max_bytes: MAX_BYTES, file: None }
    }

    fn open(&self) -> io::Result<(File, u64)> {
        let file = File::options().append(true).create(true).mode(0o600).open(&self.path)?;
        let length = file.metadata()?.len();
        Ok((file, length))
    }
}

impl Write for DiagnosticFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let (mut file, mut length) = self.file.take().map_or_else(|| self.open(), Ok)?;
        if length >= self.max_bytes {
            fs::rename(&self.path, self.path.with_added_extension("1"))?;
            (file, length) = self.open()?;
        }
        file.write_all(line)?;
        self.file = Some((file, length + line.len() as u64));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_two_files_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let state = StateFolder::at(folder.path());
        let mut log = DiagnosticFile { max_bytes: 4, ..DiagnosticFile::new(&state) };
        for line in ["1\n", "2\n", "3\n", "4\n", "5\n"] {
            log.write_all(line.as_bytes()).unwrap();
        }
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!([read("broker.log.1"), read("broker.log")], ["3\n4\n", "5\n"]);
    }
}
