//! A mail command under a grant.

use std::cell::Cell;
use std::rc::Rc;

use async_trait::async_trait;
use gmail_roles_core::command::{MailCommand, Options};
use gmail_roles_core::grant::{Amount, Cap};
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::FileName;
use gmail_roles_core::{Action, Blob, Exit, Failure, Name, Result, Role, Word};
use gmail_roles_engine::{Engine, Guard, Sink};
use gmail_roles_google::rest::Gmail;
use gmail_roles_mailbox::{Mailbox, View};
use gmail_roles_storage::journal::Actor;
use serde_json::Value;

use crate::calls::Context;
use crate::checker::Checker;
use crate::grant::{Grant, draws_on_others_mail, labels_given, needs};
use crate::narrow::NarrowView;

/// A connection to an account's mail, with the narrowest credential that serves.
pub(crate) struct Desk {
    pub(crate) gmail: Rc<Gmail>,
    pub(crate) mailbox: Mailbox,
    actor: Actor,
}

impl Desk {
    /// For `word`, on the authority of `grant` or else of the owner.
    pub(crate) fn open(
        context: &Context<'_>,
        account: &Name,
        grant: Option<&Grant>,
        word: Word,
        options: &Options,
    ) -> Result<Self> {
        let needed = needs(word)
            .ok_or_else(|| Failure::usage(format!("`{word}` is no mail command.")))?
            .credential;
        let widest = grant.map_or(Role::Admin, |grant| grant.limits().role);
        let gmail = context.broker.gmail(
            account,
            needed.min(widest),
            widest,
            options.silence(),
            context.stop,
        )?;
        if let Some(grant) = grant {
            let (broker, id) = (context.broker.clone(), grant.id.clone());
            gmail.watch_reads(Some(Rc::new(move || {
                broker.ledger(|ledger| ledger.live_grant(&id).map(drop))
            })));
        }
        let mailbox = Mailbox::new(
            gmail.clone(),
            (!options.no_cache).then(|| context.broker.state.mail_cache(account)),
        );
        let actor = grant.map_or_else(
            || Actor { account: account.clone(), role: gmail.role(), grant: None },
            Grant::actor,
        );
        Ok(Self { gmail, mailbox, actor })
    }

    pub(crate) fn engine<'a>(
        &self,
        context: &'a Context<'_>,
        view: &'a dyn View,
        guard: &'a dyn Guard,
        sink: &'a dyn Sink,
    ) -> Engine<'a> {
        Engine {
            handlers: context.broker.handlers,
            state: &context.broker.state,
            actor: self.actor.clone(),
            gmail: self.gmail.clone(),
            view,
            guard,
            sink,
            obeys_pause: true,
            journalled: Cell::new(false),
        }
    }
}

pub(crate) async fn run(
    context: &Context<'_>,
    grant: &Grant,
    command: &MailCommand,
    options: &Options,
) -> Result<Reply> {
    let word = command.word();
    grant.check_command(word)?;
    let desk = Desk::open(context, &grant.account, Some(grant), word, options)?;
    let view = NarrowView::new(context.broker, &desk.mailbox, grant, Some(grant));
    context.stop.unless_requested(view.conceal_labels(labels_given(command))).await?;
    let checker =
        Checker { broker: context.broker, grant: Some(grant), author: &grant.lineage, view: &view };
    let sink = Counting { sink: context.sink, count: Cell::new(0) };
    let engine = desk.engine(context, &view, &checker, &sink);
    let mut outcome = engine.run(command, options).await;
    if options.dry_run && draws_on_others_mail(command, grant.limits()) {
        outcome = outcome.map(|plan| without_unpaid_content(plan, grant));
    }
    context.journalled.set(engine.journalled.get());
    if word != Word::Labels {
        context.note.borrow_mut().count = sink.count.get();
    }
    match outcome {
        // What a command costs would tell how much is hidden.
        Ok(reply) if grant.limits().hides_threads() => Ok(reply),
        Ok(reply) => Ok(reply.with("quota_units", desk.gmail.quota_units())),
        Err(failure) => Err(in_terms_of(grant, word, failure)),
    }
}

/// A dry run is free, so it must not be a way to read past a budget or without a command that reads.
fn without_unpaid_content(mut plan: Reply, grant: &Grant) -> Reply {
    if grant.limits().may_read() && grant.terms.budgets.of(Cap::Read).granted == Amount::Unlimited {
        return plan;
    }
    plan.fields.entry("attachments").and_modify(|listed| *listed = Value::Array(Vec::new()));
    plan.with("subject", "").with("withheld", ["subject", "attachments"])
}

fn in_terms_of(grant: &Grant, word: Word, failure: Failure) -> Failure {
    if let Some(instead) = failure.word_instead()
        && let Err(refusal) = grant.check_command(instead)
    {
        return refusal.with("action", Action::Delete).instead(instead);
    }
    // Without Gmail's reply we never learnt that the message or draft is this grant's own.
    let limits = grant.limits();
    let may_be_hidden =
        if word == Word::Draft { limits.hides_anything() } else { limits.hides_threads() };
    if failure.exit == Exit::OutcomeUnknown && may_be_hidden {
        return failure.and("Under this grant it may be hidden from you even if it exists, so ask whoever gave you this task to look.");
    }
    failure
}

/// Counts what was returned, for the journal.
struct Counting<'a> {
    sink: &'a dyn Sink,
    count: Cell<usize>,
}

#[async_trait(?Send)]
impl Sink for Counting<'_> {
    async fn item(&self, item: Value) -> Result<()> {
        self.count.set(self.count.get() + 1);
        self.sink.item(item).await
    }

    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        self.sink.wanted(files).await
    }

    async fn file(&self, name: FileName, content: Option<Blob>) -> Result<()> {
        self.count.set(self.count.get() + usize::from(content.is_some()));
        self.sink.file(name, content).await
    }

    fn progress(&self, done: usize, total: usize) {
        self.sink.progress(done, total);
    }
}
