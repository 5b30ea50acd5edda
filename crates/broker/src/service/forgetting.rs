//! `forget`, and what the broker erases by itself when it starts and once a day.

use std::io;

use gmail_roles_core::command::ForgetArgs;
use gmail_roles_core::result::Forgotten;
use gmail_roles_core::{Failure, Name, Period, Result, whole_seconds};
use gmail_roles_storage::journal::{Filter, Journal};
use gmail_roles_storage::{OrLog, mail_cache};
use jiff::{SignedDuration, Timestamp};

use super::Service;
use crate::ledger::Ledger;
use crate::lock;

#[derive(Default)]
pub(super) struct Housekeeping {
    /// `None` if it is due at once.
    last: Option<Timestamp>,
    /// What went wrong then, for `status`.
    pub(super) trouble: Option<String>,
}

impl Service {
    pub(super) fn forget(&self, ForgetArgs { before, account }: &ForgetArgs) -> Result<Forgotten> {
        account.as_ref().map_or(Ok(()), |account| self.check_known(account))?;
        let state = &self.gate.state;
        for cached in state.cached_accounts().map_err(cache_is_stuck)? {
            if account.as_ref().is_none_or(|account| *account == cached) {
                state.purge_mail_cache(&cached).map_err(cache_is_stuck)?;
            }
        }
        self.erase(before.map_or(Timestamp::MAX, |moment| moment.0), account.as_ref(), true)
    }

    /// A mistyped name must not pass for an account that is now forgotten.
    fn check_known(&self, account: &Name) -> Result<()> {
        let state = &self.gate.state;
        let entries =
            Filter { account: Some(account.clone()), newest: Some(1), ..Filter::default() };
        let is_known = state.accounts().join(account.as_str()).exists()
            || state.cache(account).exists()
            || self.ledger.with(|ledger| ledger.knows_account(account))?
            || !Journal::open(state)?.ops(&entries)?.is_empty();
        is_known.then_some(()).ok_or_else(|| {
            Failure::not_found(format!(
                "Nothing is known of an account '{account}'. Check its spelling; `gmail-roles log` names the account of each entry."
            ))
        })
    }

    fn erase(
        &self,
        before: Timestamp,
        account: Option<&Name>,
        even_waiting: bool,
    ) -> Result<Forgotten> {
        let erased = || {
            let journal = Journal::open_for_writing(&self.gate.state)?;
            let entries = journal.forget(before, account)?;
            let in_ledger =
                self.ledger.amend(|ledger| ledger.forget(before, account, even_waiting))?;
            self.ledger.with(Ledger::sweep)?;
            journal.sweep().map(|()| (entries, in_ledger))
        };
        let (entries, in_ledger) = erased().map_err(|cause| Failure {
            message: format!("Not all is off the disk yet. {cause}"),
            ..cause
        })?;
        let mut warnings = Vec::new();
        if in_ledger.ended > 0 {
            warnings.push(format!(
                "Waiting requests have expired with their plans: {}.",
                in_ledger.ended
            ));
        }
        if in_ledger.unread > 0 {
            warnings.push(format!(
                "Messages between agents that were unread or open have lost their text: {}.",
                in_ledger.unread
            ));
        }
        if in_ledger.running > 0 {
            warnings.push(
                "A request is being run, and was left alone. Run `forget` again afterwards."
                    .to_owned(),
            );
        }
        Ok(Forgotten {
            entries,
            requests: in_ledger.requests,
            before: (before != Timestamp::MAX).then(|| whole_seconds(before)),
            warnings,
        })
    }

    /// For a new `retention`.
    pub(super) fn keep_house_soon(&self) {
        lock(&self.housekeeping).last = None;
    }

    /// By the calendar, since a machine that sleeps at night has short days.
    pub(super) fn keep_house(&self) {
        let now = Timestamp::now();
        let is_due = |last: Timestamp| now.duration_since(last).abs() >= Period::DAY.duration();
        if !lock(&self.housekeeping).last.is_none_or(is_due) {
            return;
        }
        lock(&self.housekeeping).last = Some(now);
        let outcome = self.expire(now);
        lock(&self.housekeeping).trouble = outcome
            .as_ref()
            .err()
            .map(|failure| format!("Old records could not be erased. {failure}"));
        outcome.or_log("erase old records");
    }

    fn expire(&self, now: Timestamp) -> Result<()> {
        let retention = self.ledger.with(Ledger::settings)?.retention.map(Period::duration);
        let lifetime = mail_cache::LIFETIME.min(retention.unwrap_or(SignedDuration::MAX));
        let state = &self.gate.state;
        let renew = |account: &Name| mail_cache::renew(&state.mail_cache(account), lifetime);
        let renewed =
            state.cached_accounts().and_then(|accounts| accounts.iter().try_for_each(renew));
        if let Some(before) = retention.and_then(|retention| now.checked_sub(retention).ok()) {
            // A request that waits lapses within a day anyway.
            self.erase(before, None, false)?;
        }
        self.ledger.with(Ledger::clear_old_spends)?;
        renewed.map_err(cache_is_stuck)
    }
}

fn cache_is_stuck(error: io::Error) -> Failure {
    Failure::internal(format!(
        "Cached mail cannot be removed: {error}. Remove the folder `cache` in the state folder by hand."
    ))
}
