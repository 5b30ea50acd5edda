//! Making a grant: for `grant`, for `run`, and for a task.

use std::collections::BTreeMap;

use gmail_roles_core::command::{Offer, Options};
use gmail_roles_core::grant::{FullName, LimitArgs};
use gmail_roles_core::result::{Granted, Handle};
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Label, Name, Result, Role, Route, Word, is_sublabel};
use gmail_roles_engine::{NamedLabels, Purpose};
use gmail_roles_google::mcp::reading_is_allowed;
use gmail_roles_policy::{Asked, Grant, GrantState, Terms, narrow};
use gmail_roles_storage::{digest, random_hex};
use jiff::Timestamp;

use super::Caller;
use super::asking::LookUp;
use super::context::Context;
use crate::ledger::{HeldBy, Ledger, new_id};

/// The prefix is the handle's format, and lets secret scanners know it.
const HANDLE_PREFIX: &str = "grh1_";
const MAX_ENTRIES_IN_A_LIMIT: usize = 1_000;
const MAX_LIVE_GRANTS_IN_A_TREE: usize = 20_000;

pub(super) async fn grant(
    context: &Context<'_>,
    issuer: &Caller,
    name: &Name,
    offer: &Offer,
    leased: bool,
) -> Result<Granted> {
    let account = match issuer {
        Caller::Owner => offer.account.clone().unwrap_or_else(Name::default_account),
        Caller::Holder(parent) => {
            parent.check_account(offer.account.as_ref()).map(|()| parent.account.clone())?
        }
    };
    let new = NewGrant::look_up(context, issuer, account, offer.role, &offer.limits).await?;
    let handle = format!("{HANDLE_PREFIX}{}", random_hex(32)?);
    let held_by = HeldBy::Handle { digest: digest(handle.as_bytes()), leased };
    context.ledger.amend(|ledger| {
        let grant = new.enter(context, ledger, name, &held_by)?;
        context.about(Some(&grant.id), grant.name.as_str());
        let mut described = grant.describe(&ledger.rights(&grant.id)?);
        described.handle = Some(Handle(handle));
        let mut warnings = new.warnings(ledger, &grant)?;
        warnings.extend(forms_may_tell(context, issuer, &grant));
        Ok(Granted { grant: described, warnings })
    })
}

/// That Google asks about a call tells its caller that there is mail behind it, hidden or not.
fn forms_may_tell(context: &Context<'_>, issuer: &Caller, grant: &Grant) -> Option<String> {
    let (gate, account) = (&context.service.gate, &grant.account);
    let may_tell = matches!(issuer, Caller::Owner)
        && grant.policy.visibility().hides_anything()
        && gate.route(account, Role::Admin) == Some(Route::Mcp)
        && !reading_is_allowed(&gate.state, account);
    may_tell.then(|| format!(
        "While Google asks before mail is read, its asking tells the grant that hidden mail matches a search. \
         Run `gmail-roles allow --account {account}`, and allow each tool always."
    ))
}

/// A grant that has been asked for and not yet made.
pub(super) struct NewGrant<'a> {
    issuer: &'a Caller,
    account: Name,
    role: Role,
    args: &'a LimitArgs,
    labels: NamedLabels,
}

impl<'a> NewGrant<'a> {
    /// Finds its labels in the issuer's view of the mailbox.
    pub(super) async fn look_up(
        context: &Context<'_>,
        issuer: &'a Caller,
        account: Name,
        role: Role,
        args: &'a LimitArgs,
    ) -> Result<Self> {
        let labels = args.show_label.len() + args.hide_label.len() + args.write_label.len();
        let rights = args.may_notify.len()
            + args.may_consult.len()
            + args.may_delegate.len()
            + args.accept_tasks_from.len();
        if labels.max(rights).max(args.recipient.len()) > MAX_ENTRIES_IN_A_LIMIT {
            return Err(Failure::too_large(format!(
                "A grant names at most {MAX_ENTRIES_IN_A_LIMIT} labels, recipients or agents."
            )));
        }
        let mut labels = NamedLabels::default();
        if NamedLabels::needed_for(args) {
            let session = context.open(issuer, &account, Purpose::LookUp, &Options::default())?;
            let look_up = LookUp::new(context, issuer, &session);
            let named = look_up.run(args, Box::pin(session.named_labels(args)));
            labels = context.stop.unless_requested(named).await?;
        }
        Ok(Self { issuer, account, role, args, labels })
    }

    pub(super) fn asked(&self) -> Asked<'_> {
        let (found, mailbox_labels) = (self.labels.found.clone(), self.labels.mailbox_labels());
        Asked { role: self.role, args: self.args, found, mailbox_labels }
    }

    /// Makes the grant. Run it in a transaction, so that it is judged against the parent as it is.
    pub(super) fn enter(
        &self,
        context: &Context<'_>,
        ledger: &Ledger,
        name: &Name,
        held_by: &HeldBy,
    ) -> Result<Grant> {
        let issuer = self.issuer.now(ledger)?;
        let parent = issuer.as_parent();
        let issued_at =
            Timestamp::now().max(parent.map_or(Timestamp::MIN, |parent| parent.issued_at));
        let Terms { policy, budgets, expires_at, rights } = match &issuer {
            Caller::Owner => Terms::from_owner(&self.asked(), issued_at)?,
            Caller::Holder(parent) => {
                narrow(parent, &ledger.rights(&parent.id)?, &self.asked(), issued_at)?
            }
        };
        if let Some(unmade) = self.unmade_labels().next()
            && !policy.has_any(&[Word::LabelCreate, Word::LabelRename])
        {
            return Err(Failure::not_found(format!(
                "There is no label '{}', and this grant could not make it. Check its spelling.",
                printable(unmade)
            )));
        }
        context.service.gate.check_credentials(&self.account, &policy)?;
        let name = FullName::new(parent.map(|parent| &parent.name), name);
        check_room(ledger, parent, &name)?;

        let id = new_id("g")?;
        let grant = Grant {
            lineage: format!("{}{id}/", issuer.lineage()),
            id,
            parent: parent.map(|parent| parent.id.clone()),
            name,
            account: self.account.clone(),
            state: GrantState::Live,
            issued_at,
            expires_at,
            policy,
            budgets,
        };
        ledger.insert(&grant, held_by)?;
        ledger.bind_rights(&grant, &rights)?;
        parent.iter().try_for_each(|parent| ledger.inherit_hidden_sublabels(&grant, &parent.id))?;
        for moved in self.taken_from_hiding(ledger, &grant)?.into_iter().flatten() {
            ledger.hide_sublabel(&grant, moved)?;
        }
        ledger.find_hidden_sublabels(&grant, self.labels.mailbox_labels())?;
        Ok(grant)
    }

    /// The labels that its options would hide, had no grant renamed them. `None` for one that is gone.
    fn taken_from_hiding(&self, ledger: &Ledger, grant: &Grant) -> Result<Vec<Option<&Label>>> {
        if self.args.hide_label.is_empty() {
            return Ok(Vec::new());
        }
        let (visibility, labels) = (grant.policy.visibility(), self.labels.mailbox_labels());
        let former = ledger.former_names(&grant.account)?;
        let hidden = former.iter().filter(|label| visibility.hides_name(&label.name));
        let now = hidden.map(|former| labels.iter().find(|label| label.id == former.id));
        Ok(now.filter(|now| now.is_none_or(|now| !visibility.hides_name(&now.name))).collect())
    }

    /// Exact names under `--write-label` that no label has.
    pub(super) fn unmade_labels(&self) -> impl Iterator<Item = &str> {
        let exact = self.args.write_label.iter().filter(|pattern| pattern.subtree().is_none());
        exact.map(|pattern| pattern.as_str()).filter(|name| !self.labels.found.contains_key(*name))
    }

    /// Where its labels may not mean what the issuer thinks.
    fn warnings(&self, ledger: &Ledger, grant: &Grant) -> Result<Vec<String>> {
        let unmade = |name| format!("There is no label '{name}' yet; the grant may make it.");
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
        Ok(warnings)
    }
}

fn check_room(ledger: &Ledger, parent: Option<&Grant>, name: &FullName) -> Result<()> {
    if ledger.by_name(name.as_str())?.is_some() {
        return Err(Failure::usage(format!(
            "A live grant is already named '{name}'. Revoke it, or choose another name."
        )));
    }
    if let Some(parent) = parent
        && let live @ MAX_LIVE_GRANTS_IN_A_TREE.. = ledger.live_count(parent.tree())?
    {
        let message =
            format!("A tree holds at most {MAX_LIVE_GRANTS_IN_A_TREE} live grants. Revoke some.");
        return Err(Failure::too_many(live, message));
    }
    Ok(())
}
