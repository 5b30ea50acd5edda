//! The messages that a command could not return. A result never lacks one in silence.

use gmail_roles_core::result::{Exception, Reply};
use gmail_roles_core::{Failure, MessageId, Result};
use gmail_roles_mailbox::no_such_message;

#[derive(Default)]
pub(crate) struct Gaps {
    exceptions: Vec<Exception>,
    cause: Option<Failure>,
    returned: usize,
}

impl Gaps {
    /// For an id that the caller named.
    pub(crate) fn named<T>(&mut self, id: &MessageId, outcome: Result<Option<T>>) -> Option<T> {
        if matches!(outcome, Ok(None)) {
            self.exceptions.push(Exception { id: id.clone(), status: "not_found" });
        }
        self.listed(id, outcome)
    }

    /// For an id from a search. A message that was deleted since no longer matches, so it is no gap.
    pub(crate) fn listed<T>(&mut self, id: &MessageId, outcome: Result<Option<T>>) -> Option<T> {
        let found = outcome.unwrap_or_else(|failure| {
            self.exceptions.push(Exception { id: id.clone(), status: "failed" });
            self.cause.get_or_insert(failure);
            None
        });
        self.returned += usize::from(found.is_some());
        found
    }

    pub(crate) fn returned(&self) -> usize {
        self.returned
    }

    pub(crate) fn close(self, reply: Reply) -> Result<Reply> {
        let Some(first) = self.exceptions.first() else { return Ok(reply) };
        let cause = self.cause.unwrap_or_else(|| no_such_message(&first.id));
        if self.returned == 0 {
            return Err(cause.with("exceptions", &self.exceptions));
        }
        let summary = format!(
            "{} of the messages are missing; `exceptions` names them.",
            self.exceptions.len()
        );
        let shortfall = Failure::partial_because(&summary, cause);
        Ok(Reply { shortfall: Some(shortfall), ..reply.with("exceptions", &self.exceptions) })
    }
}
