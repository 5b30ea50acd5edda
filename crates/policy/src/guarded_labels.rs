//! The labels that grants depend on. These rules bind every grant, whatever its own limits: no
//! grant may change what another one sees, or what a later one will.

use gmail_roles_core::plan::{Effect, LabelEffect};
use gmail_roles_core::{Label, LimitKind, is_sublabel, label_key};
use serde::{Deserialize, Serialize};

use crate::facts::{Verdict, require};
use crate::visibility::{lies_under, name_now};
use crate::{Fact, Facts, Objection, Policy, Visibility};

/// A label that some grant on the account shows or hides, or once did.
#[derive(Clone, Debug)]
pub struct LabelUse {
    /// Under the name that it had then.
    pub label: Label,
    /// What the grant does with it.
    pub kind: UseKind,
    /// Whether such a grant is live.
    pub live: bool,
}

/// What a grant does with a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UseKind {
    /// `--show-label L`.
    Shown,
    /// `--show-label 'L/*'`.
    ShownSubtree,
    /// `--hide-label L`, or a label that was found below it.
    Hidden,
}

impl Visibility {
    /// The labels that a grant with this visibility depends on.
    pub fn label_uses(&self) -> impl Iterator<Item = (Label, UseKind)> {
        let shown = self.shown.iter().map(|entry| {
            let kind = if entry.subtree { UseKind::ShownSubtree } else { UseKind::Shown };
            (Label { id: entry.id.clone(), name: entry.name.clone() }, kind)
        });
        shown.chain(self.hidden.iter().map(|label| (label.clone(), UseKind::Hidden)))
    }
}

impl LabelUse {
    /// Whether the label is the one that is used, or in the subtree that goes with it.
    pub fn covers(&self, label: &Label, mailbox_labels: &[Label]) -> bool {
        match self.kind {
            UseKind::Shown => self.label.id == label.id,
            UseKind::ShownSubtree | UseKind::Hidden => {
                lies_under(label, &self.label, mailbox_labels)
            }
        }
    }

    /// Whether a label of that name would be shown or hidden by the same grant, made again.
    fn covers_name(&self, name: &str, mailbox_labels: &[Label]) -> bool {
        let names = [Some(self.label.name.as_str()), name_now(&self.label.id, mailbox_labels)];
        names.into_iter().flatten().any(|own| {
            label_key(own) == label_key(name)
                || self.kind != UseKind::Shown && is_sublabel(name, own)
        })
    }
}

/// Which facts this asks for does not depend on `label_uses`, so a plan that is being made can be
/// judged again, against newer ones, without a call to Gmail.
pub(crate) fn judge(policy: &Policy, effect: Effect<'_>, facts: &Facts) -> Verdict {
    match effect {
        Effect::Label(LabelEffect::Add(label)) => may_add(policy, label, facts),
        Effect::Label(LabelEffect::Remove(label) | LabelEffect::Displace(label)) => {
            let hides = uses_of(label, facts)?.any(|it| it.live && it.kind == UseKind::Hidden);
            require(!hides, LimitKind::Label, || {
                format!("may not remove '{}': it hides mail from a grant.", label.name)
            })
        }
        Effect::Label(LabelEffect::Delete(label)) => may_reshape(label, facts),
        Effect::Label(LabelEffect::Rename { label, name }) => {
            may_reshape(label, facts)?;
            may_name(name)?;
            let labels = Fact::MailboxLabels.of(&facts.mailbox_labels)?;
            let is_taken = facts.label_uses.iter().any(|it| it.covers_name(name, labels));
            require(!is_taken, LimitKind::Label, || {
                format!(
                    "may not rename a label to '{name}': grants show or hide mail by that name."
                )
            })
        }
        // A new label is on no mail, so it may have a name that grants use.
        Effect::Label(LabelEffect::Create { name }) => may_name(name),
        Effect::Messages(..) | Effect::Draft(_) | Effect::Mail(_) => Ok(()),
    }
}

fn uses_of<'a>(
    label: &'a Label,
    facts: &'a Facts,
) -> Result<impl Iterator<Item = &'a LabelUse>, Objection> {
    // Gmail's own labels are below no other.
    let labels: &[Label] =
        if label.is_system() { &[] } else { Fact::MailboxLabels.of(&facts.mailbox_labels)? };
    Ok(facts.label_uses.iter().filter(move |it| it.covers(label, labels)))
}

fn may_add(policy: &Policy, label: &Label, facts: &Facts) -> Verdict {
    // An undo puts mail back into a view that it was in.
    if facts.undoing {
        return Ok(());
    }
    let is_shown = uses_of(label, facts)?.any(|it| it.live && it.kind != UseKind::Hidden);
    if !policy.write.owner_named(&label.name) && !policy.route.covers(&label.name) {
        return require(!is_shown, LimitKind::Label, || {
            format!("may not add '{}': that would bring mail into a grant's view.", label.name)
        });
    }
    // A grant always sees its own mail, so that could be a handle on a thread that it does not see.
    let sees_threads = *Fact::SeesThreads.of(&facts.sees_threads)?;
    require(!is_shown || sees_threads, LimitKind::Label, || {
        format!(
            "may not add '{}' in a thread that it does not see: that would bring the thread into view.",
            label.name
        )
    })
}

/// The owner could take such a label for the subtree.
fn may_name(name: &str) -> Verdict {
    require(!label_key(name).ends_with("/*"), LimitKind::Label, || {
        format!("may not name a label '{name}': in a grant, '/*' means a subtree.")
    })
}

/// The owner grants by name, so a label that has ever been granted must keep its meaning.
fn may_reshape(label: &Label, facts: &Facts) -> Verdict {
    let name = &label.name;
    require(*Fact::SeesLabel.of(&facts.sees_label)?, LimitKind::Label, || {
        format!("may not rename or delete '{name}': it does not see that label.")
    })?;
    require(uses_of(label, facts)?.next().is_none(), LimitKind::Label, || {
        format!(
            "may not rename or delete '{name}': a grant shows or hides mail by it, or once did."
        )
    })
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::plan::Plan;

    use super::*;
    use crate::Grant;
    use crate::testing::{
        add, child, delete_label, facts, label, owners, refusal_given, remove, rename,
    };

    fn allows(grant: &Grant, plan: &Plan, (name, kind, live): (&str, UseKind, bool)) -> bool {
        let label_uses = vec![LabelUse { label: label(name), kind, live }];
        refusal_given(grant, plan, &Facts { label_uses, ..facts() }).is_none()
    }

    #[test]
    fn a_hiding_label_stays_on_its_mail_while_its_grant_lives() {
        for name in ["Private", "private/Medical"] {
            assert!(!allows(&owners(""), &remove(name), ("Private", UseKind::Hidden, true)));
            assert!(allows(&owners(""), &remove(name), ("Private", UseKind::Hidden, false)));
            assert!(allows(&owners(""), &add(name), ("Private", UseKind::Hidden, true)));
        }
    }

    #[test]
    fn a_shown_label_is_added_only_where_the_owner_named_it() {
        let (plan, used) = (add("Support/Open"), ("Support", UseKind::ShownSubtree, true));
        assert!(!allows(&owners(""), &plan, used));
        assert!(!allows(&child(&owners("--depth 1"), "--write-label Support/*"), &plan, used));
        assert!(allows(&owners("--write-label Support/*"), &plan, used));
        assert!(allows(&owners(""), &plan, ("Support", UseKind::Shown, true)));
    }

    #[test]
    fn a_shown_label_is_not_added_in_an_unseen_thread() {
        let label_uses =
            vec![LabelUse { label: label("Support"), kind: UseKind::Shown, live: true }];
        let unseen = Facts { label_uses, sees_threads: Some(false), ..facts() };
        let grant = owners("--write-label Support/*");
        assert_eq!(refusal_given(&grant, &add("Support"), &unseen), Some(LimitKind::Label));
        assert_eq!(refusal_given(&grant, &add("Support/Open"), &unseen), None);
    }

    #[test]
    fn a_label_that_was_ever_granted_keeps_its_name_and_lends_it_to_no_other() {
        let grant = owners("");
        for kind in [UseKind::Shown, UseKind::ShownSubtree, UseKind::Hidden] {
            let used = ("Support", kind, false);
            for plan in
                [rename("Support", "Old"), delete_label("Support"), rename("Bills", "SUPPORT")]
            {
                assert!(!allows(&grant, &plan, used), "{kind:?} {plan:?}");
            }
            for plan in [rename("Bills", "Support/Bills"), rename("Support/Open", "Open")] {
                assert_eq!(
                    allows(&grant, &plan, used),
                    kind == UseKind::Shown,
                    "{kind:?} {plan:?}"
                );
            }
            assert!(allows(&grant, &rename("Bills", "Supporters"), used));
        }
    }

    #[test]
    fn an_unseen_label_is_neither_renamed_nor_deleted() {
        for plan in [rename("Bills", "Paid"), delete_label("Bills")] {
            let given = |sees| {
                refusal_given(&owners(""), &plan, &Facts { sees_label: Some(sees), ..facts() })
            };
            assert_eq!((given(false), given(true)), (Some(LimitKind::Label), None));
        }
    }
}
