//! `approve` and `deny` of several requests. Each is decided by itself.

use std::collections::HashSet;

use gmail_roles_cli::broker::Broker;
use gmail_roles_core::command::ManageCommand;
use gmail_roles_core::result::{Decisions, Reply, Undecided};
use gmail_roles_core::{Failure, Reason, Result};
use gmail_roles_google::Stop;

use crate::manage::call;

/// `command` makes the decision on one id.
pub(crate) async fn several(
    ids: impl IntoIterator<Item = String>,
    command: impl Fn(String) -> ManageCommand,
    broker: &Broker,
    stop: &Stop,
) -> Result<Reply> {
    let (mut all, mut seen, mut failures) = (Decisions::default(), HashSet::new(), Vec::new());
    for id in ids.into_iter().filter(|id| seen.insert(id.clone())) {
        let outcome = match stop.check() {
            Ok(()) => call(broker, command(id.clone()), stop).await,
            Err(stopped) => Err(stopped),
        };
        let failure = match outcome {
            Ok(reply) => {
                all.decisions.push(reply.parse()?);
                reply.shortfall
            }
            Err(failure) => Some(failure),
        };
        if let Some(failure) = failure {
            let Failure { reason: status, message, details, .. } = failure.clone();
            all.exceptions.push(Undecided { id, status, message, details });
            failures.push(failure);
        }
    }
    // Other exit codes say that nothing was changed, which these two cannot promise.
    let rank = |failure: &Failure| {
        [Reason::OutcomeUnknown, Reason::Approval].map(|it| failure.reason != it)
    };
    let Some(Failure { reason, exit, .. }) = failures.into_iter().min_by_key(rank) else {
        return Ok(Reply::of(all));
    };
    if all.decisions.is_empty() {
        let failure = Failure { exit, ..Failure::new(reason, "Each of the requests fell short.") };
        return Err(failure.with("exceptions", all.exceptions));
    }
    let summary = format!("{} of {} requests fell short.", all.exceptions.len(), seen.len());
    Ok(Reply { shortfall: Some(Failure::partial(summary)), ..Reply::of(all) })
}
