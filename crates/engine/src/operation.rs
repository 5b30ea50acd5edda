//! One entry in the journal, from before the first write to after the last.

use std::cell::{Cell, RefCell};

use gmail_roles_core::plan::{ModifyPlan, Plan};
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Failure, Label, Result};
use gmail_roles_storage::journal::{Detail, Journal, Key, Op, Status};

use crate::{Engine, Permit};

pub struct Operation<'a> {
    engine: &'a Engine<'a>,
    journal: &'a Journal,
    command: &'a str,
    pub(crate) key: Option<Key>,
    op: Cell<Option<Op>>,
    detail: RefCell<Detail>,
    touched: Cell<usize>,
    confirmed: Cell<usize>,
}

impl<'a> Operation<'a> {
    pub fn new(engine: &'a Engine<'a>, journal: &'a Journal, command: &'a str) -> Self {
        let (op, detail, touched, confirmed) = Default::default();
        Self { engine, journal, command, key: None, op, detail, touched, confirmed }
    }

    /// Whether Gmail may have changed anything.
    pub fn touched_mail(&self) -> bool {
        self.touched.get() > 0
    }

    pub async fn commit(&self, plan: &Plan) -> Result<Reply> {
        let guard = self.engine.guard;
        self.engine.may_write()?;
        self.engine.gmail.stop().unless_requested(guard.check(plan)).await?;
        guard.debit(plan)?;
        let op = self.begin(plan).inspect_err(|_| guard.settle(plan, 0, None))?;
        let permit = Permit::new(self.engine, self.journal, op);
        let outcome = self.engine.handlers.commit(plan, &permit).await;
        guard.settle(plan, permit.touched(), outcome.as_ref().ok());
        self.touched.set(self.touched.get() + permit.touched());
        if let Ok(reply) = &outcome {
            let done = reply.fields.get("counts").and_then(|counts| counts["done"].as_u64());
            self.confirmed
                .set(self.confirmed.get() + done.map_or(messages_in(plan), |done| done as usize));
        }
        outcome
    }

    fn begin(&self, plan: &Plan) -> Result<Op> {
        if let Some(op) = self.op.get() {
            return Ok(op);
        }
        let detail = describe(plan);
        let op = self.journal.together(|| {
            let op = self.journal.record(
                &self.engine.actor,
                self.command,
                Status::Started,
                messages_in(plan),
                &detail,
            )?;
            if let Plan::Modify(ModifyPlan::UpdateDraft { replaced, .. }) = plan {
                self.journal.keep_replaced_draft(op, replaced)?;
            }
            self.key.iter().try_for_each(|key| self.journal.use_key(key, op))?;
            Ok(op)
        })?;
        self.detail.replace(detail);
        self.op.set(Some(op));
        self.engine.journalled.set(true);
        Ok(op)
    }

    /// Records the outcome and adds `op` to it. The mailbox has changed by now, so a journal that
    /// fails here must not turn a success into a failure; the entry stays `started`.
    pub fn finish(self, outcome: Result<Reply>) -> Result<Reply> {
        let Some(op) = self.op.get() else { return outcome };
        let outcome = match outcome {
            Ok(reply) => Ok(reply.with("op", op.to_string())),
            Err(failure) => Err(failure.with("op", op.to_string())),
        };
        let failure: Option<&Failure> =
            outcome.as_ref().map_or_else(Some, |reply| reply.shortfall.as_ref());
        let mut detail = self.detail.take();
        detail.reason = failure.map(|failure| failure.reason.to_string());
        detail.nothing_changed = !self.touched_mail();
        if let Ok(reply) = &outcome {
            detail.id = reply.text("id").map(str::to_owned);
            detail.draft_id = detail.draft_id.or_else(|| reply.text("draft_id")?.parse().ok());
        }
        let _ = self.journal.finish(op, Status::of(failure), self.confirmed.get(), &detail);
        let _ = match (&self.key, &outcome) {
            (Some(key), Ok(reply)) => self.journal.settle_key(key, reply),
            (Some(key), Err(_)) if !self.touched_mail() => self.journal.release_key(key),
            _ => Ok(()),
        };
        outcome
    }
}

fn messages_in(plan: &Plan) -> usize {
    let single = plan.mail().is_some() || plan.draft().is_some();
    plan.selection().map_or(usize::from(single), |selection| selection.targets.len())
}

fn describe(plan: &Plan) -> Detail {
    let name = |label: &Label| label.name.clone();
    let mut detail = Detail {
        label: plan.label().cloned(),
        new_name: plan.label_name().map(str::to_owned),
        draft_id: plan.draft().map(|draft| draft.id.clone()),
        replaced_id: plan.draft().map(|draft| draft.message_id.to_string()),
        ..Detail::default()
    };
    if let Some(relabel) = plan.relabel() {
        detail.add_labels = relabel.add.iter().map(name).collect();
        detail.remove_labels = relabel.removed().map(name).collect();
    }
    if let Some(mail) = plan.mail() {
        (detail.to, detail.cc, detail.bcc) = (mail.to.clone(), mail.cc.clone(), mail.bcc.clone());
        detail.subject = Some(mail.subject.clone());
    }
    detail
}
