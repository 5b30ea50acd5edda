//! What all calls share.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gmail_roles_core::wire::Secret;
use gmail_roles_core::{Failure, Name, Result, Role, Seconds};
use gmail_roles_engine::Handlers;
use gmail_roles_google::rest::{Gmail, Link, Stop};
use gmail_roles_storage::journal::{Actor, Detail, Journal, Status};
use gmail_roles_storage::{StateFolder, digest};
use jiff::Timestamp;
use tokio::sync::watch;

use crate::grant::{Grant, State};
use crate::ledger::Ledger;

/// Expiry announces itself to nobody, so a waiting call also looks this often.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

pub(crate) struct Broker {
    pub(crate) state: StateFolder,
    pub(crate) handlers: Handlers,
    pub(crate) closing: Stop,
    /// Leased grants from before a restart whose `run` has not come back yet.
    pub(crate) orphans: Mutex<HashSet<String>>,
    owner_digest: String,
    ledger: Mutex<Ledger>,
    /// The journal with its file's inode: the owner may move a damaged one away.
    notes: Mutex<Option<(Journal, Option<u64>)>>,
    links: Mutex<HashMap<(Name, Role), Arc<Link>>>,
    news: watch::Sender<()>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Broker {
    pub(crate) fn open(
        state: StateFolder,
        handlers: Handlers,
        owner_secret: &str,
        closing: Stop,
    ) -> Result<Self> {
        let ledger = Ledger::open(&state)?;
        ledger.check_whole(&state)?;
        crate::asking::close_interrupted(&ledger)?;
        let orphans = ledger.leased()?.into_iter().map(|grant| grant.id).collect();
        Ok(Self {
            state,
            handlers,
            closing,
            orphans: Mutex::new(orphans),
            owner_digest: digest(owner_secret.as_bytes()),
            ledger: Mutex::new(ledger),
            notes: Mutex::default(),
            links: Mutex::default(),
            news: watch::Sender::default(),
        })
    }

    /// Runs `work` alone on the ledger, after ending the grants whose time is up.
    pub(crate) fn ledger<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let ledger = lock(&self.ledger);
        if ledger.expire(Timestamp::now())? {
            self.news.send_replace(());
        }
        work(&ledger)
    }

    /// Like [`Broker::ledger`], as one transaction, and wakes the calls that wait.
    pub(crate) fn amend<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let outcome = self.ledger(|ledger| ledger.transact(|| work(ledger)))?;
        self.news.send_replace(());
        Ok(outcome)
    }

    pub(crate) fn end_lease(&self, id: &str) -> Result<()> {
        self.amend(|ledger| ledger.end(&ledger.grant(id)?, State::Ended).map(drop))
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
            let (answer, over) = self.ledger(&look)?;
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

    /// The grant behind a handle, ended or not; `None` for the owner. Only digests are compared, so
    /// the time that it takes tells nothing.
    pub(crate) fn identify(&self, secret: &Secret) -> Result<Option<Grant>> {
        match secret {
            Secret::Owner(secret) if digest(secret.as_bytes()) == self.owner_digest => Ok(None),
            Secret::Owner(_) => Err(Failure::credential(
                "The broker knows another owner's secret. Stop it, and it starts afresh.",
            )),
            Secret::Handle(handle) => {
                let grant = self.ledger(|ledger| ledger.by_handle(&digest(handle.as_bytes())))?;
                let unknown = "The broker does not know the handle in GMAIL_ROLES_GRANT. Ask whoever gave you this task for a grant.";
                grant.map(Some).ok_or_else(|| Failure::credential(unknown))
            }
        }
    }

    /// With the narrowest credential from `needed` to `widest`.
    pub(crate) fn link(&self, account: &Name, needed: Role, widest: Role) -> Result<Arc<Link>> {
        let key = (account.clone(), self.state.narrowest_credential(account, needed, widest));
        if let Some(link) = lock(&self.links).get(&key).filter(|link| link.is_current()) {
            return Ok(link.clone());
        }
        let link = Link::open(&self.state, account, key.1)?;
        lock(&self.links).insert(key, link.clone());
        Ok(link)
    }

    pub(crate) fn gmail(
        &self,
        account: &Name,
        needed: Role,
        widest: Role,
        silence: Duration,
        stop: &Stop,
    ) -> Result<Rc<Gmail>> {
        Ok(Rc::new(Gmail::new(self.link(account, needed, widest)?, silence, stop.clone())))
    }

    /// Journals a call that changed no mail. Reading goes on even if the journal cannot be written.
    pub(crate) fn note(
        &self,
        actor: &Actor,
        command: &str,
        status: Status,
        count: usize,
        detail: &Detail,
    ) {
        let mut notes = lock(&self.notes);
        let inode = || self.state.journal().metadata().ok().map(|file| file.ino());
        let open = notes.take().filter(|(_, opened)| *opened == inode());
        let open = open.or_else(|| Some((Journal::open_for_notes(&self.state).ok()?, inode())));
        *notes = open
            .filter(|(journal, _)| journal.record(actor, command, status, count, detail).is_ok());
    }
}
