//! Reading the journal back (`log`), and reversing what it records (`undo`).

mod labels;
mod log;
mod others;
mod undo;

use gmail_roles_core::command::Operations;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result};
use gmail_roles_storage::journal::{Entry, Filter, GrantRef, Journal, Op};
pub use log::log;
pub use undo::{Undoer, undo};

/// Who asks, and what the ledger knows of the grant that they name.
#[derive(Default)]
pub struct Standpoint {
    /// A grant's holder reaches only the operations of its descendants.
    pub holder: Option<GrantRef>,
    /// The lineage of `--grant`. Without it the journal is asked.
    pub lineage: Option<String>,
}

/// Oldest first.
fn chosen(
    journal: &Journal,
    which: &Operations,
    from: &Standpoint,
    newest: Option<u32>,
) -> Result<Vec<Entry>> {
    let below = from.holder.as_ref().map(|holder| holder.lineage.clone());
    let lineage = |grant: &String| {
        let known = from
            .lineage
            .clone()
            .map_or_else(|| journal.lineage(grant), |lineage| Ok(Some(lineage)))?;
        let reachable = |lineage: &String| {
            below.as_ref().is_none_or(|own| lineage.starts_with(own) && lineage != own)
        };
        known.filter(reachable).ok_or_else(|| {
            Failure::not_found(format!(
                "There is no grant '{}' below you. `gmail-roles grants` lists the live ones.",
                printable(grant)
            ))
        })
    };
    let filter = Filter {
        op: which.op.as_deref().map(str::parse).transpose()?,
        lineage: which.grant.as_ref().map(lineage).transpose()?,
        below,
        since: which.since.map(|moment| moment.0),
        command: which.command.map(|word| word.name().to_owned()),
        account: which.account.clone(),
        newest,
    };
    let entries = journal.entries(&filter)?;
    if filter.op.is_some() && entries.is_empty() { Err(Op::unknown()) } else { Ok(entries) }
}
