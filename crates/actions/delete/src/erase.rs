//! Deleting messages for good.

use gmail_roles_core::plan::{Selection, Target};
use gmail_roles_core::result::Reply;
use gmail_roles_core::{LabelId, Result};
use gmail_roles_engine::Permit;
use gmail_roles_google::rest::{CallError, Hub, ME, Recorder, Write, api, price};
use gmail_roles_mailbox::History;
use gmail_roles_modify::{BulkChange, Fate, in_chunks};
use gmail_roles_storage::journal::{LabelChange, Standing};

pub(crate) async fn erase(selection: &Selection, permit: &Permit<'_>) -> Result<Reply> {
    if selection.targets.is_empty() {
        return in_chunks(&Erasure, selection, permit).await;
    }
    // Before, in case we are killed; after, in case another role has read them meanwhile.
    let _ = permit.purge_caches();
    let outcome = in_chunks(&Erasure, selection, permit).await;
    match permit.purge_caches() {
        Ok(()) => outcome,
        Err(error) => {
            Ok(outcome?.with("warning", format!("The mail cache could not be purged: {error}.")))
        }
    }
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
            standing: Standing::Planned,
        }
    }

    async fn call(&self, targets: &[Target], permit: &Permit<'_>) -> Result<(), CallError> {
        let call = async |hub: &Hub, recorder: &mut Recorder| {
            let request = api::BatchDeleteMessagesRequest {
                ids: Some(targets.iter().map(|target| target.id.to_string()).collect()),
            };
            hub.users().messages_batch_delete(request, ME).delegate(recorder).doit().await.map(drop)
        };
        permit.write(Write::repeatable(price::BULK_WRITE), targets.len(), call).await
    }

    fn witnessed(&self, expected: &LabelChange, history: &History) -> Option<LabelChange> {
        let erased =
            || LabelChange { after: Some(vec![]), standing: Standing::Done, ..expected.clone() };
        history.was_deleted(&expected.id).then(erased)
    }

    fn labels(&self) -> Vec<LabelId> {
        Vec::new()
    }

    fn fate(&self, now: Option<&Target>) -> Fate {
        if now.is_none() { Fate::Done } else { Fate::Failed }
    }
}
