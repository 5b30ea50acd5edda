//! What a holder's undo must leave alone. Putting a label back may return mail to a view that it
//! was in, but it must not bring along what was written there since.

use std::collections::{HashMap, HashSet};

use gmail_roles_core::command::ChangeKind;
use gmail_roles_core::plan::Target;
use gmail_roles_core::result::SkipReason;
use gmail_roles_core::{LabelId, Result, ThreadId};
use gmail_roles_mailbox::history_since;

use super::labels::Reversal;
use crate::grant_view::GrantView;

/// Moves what is out of the holder's reach from the plans to the skipped.
pub(super) async fn keep_within(reversal: &mut Reversal, view: &GrantView) -> Result<()> {
    let Reversal { plans, since, skipped, .. } = reversal;
    if !view.visibility().hidden.is_empty() {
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
    let arrivals = latest_arrivals(*earliest, view).await?;
    let has_grown = |target: &&Target| {
        arrivals
            .as_ref()
            .is_none_or(|arrivals| arrivals.get(&target.thread_id) > since.get(&target.id))
    };
    let refused: HashSet<_> =
        doubtful.into_iter().filter(has_grown).map(|target| target.id.clone()).collect();
    for targets in plans.iter_mut().map(|plan| &mut plan.selection.targets) {
        let left_out = targets.extract_if(.., |target| refused.contains(&target.id));
        skipped.extend(left_out.map(|target| (target.id, SkipReason::Refused)));
    }
    plans.retain(|plan| !plan.selection.targets.is_empty());
    Ok(())
}

/// When each thread last gained a message that is not the holder's own. `None` if Gmail cannot tell.
async fn latest_arrivals(since: u64, view: &GrantView) -> Result<Option<HashMap<ThreadId, u64>>> {
    let Some(history) = history_since(&*view.whole, since).await? else { return Ok(None) };
    let mut latest = HashMap::new();
    for event in history.events().filter(|event| event.kind == ChangeKind::Added) {
        // Whether a draft is seen does not depend on its thread then.
        let is_mere_draft = view.visibility().only_own_drafts
            && event.labels_after(&[]).contains(&LabelId::draft());
        if !is_mere_draft && !view.has_sent(&event.id)? {
            let at = latest.entry(event.thread_id.clone()).or_insert(event.at);
            *at = event.at.max(*at);
        }
    }
    Ok(Some(latest))
}
