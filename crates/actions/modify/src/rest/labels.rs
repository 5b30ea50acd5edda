//! Creating and renaming labels.

use gmail_roles_core::result::NamedLabel;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Label, Reason, Result, label_key};
use gmail_roles_engine::RestPermit;
use gmail_roles_google::rest::{Hub, ME, Recorder, Write, api, price};
use gmail_roles_mailbox::Mailbox;

/// A label that exists under that very name is success, so that a rule can run again.
pub(super) async fn create(name: &str, rest: &RestPermit<'_>) -> Result<NamedLabel> {
    let call = async |hub: &Hub, recorder: &mut Recorder| {
        let (_, made) =
            hub.users().labels_create(named(name), ME).delegate(recorder).doit().await?;
        Ok(result(made.id.unwrap_or_default(), name, Some(true)))
    };
    let existing = async |mailbox: &Mailbox, created: bool| {
        let labels = mailbox.labels().await?;
        let label = labels.by_name(name).filter(|label| !label.is_system());
        Ok(label.map(|label| result(label.id.to_string(), &label.name, Some(created))))
    };
    match rest
        .write_or_look(Write::repeatable(price::LABEL_WRITE), call, async |mailbox| {
            existing(mailbox, true).await
        })
        .await
    {
        Err(failure) if failure.reason == Reason::Conflict => {
            match existing(rest.permit.mailbox(), false).await? {
                Some(label) => Ok(label),
                None => Err(explain(failure, name, rest).await),
            }
        }
        outcome => outcome,
    }
}

pub(super) async fn rename(label: &Label, name: &str, rest: &RestPermit<'_>) -> Result<NamedLabel> {
    let call = async |hub: &Hub, recorder: &mut Recorder| {
        hub.users()
            .labels_patch(named(name), ME, label.id.as_str())
            .delegate(recorder)
            .doit()
            .await
            .map(drop)
    };
    let look = async |mailbox: &Mailbox| {
        Ok(mailbox.labels().await?.by_id(&label.id).filter(|now| now.name == name).map(drop))
    };
    match rest.write_or_look(Write::repeatable(price::LABEL_WRITE), call, look).await {
        Ok(()) => Ok(result(label.id.to_string(), name, None)),
        Err(failure) if failure.reason == Reason::Conflict => {
            Err(explain(failure, name, rest).await)
        }
        Err(failure) => Err(failure),
    }
}

fn named(name: &str) -> api::Label {
    api::Label { name: Some(name.to_owned()), ..Default::default() }
}

fn result(id: String, name: &str, created: Option<bool>) -> NamedLabel {
    NamedLabel { id, name: name.to_owned(), created }
}

/// Gmail does not say which label is in the way, and it may be spelt otherwise: `a-b` and `a/b`.
async fn explain(failure: Failure, name: &str, rest: &RestPermit<'_>) -> Failure {
    let loose = |name: &str| label_key(name).replace(['/', ' '], "-");
    let labels = rest.permit.mailbox().labels().await;
    match labels.iter().flat_map(|labels| &labels.0).find(|label| loose(&label.name) == loose(name)) {
        Some(other) => Failure::usage(format!(
            "Gmail refuses the name '{name}' because it conflicts with the label '{}'. Use that label, or another name.",
            printable(&other.name)
        ))
        .with("conflicts_with", other),
        None => failure.and("Choose another name."),
    }
}
