//! A plan as `--dry-run` and an approver see it.

use futures_util::TryStreamExt;
use gmail_roles_core::plan::{DeletePlan, Outgoing, Plan, Selection};
use gmail_roles_core::result::{BulkPreview, Exception, MailPreview, Reply};
use gmail_roles_core::{Label, Result};
use gmail_roles_mailbox::{Depth, View, attachment_row, row, side_by_side};
use gmail_roles_mime::{Part, content};

const SAMPLE_SIZE: usize = 10;

pub async fn preview(plan: &Plan, view: &dyn View) -> Result<Reply> {
    let mut reply = match (plan.selection(), plan.mail()) {
        (Some(selection), _) => Reply::of(bulk(plan, selection, view).await?),
        (_, Some(mail)) => Reply::of(outgoing(mail)),
        (None, None) => Reply::default(),
    };
    if let Some(draft) = plan.draft() {
        reply = reply.with("draft_id", &draft.id);
    }
    if let Plan::Delete(DeletePlan::Draft { subject, .. }) = plan {
        reply = reply.with("subject", subject);
    }
    if let Some(label) = plan.label() {
        reply = reply.with("label", label);
    }
    if let Some(name) = plan.label_name() {
        reply = reply.with("name", name);
    }
    Ok(reply)
}

async fn bulk(plan: &Plan, selection: &Selection, view: &dyn View) -> Result<BulkPreview> {
    let shown = view.spend_on_samples(selection.targets.len().min(SAMPLE_SIZE));
    let gets =
        selection.targets.iter().take(shown).map(|target| view.message(&target.id, Depth::Headers));
    let messages: Vec<_> = side_by_side(gets).try_collect().await?;
    let labels = view.labels().await?;
    let name = |label: &Label| label.name.clone();
    Ok(BulkPreview {
        count: selection.targets.len(),
        add_labels: plan.relabel().iter().flat_map(|relabel| &relabel.add).map(name).collect(),
        remove_labels: plan
            .relabel()
            .iter()
            .flat_map(|relabel| relabel.removed())
            .map(name)
            .collect(),
        sample: messages.iter().flatten().map(|message| row(message, &labels)).collect(),
        exceptions: selection
            .missing
            .iter()
            .map(|id| Exception { id: id.clone(), status: "not_found" })
            .collect(),
    })
}

fn outgoing(mail: &Outgoing) -> MailPreview {
    MailPreview {
        heading: mail.into(),
        thread_id: mail.thread_id.clone(),
        attachments: content(&Part::parse(&mail.raw))
            .attachments
            .into_iter()
            .map(attachment_row)
            .collect(),
        size: mail.raw.len(),
    }
}
