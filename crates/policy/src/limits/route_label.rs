//! `--route-label`: labels that a grant may add although another grant shows them. It lifts a rule of
//! `guarded_labels`, so only the owner gives it, and no child inherits it.

use gmail_roles_core::grant::{LabelPattern, LimitArgs};
use gmail_roles_core::plan::Effect;
use gmail_roles_core::{Failure, LimitKind, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::write_label::WriteLabel;
use crate::facts::Verdict;
use crate::limit::{Description, Excesses, Limit, listed};
use crate::{Asked, Facts, Visibility};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RouteLabel(Vec<LabelPattern>);

impl RouteLabel {
    /// Whether it covers a label's name, or a pattern.
    pub(crate) fn covers(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.covers(name))
    }
}

impl Limit for RouteLabel {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &["--route-label Support/*", "--route-label Bills"];

    /// Each label must exist, and is kept by the name that it has.
    fn asked(asked: &Asked<'_>) -> Result<Self> {
        let written = WriteLabel::asked(asked)?;
        let by_name = |given: &LabelPattern| {
            let label = asked.label(given.root())?;
            if label.name.contains('*') {
                return Err(Failure::usage(format!(
                    "The name of the label {given} has a '*', which means a subtree. Rename it."
                )));
            }
            let pattern = label.name + given.subtree().map_or("", |_| "/*");
            match written.allows(&pattern) {
                true => pattern.parse().map_err(Failure::usage),
                false => Err(Failure::usage(format!(
                    "--write-label leaves out {given}, so the grant could not add it. Name it there too."
                ))),
            }
        };
        asked.args.route_label.iter().map(by_name).collect::<Result<_>>().map(Self)
    }

    fn narrow(&mut self, parent: &Self, asked: &Asked<'_>, excesses: &mut Excesses) {
        if asked.is_run && self.0.is_empty() {
            self.clone_from(parent);
        }
        for pattern in self.0.iter().filter(|it| !asked.is_run || !parent.covers(it.as_str())) {
            let what = format!("only the owner can give a grant --route-label {pattern}");
            excesses.wider(LimitKind::Label, what);
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        self.0.iter().all(|pattern| other.covers(pattern.as_str()))
    }

    fn judge(&self, _: Effect<'_>, _: &Facts) -> Verdict {
        Ok(())
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.written.extend(self.0.iter().cloned());
    }

    /// A task has it only if it names it, which its approver then sees.
    fn bind_task(&self, _: &mut LimitArgs) {}

    fn describe(&self) -> Description {
        let words = || format!("may hand mail to other grants by adding {}", listed(&self.0));
        Description {
            field: Some(("route_label", json!(self.0))),
            words: (!self.0.is_empty()).then(words),
            resources: Vec::new(),
        }
    }
}
