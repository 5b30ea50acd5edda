//! `--show-label`: a grant sees only threads in which a message has one of these labels. An empty
//! list sets no limit.

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{LimitKind, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit, list_lies_within, listed, resources};
use crate::{Asked, Facts, ShownLabel, Visibility};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShowLabel(Vec<ShownLabel>);

impl Limit for ShowLabel {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &[
        "--show-label Support/*",
        "--show-label Support --show-label INBOX",
        "--show-label Support/Open/*",
        "--show-label Support/Open",
    ];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        let mut shown = Vec::new();
        for given in &asked.args.show_label {
            let (label, subtree) = asked.shown_label(given)?;
            let entry = ShownLabel { id: label.id, name: label.name, subtree, within: Vec::new() };
            if !shown.contains(&entry) {
                shown.push(entry);
            }
        }
        Ok(Self(shown))
    }

    fn narrow(&mut self, parent: &Self, asked: &Asked<'_>, excesses: &mut Excesses) {
        if self.0.is_empty() {
            self.0.clone_from(&parent.0);
            return;
        }
        for entry in self.0.iter_mut().filter(|_| !parent.0.is_empty()) {
            let same = |held: &&ShownLabel| held.id == entry.id && held.subtree >= entry.subtree;
            let above =
                |held: &&ShownLabel| held.subtree && held.shows(&entry.id, asked.mailbox_labels);
            match (parent.0.iter().find(same), parent.0.iter().find(above)) {
                (Some(held), _) => entry.within.clone_from(&held.within),
                (None, Some(held)) => {
                    entry.within = [&held.within[..], std::slice::from_ref(&held.id)].concat()
                }
                (None, None) => {
                    excesses
                        .wider(LimitKind::Label, format!("it is not shown the label '{entry}'"));
                }
            }
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        list_lies_within(&self.0, &other.0, ShownLabel::covers)
    }

    /// Mail out of view is in no plan, and `guarded_labels` keeps it out.
    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.shown.clone_from(&self.0);
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        if task.show_label.is_empty() {
            task.show_label.extend(self.0.iter().map(|entry| entry.pattern(&entry.id)));
        }
    }

    fn describe(&self) -> Description {
        // The path of an entry leads through the subtrees that it was taken from.
        let paths = self.0.iter().flat_map(|entry| {
            let path: String = entry.within.iter().map(|root| format!("{root}/")).collect();
            let path = format!("{path}{}", entry.id);
            [entry.subtree.then(|| entry.pattern(&path)), Some(path)]
        });
        Description {
            field: Some((
                "show_label",
                json!(self.0.iter().map(ToString::to_string).collect::<Vec<_>>()),
            )),
            words: (!self.0.is_empty())
                .then(|| format!("sees only threads labelled {}", listed(&self.0))),
            resources: resources("show", paths.flatten()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{child, classes, label, mailbox_labels, owners, sees};

    #[test]
    fn only_a_star_shows_the_subtree() {
        let (plain, starred) = (owners("--show-label Support"), owners("--show-label Support/*"));
        assert!(sees(&plain, &["Support"]) && !sees(&plain, &["Support/Open"]));
        assert!(sees(&starred, &["Support"]) && sees(&starred, &["Support/Open/Late"]));
        assert!(!sees(&starred, &["Bills"]));
    }

    #[test]
    fn a_child_takes_a_subtree_only_from_a_subtree() {
        let plain = owners("--show-label Support --depth 1");
        assert_eq!(classes(&plain, "--show-label Support/*"), ["D1"]);
        assert_eq!(classes(&plain, "--show-label Support/Open"), ["D1"]);
        let part =
            child(&owners("--show-label Support/* --depth 1"), "--show-label Support/Open/*");
        assert!(sees(&part, &["Support/Open/Late"]) && !sees(&part, &["Support"]));
    }

    #[test]
    fn a_childs_label_that_leaves_its_parents_subtree_shows_nothing() {
        let grant = child(&owners("--show-label Support/* --depth 1"), "--show-label Support/Open");
        let (open, mut labels) = (label("Support/Open").id, mailbox_labels());
        let shown = |labels: &[_]| grant.policy.visibility().thread_rule(labels, Vec::new()).shown;
        assert_eq!(shown(&labels), Some(vec![open.clone()]));
        labels.iter_mut().filter(|it| it.id == open).for_each(|it| it.name = "Elsewhere".into());
        assert_eq!(shown(&labels), Some(Vec::new()));
    }
}
