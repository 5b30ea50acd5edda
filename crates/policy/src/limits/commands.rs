//! `--commands`: the mail commands of a grant. The list is stored, so an upgrade never adds to it.

use std::collections::BTreeSet;

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{Failure, LimitKind, Result, Word};
use serde::{Deserialize, Serialize};

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Commands(pub(crate) BTreeSet<Word>);

impl Limit for Commands {
    #[cfg(test)]
    const EXAMPLES: &[&str] =
        &["--commands list,read", "--commands list,send,reply", "--commands list,delete"];

    fn asked(Asked { role, args, .. }: &Asked<'_>) -> Result<Self> {
        let in_role = |word: &Word| word.action().is_some_and(|action| role.permits(action));
        if let Some(word) = args.commands.iter().find(|word| !in_role(word)) {
            return Err(Failure::usage(format!(
                "`{word}` is no mail command of the role {role}. Leave it out of --commands, or name another role."
            )));
        }
        let usual = Word::ALL.iter().filter(|word| in_role(word) && !word.deletes_for_good());
        Ok(Self(match &args.commands[..] {
            [] => usual.copied().collect(),
            named => named.iter().copied().collect(),
        }))
    }

    fn narrow(&mut self, parent: &Self, asked: &Asked<'_>, excesses: &mut Excesses) {
        if asked.args.commands.is_empty() {
            let in_role = |word: &&Word| word.action().is_some_and(|it| asked.role.permits(it));
            let passes_on = |word: &&Word| asked.is_run || !word.deletes_for_good();
            self.0 = parent.0.iter().filter(in_role).filter(passes_on).copied().collect();
        }
        for word in &self.0 {
            if word.deletes_for_good() && !asked.is_run {
                excesses.wider(LimitKind::Command, format!("only the owner can grant `{word}`"));
            } else if !parent.0.contains(word) {
                excesses.wider(LimitKind::Command, format!("it lacks `{word}`"));
            }
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    /// A session checks the word when it opens, before there is a plan.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, _: &mut Visibility) {}

    /// More commands are what a task is requested for.
    fn bind_task(&self, _: &mut LimitArgs) {}

    fn describe(&self) -> Description {
        Description { field: None, words: None, resources: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::Word;

    use crate::testing::{child, classes, owners};

    #[test]
    fn deleting_for_good_must_be_named_and_by_the_owner() {
        assert!(!owners("").policy.has_any(&[Word::Delete, Word::LabelDelete, Word::DraftDelete]));
        let parent = owners("--commands list,delete --depth 1");
        assert!(parent.check_command(Word::Delete).is_ok());
        assert_eq!(classes(&parent, "--commands delete"), ["D1"]);
        assert_eq!(*child(&parent, "").policy.commands(), [Word::List].into());
    }
}
