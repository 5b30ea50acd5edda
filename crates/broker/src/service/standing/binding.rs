//! Which labels the names in a policy file mean. A name keeps the label that it was first bound to,
//! or whoever can rename labels could change what a grant sees the next time the file is applied.

use std::collections::BTreeMap;

use gmail_roles_core::grant::LabelPattern;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result, label_key};

use super::Table;
use crate::ledger::Order;
use crate::service::granting::NewGrant;

pub(super) struct Binding {
    pub(super) order: Order,
    pub(super) changes: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl Table<'_> {
    /// Makes `new` find the labels that its names are bound to.
    pub(super) fn bind(&self, new: &mut NewGrant<'_>, earlier: Option<&Order>) -> Result<Binding> {
        let (mut labels, mut changes, mut warnings) = (BTreeMap::new(), Vec::new(), Vec::new());
        for text in new.args.show_label.iter().chain(&new.args.hide_label) {
            let root = text.strip_suffix("/*").unwrap_or(text);
            for name in [text.as_str(), root] {
                let bound = earlier.and_then(|earlier| earlier.labels.get(&label_key(name)));
                let (Some(bound), now) = (bound, new.labels.found.get(name)) else { continue };
                let lives = new.labels.mailbox_labels().iter().find(|label| label.id == bound.id);
                let is_another = now.is_some_and(|now| now.id != bound.id);
                if self.options.rebind {
                    changes.extend(is_another.then(|| format!("'{name}' now means another label")));
                } else if is_another {
                    let fate = lives.map_or("has been deleted".to_owned(), |it| {
                        format!("is now named '{}'", it.name)
                    });
                    let message = printable(&format!(
                        "'{name}' now means another label; the one that it meant {fate}. Check which mail has it, and give --rebind to use it."
                    ));
                    return Err(self.at_label(text, Failure::usage(message)));
                } else if let Some(lives) = lives {
                    if now.is_none() {
                        warnings.push(format!(
                            "The label '{name}' is now named '{}', and the grant stays with it. Write that name in the file.",
                            lives.name
                        ));
                    }
                    new.labels.found.insert(name.to_owned(), bound.clone());
                }
            }
            let found = [text.as_str(), root]
                .map(|name| Some((label_key(name), new.labels.found.get(name)?.clone())));
            if found.iter().all(Option::is_none) {
                return Err(self.lacks_label(new, text));
            }
            labels.extend(found.into_iter().flatten());
        }
        let is_missing = |it: &&LabelPattern| !new.labels.found.contains_key(it.root());
        if let Some(routed) = new.args.route_label.iter().find(is_missing) {
            return Err(self.lacks_label(new, routed.as_str()));
        }
        changes.dedup();
        warnings.dedup();
        Ok(Binding {
            order: Order { role: Some(new.role), limits: new.args.clone(), labels },
            changes,
            warnings,
        })
    }

    fn lacks_label(&self, new: &NewGrant<'_>, text: &str) -> Failure {
        let root = text.strip_suffix("/*").unwrap_or(text);
        let message =
            format!("There is no label '{:.225}'.{}", printable(root), new.nearest_label(root));
        self.at_label(text, Failure::not_found(message))
    }
}
