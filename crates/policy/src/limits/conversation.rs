//! `--conversation`: a grant sees what the sender of one message has seen, and answers only those
//! who have seen it too. It then knows nothing that its reader does not.

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::{Effect, MailEffect};
use gmail_roles_core::{LimitKind, MessageId, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::facts::{Verdict, require};
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Fact, Facts, Visibility};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Conversation(pub(crate) Option<MessageId>);

impl Limit for Conversation {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--conversation a1", "--conversation b2"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.conversation.clone()))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, excesses: &mut Excesses) {
        self.0 = self.0.take().or(parent.0.clone());
        if !self.lies_within(parent) {
            excesses.wider(LimitKind::Conversation, "it is bound to another conversation");
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        other.0.is_none() || self.0 == other.0
    }

    fn judge(&self, effect: Effect<'_>, facts: &Facts) -> Verdict {
        if self.0.is_none() {
            return Ok(());
        }
        let only_replies = |is_reply| {
            require(is_reply, LimitKind::Conversation, || {
                "is bound to one conversation, and may only reply in it.".to_owned()
            })
        };
        match effect {
            Effect::Mail(MailEffect::Write(_)) => {
                only_replies(Fact::Answered.of(&facts.answered)?.is_some())
            }
            Effect::Mail(MailEffect::To(address)) => {
                let email = &address.email;
                let has_seen_it =
                    Fact::Readers.of(&facts.readers)?.iter().any(|reader| reader.is(email))
                        || **Fact::IsOwn(email.clone()).of(&facts.own.get(email))?;
                require(has_seen_it, LimitKind::Conversation, || {
                    format!(
                        "may write only to those who are on every message that it sees, and {email} is not."
                    )
                })
            }
            // A label would be a note to another run.
            Effect::Mail(MailEffect::Forward(_)) | Effect::Label(_) | Effect::Messages(..) => {
                only_replies(false)
            }
            Effect::Mail(MailEffect::From(_) | MailEffect::Send(_)) | Effect::Draft(_) => Ok(()),
        }
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.conversation.clone_from(&self.0);
        visibility.only_own_drafts |= self.0.is_some();
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        task.conversation = self.0.clone().or(task.conversation.take());
    }

    fn describe(&self) -> Description {
        Description {
            field: Some(("conversation", json!(self.0))),
            words: (self.0.as_ref())
                .map(|id| format!("sees and answers only the conversation of message {id}")),
            resources: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::LimitKind;

    use crate::Facts;
    use crate::testing::{address, child, classes, facts, owners, refusal_given, send};

    #[test]
    fn it_answers_only_those_who_have_seen_all_and_the_owner() {
        let grant = owners("--conversation a1");
        let refusal = |to: &str, answers: bool| {
            let known = Facts {
                answered: Some(answers.then(Vec::new)),
                readers: Some(vec![address("ann@example.org")]),
                own: [(to.to_owned(), to == "me@example.com")].into(),
                ..facts()
            };
            refusal_given(&grant, &send(to), &known)
        };
        assert_eq!(
            [refusal("Ann@example.org", true), refusal("me@example.com", true)],
            [None, None]
        );
        assert_eq!(refusal("eve@example.net", true), Some(LimitKind::Conversation));
        assert_eq!(refusal("ann@example.org", false), Some(LimitKind::Conversation));
    }

    #[test]
    fn a_child_stays_in_its_parents_conversation() {
        let parent = owners("--conversation a1 --depth 1");
        assert_eq!(child(&parent, "").policy.conversation(), parent.policy.conversation());
        assert_eq!(classes(&parent, "--conversation b2"), ["D1"]);
    }
}
