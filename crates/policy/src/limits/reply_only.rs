//! `--reply-only`: a grant only answers, and only those on the message that it answers.

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::{Effect, MailEffect};
use gmail_roles_core::{LimitKind, Result};
use serde::{Deserialize, Serialize};

use crate::facts::{Verdict, require};
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Fact, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ReplyOnly(bool);

impl Limit for ReplyOnly {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--reply-only"];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        Ok(Self(asked.args.reply_only))
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, _: &mut Excesses) {
        self.0 |= parent.0;
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0 >= other.0
    }

    fn judge(&self, effect: Effect<'_>, facts: &Facts) -> Verdict {
        // An undo gives a draft back the recipients that it had.
        if !self.0 || facts.undoing {
            return Ok(());
        }
        let answered = || Fact::Answered.of(&facts.answered);
        match effect {
            Effect::Mail(MailEffect::Write(_)) => {
                require(answered()?.is_some(), LimitKind::Recipient, || {
                    "may only reply, with `reply ID` or `draft --reply ID`.".to_owned()
                })
            }
            Effect::Mail(MailEffect::To(address)) => {
                let is_on_it = answered()?.iter().flatten().any(|known| known.is(&address.email));
                require(is_on_it, LimitKind::Recipient, || {
                    format!(
                        "may reply only to addresses on the message answered, and {} is not.",
                        address.email
                    )
                })
            }
            Effect::Mail(MailEffect::From(_) | MailEffect::Forward(_) | MailEffect::Send(_))
            | Effect::Label(_)
            | Effect::Messages(..)
            | Effect::Draft(_) => Ok(()),
        }
    }

    fn restrict(&self, _: &mut Visibility) {}

    fn bind_task(&self, task: &mut LimitArgs) {
        task.reply_only |= self.0;
    }

    fn describe(&self) -> Description {
        let words = "is reply-only: it writes only to those on the message that it answers";
        Description {
            field: Some(("reply_only", self.0.into())),
            words: self.0.then(|| words.to_owned()),
            resources: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::LimitKind;

    use crate::testing::{address, facts, owners, refusal_given, send};
    use crate::{Fact, Facts, Objection};

    #[test]
    fn it_allows_only_a_reply_to_those_on_the_message() {
        let (grant, plan) = (owners("--reply-only"), send("Ann@example.org"));
        let answering = |on_it: Option<&str>| {
            let answered = Some(on_it.map(|email| vec![address(email)]));
            refusal_given(&grant, &plan, &Facts { answered, ..facts() })
        };
        assert_eq!(answering(Some("ann@example.org")), None);
        assert_eq!(answering(Some("bob@example.org")), Some(LimitKind::Recipient));
        assert_eq!(answering(None), Some(LimitKind::Recipient));
        let unknown = grant.policy.judge(&plan, &Facts::new(false, Vec::new()));
        assert_eq!(unknown, Err(Objection::Needs(Fact::Answered)));
    }
}
