//! `grant`, `run`'s lease, `grants`, `revoke` and `graph`.

use std::collections::BTreeSet;

use gmail_roles_core::command::{Offer, Options};
use gmail_roles_core::grant::{FullName, LabelPattern, LimitArgs};
use gmail_roles_core::result::Reply;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Name, Result, Role, Word};
use gmail_roles_mailbox::View;
use gmail_roles_storage::{digest, random_hex};
use jiff::Timestamp;

use crate::broker::lock;
use crate::calls::Context;
use crate::grant::{Asked, Grant, Member, State, graph, narrow, needs};
use crate::ledger::{Ledger, RequestState, Tenure, new_id};
use crate::mail::Desk;
use crate::narrow::NarrowView;

/// The prefix is the handle's format, and lets secret scanners know it.
const HANDLE_PREFIX: &str = "grh1_";
const MAX_ENTRIES_IN_A_LIMIT: usize = 1_000;
const MAX_LIVE_GRANTS_IN_A_TREE: usize = 20_000;

/// A grant that has been asked for and not yet made.
pub(crate) struct Application<'a> {
    account: Name,
    asked: Asked<'a>,
    /// Exact names under `--write-label` that no label has.
    unmade_labels: Vec<String>,
}

impl<'a> Application<'a> {
    /// Looks up the labels, so that a mistyped one is an error now and a later renaming harmless.
    pub(crate) async fn new(
        context: &Context<'_>,
        issuer: Option<&Grant>,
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
        let mut asked = Asked { role, args, show: Vec::new(), hide: Vec::new(), write: Vec::new() };
        let mut unmade_labels = Vec::new();
        if labels > 0 {
            let desk = Desk::open(context, &account, issuer, Word::Labels, &Options::default())?;
            let labels = match issuer {
                None => desk.mailbox.labels().await?,
                Some(issuer) => {
                    let view = NarrowView::new(context.broker, &desk.mailbox, issuer, None);
                    let written = args.write_label.iter().map(LabelPattern::as_str);
                    let seen = args.show_label.iter().chain(&args.hide_label).map(String::as_str);
                    view.conceal_labels(seen.chain(written).collect()).await?;
                    view.labels().await?
                }
            };
            (asked.show, asked.hide) =
                (labels.resolve_all(&args.show_label)?, labels.resolve_all(&args.hide_label)?);
            for pattern in &args.write_label {
                let existing =
                    labels.resolve(pattern.as_str()).ok().filter(|_| pattern.subtree().is_none());
                unmade_labels.extend(
                    (existing.is_none() && pattern.subtree().is_none())
                        .then(|| pattern.to_string()),
                );
                let by_name = existing
                    .map(|label| label.name.parse::<LabelPattern>().map_err(Failure::usage));
                asked.write.push(by_name.transpose()?.unwrap_or_else(|| pattern.clone()));
            }
        }
        Ok(Self { account, asked, unmade_labels })
    }

    /// Makes the grant. Run it in a transaction, so that it is judged against the parent as it is.
    pub(crate) fn enter(
        self,
        context: &Context<'_>,
        ledger: &Ledger,
        issuer: Option<&Grant>,
        name: &Name,
        tenure: &Tenure,
    ) -> Result<Grant> {
        let parent = issuer.map(|issuer| ledger.live_grant(&issuer.id)).transpose()?;
        let held = parent
            .as_ref()
            .map(|parent| ledger.rights(&parent.id))
            .transpose()?
            .unwrap_or_default();
        let now =
            Timestamp::now().max(parent.as_ref().map_or(Timestamp::MIN, |parent| parent.issued_at));
        let (terms, rights) =
            narrow(parent.as_ref().map(|parent| (parent, &held[..])), self.asked, now)?;

        let commands = &terms.limits.commands;
        if let (Some(unmade), false) = (
            self.unmade_labels.first(),
            commands.contains(&Word::LabelCreate) || commands.contains(&Word::LabelRename),
        ) {
            return Err(Failure::not_found(format!(
                "There is no label '{}', and this grant could not make it. Check its spelling.",
                printable(unmade)
            )));
        }
        let credentials: BTreeSet<_> =
            commands.iter().filter_map(|word| Some(needs(*word)?.credential)).collect();
        credentials.into_iter().try_for_each(|needed| {
            context.broker.link(&self.account, needed, terms.limits.role).map(drop)
        })?;
        let name = FullName::new(parent.as_ref().map(|parent| &parent.name), name);
        if ledger.by_name(name.as_str())?.is_some() {
            return Err(Failure::usage(format!(
                "A live grant is already named '{name}'. Revoke it, or choose another name."
            )));
        }
        let above = parent.as_ref().map_or("", |parent| parent.lineage.as_str());
        if let Some(root) = above.split_inclusive('/').next()
            && let live @ MAX_LIVE_GRANTS_IN_A_TREE.. = ledger.live_count(root)?
        {
            return Err(Failure::too_many(
                live,
                format!(
                    "A tree holds at most {MAX_LIVE_GRANTS_IN_A_TREE} live grants. Revoke some."
                ),
            ));
        }

        let id = new_id("g")?;
        let (lineage, parent) =
            (format!("{above}{id}/"), parent.as_ref().map(|parent| parent.id.clone()));
        let grant = Grant {
            id,
            parent,
            name,
            lineage,
            account: self.account,
            state: State::Live,
            issued_at: now,
            terms,
        };
        ledger.insert(&grant, tenure)?;
        ledger.bind_rights(&grant, &rights)?;
        Ok(grant)
    }
}

async fn mint(
    context: &Context<'_>,
    issuer: Option<&Grant>,
    name: &Name,
    offer: &Offer,
    leased: bool,
) -> Result<Reply> {
    issuer.iter().try_for_each(|issuer| issuer.check_account(offer.account.as_ref()))?;
    let account = issuer
        .map(|issuer| issuer.account.clone())
        .or_else(|| offer.account.clone())
        .unwrap_or_else(Name::default_account);
    let application = Application::new(context, issuer, account, offer.role, &offer.limits).await?;
    let warnings: Vec<_> = application
        .unmade_labels
        .iter()
        .map(|name| format!("There is no label '{name}' yet; the grant may make it."))
        .collect();
    let handle = format!("{HANDLE_PREFIX}{}", random_hex(32)?);
    let tenure = Tenure::Handle { digest: digest(handle.as_bytes()), leased };
    context.broker.amend(|ledger| {
        let grant = application.enter(context, ledger, issuer, name, &tenure)?;
        context.about(Some(&grant.id), grant.name.as_str());
        let mut described = grant.describe(&ledger.rights(&grant.id)?);
        described["handle"] = handle.into();
        Ok(Reply::default().with("grant", described).with("warnings", warnings))
    })
}

pub(crate) async fn grant(
    context: &Context<'_>,
    issuer: Option<&Grant>,
    name: &Name,
    offer: &Offer,
) -> Result<Reply> {
    mint(context, issuer, name, offer, false).await
}

pub(crate) async fn lease(
    context: &Context<'_>,
    issuer: Option<&Grant>,
    name: Option<Name>,
    offer: &Offer,
) -> Result<Reply> {
    let name = name.map_or_else(|| new_id("run")?.parse().map_err(Failure::internal), Ok)?;
    mint(context, issuer, &name, offer, true).await
}

/// Only a lease from before the broker's start can be taken up, once, by its issuer.
pub(crate) fn renew(context: &Context<'_>, issuer: Option<&Grant>, id: &str) -> Result<Reply> {
    let grant = context.broker.ledger(|ledger| below(ledger, issuer, id))?;
    if grant.parent.as_ref() != issuer.map(|issuer| &issuer.id)
        || !lock(&context.broker.orphans).remove(&grant.id)
    {
        return Err(no_such_grant(id));
    }
    Ok(Reply::default().with("grant", serde_json::json!({"id": grant.id})))
}

fn no_such_grant(given: &str) -> Failure {
    Failure::not_found(format!(
        "There is no grant '{:.200}' below you. `gmail-roles grants` lists the live ones.",
        printable(given)
    ))
}

/// Another's grant answers as one that does not exist.
fn below(ledger: &Ledger, caller: Option<&Grant>, given: &str) -> Result<Grant> {
    let found = ledger
        .find(given)?
        .filter(|grant| caller.is_none_or(|caller| caller.is_above(&grant.lineage)));
    found.ok_or_else(|| no_such_grant(given))
}

pub(crate) fn tree(context: &Context<'_>, caller: Option<&Grant>) -> Result<Reply> {
    context.broker.ledger(|ledger| {
        let mut grants = ledger.live_tree(caller.map_or("", |caller| &caller.lineage))?;
        grants
            .sort_by(|one, other| one.name.as_str().split('/').cmp(other.name.as_str().split('/')));
        let described = grants.iter().map(|grant| Ok(grant.describe(&ledger.rights(&grant.id)?)));
        Ok(Reply::default().with("grants", described.collect::<Result<Vec<_>>>()?))
    })
}

pub(crate) fn revoke(
    context: &Context<'_>,
    caller: Option<&Grant>,
    given: Option<&str>,
    all: bool,
) -> Result<Reply> {
    context.broker.amend(|ledger| {
        let chosen = match (given, all) {
            (Some(given), false) => vec![below(ledger, caller, given)?],
            (None, true) => {
                // A request outlives its grant's normal end, but not this.
                let askers = ledger
                    .requests_in(RequestState::Pending)?
                    .into_iter()
                    .map(|request| ledger.grant(&request.grant));
                let mut chosen = [
                    ledger.live_tree(caller.map_or("", |caller| &caller.lineage))?,
                    askers.collect::<Result<_>>()?,
                ]
                .concat();
                chosen.retain(|grant| caller.is_none_or(|caller| caller.is_above(&grant.lineage)));
                chosen
            }
            _ => return Err(Failure::usage("Name one grant, or give --all.")),
        };
        context.about(
            None,
            chosen.first().filter(|_| !all).map_or("all", |grant| grant.name.as_str()),
        );
        let revoked = chosen
            .iter()
            .map(|grant| ledger.end(grant, State::Revoked))
            .collect::<Result<Vec<_>>>()?;
        Ok(Reply::default().with("revoked", revoked.concat()))
    })
}

pub(crate) fn export(context: &Context<'_>, caller: Option<&Grant>, given: &str) -> Result<Reply> {
    context.broker.ledger(|ledger| {
        let own = caller.filter(|caller| caller.id == given || caller.name.as_str() == given);
        let root = own.cloned().map_or_else(|| below(ledger, caller, given), Ok)?;
        let members = ledger.live_tree(&root.lineage)?.into_iter().map(|grant| {
            let worker =
                ledger.task_of(&grant.id)?.map(|task| ledger.grant(&task.receiver)).transpose()?;
            let holder = worker.as_ref().unwrap_or(&grant).name.to_string();
            Ok(Member { rights: ledger.rights(&grant.id)?, holder, grant })
        });
        match &members.collect::<Result<Vec<_>>>()?[..] {
            [] => Err(no_such_grant(given)),
            members => Ok(Reply::of(graph(members))),
        }
    })
}
