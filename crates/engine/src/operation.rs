//! Committing checked plans under one entry of the journal: pay, record, write, settle.

use std::cell::{Cell, RefCell};

use gmail_roles_core::plan::{
    DraftEffect, Effect, LabelEffect, MailEffect, ModifyPlan, Plan, Renaming,
};
use gmail_roles_core::result::{
    Committed, Detail, Heading, Outcome, Status, WriteResult, failure_of,
};
use gmail_roles_core::{Failure, Reason, Result};
use gmail_roles_storage::OrLog;
use gmail_roles_storage::journal::{CallRecord, Claim, Journal, Key, Op};
use jiff::Timestamp;

use crate::check::Checked;
use crate::forms::remainder;
use crate::grant_view::GrantView;
use crate::undo::trace_of;
use crate::{HeldGrant, KeyUse, Permit, Receipt, Session, Sink};

pub(crate) struct Operation<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) journal: &'a Journal,
    pub(crate) sink: &'a dyn Sink,
    command: &'a str,
    key: Option<(Key, KeyUse)>,
    /// The grant that will see the draft or the sent message as its own.
    pub(crate) author: Option<&'a HeldGrant>,
    /// The view in which a bulk change's targets must stay while it runs.
    pub(crate) reach: Option<&'a GrantView>,
    /// Asked before each write, beside the session's own checks.
    pub(crate) still_wanted: &'a dyn Fn() -> Result<()>,
    op: Cell<Option<Op>>,
    detail: RefCell<Detail>,
    /// Messages that Gmail may have changed, and that it has confirmed.
    touched: Cell<usize>,
    confirmed: Cell<usize>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Operation<'a> {
    pub(crate) fn new(
        session: &'a Session<'a>,
        journal: &'a Journal,
        command: &'a str,
        sink: &'a dyn Sink,
    ) -> Self {
        let (op, detail, touched, confirmed, warnings) = Default::default();
        let (author, reach) = (session.held(), session.grant_view());
        Self {
            session,
            journal,
            sink,
            command,
            key: None,
            author,
            reach,
            still_wanted: &|| Ok(()),
            op,
            detail,
            touched,
            confirmed,
            warnings,
        }
    }

    /// Puts it under an idempotency key. Returns the first result, if the key has one.
    pub(crate) async fn claim(&mut self, given: KeyUse) -> Result<Option<Committed>> {
        let (Self { session, journal, .. }, actor) = (&*self, &self.session.actor);
        let scope =
            given.asker.clone().or_else(|| session.held().map(|held| held.grant.key_scope()));
        let claim = journal.claim(&actor.account, scope.as_deref(), &given.key, &given.inputs);
        let mut first = match session.stop().unless_requested(claim).await? {
            Claim::Replay(first) => *first,
            Claim::Fresh(key) => {
                self.key = Some((key, given));
                return Ok(None);
            }
        };
        session.record.inspect(|record| record.describe(|detail| detail.replayed = true));
        // The first call may have answered mail that is hidden from this run.
        let run = session.held().and_then(|held| held.grant.run.as_ref());
        if let WriteResult::Mail(mail) = &mut first.result
            && run.is_some_and(|run| run.sees_less)
        {
            mail.heading = Heading::default();
        }
        Ok(Some(first))
    }

    /// Whether Gmail may have changed anything.
    pub(crate) fn touched_mail(&self) -> bool {
        self.touched.get() > 0
    }

    /// Its entry, once it has one.
    pub(crate) fn op(&self) -> Option<Op> {
        self.op.get()
    }

    /// Commits the operation's only plan, and finishes it.
    pub(crate) async fn commit_alone(&self, checked: &Checked<'_>) -> Result<Outcome<Committed>> {
        let outcome = self.commit(checked).await;
        if failure_of(&outcome).is_some_and(|failure| failure.is_due_to(&Reason::Approval)) {
            let key = self.key.as_ref().map(|(_, given)| given.clone());
            let changes =
                self.op().and_then(|op| self.journal.changes(op).or_log("read the changes"));
            let rest = remainder(checked.plan(), &outcome, &changes.unwrap_or_default());
            self.session.unfinished.replace(Some((rest, key)));
        }
        let Some(op) = self.op() else {
            return Err(outcome
                .err()
                .unwrap_or_else(|| Failure::internal("A write has no entry.")));
        };
        if let Ok(Outcome { result, .. }) = &outcome {
            name_result(result, &mut self.detail.borrow_mut());
            checked.plan().warnings().iter().for_each(|warning| self.warn(warning.clone()));
        }
        self.finish(failure_of(&outcome));
        let committed = |result| Committed {
            result,
            op: op.to_string(),
            replayed: false,
            warnings: Vec::new(),
        };
        let outcome = outcome.map(|it| it.map(committed));
        if let Some((key, _)) = &self.key {
            let kept = match &outcome {
                Ok(Outcome { result, .. }) => self.journal.settle_key(key, result),
                Err(_) if !self.touched_mail() => self.journal.release_key(key),
                Err(_) => Ok(()),
            };
            self.warn_unless(kept, "keep the outcome under its idempotency key");
        }
        let warnings = self.take_warnings();
        match outcome {
            Ok(outcome) => Ok(outcome.map(|committed| Committed { warnings, ..committed })),
            Err(failure) if warnings.is_empty() => Err(failure.with("op", op.to_string())),
            Err(failure) => Err(failure.with("op", op.to_string()).with("warnings", warnings)),
        }
    }

    pub(crate) async fn commit(&self, checked: &Checked<'_>) -> Result<Outcome<WriteResult>> {
        let plan = checked.plan();
        self.may_write(checked)?;
        let debit = |held: &HeldGrant| held.store.debit(&held.grant, checked.cost());
        let receipt = self.session.held().map_or(Ok(Receipt::Uncounted), debit)?;
        let announced =
            |op| self.author.map_or(Ok(()), |author| author.announce(plan)).map(|()| op);
        let op = self
            .begin(checked)
            .and_then(announced)
            .inspect_err(|_| self.refund(checked, receipt, 0))?;
        let permit = Permit::new(self, checked, op);
        let outcome = self.session.gate.handlers.commit(plan, &permit).await;
        self.touched.set(self.touched.get() + permit.touched());
        self.refund(checked, receipt, permit.may_have_changed());
        if let Some(author) = self.author {
            let noted = match &outcome {
                Ok(Outcome { result, .. }) => author.credit(plan, Some(result)),
                Err(_) if permit.touched() > 0 => author.credit(plan, None),
                Err(_) => author.retract(plan),
            };
            self.warn_unless(noted, "note which grant made this");
        }
        if let Ok(Outcome { result, .. }) = &outcome {
            self.confirmed.set(self.confirmed.get() + confirmed_in(result));
        }
        outcome
    }

    /// Asked before each call that writes.
    pub(crate) fn may_write(&self, checked: &Checked<'_>) -> Result<()> {
        self.session.may_write()?;
        (self.still_wanted)()?;
        checked.still_holds(self.session.purpose)
    }

    /// The entry is on disk before Gmail is called.
    fn begin(&self, checked: &Checked<'_>) -> Result<Op> {
        if let Some(op) = self.op() {
            return Ok(op);
        }
        let (Self { session, journal, command, .. }, plan) = (self, checked.plan());
        let (count, mut detail) = describe(plan);
        detail.trace = Some(trace_of(plan, session.opened));
        if let Some(Detail { query, run, request, approved_by, .. }) =
            session.record.map(CallRecord::detail)
        {
            let spent = checked.cost().iter().copied().collect();
            detail = Detail { query, run, request, approved_by, spent, ..detail };
        }
        let op = journal.together(|| {
            let of_call = session.record.map(|record| {
                record.hand_to_write(journal, &session.actor, command, count, &detail)
            });
            let op = match of_call.transpose()?.flatten() {
                Some(op) => op,
                None => journal.record(&session.actor, command, Status::Started, count, &detail)?,
            };
            if let Plan::Modify(ModifyPlan::UpdateDraft { replaced, .. }) = plan {
                journal.keep_replaced_draft(op, replaced)?;
            }
            self.key.iter().try_for_each(|(key, _)| journal.use_key(key, op))?;
            Ok(op)
        })?;
        session.record.inspect(|record| record.leave_to_write(op));
        self.detail.replace(detail);
        self.op.set(Some(op));
        Ok(op)
    }

    /// Gives back what Gmail surely did not do. If that fails, the grant has less than its due and
    /// never more.
    fn refund(&self, checked: &Checked<'_>, receipt: Receipt, changed: usize) {
        let is_bulk = checked.plan().effects().iter().any(|it| matches!(it, Effect::Messages(..)));
        let mut unspent = checked.cost().clone();
        let spent = &mut self.detail.borrow_mut().spent;
        for (cap, amount) in &mut unspent {
            *amount =
                if is_bulk || changed == 0 { amount.saturating_sub(changed as u64) } else { 0 };
            spent.entry(*cap).and_modify(|spent| *spent = spent.saturating_sub(*amount));
        }
        spent.retain(|_, amount| *amount > 0);
        unspent.retain(|(_, amount)| *amount > 0);
        if let Some(held) = self.session.held().filter(|_| !unspent.is_empty()) {
            let refunded = held.store.refund(&held.grant, receipt, &unspent);
            self.warn_unless(refunded, "refund the unused budget");
        }
    }

    /// Records how it ended. The mailbox has changed by now, so a journal that fails here must not
    /// turn a success into a failure; the entry stays `started`.
    pub(crate) fn finish(&self, failure: Option<&Failure>) {
        let Some(op) = self.op() else { return };
        let mut detail = self.detail.take().ending_in(failure);
        detail.nothing_changed = !self.touched_mail();
        if let Some(trace) = &mut detail.trace {
            trace.ended = Some(Timestamp::now().as_microsecond());
        }
        let finished = self.journal.finish(op, Status::of(failure), self.confirmed.get(), &detail);
        self.warn_unless(finished, "record the outcome in the journal");
    }

    /// For a failure that comes too late to stop the write.
    pub(crate) fn warn_unless(&self, outcome: Result<()>, what: &'static str) {
        let warning = outcome.as_ref().err().map(|failure| format!("Could not {what}. {failure}"));
        outcome.or_log(what);
        warning.into_iter().for_each(|warning| self.warn(warning));
    }

    pub(crate) fn warn(&self, warning: String) {
        let mut warnings = self.warnings.borrow_mut();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}

/// How many messages a plan is about, and what the journal says of it.
pub(crate) fn describe(plan: &Plan) -> (usize, Detail) {
    use DraftEffect as D;
    use LabelEffect as L;
    use MailEffect as M;
    let (mut count, mut detail) = (0, Detail::default());
    for effect in plan.effects() {
        match effect {
            Effect::Label(L::Add(label)) => detail.add_labels.push(label.name.clone()),
            Effect::Label(L::Remove(label) | L::Displace(label)) => {
                detail.remove_labels.push(label.name.clone())
            }
            Effect::Label(L::Create { name }) => detail.new_name = Some(name.to_owned()),
            Effect::Label(L::Rename { label, name }) if detail.label.is_some() => {
                detail.sub_labels.push(Renaming { label: label.clone(), name: name.to_owned() });
            }
            Effect::Label(L::Rename { label, name }) => {
                (detail.label, detail.new_name) = (Some(label.clone()), Some(name.to_owned()));
            }
            Effect::Label(L::Delete(label)) => detail.label = Some(label.clone()),
            Effect::Messages(_, selection) => count = selection.targets.len(),
            Effect::Draft(D::Replace(draft) | D::Send(draft) | D::Delete(draft)) => {
                (count, detail.draft_id) = (1, Some(draft.id.clone()));
                detail.replaced_id = Some(draft.message_id.to_string());
            }
            Effect::Mail(M::Write(mail)) => {
                (count, detail.subject) = (1, Some(mail.subject.clone()));
                (detail.to, detail.cc, detail.bcc) =
                    (mail.to.clone(), mail.cc.clone(), mail.bcc.clone());
                detail.original = mail.origin.message().map(ToString::to_string);
            }
            Effect::Draft(D::Create)
            | Effect::Mail(M::To(_) | M::From(_) | M::Forward(_) | M::Send(_)) => {}
        }
    }
    (count, detail)
}

/// Adds the ids that only Gmail's answer tells.
fn name_result(result: &WriteResult, detail: &mut Detail) {
    match result {
        WriteResult::Mail(written) => {
            detail.id.clone_from(&written.id);
            let saved = || written.draft_id.as_ref()?.parse().ok();
            detail.draft_id = detail.draft_id.take().or_else(saved);
        }
        WriteResult::Label(label) => detail.id = Some(label.id.clone()),
        WriteResult::Bulk(_) | WriteResult::DeletedDraft(_) => {}
    }
}

fn confirmed_in(result: &WriteResult) -> usize {
    match result {
        WriteResult::Bulk(changed) => changed.counts.done,
        WriteResult::Mail(_) | WriteResult::DeletedDraft(_) => 1,
        WriteResult::Label(_) => 0,
    }
}
