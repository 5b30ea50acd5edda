//! Remembering what a grant writes. It sees its own mail, which must open no thread to it, and the
//! owner must learn which labels it has reshaped.

use gmail_roles_core::plan::{DraftEffect, Effect, LabelEffect, MailEffect, Plan};
use gmail_roles_core::result::WriteResult;
use gmail_roles_core::{LabelId, Result, ThreadId};

use crate::HeldGrant;

impl HeldGrant {
    /// Notes what must be known even if Gmail's answer never comes.
    pub(crate) fn announce(&self, plan: &Plan) -> Result<()> {
        let Self { grant, store } = self;
        for effect in plan.effects() {
            if let Effect::Label(LabelEffect::Rename { label, .. } | LabelEffect::Delete(label)) =
                effect
            {
                store.add_former_name(&grant.account, label)?;
            }
        }
        self.joins(plan).map_or(Ok(()), |(thread, label)| {
            store.count_unconfirmed_mail(&grant.lineage, thread, &label, 1)
        })
    }

    /// For a plan of which Gmail surely did nothing.
    pub(crate) fn retract(&self, plan: &Plan) -> Result<()> {
        self.joins(plan).map_or(Ok(()), |(thread, label)| {
            self.store.count_unconfirmed_mail(&self.grant.lineage, thread, &label, -1)
        })
    }

    /// Notes what was made. `result` is missing where the outcome is unknown.
    pub(crate) fn credit(&self, plan: &Plan, result: Option<&WriteResult>) -> Result<()> {
        let Self { grant, store } = self;
        plan.effects().into_iter().try_for_each(|effect| match (effect, result) {
            (Effect::Mail(MailEffect::Send(_)), Some(WriteResult::Mail(sent))) => {
                sent.id.iter().try_for_each(|id| {
                    store.add_authored(&grant.lineage, id).and_then(|()| self.retract(plan))
                })
            }
            // Editing another's draft does not make it one's own. Each edit gives a draft's message
            // a new id, so it stays unconfirmed.
            (Effect::Draft(DraftEffect::Create), Some(WriteResult::Mail(saved))) => {
                saved.draft_id.iter().try_for_each(|id| store.add_authored(&grant.lineage, id))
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

    /// The thread that the plan's mail joins, and the label that it has there. A grant that is shown
    /// all threads has none to open.
    fn joins<'a>(&self, plan: &'a Plan) -> Option<(&'a ThreadId, LabelId)> {
        let effects = plan.effects();
        let thread = effects.iter().find_map(|effect| match effect {
            Effect::Mail(MailEffect::Write(mail)) => mail.thread_id.as_ref(),
            Effect::Label(_) | Effect::Messages(..) | Effect::Draft(_) | Effect::Mail(_) => None,
        })?;
        let is_sent = effects.iter().any(|it| matches!(it, Effect::Mail(MailEffect::Send(_))));
        let label = if is_sent { LabelId::sent() } else { LabelId::draft() };
        (!self.grant.policy.visibility().shown.is_empty()).then_some((thread, label))
    }
}
