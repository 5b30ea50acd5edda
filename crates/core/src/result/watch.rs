//! The broker's answers to `gmail-roles watch`.

use serde::{Deserialize, Serialize};

use crate::command::{Turn, WatchId};
use crate::grant::FullName;
use crate::{MessageId, Role};

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum WatchResult {
    Started(WatchStarted),
    Looked {},
    Taken(Taken),
    Settled(Settled),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WatchStarted {
    pub watch: WatchId,
    pub role: Role,
    pub may_grant: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Taken {
    pub turn: Option<Turn>,
    /// How many it has skipped on the way.
    pub skipped: usize,
    /// What has become of the runs of a watch that died.
    pub settled: Vec<Settled>,
    /// How many messages are still queued.
    pub waiting: usize,
    /// Why none of them can run now.
    pub held_back: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Settled {
    pub message: MessageId,
    pub fate: Fate,
}

/// What becomes of a message after a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Done,
    TriedAgain,
    Postponed,
    GivenUp,
}

/// A message in `status` that a watch has given up.
#[derive(Debug, Serialize, Deserialize)]
pub struct GivenUp {
    pub grant: FullName,
    pub message: MessageId,
    /// Whether a run has sent, drafted or asked for something, or may have.
    pub has_acted: bool,
}
