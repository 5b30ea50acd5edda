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
    let (mut all, mut seen, mut cause) = (Decisions::default(), HashSet::new(), None);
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
            let (status, message) = (failure.reason.clone(), failure.message.clone());
            all.exceptions.push(Undecided {
                id,
                status,
                message,
                details: failure.details.clone(),
            });
            // No other exit code may pass for "nothing was changed" beside this one.
            cause = cause.filter(|_| failure.reason != Reason::OutcomeUnknown).or(Some(failure));
        }
    }
    match cause {
        Some(cause) if all.decisions.is_empty() => {
            Err(cause.and("Nor was any other request decided.").with("exceptions", all.exceptions))
        }
        cause => {
            let summary = format!(
                "{} of {} requests fell short; `exceptions` names them.",
                all.exceptions.len(),
                seen.len()
            );
            Ok(Reply {
                shortfall: cause.map(|cause| Failure::partial_because(&summary, cause)),
                ..Reply::of(all)
            })
        }
    }
}
