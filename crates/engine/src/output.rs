//! The one exit. Whatever leaves the mailbox passes here, and is charged and recorded before it
//! goes on. A handler has no other way to return anything, so it cannot forget either.

use std::cell::RefCell;
use std::collections::HashSet;

use async_trait::async_trait;
use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::plan::{DraftEffect, Effect, MailEffect, Plan};
use gmail_roles_core::result::{DryRun, Item, MailDone, MailResult, Outcome, Preview};
use gmail_roles_core::wire::FileName;
use gmail_roles_core::{Action, Blob, Exit, Failure, MessageId, Result, Route, Word};
use gmail_roles_policy::Grant;
use gmail_roles_storage::OrLog;
use gmail_roles_storage::journal::Contact;

use crate::grant_view::GrantView;
use crate::preview::SAMPLE_SIZE;
use crate::{Receipt, Session};

const BLIND: &str = "A label that hid mail from this grant has been deleted, so it now sees only \
                     what it wrote itself. Ask whoever gave you this task for a new grant.";

const MAY_BE_WITHHELD: &str = "Google's MCP server also keeps back spam, and mail that it finds \
                               confidential or suspicious.";

/// Where a caller takes what has passed the exit. Only a sink touches the caller's files.
#[async_trait(?Send)]
pub trait Sink {
    /// Takes one element of the result's array.
    async fn item(&self, item: Item) -> Result<()>;

    /// Which of these files are not there yet.
    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>>;

    /// Saves and reports a file; without content, reports one that was not wanted.
    async fn file(&self, name: FileName, content: Option<Blob>) -> Result<()>;

    /// Is told how far a long command has come.
    fn progress(&self, done: usize, total: usize);
}

/// The sink of a call that returns no items.
pub struct Discard;

#[async_trait(?Send)]
impl Sink for Discard {
    async fn item(&self, _: Item) -> Result<()> {
        Ok(())
    }

    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        Ok(vec![false; files.len()])
    }

    async fn file(&self, _: FileName, _: Option<Blob>) -> Result<()> {
        Ok(())
    }

    fn progress(&self, _: usize, _: usize) {}
}

/// A handler's way to return things. A message costs one read, however much of it leaves.
pub struct Output<'a> {
    session: &'a Session<'a>,
    sink: &'a dyn Sink,
    /// Reads that are paid for and not used yet. They go back when the output is dropped.
    reserved: RefCell<Vec<(Receipt, usize)>>,
    paid: RefCell<HashSet<MessageId>>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(session: &'a Session<'a>, sink: &'a dyn Sink) -> Self {
        Self { session, sink, reserved: RefCell::default(), paid: RefCell::default() }
    }

    /// Pays for that many messages at once, so that a command that would pass a cap returns
    /// nothing. Without this, each is paid for as it leaves.
    pub fn reserve(&self, messages: usize) -> Result<()> {
        let Some(held) = self.session.held() else { return Ok(()) };
        let receipt = held.store.debit(&held.grant, &[(Cap::Read, messages as u64)])?;
        self.reserved.borrow_mut().extend((messages > 0).then_some((receipt, messages)));
        Ok(())
    }

    /// For returning what is another command's to return.
    pub fn check_command(&self, word: Word) -> Result<()> {
        self.session.held().map_or(Ok(()), |held| held.grant.check_command(word))
    }

    /// Returns items. They are recorded in one write, so give all that are at hand.
    pub async fn items(&self, items: impl IntoIterator<Item = Item>) -> Result<()> {
        let items: Vec<_> = items.into_iter().collect();
        let (mut read, mut listed) = (Vec::new(), Vec::new());
        for item in &items {
            match item {
                Item::Row(row) => read.push(&row.row.id),
                Item::Message(message) => read.push(&message.row.id),
                Item::Sender(sender) => read.push(&sender.seen_in),
                // Ids, and the labels on them, are free.
                Item::Id(row) => listed.push(&row.id),
                Item::Change(change) => listed.push(&change.id),
                Item::Label(_) | Item::Inbox(_) | Item::Entry(_) => {}
            }
        }
        self.release(read.len() + listed.len(), read, &listed)?;
        for item in items {
            self.sink.item(item).await?;
        }
        Ok(())
    }

    /// Asks which of these files the caller lacks. That tells it their names.
    pub async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        let named = files.iter().filter(|file| file.attachment.is_some());
        self.release(0, named.map(|file| &file.id).collect(), &[])?;
        self.sink.wanted(files).await
    }

    /// Returns a file; without content, one that was not wanted.
    pub async fn file(&self, name: FileName, content: Option<Blob>) -> Result<()> {
        match content.is_some() || name.attachment.is_some() {
            true => self.release(usize::from(content.is_some()), vec![&name.id], &[])?,
            false => self.release(0, Vec::new(), &[&name.id])?,
        }
        self.sink.file(name, content).await
    }

    /// Says how far the command has come.
    pub fn progress(&self, done: usize, total: usize) {
        self.sink.progress(done, total);
    }

    /// Charges and records `count` things that are about to leave: content of the messages `read`,
    /// and the ids `listed`.
    fn release(
        &self,
        count: usize,
        mut read: Vec<&MessageId>,
        listed: &[&MessageId],
    ) -> Result<()> {
        let Some(record) = self.session.record else { return Ok(()) };
        self.session.check_grant()?;
        let mut new = HashSet::new();
        read.retain(|id| !self.paid.borrow().contains(*id) && new.insert(*id));
        let reserved: usize = self.reserved.borrow().iter().map(|(_, left)| left).sum();
        if read.len() > reserved {
            self.reserve(read.len() - reserved)?;
        }
        record.count_returned(count);
        record.add_returned(&read, Contact::Read)?;
        record.add_returned(listed, Contact::Listed)?;
        let mut due = read.len();
        for (_, left) in self.reserved.borrow_mut().iter_mut() {
            let used = due.min(*left);
            (due, *left) = (due - used, *left - used);
        }
        self.paid.borrow_mut().extend(read.into_iter().cloned());
        Ok(())
    }

    /// How many rows of a dry run's sample could leave, so that no more are fetched.
    pub(crate) fn sample_size(&self) -> usize {
        let Some(held) = self.session.held() else { return SAMPLE_SIZE };
        match held.grant.left(Cap::Read) {
            _ if !held.grant.policy.may_read() => 0,
            Amount::Limited(left) => SAMPLE_SIZE.min(usize::try_from(left).unwrap_or(SAMPLE_SIZE)),
            Amount::Unlimited => SAMPLE_SIZE,
        }
    }

    /// A dry run is free, so it must not be a way to read past a budget, or without a command that
    /// reads.
    pub(crate) fn dry_run(&self, plan: &Plan, mut preview: Preview) -> Result<DryRun> {
        let withholds = self.session.held().is_some_and(|held| {
            !reads_freely(&held.grant) && !others_mail(plan, &held.grant).is_empty()
        });
        match &mut preview {
            Preview::Bulk(bulk) => {
                bulk.sample.truncate(self.sample_size());
                match self.reserve(bulk.sample.len()) {
                    // Another call has spent the budget meanwhile.
                    Err(failure) if failure.exit == Exit::Refused => bulk.sample.clear(),
                    paid => paid?,
                }
                self.release(
                    bulk.sample.len(),
                    bulk.sample.iter().map(|row| &row.id).collect(),
                    &[],
                )?;
            }
            Preview::Mail(mail) if withholds => {
                mail.heading.subject.clear();
                mail.attachments.clear();
                mail.warnings.clear();
            }
            Preview::DeletedDraft { subject, .. } if withholds => subject.clear(),
            Preview::Mail(_) | Preview::DeletedDraft { .. } => {
                let sources = self.session.held().map(|held| others_mail(plan, &held.grant));
                self.release(0, sources.unwrap_or_default(), &[])?;
            }
            Preview::NewLabel { .. }
            | Preview::RenamedLabel { .. }
            | Preview::DeletedLabel { .. } => {}
        }
        let withheld: &[&str] = if withholds { &["subject", "attachments"] } else { &[] };
        let daily_requests_needed =
            (self.session.route() == Route::Mcp).then(|| crate::route::daily_requests(plan));
        Ok(DryRun { preview, dry_run: true, withheld, daily_requests_needed })
    }

    /// The last thing to leave: the result or the failure.
    pub(crate) fn finish(
        self,
        word: Word,
        outcome: Result<Outcome<MailDone>>,
    ) -> Result<Outcome<MailResult>> {
        let outcome = outcome.and_then(|outcome| match outcome.result {
            MailDone::Read(_) | MailDone::DryRun(_) => self.session.check_grant().map(|()| outcome),
            MailDone::Write(_) => Ok(outcome),
        });
        let grant = self.session.held().map(|held| &held.grant);
        // What a command costs would tell how much is hidden.
        let tells_cost = grant
            .map(|grant| grant.policy.visibility())
            .is_none_or(|it| !it.hides_mail() && !it.masks);
        let (connection, is_mcp) = (&self.session.connection, self.session.route() == Route::Mcp);
        let quota_units = tells_cost.then(|| connection.quota_units());
        let daily_requests = (tells_cost && is_mcp).then(|| connection.daily_requests());
        let omitted = connection.omitted().filter(|_| tells_cost);
        let outcome = outcome.map_err(|failure| {
            let is_unread =
                failure.exit == Exit::NotFound && matches!(word, Word::Read | Word::Thread);
            if is_mcp && is_unread { failure.and(MAY_BE_WITHHELD) } else { failure }
        });
        let is_blind = self.session.grant_view().is_some_and(GrantView::is_blind);
        let grant_warning = is_blind.then_some(BLIND);
        match (outcome, grant) {
            (Ok(outcome), _) => Ok(outcome.map(|done| MailResult {
                done,
                quota_units,
                daily_requests,
                omitted,
                grant_warning,
            })),
            (Err(failure), Some(_)) if is_blind && failure.exit == Exit::NotFound => {
                Err(failure.and(BLIND))
            }
            (Err(failure), Some(grant)) => Err(in_terms_of(grant, word, failure)),
            (Err(failure), None) => Err(failure),
        }
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        let Some(held) = self.session.held() else { return };
        for (receipt, unused) in self.reserved.take().into_iter().filter(|(_, left)| *left > 0) {
            let refunded = held.store.refund(&held.grant, receipt, &[(Cap::Read, unused as u64)]);
            refunded.or_log("refund reads");
        }
    }
}

fn reads_freely(grant: &Grant) -> bool {
    grant.policy.may_read() && grant.granted(Cap::Read) == Amount::Unlimited
}

/// The messages, written by someone else, from which the plan takes a subject and attachments.
fn others_mail<'a>(plan: &'a Plan, grant: &Grant) -> Vec<&'a MessageId> {
    use DraftEffect as D;
    use MailEffect as M;
    let source = |effect| match effect {
        Effect::Mail(M::Write(mail)) => mail.origin.message(),
        Effect::Draft(D::Replace(draft) | D::Send(draft) | D::Delete(draft)) => {
            Some(&draft.message_id).filter(|_| !grant.policy.visibility().only_own_drafts)
        }
        Effect::Mail(M::To(_) | M::From(_) | M::Forward(_) | M::Send(_))
        | Effect::Draft(D::Create)
        | Effect::Label(_)
        | Effect::Messages(..) => None,
    };
    plan.effects().into_iter().filter_map(source).collect()
}

fn in_terms_of(grant: &Grant, word: Word, failure: Failure) -> Failure {
    if let Some(instead) = failure.details.instead
        && let Err(refusal) = grant.check_command(instead)
    {
        return refusal.with("action", Action::Delete).instead(instead);
    }
    // Without Gmail's reply we never learnt that the message or draft is this grant's own.
    let visibility = grant.policy.visibility();
    let may_be_hidden =
        if word == Word::Draft { visibility.hides_anything() } else { visibility.hides_mail() };
    if failure.exit == Exit::OutcomeUnknown && may_be_hidden {
        return failure.and("Under this grant it may be hidden from you even if it exists, so ask whoever gave you this task to look.");
    }
    failure
}
