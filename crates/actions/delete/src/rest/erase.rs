//! Deleting messages for good.

use gmail_roles_core::plan::{Selection, Target};
use gmail_roles_core::result::{ChangeStatus, Changed, Outcome};
use gmail_roles_core::{LabelId, Result};
use gmail_roles_engine::RestPermit;
use gmail_roles_engine::bulk::{BulkChange, Fate, in_chunks};
use gmail_roles_google::rest::{Hub, ME, Recorder, Write, api, price};
use gmail_roles_mailbox::History;
use gmail_roles_storage::OrLog;
use gmail_roles_storage::journal::LabelChange;

pub(super) async fn erase(
    selection: &Selection,
    rest: &RestPermit<'_>,
) -> Result<Outcome<Changed>> {
    let call = async |targets: &[Target]| {
        let all = async |hub: &Hub, recorder: &mut Recorder| {
            let ids = Some(targets.iter().map(|target| target.id.to_string()).collect());
            let request = api::BatchDeleteMessagesRequest { ids };
            hub.users().messages_batch_delete(request, ME).delegate(recorder).doit().await.map(drop)
        };
        rest.write(Write::repeatable(price::BULK_WRITE), targets.len(), all).await
    };
    let erasing = in_chunks(&Erasure, selection, rest.permit, call);
    if selection.targets.is_empty() {
        return erasing.await;
    }
    // Before, in case we are killed; after, in case another role has read them meanwhile.
    rest.permit.purge_caches().or_log("purge the mail cache");
    let outcome = erasing.await;
    let unpurged = rest.permit.purge_caches().err();
    let warning = unpurged.map(|error| format!("The mail cache could not be purged: {error}."));
    Ok(outcome?.map(|changed| Changed { warning, ..changed }))
}

struct Erasure;

impl BulkChange for Erasure {
    fn expected(&self, target: &Target, at: u64) -> LabelChange {
        LabelChange {
            id: target.id.clone(),
            added: vec![],
            removed: vec![],
            after: None,
            at,
            status: ChangeStatus::Planned,
        }
    }

    fn witnessed(&self, expected: &LabelChange, history: &History) -> Option<LabelChange> {
        let erased =
            || LabelChange { after: Some(vec![]), status: ChangeStatus::Done, ..expected.clone() };
        history.was_deleted(&expected.id).then(erased)
    }

    fn labels(&self) -> Vec<LabelId> {
        Vec::new()
    }

    fn fate(&self, now: Option<&Target>) -> Fate {
        if now.is_none() { Fate::Done } else { Fate::Failed }
    }
}
