//! Planning the creation and the renaming of a label.

use gmail_roles_core::plan::ModifyPlan;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Failure, Result};
use gmail_roles_mailbox::{View, resolve_label};

const MAX_NAME_CHARS: usize = 225;

pub(crate) fn plan_creation(name: &str) -> Result<ModifyPlan> {
    Ok(ModifyPlan::CreateLabel { name: checked(name)? })
}

pub(crate) async fn plan_renaming(old: &str, new: &str, view: &dyn View) -> Result<ModifyPlan> {
    let name = checked(new)?;
    let label = resolve_label(view, old).await?;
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
