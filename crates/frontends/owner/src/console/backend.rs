//! The console's way to the broker and the journal.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use gmail_roles_broker::socket_path;
use gmail_roles_cli::output::block_on;
use gmail_roles_core::command::{ManageCommand, Options};
use gmail_roles_core::result::{PendingRequests, Reply};
use gmail_roles_core::{Failure, Name, Result};
use gmail_roles_engine::{Gate, Principal, Purpose};
use gmail_roles_google::Stop;
use gmail_roles_storage::StateFolder;
use gmail_roles_storage::journal::{Journal, Tally};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{ToSpan, ZonedDateTime};
use tokio::time::timeout;

use super::undo::AtForm;
use crate::accounts;
use crate::context::Context;
use crate::link::is_listening;
use crate::manage::manage;

/// With today, two weeks.
const PAST_DAYS: i32 = 13;
const PATIENCE: Duration = Duration::from_secs(5);

/// By account, for those whose address is known.
pub(super) type Addresses<'a> = HashMap<&'a Name, String>;

pub(super) struct Backend {
    pub(super) context: Context,
    pub(super) state: StateFolder,
    pub(super) stop: Stop,
    pub(super) undo: AtForm,
    /// A day that is over is added up only once.
    days: Mutex<HashMap<Date, Arc<[Tally]>>>,
    /// For the accounts whose credentials do not have it. Gmail is asked once.
    addresses: Mutex<HashMap<Name, Option<String>>>,
}

impl Backend {
    pub(super) fn new(context: &Context, stop: Stop) -> Result<Self> {
        Ok(Self {
            state: context.owners_state()?,
            context: context.clone(),
            stop,
            undo: AtForm::default(),
            days: Mutex::default(),
            addresses: Mutex::default(),
        })
    }

    pub(super) fn has_broker(&self) -> Result<bool> {
        Ok(is_listening(&socket_path(&self.state)?))
    }

    /// A page that is left open must not start one, say while the service is being restarted.
    pub(super) fn check_broker(&self) -> Result<()> {
        let gone = || Failure::unavailable("This needs the broker, which has stopped.");
        self.has_broker()?.then_some(()).ok_or_else(gone)
    }

    pub(super) fn manage(&self, command: ManageCommand) -> Result<Reply> {
        block_on(manage(command, &self.context, &self.stop))
    }

    pub(super) fn ask_broker(&self, command: ManageCommand) -> Result<Reply> {
        self.check_broker().and_then(|()| self.manage(command))
    }

    pub(super) fn requests(&self) -> Result<PendingRequests> {
        self.ask_broker(ManageCommand::Requests { wait: None, review: false, unattended: true })?
            .parse()
    }

    pub(super) fn gate(&self) -> Gate {
        Gate::new(self.state.clone(), self.context.handlers, &self.context.environment)
    }

    pub(super) fn address_of(&self, account: &Name) -> Option<String> {
        accounts::address_of(&self.state, &self.context.environment, account).or_else(|| {
            let mut known = self.addresses.lock().unwrap_or_else(PoisonError::into_inner);
            known
                .entry(account.clone())
                .or_insert_with(|| block_on(self.ask_gmail(account)).ok())
                .clone()
        })
    }

    /// Each is looked up once, however often it is named.
    pub(super) fn addresses_of<'a>(
        &self,
        accounts: impl Iterator<Item = &'a Name>,
    ) -> Addresses<'a> {
        let accounts: HashSet<_> = accounts.collect();
        accounts
            .into_iter()
            .filter_map(|account| Some((account, self.address_of(account)?)))
            .collect()
    }

    pub(super) fn accounts(&self) -> Vec<Name> {
        accounts::names(&self.state, &self.context.environment, None).unwrap_or_default()
    }

    async fn ask_gmail(&self, account: &Name) -> Result<String> {
        let gate = self.gate();
        let session =
            gate.open(Principal::Owner, account, Purpose::LookUp, &Options::default(), &self.stop)?;
        timeout(PATIENCE, session.address())
            .await
            .map_err(|_| Failure::unavailable("Gmail is slow."))?
    }

    /// What each grant did on the days before today, oldest first.
    pub(super) fn past_days(&self) -> Result<Vec<(Date, Arc<[Tally]>)>> {
        let (today, zone) = (ZonedDateTime::now().date(), TimeZone::system());
        let start = |day: Date| zone.to_timestamp(day.into()).unwrap_or_default();
        let mut known = self.days.lock().unwrap_or_else(PoisonError::into_inner);
        let (journal, mut days) = (Journal::open(&self.state)?, Vec::new());
        for day in (1..=PAST_DAYS).rev().map(|ago| today.saturating_sub(ago.days())) {
            let tallies = match known.get(&day) {
                Some(tallies) => tallies.clone(),
                None => journal.tallies(start(day)..start(day.saturating_add(1.day())))?.into(),
            };
            days.push((day, tallies));
        }
        *known = days.iter().cloned().collect();
        Ok(days)
    }
}
