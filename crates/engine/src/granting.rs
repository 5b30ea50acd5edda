//! Looking up the labels that a new grant names, as far as its issuer can find them.

use std::collections::HashMap;
use std::rc::Rc;

use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::{Label, Result, is_sublabel};
use gmail_roles_mailbox::Labels;
use gmail_roles_policy::Asked;

use crate::Session;

/// What the labels in a grant's options come to.
#[derive(Default)]
pub struct NamedLabels {
    /// By the text that names each. One that the issuer cannot find is missing.
    pub found: HashMap<String, Label>,
    /// The labels below those that it shows or hides, as far as the issuer sees them.
    pub below: Vec<Label>,
    mailbox_labels: Option<Rc<Labels>>,
}

impl NamedLabels {
    /// Whether the options make it worth opening a session.
    pub fn needed_for(args: &LimitArgs) -> bool {
        Asked::labels_named(args).next().is_some()
    }

    /// All labels, for judging what lies below what. They are not for the issuer's eyes.
    pub fn mailbox_labels(&self) -> &[Label] {
        self.mailbox_labels.as_ref().map_or(&[], |labels| &labels.0)
    }
}

impl Session<'_> {
    /// A mistyped label is then an error at once, and a later renaming is harmless.
    pub async fn named_labels(&self, args: &LimitArgs) -> Result<NamedLabels> {
        let (labels, mut named) = (self.mailbox.labels().await?, NamedLabels::default());
        for given in Asked::labels_named(args) {
            named
                .found
                .extend(self.view().label(given).await?.map(|label| (given.to_owned(), label)));
        }
        let roots = args.show_label.iter().chain(&args.hide_label);
        let roots: Vec<_> = roots
            .filter_map(|given| {
                named
                    .found
                    .get(given)
                    .or(named.found.get(given.strip_suffix("/*").unwrap_or(given)))
            })
            .collect();
        let mut below = Vec::new();
        for label in
            labels.0.iter().filter(|it| roots.iter().any(|root| is_sublabel(&it.name, &root.name)))
        {
            let is_seen = match self.grant_view() {
                Some(view) => view.sees_label(label).await?,
                None => true,
            };
            below.extend(is_seen.then(|| label.clone()));
        }
        Ok(NamedLabels { below, mailbox_labels: Some(labels), ..named })
    }
}
