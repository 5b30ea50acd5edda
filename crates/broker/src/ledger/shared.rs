//! The ledger as all calls share it: one at a time, with a way to wait for a change.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use gmail_roles_core::grant::Cap;
use gmail_roles_core::{Label, LabelId, Name, Result, Seconds, ThreadId};
use gmail_roles_engine::{GrantStore, Receipt};
use gmail_roles_google::Stop;
use gmail_roles_policy::{Grant, GrantState, LabelUse};
use gmail_roles_storage::{OrLog, StateFolder};
use tokio::sync::watch;

use super::{GrantEntry, Ledger};
use crate::lock;

/// Expiry announces itself to nobody, so a waiting call also looks this often.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

pub(crate) struct SharedLedger {
    ledger: Mutex<Ledger>,
    news: watch::Sender<()>,
}

impl SharedLedger {
    pub(crate) fn open(state: &StateFolder) -> Result<Self> {
        Ok(Self { ledger: Mutex::new(Ledger::open(state)?), news: watch::Sender::default() })
    }

    /// Runs `work` alone on the ledger. It works on a ledger that cannot be written, too.
    pub(crate) fn with<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let ledger = lock(&self.ledger);
        if ledger.is_behind()? {
            let written = ledger.unless_locked(|| ledger.catch_up());
            if written.or_log("write down the end of a grant").is_some() {
                self.news.send_replace(());
            }
        }
        work(&ledger)
    }

    /// Runs `work` as one transaction, and wakes the calls that wait.
    pub(crate) fn amend<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let ledger = lock(&self.ledger);
        ledger.catch_up()?;
        let value = ledger.transact(|| work(&ledger))?;
        self.news.send_replace(());
        Ok(value)
    }

    /// Runs `work` as [`Self::amend`] would, and takes it all back.
    pub(crate) fn rehearse<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let ledger = lock(&self.ledger);
        ledger.catch_up()?;
        ledger.database.rehearse(|| work(&ledger))
    }

    /// Ends these grants, whatever state the file is in. An error only means that a restart would
    /// forget it.
    pub(crate) fn end(&self, grants: &[GrantEntry], state: GrantState) -> Result<()> {
        self.end_in_memory(grants, state);
        lock(&self.ledger).catch_up()
    }

    /// Ends them for this process. The next use of the ledger that can write it does.
    pub(crate) fn end_in_memory(&self, grants: &[GrantEntry], state: GrantState) {
        lock(&self.ledger).end_in_memory(grants, state);
        self.news.send_replace(());
    }

    /// Notes the time, writes what is overdue, and clears old requests.
    pub(crate) fn tidy(&self) -> Result<()> {
        self.with(|ledger| {
            ledger.read_clock();
            ledger.unless_locked(|| ledger.clear_old_requests())
        })
    }

    /// Looks until `look` says that the wait is over, or the time is up. Returns its last answer.
    pub(crate) async fn wait_for<T>(
        &self,
        wait: Option<Seconds>,
        stop: &Stop,
        look: impl Fn(&Ledger) -> Result<(T, bool)>,
    ) -> Result<T> {
        let deadline = Instant::now() + wait.unwrap_or_default().duration();
        let mut news = self.news.subscribe();
        loop {
            let (answer, over) = self.with(&look)?;
            let left = deadline.saturating_duration_since(Instant::now());
            if over || left.is_zero() {
                return Ok(answer);
            }
            stop.unless_requested(async {
                Ok(tokio::time::timeout(left.min(LOOK_AGAIN), news.changed()).await.is_ok())
            })
            .await?;
        }
    }
}

impl GrantStore for SharedLedger {
    fn grant(&self, id: &str) -> Result<Grant> {
        self.with(|ledger| ledger.grant(id))
    }

    fn changed(&self, grant: &Grant) -> Result<Option<Grant>> {
        self.with(|ledger| match ledger.is_unchanged(grant)? {
            true => Ok(None),
            false => ledger.usable(grant).map(Some),
        })
    }

    fn check_affordable(&self, grant: &Grant, cost: &[(Cap, u64)]) -> Result<()> {
        self.with(|ledger| ledger.check_affordable(grant, cost).map(drop))
    }

    fn debit(&self, grant: &Grant, cost: &[(Cap, u64)]) -> Result<Receipt> {
        self.with(|ledger| ledger.debit(grant, cost))
    }

    fn debit_once(&self, grant: &Grant, request: &str, cost: &[(Cap, u64)]) -> Result<()> {
        self.with(|ledger| ledger.debit_once(grant, request, cost))
    }

    fn refund(&self, grant: &Grant, receipt: Receipt, cost: &[(Cap, u64)]) -> Result<()> {
        self.with(|ledger| ledger.refund(grant, receipt, cost))
    }

    fn authored(&self, lineage: &str) -> Result<Arc<HashSet<String>>> {
        self.with(|ledger| ledger.authored(lineage))
    }

    fn add_authored(&self, lineage: &str, id: &str) -> Result<()> {
        self.with(|ledger| ledger.add_authored(lineage, id))
    }

    fn unconfirmed_mail(&self) -> Result<HashSet<(ThreadId, LabelId)>> {
        self.with(Ledger::unconfirmed_mail)
    }

    fn count_unconfirmed_mail(
        &self,
        thread: &ThreadId,
        label: &LabelId,
        change: i64,
    ) -> Result<()> {
        self.with(|ledger| ledger.count_unconfirmed_mail(thread, label, change))
    }

    fn label_uses(&self, account: &Name) -> Result<Vec<LabelUse>> {
        self.with(|ledger| ledger.label_uses(account))
    }

    fn hidden_sublabels(&self, grant: &str) -> Result<Vec<Label>> {
        self.with(|ledger| ledger.hidden_sublabels(grant))
    }

    fn add_hidden_sublabels(&self, account: &Name, mailbox_labels: &[Label]) -> Result<()> {
        self.with(|ledger| ledger.find_all_hidden_sublabels(account, mailbox_labels))
    }

    fn add_label_by_grant(&self, account: &Name, label: &str) -> Result<()> {
        self.with(|ledger| ledger.add_label_by_grant(account, label))
    }

    fn add_former_name(&self, account: &Name, label: &Label) -> Result<()> {
        self.with(|ledger| ledger.add_former_name(account, label))
    }
}
