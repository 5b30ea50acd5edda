//! Creating and renaming labels.

use gmail_roles_core::plan::ModifyPlan;
use gmail_roles_core::result::{NamedLabel, Reply};
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Label, Result, label_key};
use gmail_roles_engine::Permit;
use gmail_roles_google::rest::{Hub, ME, Recorder, Write, api, price};
use gmail_roles_mailbox::View;

const MAX_NAME_CHARS: usize = 225;

pub(crate) fn plan_creation(name: &str) -> Result<ModifyPlan> {
    Ok(ModifyPlan::CreateLabel { name: checked(name)? })
}

pub(crate) async fn plan_renaming(old: &str, new: &str, view: &dyn View) -> Result<ModifyPlan> {
    let name = checked(new)?;
    let label = view.labels().await?.resolve(old)?.clone();
    if label.is_system() {
        return Err(Failure::usage(format!(
            "{} is one of Gmail's own labels and cannot be renamed.",
            label.id
        )));
    }
    Ok(ModifyPlan::RenameLabel { label, name })
}

fn checked(name: &str) -> Result<String> {
    let name = name.trim();
    let has_empty_part = name.split('/').any(|part| part.trim().is_empty());
    if has_empty_part || name.chars().count() > MAX_NAME_CHARS || printable(name) != name {
        return Err(Failure::usage(format!(
            "A label's name is one line of 1 to {MAX_NAME_CHARS} characters, with text on both sides of each '/'."
        )));
    }
    Ok(name.to_owned())
}

/// A label that exists under that very name is success, so that a rule can run again.
pub(crate) async fn create(name: &str, permit: &Permit<'_>) -> Result<Reply> {
    let call = async |hub: &Hub, recorder: &mut Recorder| {
        let (_, made) =
            hub.users().labels_create(named(name), ME).delegate(recorder).doit().await?;
        Ok(reply(made.id.unwrap_or_default(), name).with("created", true))
    };
    let existing = async |view: &dyn View, created: bool| {
        let labels = view.labels().await?;
        let label = labels.by_name(name).filter(|label| !label.is_system());
        Ok(label.map(|label| reply(label.id.to_string(), &label.name).with("created", created)))
    };
    match permit
        .write_or_look(Write::repeatable(price::LABEL_WRITE), call, async |view| {
            existing(view, true).await
        })
        .await
    {
        Err(failure) if is_clash(&failure) => match existing(permit.view(), false).await? {
            Some(reply) => Ok(reply),
            None => Err(explain(failure, name, permit).await),
        },
        outcome => outcome,
    }
}

pub(crate) async fn rename(label: &Label, name: &str, permit: &Permit<'_>) -> Result<Reply> {
    let call = async |hub: &Hub, recorder: &mut Recorder| {
        hub.users()
            .labels_patch(named(name), ME, label.id.as_str())
            .delegate(recorder)
            .doit()
            .await
            .map(drop)
    };
    let look = async |view: &dyn View| {
        Ok(view.labels().await?.by_id(&label.id).filter(|now| now.name == name).map(drop))
    };
    match permit.write_or_look(Write::repeatable(price::LABEL_WRITE), call, look).await {
        Ok(()) => Ok(reply(label.id.to_string(), name)),
        Err(failure) if is_clash(&failure) => Err(explain(failure, name, permit).await),
        Err(failure) => Err(failure),
    }
}

fn named(name: &str) -> api::Label {
    api::Label { name: Some(name.to_owned()), ..Default::default() }
}

fn reply(id: String, name: &str) -> Reply {
    Reply::of(NamedLabel { id, name: name.to_owned() })
}

fn is_clash(failure: &Failure) -> bool {
    &*failure.reason == "conflict"
}

/// Gmail does not say which label is in the way, and it may be spelt otherwise: `a-b` and `a/b`.
async fn explain(failure: Failure, name: &str, permit: &Permit<'_>) -> Failure {
    let loose = |name: &str| label_key(name).replace(['/', ' '], "-");
    let labels = permit.view().labels().await;
    match labels.iter().flat_map(|labels| &labels.0).find(|label| loose(&label.name) == loose(name)) {
        Some(other) => Failure::usage(format!(
            "Gmail refuses the name '{name}' because it conflicts with the label '{}'. Use that label, or another name.",
            printable(&other.name)
        ))
        .with("conflicts_with", other),
        None => failure.and("Choose another name."),
    }
}
