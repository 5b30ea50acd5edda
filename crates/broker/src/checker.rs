//! The check of each plan against a grant.

use async_trait::async_trait;
use gmail_roles_core::command::Options;
use gmail_roles_core::plan::{Origin, Outgoing, Plan};
use gmail_roles_core::result::Reply;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Address, Label, Limit, Result, Word};
use gmail_roles_engine::Guard;
use gmail_roles_mailbox::{Depth, Message, View};
use gmail_roles_mime::message_ids;

use crate::broker::Broker;
use crate::calls::Context;
use crate::grant::{Grant, Limits, cost};
use crate::ledger::Ledger;
use crate::mail::Desk;
use crate::narrow::ThreadJudge;

pub(crate) struct Checker<'a> {
    pub(crate) broker: &'a Broker,
    /// Whose limits and budget hold. The owner, approving, has none.
    pub(crate) grant: Option<&'a Grant>,
    /// The lineage that will see the draft or the sent message as its own.
    pub(crate) author: &'a str,
    pub(crate) view: &'a dyn View,
}

#[async_trait(?Send)]
impl Guard for Checker<'_> {
    async fn check(&self, plan: &Plan) -> Result<()> {
        let Some(grant) = self.grant else { return Ok(()) };
        if let Some(mail) = plan.mail() {
            check_recipients(grant, mail, self.view).await?;
        }
        self.broker.ledger(|ledger| {
            check_labels(grant, plan, ledger)?;
            ledger.afford(&grant.id, &cost(plan)).map(drop)
        })
    }

    fn debit(&self, plan: &Plan) -> Result<()> {
        self.grant.map_or(Ok(()), |grant| {
            self.broker.ledger(|ledger| ledger.debit(&grant.id, &cost(plan)))
        })
    }

    fn proceed(&self) -> Result<()> {
        self.grant.map_or(Ok(()), |grant| {
            self.broker.ledger(|ledger| ledger.live_grant(&grant.id).map(drop))
        })
    }

    /// If the ledger fails here, the grant has less than its due and never more.
    fn settle(&self, plan: &Plan, touched: usize, reply: Option<&Reply>) {
        let mut unspent = cost(plan);
        for (_, amount) in &mut unspent {
            *amount = match plan.selection() {
                Some(_) => amount.saturating_sub(touched as u64),
                None if touched == 0 => *amount,
                None => 0,
            };
        }
        let authored = reply.and_then(|reply| match plan {
            Plan::Send(_) => reply.text("id"),
            // Editing another's draft does not make it one's own.
            _ if plan.draft().is_none() => reply.text("draft_id"),
            _ => None,
        });
        let _ = self.broker.ledger(|ledger| {
            self.grant.iter().try_for_each(|grant| ledger.refund(&grant.id, &unspent))?;
            authored.iter().try_for_each(|id| ledger.record_authored(self.author, id))
        });
    }
}

fn check_labels(grant: &Grant, plan: &Plan, ledger: &Ledger) -> Result<()> {
    let limits = grant.limits();
    let relabel = plan.relabel();
    // Leaving the inbox is what `trash` and `spam` mean; leaving Trash is not what `modify` was told.
    let displaced = relabel.iter().flat_map(|relabel| &relabel.displaced);
    let asked = relabel
        .iter()
        .flat_map(|relabel| relabel.add.iter().chain(&relabel.remove))
        .chain(displaced.filter(|_| matches!(plan, Plan::Modify(_))))
        .chain(plan.label());
    let mut names = asked.map(|label| label.name.as_str()).chain(plan.label_name());
    if let Some(name) = names.find(|name| !limits.write.is_empty() && !limits.names_label(name)) {
        let allowed: Vec<_> = limits.write.iter().map(|pattern| pattern.as_str()).collect();
        return Err(grant.refusal(
            Limit::Label,
            &format!(
                "may not write the label '{}', only: {}.",
                printable(name),
                allowed.join(", ")
            ),
        ));
    }
    check_hidden_labels_stay(grant, plan, ledger)?;
    let is_named = |label: &&Label| limits.write_from_owner && limits.names_label(&label.name);
    for label in relabel.iter().flat_map(|relabel| &relabel.add).filter(|label| !is_named(label)) {
        if ledger.watches(&grant.account, &label.id, false)? {
            let sentence = format!(
                "may not add '{}': that would bring mail into a grant's view.",
                printable(&label.name)
            );
            return Err(grant.refusal(Limit::Label, &sentence));
        }
    }
    Ok(())
}

fn check_hidden_labels_stay(grant: &Grant, plan: &Plan, ledger: &Ledger) -> Result<()> {
    for label in plan.relabel().iter().flat_map(|relabel| relabel.removed()).chain(plan.label()) {
        if ledger.watches(&grant.account, &label.id, true)? {
            let sentence = format!(
                "may not remove, rename or delete '{}': it hides mail from a grant.",
                printable(&label.name)
            );
            return Err(grant.refusal(Limit::Label, &sentence));
        }
    }
    Ok(())
}

/// Judges the recipients that were read back out of the built message.
async fn check_recipients(grant: &Grant, mail: &Outgoing, view: &dyn View) -> Result<()> {
    let limits = grant.limits();
    let refuse = |sentence: String| Err(grant.refusal(Limit::Recipient, &printable(&sentence)));
    if !limits.recipients.is_empty() {
        let is_allowed = |address: &&Address| {
            limits.recipients.iter().any(|pattern| pattern.covers(&address.email))
        };
        if let Some(outsider) = mail.recipients().find(|address| !is_allowed(address)) {
            let allowed: Vec<_> =
                limits.recipients.iter().map(|pattern| pattern.as_str()).collect();
            return refuse(format!(
                "may not write to {}, only to: {}.",
                outsider.email,
                allowed.join(", ")
            ));
        }
        if let (Some(from), Some(default)) = (&mail.from, view.senders().await?.first())
            && !from.is(&default.send_as_email)
        {
            return refuse(format!("may write only from {}.", default.send_as_email));
        }
    }
    if limits.reply_only {
        let Some(answered) = answered(mail, view).await? else {
            return refuse("may only reply, with `reply ID` or `draft --reply ID`.".to_owned());
        };
        let on_it: Vec<_> = ["From", "Reply-To", "To", "Cc"]
            .iter()
            .flat_map(|name| answered.payload.addresses(name))
            .collect();
        if let Some(outsider) =
            mail.recipients().find(|address| !on_it.iter().any(|known| known.is(&address.email)))
        {
            return refuse(format!(
                "may reply only to addresses on the message answered, and {} is not.",
                outsider.email
            ));
        }
    }
    Ok(())
}

async fn answered(mail: &Outgoing, view: &dyn View) -> Result<Option<Message>> {
    let message = match (&mail.origin, &mail.thread_id, &mail.in_reply_to) {
        (Origin::Reply(id), ..) => view.message(id, Depth::Headers).await?,
        (Origin::Draft, Some(thread), Some(id)) => {
            let bears_id = |message: &Message| {
                message
                    .payload
                    .header("Message-ID")
                    .is_some_and(|own| message_ids(own).contains(id))
            };
            view.thread(thread, Depth::Headers).await?.into_iter().flatten().find(bears_id)
        }
        (Origin::New | Origin::Forward(_) | Origin::Draft, ..) => None,
    };
    Ok(message.filter(|message| !message.is_draft()))
}

/// A manager's undo puts back what its descendants changed, so it is free, and may bring mail back
/// into a view that it was in. It still may not uncover or touch mail that a label hides.
pub(crate) struct UndoChecker<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) holder: &'a Grant,
}

#[async_trait(?Send)]
impl Guard for UndoChecker<'_> {
    async fn check(&self, plan: &Plan) -> Result<()> {
        let Self { context, holder } = *self;
        context.broker.ledger(|ledger| check_hidden_labels_stay(holder, plan, ledger))?;
        let Some(selection) = plan.selection().filter(|_| !holder.limits().hide.is_empty()) else {
            return Ok(());
        };
        let desk =
            Desk::open(context, &holder.account, Some(holder), Word::List, &Options::default())?;
        let hidden_labels_only = Limits { show: Vec::new(), ..holder.limits().clone() };
        let judge = ThreadJudge::new(&desk.mailbox, &hidden_labels_only).await?;
        let threads = selection.targets.iter().map(|target| &target.thread_id);
        judge.judge(threads.clone().collect()).await?;
        if threads.into_iter().all(|thread| judge.sees(thread)) {
            return Ok(());
        }
        Err(holder.refusal(Limit::Label, "may not undo this. Ask the owner."))
    }

    fn debit(&self, _: &Plan) -> Result<()> {
        Ok(())
    }

    fn proceed(&self) -> Result<()> {
        self.context.broker.ledger(|ledger| ledger.live_grant(&self.holder.id).map(drop))
    }

    fn settle(&self, _: &Plan, _: usize, _: Option<&Reply>) {}
}
