//! A holder's mail command, and the request that it becomes if Google asks for approval.

use gmail_roles_core::command::{ListCommand, MailCommand, Options};
use gmail_roles_core::result::{MailResult, Outcome, failure_of, map_failure};
use gmail_roles_core::{Result, Route, Word};
use gmail_roles_engine::{HeldUp, Purpose};
use gmail_roles_google::mcp::unanswered;
use serde_json::json;

use super::filing::{Filing, waiting_as};
use super::{LookUp, Waiting, Work, shown};
use crate::service::Caller;
use crate::service::caller::Agent;
use crate::service::context::Context;

pub(crate) async fn run_mail(
    context: &Context<'_>,
    agent: &Agent,
    mut command: MailCommand,
    options: Options,
) -> Result<Outcome<MailResult>> {
    let (grant, word) = (&agent.acting, command.word());
    let holder = Caller::holder(grant.clone());
    let session = context.open(&holder, &grant.account, Purpose::Command(word), &options)?;
    if session.route() == Route::Rest {
        return session.run(&command, &options, context.sink).await;
    }
    // A request's result can hold no files.
    if word == Word::Export {
        let export = Box::pin(session.run(&command, &options, context.sink));
        return LookUp::new(context, &holder, &session).run_in_part(&command, export).await;
    }
    let Options { dry_run, idempotency_key, .. } = options.clone();
    let filing = Filing::of(context, agent, &json!([command, dry_run, idempotency_key]));
    let twin = filing.twin()?;
    // Were it let through now, the owner's approval would make it a second time.
    if let Some(id) = twin.as_ref().filter(|_| word.is_write() && !dry_run) {
        return Err(waiting_as(id, unanswered()));
    }

    let outcome = session.run(&command, &options, context.sink).await;
    let Some(HeldUp { question, kept, unfinished, .. }) = session.held_up(failure_of(&outcome))
    else {
        if twin.is_some() && outcome.is_ok() {
            filing.withdraw();
        }
        return outcome;
    };
    if let MailCommand::List(ListCommand::Changes(args)) = &mut command {
        args.wait = None;
    }
    let as_typed = filing.as_typed(&command);
    let (work, key, proposal) = match unfinished {
        Some((plan, key)) => {
            let proposal = shown(&session, word, &plan).await.unwrap_or(as_typed);
            (Work::Write(Box::new(plan)), key, proposal)
        }
        None => {
            let options = Options { dry_run, idempotency_key, ..Options::default() };
            let work = Work::Call(Box::new(command), options);
            (work.going_on_after(failure_of(&outcome)), None, as_typed)
        }
    };
    let done = outcome.as_ref().map_or(0, |it| it.result.done.messages_changed());
    let waiting = Waiting { key, done, ..filing.waiting(question, kept, work) };
    map_failure(outcome, filing.file(&proposal, waiting, waiting_as))
}
