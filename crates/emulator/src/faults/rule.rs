//! One fault rule, and its written form: `server-error-before=503,method=messages.get,times=2`.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::api::Method;
use crate::mcp;

/// What goes wrong. `Before` leaves the mailbox as it was; `After` does the work first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The 429 for too many calls in flight, with a `Retry-After` header if seconds are given.
    TooManyConcurrent(Option<u32>),
    /// The 429 whose message names a time, this many seconds ahead.
    RetryAfter(u32),
    /// The 403 for the per-minute quota.
    Quota,
    DailyLimit,
    ApiDisabled,
    DomainPolicy,
    /// The 400 `Precondition check failed.`
    Precondition,
    /// The 400 `Mail service not enabled`.
    NoMailService,
    NotFound,
    /// A 5xx status.
    ServerErrorBefore(u16),
    ServerErrorAfter(u16),
    DropBefore,
    DropAfter,
    /// The work is done, and the reply breaks off halfway through its body.
    CutOff,
    SilenceBefore,
    SilenceAfter,
    Delay(Duration),
    /// The request waits for [`Emulator::release`](crate::Emulator::release).
    HoldBefore,
    HoldAfter,
    /// The access token that was shown expires, for good.
    ExpiredToken,
    /// The token endpoint answers `invalid_grant`.
    DeadRefreshToken,
    StaleHistory,
    StaleAttachmentId,
    /// A page with no entries, and a token for the next.
    EmptyPage,
    /// Pages hold at most this many entries.
    PageSize(usize),
    /// MCP: the tool is unknown, as if Google had renamed it.
    UnknownTool,
    /// MCP: the work is done, and the result is an internal error under status 200.
    ToolError,
    /// MCP: the call asks for input, with a form that is not the approval form.
    OddForm,
    /// MCP: the call asks for approval, whatever the rules say. The answered call goes through.
    Ask,
    /// `history.list` tells of nothing yet.
    LaggingHistory,
}

impl FaultKind {
    pub(super) fn combines(self) -> bool {
        matches!(self, Self::Delay(_) | Self::HoldBefore | Self::HoldAfter | Self::PageSize(_))
    }
}

/// A failure, and the requests that meet it.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub(super) kind: FaultKind,
    pub(super) method: Option<String>,
    pub(super) message: Option<String>,
    pub(super) skip: u64,
    pub(super) times: Option<u64>,
    pub(super) probability: Option<f64>,
    pub(super) seed: u64,
}

impl Fault {
    /// Fires once, on the next Gmail call that it suits. A page cap and a dead refresh token last.
    pub fn new(kind: FaultKind) -> Self {
        let lasts = matches!(kind, FaultKind::PageSize(_) | FaultKind::DeadRefreshToken);
        let times = (!lasts).then_some(1);
        Self { kind, method: None, message: None, skip: 0, times, probability: None, seed: 0 }
    }

    /// Only this method, as [`Request::method`](crate::Request::method) names it.
    pub fn method(self, method: &str) -> Self {
        Self { method: Some(method.into()), ..self }
    }

    /// Only requests that name this id, in their path or their JSON body.
    pub fn message(self, id: &str) -> Self {
        Self { message: Some(id.into()), ..self }
    }

    /// Lets this many matching requests pass first.
    pub fn skip(self, skip: u64) -> Self {
        Self { skip, ..self }
    }

    pub fn times(self, times: u64) -> Self {
        Self { times: Some(times), ..self }
    }

    pub fn always(self) -> Self {
        Self { times: None, ..self }
    }

    /// Fires on this share of the matching requests, without end unless `times` follows.
    pub fn probability(self, probability: f64, seed: u64) -> Self {
        Self { probability: Some(probability), seed, times: None, ..self }
    }
}

impl From<FaultKind> for Fault {
    fn from(kind: FaultKind) -> Self {
        Self::new(kind)
    }
}

const OTHER_METHODS: [&str; 7] =
    ["token", "tokeninfo", "revoke", "consent", "batch", "upload.start", "upload.chunk"];

impl FromStr for Fault {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut items = text.split(',').map(|item| match item.split_once('=') {
            Some((key, value)) => (key.trim(), Some(value.trim())),
            None => (item.trim(), None),
        });
        let (name, value) = items.next().unwrap_or_default();
        let mut fault = Self::new(kind(name, value)?);
        let mut counted = false;
        for item in items {
            match item {
                ("method", Some(method)) => {
                    let known = Method::named(method).is_some()
                        || mcp::is_method(method)
                        || OTHER_METHODS.contains(&method);
                    ensure!(
                        known,
                        "there is no method {method:?}; write it like messages.send, mcp.send_message or token"
                    );
                    fault = fault.method(method);
                }
                ("message", Some(id)) => fault = fault.message(id),
                ("skip", Some(count)) => fault.skip = number(count)?,
                ("times", Some(count)) => (fault.times, counted) = (Some(number(count)?), true),
                ("always", None) => fault.times = None,
                ("probability", Some(share)) => {
                    let share = share.parse().ok().filter(|share| (0.0..=1.0).contains(share));
                    fault.probability = Some(share.context("a probability lies between 0 and 1")?);
                }
                ("seed", Some(seed)) => fault.seed = number(seed)?,
                (key, _) => bail!(
                    "cannot read {key:?}; use method=M, message=ID, skip=N, times=N, always, probability=P or seed=N"
                ),
            }
        }
        Ok(if fault.probability.is_some() && !counted { fault.always() } else { fault })
    }
}

fn number<T: FromStr>(text: &str) -> Result<T> {
    text.parse().ok().with_context(|| format!("{text:?} is not a whole number in range"))
}

const PLAIN_KINDS: [(&str, FaultKind); 24] = [
    ("quota", FaultKind::Quota),
    ("daily-limit", FaultKind::DailyLimit),
    ("api-disabled", FaultKind::ApiDisabled),
    ("domain-policy", FaultKind::DomainPolicy),
    ("precondition", FaultKind::Precondition),
    ("no-mail-service", FaultKind::NoMailService),
    ("not-found", FaultKind::NotFound),
    ("drop-before", FaultKind::DropBefore),
    ("drop-after", FaultKind::DropAfter),
    ("cut-off", FaultKind::CutOff),
    ("silence-before", FaultKind::SilenceBefore),
    ("silence-after", FaultKind::SilenceAfter),
    ("hold-before", FaultKind::HoldBefore),
    ("hold-after", FaultKind::HoldAfter),
    ("expired-token", FaultKind::ExpiredToken),
    ("dead-refresh-token", FaultKind::DeadRefreshToken),
    ("lagging-history", FaultKind::LaggingHistory),
    ("stale-history", FaultKind::StaleHistory),
    ("stale-attachment-id", FaultKind::StaleAttachmentId),
    ("empty-page", FaultKind::EmptyPage),
    ("unknown-tool", FaultKind::UnknownTool),
    ("tool-error", FaultKind::ToolError),
    ("odd-form", FaultKind::OddForm),
    ("ask", FaultKind::Ask),
];

fn kind(name: &str, value: Option<&str>) -> Result<FaultKind> {
    let status = || {
        let status = number(value.unwrap_or("500"))?;
        ensure!((500..600).contains(&status), "{name} takes a status from 500 to 599");
        Ok(status)
    };
    let needed = || value.with_context(|| format!("{name} needs a number, as in {name}=10"));
    Ok(match name {
        "too-many-concurrent" => FaultKind::TooManyConcurrent(value.map(number).transpose()?),
        "retry-after" => FaultKind::RetryAfter(number(value.unwrap_or("900"))?),
        "server-error-before" => FaultKind::ServerErrorBefore(status()?),
        "server-error-after" => FaultKind::ServerErrorAfter(status()?),
        "delay" => FaultKind::Delay(Duration::from_millis(number(needed()?)?)),
        "page-size" => FaultKind::PageSize(number(needed()?)?),
        _ => {
            let Some((_, kind)) = PLAIN_KINDS.iter().find(|(known, _)| *known == name) else {
                bail!(
                    "there is no fault {name:?}; use too-many-concurrent[=SECONDS], retry-after[=SECONDS], \
                     server-error-before[=STATUS], server-error-after[=STATUS], delay=MS, page-size=N, {}",
                    PLAIN_KINDS.map(|(name, _)| name).join(", ")
                );
            };
            ensure!(value.is_none(), "{name} takes no value");
            *kind
        }
    })
}
