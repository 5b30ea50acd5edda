//! Reading the journal back: `gmail-roles log`, and the entries that an undo is to take back.

use gmail_roles_core::command::{LogArgs, Operations};
use gmail_roles_core::result::{ChangeStatus, Detail, LogEntry, LoggedChange};
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result, Word, whole_seconds};
use gmail_roles_storage::journal::{Entry, Filter, Grants, Journal, Op, Page};

use crate::{Gate, Principal, Purpose};

impl Gate {
    /// The owner reads every entry, and a holder those of its descendants. `lineage` is that of the
    /// grant that `--grant` names, if the ledger knows it; else the journal is asked.
    pub async fn log(
        &self,
        principal: &Principal<'_>,
        args: &LogArgs,
        lineage: Option<String>,
        mut emit: impl AsyncFnMut(LogEntry) -> Result<()>,
    ) -> Result<()> {
        let journal = Journal::open(&self.state)?;
        let mut filter = chosen(&journal, principal, &args.operations, lineage)?;
        filter = Filter { newest: args.max, message: args.message.clone(), ..filter };
        let ops = ops_of(&journal, &with_namesakes(filter, &args.operations))?;
        for entries in journal.entries(&ops) {
            if let Principal::Grant(held, _) = principal {
                held.updated(Purpose::LookUp)?;
            }
            for entry in entries? {
                let is_named = args.operations.op.is_some();
                emit(if is_named { in_full(entry, &journal)? } else { in_brief(entry) }).await?;
            }
        }
        Ok(())
    }

    /// For the owner: a page of all entries, newest first.
    pub fn page(&self, page: &Page) -> Result<Vec<LogEntry>> {
        Ok(Journal::open(&self.state)?.page(page)?.into_iter().map(in_brief).collect())
    }
}

/// Of the grants that have borne a name, it chooses the newest.
pub(crate) fn chosen(
    journal: &Journal,
    principal: &Principal<'_>,
    which: &Operations,
    lineage: Option<String>,
) -> Result<Filter> {
    let holder = match principal {
        Principal::Owner => None,
        Principal::Grant(held, _) => Some(&held.grant),
        Principal::Role(_) | Principal::Watcher(_) => {
            return Err(Failure::internal("Only the owner and holders read the journal."));
        }
    };
    let lineage_of = |grant: &String| {
        let known = lineage.map_or_else(|| journal.lineage(grant), |lineage| Ok(Some(lineage)))?;
        known.filter(|known| holder.is_none_or(|holder| holder.is_above(known))).ok_or_else(|| {
            Failure::not_found(format!(
                "There is no grant '{}' below you. `gmail-roles grants` lists the live ones.",
                printable(grant)
            ))
        })
    };
    Ok(Filter {
        op: which.op.as_deref().map(str::parse).transpose()?,
        grants: which.grant.as_ref().map(lineage_of).transpose()?.map(Grants::One),
        below: holder.map(|holder| holder.authority().1.to_owned()),
        since: which.since.map(|moment| moment.0),
        command: which.command.clone(),
        account: which.account.clone(),
        ..Filter::default()
    })
}

/// The same for every grant that has borne the name, if `--grant` gave a name and not an id.
pub(crate) fn with_namesakes(filter: Filter, which: &Operations) -> Filter {
    match (&filter.grants, &which.grant) {
        (Some(Grants::One(lineage)), Some(given)) if !lineage.split('/').any(|id| id == given) => {
            Filter { grants: Some(Grants::Named(given.clone())), ..filter }
        }
        _ => filter,
    }
}

/// Oldest first.
pub(crate) fn ops_of(journal: &Journal, filter: &Filter) -> Result<Vec<Op>> {
    let ops = journal.ops(filter)?;
    if filter.op.is_some() && ops.is_empty() { Err(Op::unknown()) } else { Ok(ops) }
}

fn in_brief(
    Entry { op, time, actor, asked_by, command, status, count, detail, .. }: Entry,
) -> LogEntry {
    let (grant, grant_id) = actor.grant.map(|grant| (grant.name, grant.id)).unzip();
    LogEntry {
        op: op.to_string(),
        time: whole_seconds(time),
        account: actor.account,
        role: actor.role,
        grant,
        grant_id,
        asked_by,
        command,
        status,
        count,
        detail: Detail { trace: None, ..detail },
        ids: None,
        changes: None,
    }
}

fn in_full(entry: Entry, journal: &Journal) -> Result<LogEntry> {
    let changes = journal.changes(entry.op)?;
    let reached = changes.iter().filter(|change| change.status != ChangeStatus::NotDone);
    let mut ids: Vec<_> = reached.map(|change| change.id.to_string()).collect();
    let is_mail = entry.command.parse().is_ok_and(Word::is_write) && entry.detail.is_of_mail();
    ids.extend(entry.detail.id.clone().filter(|_| is_mail));
    ids.extend(journal.returned(entry.op)?);
    let changes = changes.into_iter().map(|change| LoggedChange {
        id: change.id,
        added: change.added,
        removed: change.removed,
        status: change.status,
    });
    Ok(LogEntry { ids: Some(ids), changes: Some(changes.collect()), ..in_brief(entry) })
}
