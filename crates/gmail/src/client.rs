//! One command's connection to Gmail, and the loop that decides whether to try a call again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use gmail_roles_auth::Session;
use gmail_roles_core::{Exit, Failure, Name, Result, Role};
use gmail_roles_state::StateFolder;
use hyper::header::AUTHORIZATION;
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;

use crate::pace::Pace;
use crate::setback::Setback;
use crate::throttle::{Slot, Throttle};
use crate::{Read, Stop, price};

const MAX_TRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const QUOTA_WINDOW: Duration = Duration::from_secs(60);
/// Long enough to have seen the next window begin.
const PATIENCE: Duration = Duration::from_secs(65);
/// For a request that always loses the race for quota to other processes.
const LONGEST_STARVATION: Duration = Duration::from_secs(600);
/// Gmail imports messages of up to 150 MiB, and base64 adds a third.
const MAX_REPLY_BYTES: usize = 210 << 20;

/// What outlives a command in the broker: a role's credential and its open connections.
pub struct Link {
    pub(crate) session: Session,
    role: Role,
    throttle: Throttle,
    pace: Pace,
}

impl Link {
    pub fn open(state: &StateFolder, account: &Name, role: Role) -> Result<Arc<Self>> {
        let session = Session::open(state, account, role)?;
        let pace = Pace(state.cache(account).join("slow-down"));
        Ok(Arc::new(Self { session, role, throttle: Throttle::new(), pace }))
    }

    /// Whether the credential file is still the one that was opened.
    pub fn is_current(&self) -> bool {
        self.session.is_current()
    }
}

/// Asked before each request, and again before each retry.
pub type Watch = Rc<dyn Fn() -> Result<()>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// Doing it twice is harmless.
    Safe,
    /// Never again once it may have arrived.
    Never,
}

#[derive(Debug)]
pub struct CallError {
    pub failure: Failure,
    /// False only when Gmail surely did nothing.
    pub maybe_done: bool,
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        error.failure
    }
}

pub struct Gmail {
    pub(crate) link: Arc<Link>,
    pub(crate) silence: Duration,
    stop: Stop,
    watch: RefCell<Option<Watch>>,
    units: Cell<u32>,
    /// Set when a call runs out of tries, so that the calls behind it need not each find out.
    given_up: Cell<u32>,
}

/// What one call has met so far.
#[derive(Default)]
struct Tries {
    broken: u32,
    crowded: u32,
    refreshed: bool,
    maybe_done: bool,
    out_of_quota: bool,
    limited_since: Option<Instant>,
}

/// This many calls in a row that ran out of tries mean that the fault is not theirs.
const OUTAGE: u32 = 3;

impl Gmail {
    pub fn new(link: Arc<Link>, silence: Duration, stop: Stop) -> Self {
        Self {
            link,
            silence,
            stop,
            watch: RefCell::default(),
            units: Cell::new(0),
            given_up: Cell::new(0),
        }
    }

    pub fn watch_reads(&self, watch: Option<Watch>) {
        self.watch.replace(watch);
    }

    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    pub fn role(&self) -> Role {
        self.link.role
    }

    /// Ties a cache to the credential.
    pub fn fingerprint(&self) -> &str {
        self.link.session.fingerprint()
    }

    /// What this command has cost so far.
    pub fn quota_units(&self) -> u32 {
        self.units.get()
    }

    /// `None` when Gmail has no such thing.
    pub async fn get<T: DeserializeOwned>(&self, read: Read<'_>) -> Result<Option<T>> {
        let url = format!("{}{}", self.link.session.endpoints().api_root(), read.target());
        let watch = || self.watch.borrow().as_ref().map_or(Ok(()), |watch| watch());
        let attempt = async |token: &SecretString| self.fetch(&url, token).await;
        match self.persist(Repeat::Safe, price::of(&read), &watch, attempt).await {
            Ok(reply) => Ok(Some(reply)),
            Err(error) if error.failure.exit == Exit::NotFound => Ok(None),
            Err(error) => Err(error.failure),
        }
    }

    async fn fetch<T: DeserializeOwned>(
        &self,
        url: &str,
        token: &SecretString,
    ) -> Result<T, Setback> {
        let request = hyper::Request::get(url)
            .header(AUTHORIZATION, format!("Bearer {}", token.expose_secret()))
            .body(Bytes::new())
            .map_err(|_| {
                Setback::Final(Failure::too_large("The request is too long for a URL. Shorten it."))
            })?;
        let client = self.link.session.client();
        let reply = gmail_roles_net::fetch(client, request, self.silence, MAX_REPLY_BYTES).await?;
        if !reply.status().is_success() {
            let body = serde_json::from_slice(reply.body()).unwrap_or_default();
            return Err(Setback::of_reply(reply.status().as_u16(), reply.headers(), &body));
        }
        // An empty list can come as 204. The parser's own message may quote mail, so it is dropped.
        let body: &[u8] = if reply.status() == 204 { b"{}" } else { reply.body() };
        serde_json::from_slice(body)
            .map_err(|_| Setback::Broken("its reply was cut off or malformed".into()))
    }

    pub(crate) async fn persist<T>(
        &self,
        repeat: Repeat,
        units: u32,
        watch: &dyn Fn() -> Result<()>,
        attempt: impl AsyncFn(&SecretString) -> Result<T, Setback>,
    ) -> Result<T, CallError> {
        let mut tries = Tries::default();
        let in_flight = Cell::new(false);
        let work = async {
            loop {
                let (slot, token) = self.turn(watch).await?;
                in_flight.set(true);
                let outcome = attempt(&token).await;
                in_flight.set(false);
                match outcome {
                    Ok(reply) => {
                        slot.succeeded();
                        self.note_success(units, &tries);
                        return Ok(reply);
                    }
                    Err(setback) => self.recover(setback, slot, &token, repeat, &mut tries).await?,
                }
            }
        };
        let outcome = self.stop.unless_overdue(work).await.unwrap_or_else(|| Err(Stop::failure()));
        outcome.map_err(|failure| {
            if failure.exit == Exit::NotFound {
                self.units.set(self.units.get().saturating_add(units));
            }
            CallError { failure, maybe_done: tries.maybe_done || in_flight.get() }
        })
    }

    /// Waits until a request may go out.
    async fn turn(&self, watch: &dyn Fn() -> Result<()>) -> Result<(Slot<'_>, SecretString)> {
        loop {
            let slot = self.link.throttle.slot().await;
            if self.given_up.get() >= OUTAGE {
                return Err(Failure::unavailable(
                    "Gmail is not answering other calls either. Try again later.",
                ));
            }
            watch()?;
            let Some(pause) = self.link.pace.pause() else {
                let token = self.link.session.token(self.silence).await?;
                watch()?;
                return Ok((slot, token));
            };
            drop(slot);
            tokio::time::sleep(pause + jitter(Duration::from_millis(100))).await;
        }
    }

    fn note_success(&self, units: u32, tries: &Tries) {
        self.units.set(self.units.get().saturating_add(units));
        self.given_up.set(0);
        if tries.out_of_quota {
            self.link.pace.relieved();
        }
    }

    /// Returns when it is time for the next try.
    async fn recover(
        &self,
        setback: Setback,
        slot: Slot<'_>,
        token: &SecretString,
        repeat: Repeat,
        tries: &mut Tries,
    ) -> Result<()> {
        match setback {
            Setback::Crowded(_) | Setback::OutOfQuota => slot.refused(),
            _ => drop(slot),
        }
        let wait = match setback {
            Setback::Final(failure) => return Err(failure),
            Setback::Expired if std::mem::replace(&mut tries.refreshed, true) => {
                return Err(Failure::credential(format!(
                    "Gmail refuses a fresh access token. Log in again: `gmail-roles login --role {}`.",
                    self.link.role
                )));
            }
            Setback::Expired => {
                self.link.session.reject(token).await;
                return Ok(());
            }
            Setback::Crowded(named) => tries.wait_for_room(named),
            Setback::OutOfQuota => tries.wait_for_quota(self.link.pace.refused()),
            Setback::Unreached(failure) => tries.wait_after(failure),
            Setback::Broken(cause) => {
                tries.maybe_done = true;
                let failure = Failure::unavailable(format!("Gmail failed ({cause})."));
                match repeat {
                    Repeat::Safe => tries.wait_after(failure.and("It is safe to retry.")),
                    Repeat::Never => Err(failure),
                }
            }
        };
        let wait = wait.inspect_err(|_| self.given_up.set(self.given_up.get() + 1))?;
        tokio::time::sleep(wait).await;
        Ok(())
    }
}

impl Tries {
    fn wait_after(&mut self, failure: Failure) -> Result<Duration> {
        self.broken += 1;
        let backoff = FIRST_BACKOFF * (1 << (self.broken - 1));
        if self.broken < MAX_TRIES { Ok(backoff + jitter(backoff)) } else { Err(failure) }
    }

    fn wait_for_room(&mut self, named: Option<Duration>) -> Result<Duration> {
        let waited = self.limited_since.get_or_insert_with(Instant::now).elapsed();
        if waited > PATIENCE || named.is_some_and(|wait| wait > QUOTA_WINDOW) {
            return Err(rate_limited(named.unwrap_or(QUOTA_WINDOW)));
        }
        let backoff = Duration::from_millis(40) * (1 << self.crowded.min(6));
        self.crowded += 1;
        Ok(named.unwrap_or_default().max(backoff) + jitter(backoff))
    }

    /// `shortage` is how long the whole account has been refused, where that could be shared.
    fn wait_for_quota(&mut self, shortage: Option<Duration>) -> Result<Duration> {
        self.out_of_quota = true;
        let waited = self.limited_since.get_or_insert_with(Instant::now).elapsed();
        match shortage {
            _ if shortage.unwrap_or(waited) > PATIENCE || waited > LONGEST_STARVATION => {
                Err(rate_limited(QUOTA_WINDOW))
            }
            Some(_) => Ok(Duration::ZERO),
            None => Ok(Duration::from_secs(1) + jitter(Duration::from_secs(1))),
        }
    }
}

fn rate_limited(wait: Duration) -> Failure {
    let seconds = wait.as_secs().saturating_add(u64::from(wait.subsec_nanos() > 0));
    Failure::rate_limited(
        seconds,
        format!(
            "Gmail is rate limiting this mailbox for longer than a minute. Try again in {seconds} seconds."
        ),
    )
}

fn jitter(up_to: Duration) -> Duration {
    up_to.mul_f64(fastrand::f64())
}
