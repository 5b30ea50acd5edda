//! The one exit. Whatever leaves the mailbox passes here, and is charged and counted before it
//! goes on. A handler has no other way to return anything, so it cannot forget either.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use async_trait::async_trait;
use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::plan::{DraftEffect, Effect, MailEffect, Origin, Plan};
use gmail_roles_core::result::{DryRun, Item, MailDone, MailResult, Outcome, Preview};
use gmail_roles_core::wire::FileName;
use gmail_roles_core::{Action, Blob, Exit, Failure, MessageId, Result, Route, Word};
use gmail_roles_policy::Grant;
use gmail_roles_storage::OrLog;

use crate::Session;
use crate::grant_view::GrantView;
use crate::preview::SAMPLE_SIZE;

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
    reserved: Cell<usize>,
    paid: RefCell<HashSet<MessageId>>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(session: &'a Session<'a>, sink: &'a dyn Sink) -> Self {
        Self { session, sink, reserved: Cell::new(0), paid: RefCell::default() }
    }

    /// Pays for that many messages at once, so that a command that would pass a cap returns
    /// nothing. Without this, each is paid for as it leaves.
    pub fn reserve(&self, messages: usize) -> Result<()> {
        let Some(held) = self.session.held() else { return Ok(()) };
        held.store.debit(&held.grant.id, &[(Cap::Read, messages as u64)])?;
        self.reserved.set(self.reserved.get() + messages);
        Ok(())
    }

    /// For returning what is another command's to return.
    pub fn check_command(&self, word: Word) -> Result<()> {
        self.session.held().map_or(Ok(()), |held| held.grant.check_command(word))
    }

    /// Returns one item.
    pub async fn item(&self, item: Item) -> Result<()> {
        let (content_of, is_message) = match &item {
            Item::Row(listed) => (Some(&listed.row.id), true),
            Item::Message(read) => (Some(&read.row.id), true),
            Item::Sender(sender) => (Some(&sender.seen_in), true),
            // Ids, and the labels on them, are free.
            Item::Id(_) | Item::Change(_) => (None, true),
            Item::Label(_) | Item::Inbox(_) | Item::Entry(_) => (None, false),
        };
        content_of.map_or(Ok(()), |id| self.charge(id))?;
        self.count(usize::from(is_message));
        self.sink.item(item).await
    }

    /// Asks which of these files the caller lacks. That tells it their names.
    pub async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        let mut named = files.iter().filter(|file| file.attachment.is_some());
        named.try_for_each(|file| self.charge(&file.id))?;
        self.sink.wanted(files).await
    }

    /// Returns a file; without content, one that was not wanted.
    pub async fn file(&self, name: FileName, content: Option<Blob>) -> Result<()> {
        if content.is_some() || name.attachment.is_some() {
            self.charge(&name.id)?;
        }
        self.count(usize::from(content.is_some()));
        self.sink.file(name, content).await
    }

    /// Says how far the command has come.
    pub fn progress(&self, done: usize, total: usize) {
        self.sink.progress(done, total);
    }

    fn charge(&self, id: &MessageId) -> Result<()> {
        if self.session.held().is_none() || self.paid.borrow().contains(id) {
            return Ok(());
        }
        if self.reserved.get() == 0 {
            self.reserve(1)?;
        }
        self.reserved.set(self.reserved.get() - 1);
        self.paid.borrow_mut().insert(id.clone());
        Ok(())
    }

    fn count(&self, messages: usize) {
        self.session.record().inspect(|record| record.add_returned(messages));
    }

    /// How many rows of a dry run's sample could leave, so that no more are fetched.
    pub(crate) fn sample_size(&self) -> usize {
        let Some(held) = self.session.held() else { return SAMPLE_SIZE };
        match held.grant.budgets.of(Cap::Read).left() {
            _ if !held.grant.policy.may_read() => 0,
            Amount::Limited(left) => SAMPLE_SIZE.min(usize::try_from(left).unwrap_or(SAMPLE_SIZE)),
            Amount::Unlimited => SAMPLE_SIZE,
        }
    }

    /// A dry run is free, so it must not be a way to read past a budget, or without a command that
    /// reads.
    pub(crate) fn dry_run(&self, plan: &Plan, mut preview: Preview) -> Result<DryRun> {
        let withholds = self.session.held().is_some_and(|held| {
            !reads_freely(&held.grant) && draws_on_others_mail(plan, &held.grant)
        });
        match &mut preview {
            Preview::Bulk(bulk) => {
                bulk.sample.truncate(self.sample_size());
                match self.reserve(bulk.sample.len()) {
                    // Another call has spent the budget meanwhile.
                    Err(failure) if failure.exit == Exit::Refused => bulk.sample.clear(),
                    paid => paid?,
                }
                bulk.sample.iter().try_for_each(|row| self.charge(&row.id))?;
                self.count(bulk.sample.len());
            }
            Preview::Mail(mail) if withholds => {
                mail.heading.subject.clear();
                mail.attachments.clear();
                mail.warnings.clear();
            }
            Preview::DeletedDraft { subject, .. } if withholds => subject.clear(),
            Preview::Mail(_)
            | Preview::DeletedDraft { .. }
            | Preview::NewLabel { .. }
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
        let grant = self.session.held().map(|held| &held.grant);
        // What a command costs would tell how much is hidden.
        let tells_cost = grant.is_none_or(|grant| !grant.policy.visibility().hides_threads());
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
        if let (Some(held), unused @ 1..) = (self.session.held(), self.reserved.get()) {
            held.store.refund(&held.grant.id, &[(Cap::Read, unused as u64)]).or_log("refund reads");
        }
    }
}

fn reads_freely(grant: &Grant) -> bool {
    grant.policy.may_read() && grant.budgets.of(Cap::Read).granted == Amount::Unlimited
}

/// Whether the plan takes a subject and attachments from mail that someone else wrote.
fn draws_on_others_mail(plan: &Plan, grant: &Grant) -> bool {
    use DraftEffect as D;
    use MailEffect as M;
    plan.effects().into_iter().any(|effect| match effect {
        Effect::Mail(M::Write(mail)) => {
            matches!(mail.origin, Origin::Reply(_) | Origin::Forward(_))
        }
        Effect::Draft(D::Replace(_) | D::Send(_) | D::Delete(_)) => {
            !grant.policy.visibility().only_own_drafts
        }
        Effect::Mail(M::To(_) | M::From(_) | M::Forward(_) | M::Send(_))
        | Effect::Draft(D::Create)
        | Effect::Label(_)
        | Effect::Messages(..) => false,
    })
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
        if word == Word::Draft { visibility.hides_anything() } else { visibility.hides_threads() };
    if failure.exit == Exit::OutcomeUnknown && may_be_hidden {
        return failure.and("Under this grant it may be hidden from you even if it exists, so ask whoever gave you this task to look.");
    }
    failure
}
