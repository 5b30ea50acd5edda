//! Whether a plan is still what the approver was shown.

use gmail_roles_core::plan::{Origin, Plan, Selection};
use gmail_roles_core::{MessageId, Result};
use gmail_roles_mailbox::{Depth, View, history_since, probe};

/// Says what has changed. `view` is the asker's, so mail that has since been hidden from it is gone;
/// `whole` tells of changes that it may not see.
pub(super) async fn staleness(
    plan: &Plan,
    view: &dyn View,
    whole: &dyn View,
) -> Result<Option<&'static str>> {
    if let Some(draft) = plan.draft()
        && view.draft(&draft.id, Depth::Labels).await?.is_none_or(|now| now.id != draft.message_id)
    {
        return Ok(Some("the draft has been edited, sent or deleted"));
    }
    if let Some(Origin::Reply(id) | Origin::Forward(id)) = plan.mail().map(|mail| &mail.origin)
        && view.message(id, Depth::Labels).await?.is_none()
    {
        return Ok(Some("the original message is gone"));
    }
    let relabelled =
        plan.relabel().into_iter().flat_map(|relabel| relabel.add.iter().chain(relabel.removed()));
    for label in relabelled.chain(plan.label()) {
        if view.labels().await?.by_id(&label.id) != Some(label) {
            return Ok(Some("a label has been renamed or deleted"));
        }
    }
    match plan.selection() {
        Some(selection) if !selection.targets.is_empty() => {
            of_targets(selection, view, whole).await
        }
        _ => Ok(None),
    }
}

async fn of_targets(
    selection: &Selection,
    view: &dyn View,
    whole: &dyn View,
) -> Result<Option<&'static str>> {
    let Some(history) = history_since(whole, selection.cursor).await? else {
        return Ok(Some("Gmail can no longer tell whether its messages have changed"));
    };
    let ids: Vec<MessageId> = selection.targets.iter().map(|target| target.id.clone()).collect();
    let changed = ids.iter().any(|id| history.altered(id))
        || probe(view, &ids, &[], None).await?.len() < ids.len();
    Ok(changed.then_some("one of its messages is gone or has other labels"))
}
