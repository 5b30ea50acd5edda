//! Work that one of Google's approval forms has stopped. It becomes a request that only the owner
//! sees, and goes on once the owner has made a choice.

mod answering;
mod filing;
mod look_up;
mod mail;
mod seen;
mod undo;

use gmail_roles_core::command::{ListCommand, MailCommand};
use gmail_roles_core::plan::Plan;
use gmail_roles_core::{Failure, Form, Word};
use gmail_roles_engine::{KeyUse, SealedProposal, Session};
use gmail_roles_google::mcp::{KeptReplies, Question};
use serde::{Deserialize, Serialize};

pub(in crate::service) use self::look_up::{AllowedReads, LookUp};
pub(crate) use self::mail::run_mail;
pub(in crate::service) use self::seen::SeenByOwner;
pub(crate) use self::undo::undo;
use super::Work;

/// Requests store it, so its JSON may only be added to.
#[derive(Serialize, Deserialize)]
pub(super) struct Waiting {
    question: Question,
    kept: KeptReplies,
    work: Work,
    key: Option<KeyUse>,
    /// The grant whose limits and budget had allowed the work. `None` for the owner.
    payer: Option<String>,
    /// Under a task, the grant that worked on it.
    #[serde(default)]
    worker: Option<String>,
    /// How many messages of a bulk change are done.
    done: usize,
}

impl Waiting {
    pub(super) fn form(&self) -> &Form {
        &self.question.form
    }
}

impl Work {
    /// `changes` searches by the clock, so it goes on from the cursor at which the form stopped it.
    fn going_on_after(mut self, failure: Option<&Failure>) -> Self {
        let read = match &mut self {
            Self::Read(command) => Some(&mut **command),
            Self::Call(command, _) => match &mut **command {
                MailCommand::List(command) => Some(command),
                MailCommand::Modify(_) | MailCommand::Send(_) | MailCommand::Delete(_) => None,
            },
            Self::Write(_)
            | Self::Keyed(..)
            | Self::Talk(_)
            | Self::Fail(_)
            | Self::Undo(_)
            | Self::LookUp(_)
            | Self::Google(_) => None,
        };
        if let Some(ListCommand::Changes(args)) = read
            && let Some(cursor) = failure.and_then(|it| it.details.printed.get("cursor")?.as_str())
        {
            (args.since, args.wait) = (Some(cursor.to_owned()), None);
        }
        self
    }
}

/// What the owner is shown of a plan. `None` if that would take a call to Google, which has stopped.
async fn shown(session: &Session<'_>, word: Word, plan: &Plan) -> Option<SealedProposal> {
    session.propose(word, plan).await.ok()
}
