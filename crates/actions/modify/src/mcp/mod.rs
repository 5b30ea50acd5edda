//! This action's writes on the MCP route.

mod drafts;

use gmail_roles_core::plan::ModifyPlan;
use gmail_roles_core::result::{Outcome, WriteResult};
use gmail_roles_core::{Label, LabelId, Result};
use gmail_roles_engine::McpPermit;
use gmail_roles_engine::bulk::one_by_one;
use gmail_roles_google::mcp::Tool;
use gmail_roles_google::{CallError, Repeat};
use gmail_roles_storage::journal::LabelChange;
use serde_json::json;

use crate::labels::{created, rename_all};

const UPDATE_MESSAGE_LABELS: Tool = Tool::write("update_message_labels", 5, Repeat::Safe);
const UNTRASH_MESSAGE: Tool = Tool::write("untrash_message", 5, Repeat::Safe);
const UNMARK_MESSAGE_SPAM: Tool = Tool::write("unmark_message_spam", 5, Repeat::Safe);
const CREATE_LABEL: Tool = Tool::write("create_label", 5, Repeat::Safe);
const UPDATE_LABEL: Tool = Tool::write("update_label", 5, Repeat::Safe);

pub(crate) async fn commit(plan: &ModifyPlan, mcp: &McpPermit<'_>) -> Result<Outcome<WriteResult>> {
    let result = match plan {
        ModifyPlan::Relabel(plan) => {
            let call = async |change: &LabelChange| relabel(change, mcp).await;
            return Ok(one_by_one(plan, mcp.permit, call).await?.map(WriteResult::Bulk));
        }
        ModifyPlan::CreateLabel { name, .. } => {
            // Its parents would be labels that nobody has checked.
            let arguments = json!({"displayName": name, "autoCreateParentLabels": false});
            let made = mcp.write(CREATE_LABEL, &arguments).await;
            let id = made.map(|label| label["labelId"].as_str().unwrap_or_default().to_owned());
            WriteResult::Label(created(name, id, mcp.permit).await?)
        }
        ModifyPlan::RenameLabel { label, name, sub_labels, .. } => {
            let call = async |label: &Label, name: &str| {
                let arguments = json!({"labelId": label.id, "displayName": name});
                mcp.write(UPDATE_LABEL, &arguments).await.map(drop)
            };
            return Ok(rename_all((label, name), sub_labels, call, mcp.permit)
                .await?
                .map(WriteResult::Label));
        }
        ModifyPlan::CreateDraft { mail } => WriteResult::Mail(drafts::create(mail, mcp).await?),
        ModifyPlan::UpdateDraft { draft, replaced, mail } => {
            WriteResult::Mail(drafts::update(draft, replaced, mail, mcp).await?)
        }
    };
    Ok(Outcome::whole(result))
}

/// Mail leaves Trash and Spam only by tools of their own.
async fn relabel(
    change: &LabelChange,
    mcp: &McpPermit<'_>,
) -> Result<Option<Vec<LabelId>>, CallError> {
    let (bins, removed): (Vec<_>, Vec<_>) = change.removed.iter().partition(|it| it.is_bin());
    let mut arguments = json!({"messageId": change.id});
    for bin in &bins {
        let tool = if **bin == LabelId::trash() { UNTRASH_MESSAGE } else { UNMARK_MESSAGE_SPAM };
        mcp.relabel(tool, &arguments).await?;
    }
    if change.added.is_empty() && removed.is_empty() {
        return Ok(None);
    }
    for (name, labels) in
        [("addLabelIds", change.added.iter().collect()), ("removeLabelIds", removed)]
    {
        if !labels.is_empty() {
            arguments[name] = json!(labels);
        }
    }
    let tool = if bins.is_empty() {
        UPDATE_MESSAGE_LABELS
    } else {
        UPDATE_MESSAGE_LABELS.as_second_half()
    };
    let mut updated = mcp
        .relabel(tool, &arguments)
        .await
        .map_err(|error| CallError { maybe_done: error.maybe_done || !bins.is_empty(), ..error })?;
    // An empty list is left out.
    Ok(match updated.get_mut("labelIds") {
        Some(labels) => serde_json::from_value(labels.take()).ok(),
        None => (change.added.is_empty() && updated.get("messageId").is_some()).then(Vec::new),
    })
}
