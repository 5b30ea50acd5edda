//! What the issuer of a grant should know of it.

use std::collections::BTreeMap;

use gmail_roles_core::{Result, Role, Route, is_sublabel};
use gmail_roles_google::mcp::reading_is_allowed;
use gmail_roles_policy::Grant;

use super::NewGrant;
use crate::ledger::Ledger;
use crate::service::Caller;
use crate::service::context::Context;

impl NewGrant<'_> {
    /// Where its labels may not mean what the issuer thinks.
    pub(in crate::service) fn warnings(
        &self,
        context: &Context<'_>,
        ledger: &Ledger,
        grant: &Grant,
    ) -> Result<Vec<String>> {
        let unmade = |name| {
            format!(
                "There is no label '{name}' yet; the grant may make it.{}",
                self.nearest_label(name)
            )
        };
        let mut warnings: Vec<_> = self.unmade_labels().map(unmade).collect();
        let mut named: BTreeMap<_, _> =
            self.labels.found.values().map(|it| (&it.name, it)).collect();
        let visibility = grant.policy.visibility();
        let rule = visibility.thread_rule(self.labels.mailbox_labels(), Vec::new());
        let (shown, unshown): (Vec<_>, Vec<_>) = (self.labels.below.iter())
            .filter(|label| !rule.hides(&label.id))
            .partition(|label| rule.shows(&label.id));
        for root in visibility.shown.iter().map(|entry| &entry.name) {
            if unshown.iter().any(|label| is_sublabel(&label.name, root)) {
                warnings.push(format!(
                    "The grant does not see the sub-labels of '{root}'. `--show-label '{root}/*'` shows them too."
                ));
            }
        }
        named.extend(shown.into_iter().map(|label| (&label.name, label)));
        for (name, label) in named {
            if ledger.is_by_grant(&grant.account, label)? {
                warnings.push(format!(
                    "The label '{name}' was made or renamed by a grant. Check that it is on the mail that you mean."
                ));
            }
        }
        for taken in self.taken_from_hiding(ledger, grant)? {
            let fate = match (taken, self.issuer) {
                (None, _) => {
                    "It is gone, so check that its mail has another hidden label.".to_owned()
                }
                (Some(now), Caller::Owner) => format!("It is now '{}', and hidden too.", now.name),
                // A holder may not see that label.
                (Some(_), Caller::Holder(_)) => "It is hidden too.".to_owned(),
            };
            let warning = format!(
                "A grant has renamed or deleted a label that --hide-label would have covered. {fate}"
            );
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        warnings.extend(forms_may_tell(context, self.issuer, grant));
        Ok(warnings)
    }
}

/// That Google asks about a call tells its caller that there is mail behind it, hidden or not.
fn forms_may_tell(context: &Context<'_>, issuer: &Caller, grant: &Grant) -> Option<String> {
    let (gate, account) = (&context.service.gate, &grant.account);
    let visibility = grant.policy.visibility();
    let may_tell = matches!(issuer, Caller::Owner)
        && (visibility.hides_anything() || visibility.masks)
        && gate.route(account, Role::Admin) == Some(Route::Mcp)
        && !reading_is_allowed(&gate.state, account);
    may_tell.then(|| format!(
        "While Google asks before mail is read, its asking tells the grant that hidden mail matches a search. \
         Run `gmail-roles allow --account {account}`, and allow each tool always."
    ))
}
