//! Action `delete`: Trash and Spam, and the only calls in gmail-roles that delete for good.

mod erase;

use async_trait::async_trait;
use gmail_roles_core::command::DeleteCommand;
use gmail_roles_core::plan::{DeletePlan, StoredDraft};
use gmail_roles_core::result::{DeletedDraft, NamedLabel, Reply};
use gmail_roles_core::{Failure, Label, LabelId, Result};
use gmail_roles_engine::{Permit, Writer};
use gmail_roles_google::rest::{Hub, ME, Recorder, Write, price};
use gmail_roles_mailbox::{Depth, View, no_such_draft};
use gmail_roles_modify::{commit_relabel, plan_relabel, select};

pub struct Delete;

#[async_trait(?Send)]
impl Writer<DeleteCommand, DeletePlan> for Delete {
    async fn plan(&self, command: &DeleteCommand, view: &dyn View) -> Result<DeletePlan> {
        // As a label change, 500 messages cost what three calls of Gmail's own trash method do.
        let bin = async |targets, bin| {
            plan_relabel(targets, vec![Label::system(bin)], vec![], view).await.map(DeletePlan::Bin)
        };
        match command {
            DeleteCommand::Trash(targets) => bin(targets, LabelId::trash()).await,
            DeleteCommand::Spam(targets) => bin(targets, LabelId::spam()).await,
            DeleteCommand::Delete(targets) => {
                select(targets, &[], view).await.map(DeletePlan::Messages)
            }
            DeleteCommand::LabelDelete { name } => match view.labels().await?.resolve(name)? {
                label if label.is_system() => Err(Failure::usage(format!(
                    "{} is one of Gmail's own labels and cannot be deleted.",
                    label.id
                ))),
                label => Ok(DeletePlan::Label(label.clone())),
            },
            DeleteCommand::DraftDelete { draft: id } => {
                let message =
                    view.draft(id, Depth::Headers).await?.ok_or_else(|| no_such_draft(id))?;
                let subject = message.payload.subject();
                Ok(DeletePlan::Draft {
                    draft: StoredDraft { id: id.clone(), message_id: message.id },
                    subject,
                })
            }
        }
    }

    async fn commit(&self, plan: &DeletePlan, permit: &Permit<'_>) -> Result<Reply> {
        match plan {
            DeletePlan::Bin(relabel) => commit_relabel(relabel, permit).await,
            DeletePlan::Messages(selection) => erase::erase(selection, permit).await,
            DeletePlan::Label(label) => {
                let call = async |hub: &Hub, recorder: &mut Recorder| {
                    hub.users()
                        .labels_delete(ME, label.id.as_str())
                        .delegate(recorder)
                        .doit()
                        .await
                        .map(drop)
                };
                let gone = async |view: &dyn View| {
                    Ok(view.labels().await?.by_id(&label.id).is_none().then_some(()))
                };
                permit.write_or_look(Write::repeatable(price::LABEL_WRITE), call, gone).await?;
                Ok(Reply::of(NamedLabel { id: label.id.to_string(), name: label.name.clone() }))
            }
            DeletePlan::Draft { draft, .. } => {
                let call = async |hub: &Hub, recorder: &mut Recorder| {
                    hub.users()
                        .drafts_delete(ME, draft.id.as_str())
                        .delegate(recorder)
                        .doit()
                        .await
                        .map(drop)
                };
                let gone = async |view: &dyn View| {
                    Ok(view.draft(&draft.id, Depth::Labels).await?.is_none().then_some(()))
                };
                permit.write_or_look(Write::repeatable(price::DRAFT_WRITE), call, gone).await?;
                Ok(Reply::of(DeletedDraft { draft_id: draft.id.clone() }))
            }
        }
    }
}
