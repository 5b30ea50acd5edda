//! What is decided as an MCP request arrives: its form, token, scope, faults and quota.

use super::reply::Envelope;
use super::stop::{Done, Stop};
use super::switch::Switches;
use super::{RESOURCE_PATH, Request, Switch, catalog, serve};
use crate::errors;
use crate::faults::{Effects, FaultKind};
use crate::limits::Refused;
use crate::wire::{Answer, Call, Reply};
use crate::world::{World, now};

/// Lets a request in, and sets the effects of the faults that it meets. Gives whether it has taken
/// a place among the calls in flight.
pub(crate) fn admit(
    world: &World,
    request: &Request,
    call: &Call,
    entry: usize,
    effects: &mut Effects,
) -> Answer<bool> {
    let envelope = Envelope::new(world, request);
    let gate = Gate { world, request, call, entry, switches: envelope.switches };
    world.mcp.lock().approvals.record(request);
    gate.admit(effects).map_err(|stop| match effects.failure {
        // Google gives the whole list, under the status of the refusal.
        Some(FaultKind::ApiDisabled) if request.method() == "tools/list" => {
            envelope.result(403, serve::cacheable(request, catalog::list(request.self_only)))
        }
        _ => envelope.stop(stop),
    })
}

struct Gate<'a> {
    world: &'a World,
    request: &'a Request,
    call: &'a Call,
    entry: usize,
    switches: Switches,
}

impl Gate<'_> {
    fn admit(&self, effects: &mut Effects) -> Done<bool> {
        let Self { world, request, call, .. } = *self;
        request.check(call)?;
        if request.is_call() {
            self.authorize()?;
        }
        *effects = world.faults.lock().meet(request.name(), call);
        if let Some(refusal) = effects.failure.and_then(|failure| self.refusal(failure)) {
            return Err(refusal);
        }
        let Some((units, requests)) = self.price() else { return Ok(false) };
        let mut limits = world.limits.lock();
        if !limits.day.has_room(requests, jiff::Timestamp::now()) {
            return Err(Stop::day_spent());
        }
        limits.enter(units).map_err(|refused| match refused {
            Refused::Concurrent => Stop::usual(errors::too_concurrent()),
            Refused::Quota { .. } => Stop::minute_spent(),
        })?;
        limits.day.charge(requests);
        drop(limits);
        world.log.lock().amend(self.entry, |entry| entry.units = units);
        Ok(true)
    }

    /// Units, and requests of the day. Without a token there is no project to charge.
    fn price(&self) -> Option<(u64, u64)> {
        if self.request.is_call() {
            return Some(self.request.tool().map_or((0, 1), |tool| (tool.units, tool.requests)));
        }
        let counts = self.request.method() == "tools/list"
            && !self.switches.on(Switch::FreeListing)
            && self.world.authority.lock().access(self.call.access_token()?).is_some();
        counts.then_some((0, 1))
    }

    fn authorize(&self) -> Done<()> {
        let missing = || self.challenge(errors::missing_token("mcp.call"), "");
        let shown = self.call.access_token().ok_or_else(missing)?;
        let token = self.world.authority.lock().access(shown).ok_or_else(|| self.bad_token())?;
        self.world.log.lock().amend(self.entry, |entry| entry.scopes.clone_from(&token.scopes));
        if self.world.mcp.lock().unmarked_client && !token.service_account {
            return Err(self.bad_token());
        }
        let Some(tool) = self.request.tool() else { return Ok(()) };
        let accepted = tool.scopes(self.switches);
        if !token.scopes.iter().any(|scope| accepted.contains(scope)) {
            let accepted = accepted.join(" ");
            let fields = format!("error=\"insufficient_scope\", scope=\"{accepted}\", ");
            return Err(self.challenge(errors::insufficient_scope("mcp.call", &accepted), &fields));
        }
        if token.has_mailbox { Ok(()) } else { Err(errors::precondition_failed().into()) }
    }

    fn bad_token(&self) -> Stop {
        self.challenge(errors::invalid_token(), "error=\"invalid_token\", ")
    }

    /// Puts MCP's `WWW-Authenticate`, which points to the tool's document, in the place of REST's.
    fn challenge(&self, mut cause: Reply, fields: &str) -> Stop {
        let root = self.world.url.trim_end_matches('/');
        let tool = self.request.tool().map_or("", |tool| tool.name);
        let challenge = format!("Bearer {fields}resource_metadata=\"{root}{RESOURCE_PATH}{tool}\"");
        cause.headers.retain(|(name, _)| *name != "WWW-Authenticate");
        Stop::refused(cause.with("WWW-Authenticate", challenge))
    }

    /// The faults that turn a request away at no cost. The others fail a call that counts.
    fn refusal(&self, failure: FaultKind) -> Option<Stop> {
        Some(match failure {
            FaultKind::TooManyConcurrent(None) => Stop::usual(errors::too_concurrent()),
            FaultKind::TooManyConcurrent(Some(seconds)) => {
                Stop::usual(errors::too_concurrent().with("Retry-After", seconds.to_string()))
            }
            FaultKind::RetryAfter(seconds) => {
                Stop::usual(errors::retry_after(now() + i64::from(seconds) * 1000))
            }
            FaultKind::Quota => Stop::minute_spent(),
            FaultKind::DailyLimit => Stop::day_spent(),
            FaultKind::ApiDisabled => Stop::service_off(),
            FaultKind::ExpiredToken => {
                self.world.authority.lock().expire(self.call.access_token().unwrap_or_default());
                self.bad_token()
            }
            _ => return None,
        })
    }
}
