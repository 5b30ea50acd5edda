//! The broker's side of `watch`: finding mail, and handing out a turn for each message.

mod turns;

use std::time::{Duration, Instant};

use gmail_roles_core::command::{Options, Unanswered, WatchCall, WatchId};
use gmail_roles_core::result::{Detail, Fate, Settled, Taken, WatchResult, WatchStarted};
use gmail_roles_core::{Failure, LimitKind, MessageId, Moment, Reason, Result};
use gmail_roles_engine::{Arrivals, GrantStore, Principal, Purpose, Session, Sighting, WatchPlace};
use gmail_roles_policy::Grant;
use gmail_roles_storage::journal::pause;
use jiff::Timestamp;

pub(super) use self::turns::{after_call, before_call};
use super::Caller;
use super::context::Context;
use crate::ledger::{Ledger, Next};

const LONGEST_LOOK: Duration = Duration::from_secs(60);
/// So that the caller hears from it while it works through much bulk mail.
const MAX_SKIPPED_AT_ONCE: usize = 100;

pub(super) async fn answer(
    context: &Context<'_>,
    caller: &Caller,
    call: WatchCall,
) -> Result<WatchResult> {
    let find =
        |given: &str| context.ledger.with(|ledger| caller.now(ledger)?.runs_as(ledger, given));
    // `rotate` ends a call under the old handle, but a watch holds none.
    let unless_rotated = |failure: Failure, watch: &WatchId| match failure.details.limit {
        Some(LimitKind::Revoked) => find(&watch.grant).map(drop),
        _ => Err(failure),
    };
    match call {
        WatchCall::Start { grant, label, since } => {
            start(context, &find(&grant)?, &label, since).await.map(WatchResult::Started)
        }
        WatchCall::Look { watch } => {
            let looked = look(context, &find(&watch.grant)?, &watch).await;
            looked.or_else(|it| unless_rotated(it, &watch)).map(|()| WatchResult::Looked {})
        }
        WatchCall::Take { watch, include, leave, is_patient } => {
            let grant = find(&watch.grant)?;
            let taken = take(context, &grant, &watch, &include, &leave, is_patient).await;
            let ask_again = |()| Taken { waiting: 1, ..Taken::default() };
            taken.or_else(|it| unless_rotated(it, &watch).map(ask_again)).map(WatchResult::Taken)
        }
        WatchCall::Settle { watch, turn, ending } => {
            let grant = context
                .ledger
                .with(|ledger| ledger.grant(&caller.descendant(ledger, &watch.grant)?.id))?;
            turns::settle(context, &grant, &watch, &turn, ending).map(WatchResult::Settled)
        }
    }
}

fn open<'a>(context: &'a Context<'_>, grant: &Grant) -> Result<Session<'a>> {
    grant.check_usable()?;
    let principal = Principal::Watcher(Box::new(context.service.held(grant)));
    context.service.gate.open(
        principal,
        &grant.account,
        Purpose::LookUp,
        &Options::default(),
        context.stop,
    )
}

async fn start(
    context: &Context<'_>,
    grant: &Grant,
    label: &str,
    since: Option<Moment>,
) -> Result<WatchStarted> {
    if grant.policy.conversation().is_some() {
        return Err(Failure::usage(
            "That grant is bound to one conversation. Watch one that is not.",
        ));
    }
    let (session, now) = (open(context, grant)?, Timestamp::now());
    let work = async {
        let watch =
            WatchId { grant: grant.id.clone(), label: session.watched_label(label).await?.id };
        let (watcher, kept) =
            (session.watcher(&watch.label)?, context.ledger.with(|it| it.watch_place(&watch))?);
        let mut place = kept.unwrap_or_else(|| WatchPlace::beginning(now));
        let (found, mut asked_for) = (watcher.look(&mut place).await?, Arrivals::default());
        if let Some(Moment(since)) = since {
            asked_for.new = watcher.since(since.as_millisecond()).await?;
        }
        context.ledger.amend(|ledger| ledger.move_watch(&watch, &place, &asked_for, &found))?;
        Ok(WatchStarted { watch, role: grant.policy.role(), may_grant: grant.policy.depth() > 0 })
    };
    context.stop.unless_requested(Box::pin(work)).await
}

async fn look(context: &Context<'_>, grant: &Grant, watch: &WatchId) -> Result<()> {
    let (session, deadline) = (open(context, grant)?, Instant::now() + LONGEST_LOOK);
    let kept = |ledger: &Ledger| {
        ledger.watch_place(watch)?.ok_or_else(|| Failure::usage("That watch has not been started."))
    };
    let (watcher, mut place) = (session.watcher(&watch.label)?, context.ledger.with(kept)?);
    let work = async {
        // On the MCP route every call counts against the day.
        if place.has_history() {
            watcher.check_label().await?;
        }
        loop {
            let (pause, left) = (place.pause(), deadline.saturating_duration_since(Instant::now()));
            tokio::time::sleep(pause.min(left)).await;
            // The next call has its new view.
            if pause > left || context.ledger.changed(grant)?.is_some() {
                return Ok(());
            }
            let before = place.clone();
            let found = watcher.look(&mut place).await?;
            if place != before {
                context.ledger.amend(|ledger| {
                    ledger.move_watch(watch, &place, &Arrivals::default(), &found)
                })?;
            }
            if !found.new.is_empty() {
                return Ok(());
            }
        }
    };
    context.stop.unless_requested(Box::pin(work)).await
}

async fn take(
    context: &Context<'_>,
    grant: &Grant,
    watch: &WatchId,
    include: &[Unanswered],
    leave: &[MessageId],
    is_patient: bool,
) -> Result<Taken> {
    let mut taken = Taken {
        settled: turns::settle_abandoned(context, grant, watch, leave)?,
        held_back: held_back(context, grant),
        ..Taken::default()
    };
    while taken.held_back.is_none() && taken.turn.is_none() && taken.skipped < MAX_SKIPPED_AT_ONCE {
        let Some(turn) =
            context.ledger.amend(|ledger| ledger.take_turn(watch, leave, is_patient))?
        else {
            break;
        };
        let sight = async {
            open(context, grant)?.watcher(&watch.label)?.sight(&turn.message, include).await
        };
        let end =
            |next| context.ledger.amend(|ledger| ledger.end_turn(watch, &turn.message, &next));
        match context.stop.unless_requested(Box::pin(sight)).await {
            Ok(Sighting::Runs) => taken.turn = Some(turn),
            Ok(Sighting::Gone) => end(Next::Forgotten)?,
            Ok(Sighting::Skipped(kind)) => {
                end(Next::Skipped)?;
                taken.skipped += 1;
                turns::log(
                    context,
                    grant,
                    &turn.message,
                    None,
                    Detail { skipped: Some(kind), ..Detail::default() },
                );
            }
            Err(failure) => {
                end(turns::postponed(turn.number))?;
                if !is_of_the_message(&failure) {
                    return Err(failure);
                }
                taken.settled.push(Settled { message: turn.message, fate: Fate::Postponed });
                taken.held_back = Some(failure.message);
            }
        }
    }
    Ok(Taken { waiting: context.ledger.with(|ledger| ledger.waiting_in_watch(watch))?, ..taken })
}

/// Whether Gmail may have failed on this message alone, which must not hold up the others.
fn is_of_the_message(failure: &Failure) -> bool {
    use Reason as R;
    matches!(
        failure.reason,
        R::Google | R::Unavailable | R::Internal | R::TooLarge | R::Approval | R::Route
    )
}

/// Why a run would be wasted now.
fn held_back(context: &Context<'_>, grant: &Grant) -> Option<String> {
    let paused = grant.check_usable().and_then(|()| pause::check(&context.service.gate.state));
    let used_up = || super::status::used_up(grant).into_iter().next();
    paused.err().map(|_| format!("'{}' is paused, or every write is.", grant.name)).or_else(used_up)
}
