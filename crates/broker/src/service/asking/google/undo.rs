//! A holder's `undo`, and the request that it becomes if Google asks for approval.

use std::cell::OnceCell;

use gmail_roles_core::command::{Options, UndoArgs};
use gmail_roles_core::result::{Outcome, Reply, UndoReport, failure_of, map_failure};
use gmail_roles_core::{Name, Result};
use gmail_roles_engine::{HeldUp, Purpose, Session};
use serde_json::json;

use super::filing::{Filing, waiting_as};
use super::{Waiting, Work};
use crate::service::Caller;
use crate::service::asking::running::{Approving, Ran};
use crate::service::caller::Agent;
use crate::service::context::Context;

pub(crate) async fn undo(
    context: &Context<'_>,
    caller: &Caller,
    args: UndoArgs,
) -> Result<Outcome<UndoReport>> {
    let (principal, lineage) = (context.principal(caller)?, context.lineage(&args.operations)?);
    let (gate, sink) = (&context.service.gate, context.sink);
    let open =
        |account: &Name, options: &Options| context.open(caller, account, Purpose::Undo, options);
    let Caller::Holder(grant) = caller else {
        return gate.undo(&principal, &args, lineage, None, sink, open).await;
    };
    // A holder's descendants all work on its account.
    let session = OnceCell::new();
    let open_one = |account: &Name, options: &Options| {
        open(account, options).map(|opened| session.get_or_init(|| opened))
    };
    let outcome = gate.undo(&principal, &args, lineage, None, sink, open_one).await;
    let agent = Agent { holder: (**grant).clone(), acting: (**grant).clone() };
    let filing = Filing::of(context, &agent, &json!([context.command, args]));
    let held_up = session.get().and_then(|session| session.held_up(failure_of(&outcome)));
    let Some(HeldUp { question, kept, .. }) = held_up else {
        if failure_of(&outcome).is_none() {
            filing.withdraw();
        }
        return outcome;
    };
    let done = outcome.as_ref().map_or(0, |it| it.result.counts.restored);
    let (proposal, work) = (filing.as_typed(&args), Work::Undo(Box::new(args)));
    let waiting = Waiting { done, ..filing.waiting(question, kept, work) };
    map_failure(outcome, filing.file(&proposal, waiting, waiting_as))
}

impl Approving<'_> {
    /// Leaves alone what was done after it was asked for. Earlier runs have restored `done`.
    pub(super) async fn undo(
        &self,
        session: &Session<'_>,
        args: &UndoArgs,
        mut done: usize,
    ) -> Result<Ran> {
        let Self { context, approver, request, .. } = self;
        let (principal, lineage) =
            (context.principal(approver)?, context.lineage(&args.operations)?);
        self.take_up()?;
        let (gate, until) = (&context.service.gate, Some(request.made_at));
        let mut outcome =
            gate.undo(&principal, args, lineage, until, context.sink, |_, _| Ok(session)).await;
        let mut op = None;
        if let Ok(Outcome { result: report, .. }) = &mut outcome {
            // A dry run starts anew each time.
            report.counts.restored += if args.dry_run { 0 } else { done };
            (done, op) = (report.counts.restored, report.op.clone());
        }
        Ok(Ran { done, ..self.judge(outcome.map(Reply::from), op) })
    }
}
