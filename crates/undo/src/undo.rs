//! `gmail-roles undo`. It is itself a journalled write, and never trashes or deletes.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use gmail_roles_core::command::UndoArgs;
use gmail_roles_core::plan::{ModifyPlan, Plan};
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Failure, MessageId, Name, Result, Role, Seconds};
use gmail_roles_engine::{Engine, Guard, Handlers, Operation, Sink};
use gmail_roles_google::rest::{Gmail, Link, Stop};
use gmail_roles_mailbox::Mailbox;
use gmail_roles_storage::StateFolder;
use gmail_roles_storage::journal::{Actor, Entry, Journal};
use serde_json::{Value, json};

use crate::labels::{Reversal, reversal};
use crate::{Standpoint, chosen, others};

const COMMAND: &str = "undo";

pub struct Undoer<'a> {
    pub state: &'a StateFolder,
    pub handlers: Handlers,
    pub from: Standpoint,
    /// No credential wider than this is used.
    pub widest_role: Role,
    /// Messages whose plan it refuses are skipped.
    pub guard: &'a dyn Guard,
    pub sink: &'a dyn Sink,
    pub stop: Stop,
}

#[derive(Default)]
struct Report {
    restored: usize,
    skipped: Vec<Value>,
    not_undone: Vec<Value>,
    op: Option<String>,
}

pub async fn undo(args: &UndoArgs, undoer: &Undoer<'_>) -> Result<Reply> {
    let journal = Journal::open_for_writing(undoer.state)?;
    let which = &args.operations;
    if which.op.is_none() && which.grant.is_none() && which.since.is_none() {
        return Err(Failure::usage("Name an operation, --grant or --since."));
    }
    let mut report = Report::default();
    let mut by_account: BTreeMap<Name, Vec<Entry>> = BTreeMap::new();
    for entry in chosen(&journal, which, &undoer.from, None)? {
        let why = match entry.command.as_str() {
            COMMAND => which
                .op
                .is_some()
                .then_some("An undo is not undone; run the command again instead."),
            _ => others::irreversible(&entry),
        };
        if let Some(why) = why {
            report.not_undone.push(json!({"op": entry.op.to_string(), "command": entry.command, "count": entry.count, "why": why}));
        } else if entry.command != COMMAND {
            by_account.entry(entry.actor.account.clone()).or_default().push(entry);
        }
    }
    let mut failure = None;
    for (account, entries) in by_account {
        failure = undo_account(account, &entries, args, undoer, &journal, &mut report)
            .await
            .err()
            .or(failure);
    }
    report.close(args.dry_run, failure)
}

async fn undo_account(
    account: Name,
    entries: &[Entry],
    args: &UndoArgs,
    undoer: &Undoer<'_>,
    journal: &Journal,
    report: &mut Report,
) -> Result<()> {
    let (mut changes, chains) = (Vec::new(), others::chains(entries));
    for entry in entries {
        changes.extend(journal.changes(entry.op)?.into_iter().map(|change| (entry.op, change)));
    }
    if changes.is_empty() && chains.is_empty() {
        return Ok(());
    }
    let role =
        undoer.state.narrowest_credential(&account, Role::ModifyNoDelete, undoer.widest_role);
    let silence = args.timeout.unwrap_or(Seconds::DEFAULT_TIMEOUT).duration();
    let gmail = Rc::new(Gmail::new(
        Link::open(undoer.state, &account, role)?,
        silence,
        undoer.stop.clone(),
    ));
    let mailbox = Mailbox::new(gmail.clone(), None);
    let engine = Engine {
        handlers: undoer.handlers,
        state: undoer.state,
        actor: Actor { account, role, grant: undoer.from.holder.clone() },
        gmail,
        view: &mailbox,
        guard: undoer.guard,
        sink: undoer.sink,
        obeys_pause: undoer.from.holder.is_some(),
        journalled: Cell::new(false),
    };
    let operation = Operation::new(&engine, journal, COMMAND);
    let mut run = Run {
        operation: (!args.dry_run).then_some(&operation),
        guard: undoer.guard,
        journal,
        report,
    };
    let work = async {
        run.restore_labels(
            undoer.stop.unless_requested(reversal(changes, journal, &mailbox)).await?,
        )
        .await?;
        for chain in chains {
            let step = others::step_back(&chain, journal, &mailbox).await?;
            run.restore_other(&chain, step).await?;
        }
        Ok(Reply::default())
    };
    let outcome = work.await;
    let reply = operation.finish(outcome)?;
    report.op = reply.text("op").map(str::to_owned).or(report.op.take());
    Ok(())
}

struct Run<'a> {
    /// `None` in a dry run.
    operation: Option<&'a Operation<'a>>,
    guard: &'a dyn Guard,
    journal: &'a Journal,
    report: &'a mut Report,
}

impl Run<'_> {
    async fn restore_labels(&mut self, reversal: Reversal) -> Result<()> {
        let Reversal { plans, reverses, already_back, skipped } = reversal;
        skipped.into_iter().for_each(|(id, why)| self.report.skip(id.as_str(), why));
        let restored = |run: &mut Self, ids: Vec<&MessageId>| {
            run.report.restored += ids.len();
            let ops = |id| reverses.get(id).into_iter().flatten().map(move |op| (*op, id));
            let undone: Vec<_> = ids.into_iter().flat_map(ops).collect();
            run.operation.map_or(Ok(()), |_| run.journal.mark_changes_undone(&undone))
        };
        restored(self, already_back.iter().collect())?;
        for relabel in plans {
            let ids: Vec<_> =
                relabel.selection.targets.iter().map(|target| target.id.clone()).collect();
            let Some(reply) = self.commit(ModifyPlan::Relabel(relabel)).await? else {
                ids.iter().for_each(|id| self.report.skip(id.as_str(), "refused"));
                continue;
            };
            let exceptions =
                reply.fields.get("exceptions").and_then(Value::as_array).into_iter().flatten();
            let left_out: HashSet<_> =
                exceptions.filter_map(|exception| exception["id"].as_str()).collect();
            let confirmed = ids.iter().filter(|id| !left_out.contains(id.as_str()));
            restored(
                self,
                confirmed.filter_map(|id| reverses.get_key_value(id)).map(|(id, _)| id).collect(),
            )?;
            match reply.shortfall.clone() {
                Some(shortfall) if reply.fields["counts"]["failed"] != 0 => return Err(shortfall),
                _ => left_out.into_iter().for_each(|id| self.report.skip(id, "gone")),
            }
        }
        Ok(())
    }

    async fn restore_other(
        &mut self,
        chain: &[&Entry],
        step: Option<(ModifyPlan, usize)>,
    ) -> Result<()> {
        let mut count = 0;
        if let Some((plan, reached)) = step {
            match self.commit(plan).await {
                Ok(Some(_)) => count = reached,
                // The old name has been taken since.
                Err(failure) if failure.exit == gmail_roles_core::Exit::Usage => {}
                other => drop(other?),
            }
        }
        for entry in &chain[..count] {
            self.operation.map_or(Ok(()), |_| self.journal.mark_undone(entry.op))?;
        }
        match chain.first() {
            Some(newest) if count == 0 => self.report.skip(&newest.op.to_string(), "changed_since"),
            _ => self.report.restored += 1,
        }
        Ok(())
    }

    /// `None` if the guard refuses it.
    async fn commit(&self, plan: ModifyPlan) -> Result<Option<Reply>> {
        let plan = Plan::Modify(plan);
        if self.guard.check(&plan).await.is_err() {
            return Ok(None);
        }
        match self.operation {
            Some(operation) => operation.commit(&plan).await.map(Some),
            None => Ok(Some(Reply::default())),
        }
    }
}

impl Report {
    fn skip(&mut self, id: &str, why: &str) {
        self.skipped.push(json!({"id": id, "status": why}));
    }

    fn close(self, dry_run: bool, failure: Option<Failure>) -> Result<Reply> {
        let shortfall = match failure {
            Some(failure)
                if self.restored == 0 && failure.exit != gmail_roles_core::Exit::Partial =>
            {
                return Err(failure);
            }
            other => other.map(|cause| {
                Failure::partial_because("The undo stopped midway; run it again to finish.", cause)
            }),
        };
        let reply = Reply { shortfall, ..Reply::default() }
            .with("counts", json!({"restored": self.restored, "skipped": self.skipped.len()}))
            .with("exceptions", self.skipped)
            .with("not_undone", self.not_undone);
        Ok(if dry_run { reply.with("dry_run", true) } else { reply.with("op", self.op) })
    }
}
