//! What a holder's undo must leave alone. Putting a label back may return mail to a view that it
//! was in, but not what was written there since, nor a thread that someone else has taken out of it.

use std::collections::{HashMap, HashSet};

use gmail_roles_core::command::ChangeKind;
use gmail_roles_core::plan::Target;
use gmail_roles_core::result::SkipReason;
use gmail_roles_core::{LabelId, MessageId, Result, ThreadId};
use gmail_roles_mailbox::{Event, history_since};
use gmail_roles_storage::journal::Journal;

use super::by_history::accounted_for;
use super::labels::Reversal;
use crate::grant_view::GrantView;

/// Moves what is out of the holder's reach from the plans to the skipped.
pub(super) async fn keep_within(
    reversal: &mut Reversal,
    view: &GrantView,
    journal: &Journal,
) -> Result<()> {
    let Reversal { plans, since, skipped, .. } = reversal;
    if view.visibility().hides_by_marks() {
        // Whether it is hidden or really gone is not for the holder to learn.
        let gone = skipped.iter_mut().filter(|(_, why)| *why == SkipReason::Gone);
        gone.for_each(|(_, why)| *why = SkipReason::Refused);
    }
    if view.visibility().shown.is_empty() {
        return Ok(());
    }
    let adding = || {
        plans.iter().filter(|plan| !plan.add.is_empty()).flat_map(|plan| &plan.selection.targets)
    };
    let unseen = view.unseen_threads(adding().map(|target| &target.thread_id).collect()).await?;
    let doubtful: Vec<_> = adding().filter(|target| unseen.contains(&target.thread_id)).collect();
    let Some(earliest) = doubtful.iter().filter_map(|target| since.get(&target.id)).min() else {
        return Ok(());
    };
    let closed = closed_threads(*earliest, since, view, journal).await?;
    let is_closed = |target: &&Target| {
        closed.as_ref().is_none_or(|closed| closed.get(&target.thread_id) > since.get(&target.id))
    };
    let refused: HashSet<_> =
        doubtful.into_iter().filter(is_closed).map(|target| target.id.clone()).collect();
    for targets in plans.iter_mut().map(|plan| &mut plan.selection.targets) {
        let left_out = targets.extract_if(.., |target| refused.contains(&target.id));
        skipped.extend(left_out.map(|target| (target.id, SkipReason::Refused)));
    }
    plans.retain(|plan| !plan.selection.targets.is_empty());
    Ok(())
}

/// When each thread last gained a message, or lost a shown label, by no doing of the holder's or its
/// descendants'. `None` if Gmail cannot tell.
async fn closed_threads(
    earliest: u64,
    reversed_since: &HashMap<MessageId, u64>,
    view: &GrantView,
    journal: &Journal,
) -> Result<Option<HashMap<ThreadId, u64>>> {
    let Some(history) = history_since(&*view.whole, earliest).await? else { return Ok(None) };
    let shown = view.shown_labels().await?;
    let own = journal.witnessed_since(earliest, Some(view.held.grant.identity_lineage()))?;
    let own = accounted_for(&own, &history);
    let is_taken_out = |event: &Event| {
        event.removed.iter().any(|label| shown.contains(label))
            && reversed_since.get(&event.id).is_none_or(|at| event.at > *at)
            && !own.contains(&(event.id.clone(), event.at))
    };
    let mut latest = HashMap::new();
    for event in history.events() {
        // Whether a draft is seen does not depend on its thread then.
        let is_mere_draft = view.visibility().only_own_drafts
            && event.labels_after(&[]).contains(&LabelId::draft());
        let has_grown =
            event.kind == ChangeKind::Added && !is_mere_draft && !view.has_sent(&event.id)?;
        if has_grown || is_taken_out(event) {
            let at = latest.entry(event.thread_id.clone()).or_insert(event.at);
            *at = event.at.max(*at);
        }
    }
    Ok(Some(latest))
}
