//! `gmail-roles undo`. It is itself a checked and journalled write, and never trashes or deletes.

mod by_history;
mod by_journal;
mod drafts;
mod labels;
mod others;
mod query;
mod reach;
mod renames;
mod restore;
mod steps;
mod trace;

use std::borrow::Borrow;
use std::collections::BTreeMap;

use gmail_roles_core::command::{Options, UndoArgs};
use gmail_roles_core::result::{NotUndone, Outcome, UndoReport};
use gmail_roles_core::{Exit, Failure, Name, Result};
use gmail_roles_storage::journal::{Entry, Journal};
use jiff::Timestamp;

use self::restore::{Progress, restore};
pub(crate) use self::trace::trace_of;
use crate::log::{chosen, ops_of, with_namesakes};
use crate::{Gate, Principal, Session, Sink};

const COMMAND: &str = "undo";

impl Gate {
    /// Takes back the operations that [`Gate::log`] would give the same principal, or those of them
    /// that began by `until`. `open` gives that principal's session for [`crate::Purpose::Undo`].
    pub async fn undo<'a, S: Borrow<Session<'a>>>(
        &self,
        principal: &Principal<'_>,
        args: &UndoArgs,
        lineage: Option<String>,
        until: Option<Timestamp>,
        sink: &dyn Sink,
        open: impl Fn(&Name, &Options) -> Result<S>,
    ) -> Result<Outcome<UndoReport>> {
        let journal = Journal::open_for_writing(&self.state)?;
        let which = &args.operations;
        if which.op.is_none() && which.grant.is_none() && which.since.is_none() {
            return Err(Failure::usage("Name an operation, --grant or --since."));
        }
        let mut progress = Progress::default();
        progress.report.dry_run = args.dry_run;
        let mut by_account: BTreeMap<Name, Vec<Entry>> = BTreeMap::new();
        let newest = chosen(&journal, principal, which, lineage)?;
        let all = with_namesakes(newest.clone(), which);
        let ops = ops_of(&journal, if args.earlier { &all } else { &newest })?;
        if let Some(name) = which.grant.as_ref().filter(|_| !args.earlier)
            && journal.ops(&all)?.len() > ops.len()
        {
            progress.report.warnings.push(format!(
                "Earlier grants were named '{name}' too, and what they did is left as it is. --earlier includes them."
            ));
        }
        let standing = journal.with_standing_changes(&ops, COMMAND)?;
        for entries in journal.entries(&ops) {
            for entry in entries? {
                match verdict(&entry, standing.contains(&entry.op), which.op.is_some(), until) {
                    Verdict::Nothing => {}
                    Verdict::Stays(why) => progress.report.not_undone.push(NotUndone {
                        op: entry.op.to_string(),
                        command: entry.command,
                        count: entry.count,
                        why: why.to_owned(),
                    }),
                    Verdict::Reversible => {
                        by_account.entry(entry.actor.account.clone()).or_default().push(entry);
                    }
                }
            }
        }
        let options = Options { timeout: args.timeout, no_cache: true, ..Options::default() };
        let mut failure = None;
        for (account, entries) in by_account {
            let open = || open(&account, &options);
            failure = restore(&entries, args, open, &journal, sink, &mut progress)
                .await
                .err()
                .or(failure);
        }
        conclude(progress, failure)
    }
}

enum Verdict {
    /// Nothing of it stands, as with most entries, so it is not held in memory.
    Nothing,
    Stays(&'static str),
    Reversible,
}

fn verdict(entry: &Entry, has_changes: bool, is_named: bool, until: Option<Timestamp>) -> Verdict {
    match (entry.command.as_str(), others::irreversible(entry)) {
        (COMMAND, _) if is_named => {
            Verdict::Stays("An undo is not undone; run the command again instead.")
        }
        (COMMAND, _) => Verdict::Nothing,
        (_, Some(why)) => Verdict::Stays(why),
        _ if !has_changes && others::subject(entry).is_none() => Verdict::Nothing,
        _ if entry.detail.forgotten && entry.detail.draft_id.is_some() && !entry.undone => {
            Verdict::Stays("The draft that it replaced has been forgotten.")
        }
        _ if until.is_some_and(|until| entry.time > until) => {
            Verdict::Stays("It came after this undo was first asked for; run `undo` again.")
        }
        _ => Verdict::Reversible,
    }
}

/// Most failures promise that nothing was changed, so one that comes after a change is partial.
fn conclude(
    Progress { mut report, touched_mail }: Progress,
    failure: Option<Failure>,
) -> Result<Outcome<UndoReport>> {
    report.counts.skipped = report.exceptions.len();
    match failure {
        Some(failure)
            if report.counts.restored == 0 && !touched_mail && failure.exit != Exit::Partial =>
        {
            Err(failure)
        }
        failure => {
            let summary = "The undo stopped midway; run it again to finish.";
            let shortfall = failure.map(|cause| Failure::partial_because(summary, cause));
            Ok(Outcome { result: report, shortfall })
        }
    }
}
