//! What an emulator starts with.

use std::path::PathBuf;
use std::time::Duration;

use crate::limits::Quota;

/// The mail that the mailbox holds at the start.
#[derive(Clone, Debug, Default)]
pub enum Mail {
    /// About forty messages of every usual kind, dated relative to now.
    #[default]
    Sample,
    /// No mail and no user labels.
    Empty,
    /// The `.eml` files below a folder, one `.eml` file, or an mbox file.
    Seed(PathBuf),
    /// This many made-up messages, all in the inbox.
    Generated(usize),
}

/// The settings of [`Emulator::start`](crate::Emulator::start).
#[derive(Clone, Debug)]
pub struct Options {
    pub mail: Mail,
    /// The mailbox's own address.
    pub email: String,
    /// The loopback port; 0 takes a free one.
    pub port: u16,
    /// Added to every request.
    pub latency: Duration,
    pub quota: Option<Quota>,
    /// The most Gmail calls in flight; each part of a batch counts.
    pub concurrency: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            mail: Mail::Sample,
            email: "me@example.com".into(),
            port: 0,
            latency: Duration::ZERO,
            quota: None,
            concurrency: None,
        }
    }
}

impl Options {
    pub fn sample() -> Self {
        Self::default()
    }

    pub fn empty() -> Self {
        Self { mail: Mail::Empty, ..Self::default() }
    }

    pub fn seeded(path: impl Into<PathBuf>) -> Self {
        Self { mail: Mail::Seed(path.into()), ..Self::default() }
    }

    pub fn generated(messages: usize) -> Self {
        Self { mail: Mail::Generated(messages), ..Self::default() }
    }
}
