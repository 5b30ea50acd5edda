//! A role's refusal.

use crate::{Action, Failure, Reason, Role, Word};

impl Role {
    /// Decides on the command word alone.
    pub fn check(self, word: Word) -> Result<(), Failure> {
        match word.action() {
            Some(action) if !self.permits(action) => Err(self.refusal(action, word)),
            Some(_) | None => Ok(()),
        }
    }

    /// The refusal of `action`, which `word` would have taken. The caller adds the remedy.
    pub fn refusal(self, action: Action, word: Word) -> Failure {
        let quoted = self.actions().iter().map(|allowed| format!("'{}'", allowed.name()));
        let message = format!(
            "Role '{self}' does not permit action '{}'. Allowed: [{}]. {}",
            action.name(),
            quoted.collect::<Vec<_>>().join(", "),
            self.true_reason(word),
        );
        Failure::new(Reason::Role, message).with("action", action).with("allowed", self.actions())
    }

    /// Google's modify scope would allow all but `delete`, so only there is the scope the reason.
    fn true_reason(self, word: Word) -> &'static str {
        match (self, word) {
            (Self::Readonly, _) => {
                "This executable holds only the gmail.readonly scope, so retrying cannot help."
            }
            (_, Word::Delete) => {
                "This executable holds only the gmail.modify scope, which cannot delete mail for \
                 good, so retrying cannot help."
            }
            (_, Word::LabelDelete | Word::DraftDelete) => {
                "This executable was built without deletion for good, so retrying cannot help."
            }
            _ => {
                "Gmail empties Trash and Spam after 30 days, so moving mail there counts as \
                 deleting, and retrying cannot help."
            }
        }
    }
}
