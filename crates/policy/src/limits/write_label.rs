//! `--write-label`: the labels that a grant may add, remove, create, rename or delete. An empty
//! list sets no limit.

use gmail_roles_core::grant::{LabelPattern, LimitArgs};
use gmail_roles_core::plan::{Effect, LabelEffect};
use gmail_roles_core::{Failure, LimitKind, Result, label_key};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::facts::{Verdict, require};
use crate::limit::{
    Description, Excesses, Limit, list_lies_within, listed, narrow_list, resources,
};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WriteLabel {
    patterns: Vec<LabelPattern>,
    /// Whether the patterns lie within ones that the owner named. Else a holder could give a child
    /// what it lacks itself, just by naming a label.
    from_owner: bool,
}

impl WriteLabel {
    /// Whether the owner has said that it may write this label.
    pub(crate) fn owner_named(&self, name: &str) -> bool {
        self.from_owner && self.names(name)
    }

    /// Whether it lets a label's name through, or all of a pattern.
    pub(crate) fn allows(&self, name: &str) -> bool {
        self.patterns.is_empty() || self.names(name)
    }

    fn names(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.covers(name))
    }

    fn check(&self, name: &str) -> Verdict {
        require(self.names(name), LimitKind::Label, || {
            format!("may not write the label '{name}', only: {}.", listed(&self.patterns))
        })
    }
}

impl Limit for WriteLabel {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &[
        "--write-label Support/*",
        "--write-label Support/Open --write-label INBOX",
        "--write-label Bills --write-label TRASH",
    ];

    /// A label that exists is kept by its name, also if it was given by id.
    fn asked(asked: &Asked<'_>) -> Result<Self> {
        let by_name = |pattern: &LabelPattern| match asked.found.get(pattern.as_str()) {
            Some(label) if pattern.subtree().is_none() && label.name.ends_with("/*") => {
                Err(Failure::usage(format!(
                    "The name of the label {pattern} ends in '/*', which means a subtree. Rename it."
                )))
            }
            Some(label) if pattern.subtree().is_none() => {
                label.name.parse().map_err(Failure::usage)
            }
            _ => Ok(pattern.clone()),
        };
        let patterns: Vec<_> = asked.args.write_label.iter().map(by_name).collect::<Result<_>>()?;
        Ok(Self { from_owner: !patterns.is_empty(), patterns })
    }

    fn narrow(&mut self, parent: &Self, _: &Asked<'_>, excesses: &mut Excesses) {
        let covers = |held: &LabelPattern, pattern: &LabelPattern| held.covers(pattern.as_str());
        for pattern in narrow_list(&parent.patterns, &mut self.patterns, covers) {
            excesses.wider(LimitKind::Label, format!("it may not write the label '{pattern}'"));
        }
        self.from_owner = parent.from_owner;
    }

    fn lies_within(&self, other: &Self) -> bool {
        // A label that the owner names can be added although another grant shows it.
        self.from_owner <= other.from_owner
            && list_lies_within(&self.patterns, &other.patterns, |held, it| {
                held.covers(it.as_str())
            })
    }

    fn judge(&self, effect: Effect<'_>, facts: &Facts) -> Verdict {
        // The undo of `trash` puts back INBOX, which `trash` did not need.
        if self.patterns.is_empty() || facts.undoing {
            return Ok(());
        }
        match effect {
            Effect::Label(
                LabelEffect::Add(label) | LabelEffect::Remove(label) | LabelEffect::Delete(label),
            ) => self.check(&label.name),
            Effect::Label(LabelEffect::Create { name }) => self.check(name),
            Effect::Label(LabelEffect::Rename { label, name }) => {
                self.check(&label.name).and_then(|()| self.check(name))
            }
            Effect::Label(LabelEffect::Displace(_))
            | Effect::Messages(..)
            | Effect::Draft(_)
            | Effect::Mail(_) => Ok(()),
        }
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.written.clone_from(&self.patterns);
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        if task.write_label.is_empty() {
            task.write_label.clone_from(&self.patterns);
        }
    }

    fn describe(&self) -> Description {
        let Self { patterns, .. } = self;
        Description {
            field: Some(("write_label", json!(patterns))),
            words: (!patterns.is_empty())
                .then(|| format!("changes only the labels {}", listed(patterns))),
            resources: resources("write", patterns.iter().map(|it| label_key(it.as_str()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::LimitKind;

    use crate::testing::{add, child, classes, owners, refusal, remove, rename, trash};

    #[test]
    fn it_covers_each_way_of_changing_a_label_and_both_names_of_a_renaming() {
        let grant = owners("--write-label Support/* --write-label TRASH");
        for plan in [
            add("Bills"),
            remove("Bills"),
            rename("Bills", "Support/Bills"),
            rename("Support/Open", "Open"),
        ] {
            assert_eq!(refusal(&grant, &plan), Some(LimitKind::Label), "{plan:?}");
        }
        for plan in [add("Support/Open"), rename("Support/Open", "Support/Done"), trash()] {
            assert_eq!(refusal(&grant, &plan), None, "{plan:?}");
        }
    }

    #[test]
    fn a_child_stays_inside_the_subtree() {
        let parent = owners("--write-label Support/Open/* --depth 1");
        assert_eq!(classes(&parent, "--write-label Support/*"), ["D1"]);
        child(&parent, "--write-label Support/Open");
    }
}
