//! Remembering what a grant writes. It sees its own mail, which must open no thread to it, and the
//! owner must learn which labels it has reshaped.

use gmail_roles_core::plan::{DraftEffect, Effect, LabelEffect, MailEffect, Plan};
use gmail_roles_core::result::WriteResult;
use gmail_roles_core::{LabelId, Result};

use crate::HeldGrant;

impl HeldGrant {
    /// Notes what must be known even if Gmail's answer never comes.
    pub(crate) fn announce(&self, plan: &Plan) -> Result<()> {
        let Self { grant, store, .. } = self;
        for effect in plan.effects() {
            if let Effect::Label(LabelEffect::Rename { label, .. } | LabelEffect::Delete(label)) =
                effect
            {
                store.add_former_name(&grant.account, label)?;
            }
        }
        self.count_unconfirmed(plan, 1)
    }

    /// For a plan of which Gmail surely did nothing.
    pub(crate) fn retract(&self, plan: &Plan) -> Result<()> {
        self.count_unconfirmed(plan, -1)
    }

    /// Notes what was made. `result` is missing where the outcome is unknown.
    pub(crate) fn credit(&self, plan: &Plan, result: Option<&WriteResult>) -> Result<()> {
        let Self { grant, store, .. } = self;
        let confirm = |id: &Option<String>| {
            let Some(id) = id else { return Ok(()) };
            store.add_authored(&grant.lineage, id).and_then(|()| self.count_unconfirmed(plan, -1))
        };
        plan.effects().into_iter().try_for_each(|effect| match (effect, result) {
            (Effect::Mail(MailEffect::Send(_)), Some(WriteResult::Mail(sent))) => confirm(&sent.id),
            // Editing another's draft does not make it one's own.
            (Effect::Draft(DraftEffect::Create), Some(WriteResult::Mail(saved))) => {
                confirm(&saved.draft_id)
            }
            (Effect::Label(LabelEffect::Rename { label, .. }), _) => {
                store.add_label_by_grant(&grant.account, label.id.as_str())
            }
            (Effect::Label(LabelEffect::Create { .. }), Some(WriteResult::Label(label)))
                if label.created == Some(true) =>
            {
                store.add_label_by_grant(&grant.account, &label.id)
            }
            _ => Ok(()),
        })
    }

    /// Counts the mail that the plan adds to a thread. A grant that sees all threads could as well
    /// forward any of them.
    fn count_unconfirmed(&self, plan: &Plan, change: i64) -> Result<()> {
        let (mut thread, mut label) = (None, None);
        for effect in plan.effects() {
            match effect {
                Effect::Mail(MailEffect::Write(mail)) => thread = mail.thread_id.as_ref(),
                Effect::Mail(MailEffect::Send(_)) => label = Some(LabelId::sent()),
                Effect::Draft(DraftEffect::Create) => label = Some(LabelId::draft()),
                Effect::Label(_) | Effect::Messages(..) | Effect::Draft(_) | Effect::Mail(_) => {}
            }
        }
        match thread.zip(label) {
            Some((thread, label)) if self.grant.policy.visibility().hides_mail() => {
                self.store.count_unconfirmed_mail(thread, &label, change)
            }
            _ => Ok(()),
        }
    }
}
