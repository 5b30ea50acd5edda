//! Failures on request: the rules, and which of them a request meets.

mod holds;
mod rule;

use std::time::Duration;

pub(crate) use holds::Holds;
pub use rule::{Fault, FaultKind};

use crate::api::Method;
use crate::mcp::Tool;
use crate::wire::Call;

const PAGED: [&str; 7] = [
    "messages.list",
    "threads.list",
    "drafts.list",
    "history.list",
    "mcp.search_threads",
    "mcp.list_drafts",
    "mcp.list_filters",
];

#[derive(Default)]
pub(crate) struct Faults(Vec<(Fault, fastrand::Rng)>);

/// All that the rules do to one request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effects {
    pub(crate) delay: Duration,
    pub(crate) hold_before: bool,
    pub(crate) hold_after: bool,
    pub(crate) page_size: Option<usize>,
    pub(crate) failure: Option<FaultKind>,
}

impl Faults {
    pub(crate) fn add(&mut self, fault: Fault) {
        let dice = fastrand::Rng::with_seed(fault.seed);
        self.0.push((fault, dice));
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Delays, holds and page caps add up. Of the other rules the first that fires wins, and the
    /// later ones do not see the request, so that rules can spell out a sequence.
    pub(crate) fn meet(&mut self, method: &str, call: &Call) -> Effects {
        let mut effects = Effects::default();
        for (fault, dice) in &mut self.0 {
            let shadowed = effects.failure.is_some() && !fault.kind.combines();
            if shadowed || !fault.matches(method, call) || !fault.fires(dice) {
                continue;
            }
            match fault.kind {
                FaultKind::Delay(delay) => effects.delay = effects.delay.saturating_add(delay),
                FaultKind::HoldBefore => effects.hold_before = true,
                FaultKind::HoldAfter => effects.hold_after = true,
                FaultKind::PageSize(size) => effects.page_size = Some(size.max(1)),
                failure => effects.failure = Some(failure),
            }
        }
        effects
    }
}

impl Fault {
    fn matches(&self, method: &str, call: &Call) -> bool {
        let quotes = |text: &str| {
            memchr::memmem::find(&call.body, format!("\"{text}\"").as_bytes()).is_some()
        };
        let suits = match self.kind {
            FaultKind::DeadRefreshToken => method == "token",
            FaultKind::StaleHistory | FaultKind::LaggingHistory => method == "history.list",
            FaultKind::StaleAttachmentId => method == "messages.attachments.get",
            FaultKind::EmptyPage | FaultKind::PageSize(_) => PAGED.contains(&method),
            FaultKind::UnknownTool | FaultKind::ToolError | FaultKind::OddForm => {
                Tool::is_method(method)
            }
            // An answer must not use up a rule that was meant for the next call.
            FaultKind::Ask => Tool::is_method(method) && !quotes("inputResponses"),
            FaultKind::ApiDisabled if method == "mcp.tools/list" => true,
            _ => {
                self.method.is_some() || Method::named(method).is_some() || Tool::is_method(method)
            }
        };
        let names = |id: &String| call.path.split('/').any(|segment| segment == id) || quotes(id);
        suits
            && self.method.as_ref().is_none_or(|named| named == method)
            && self.message.as_ref().is_none_or(names)
    }

    fn fires(&mut self, dice: &mut fastrand::Rng) -> bool {
        if self.skip > 0 {
            self.skip -= 1;
            return false;
        }
        if self.times == Some(0) || self.probability.is_some_and(|chance| dice.f64() >= chance) {
            return false;
        }
        self.times = self.times.map(|times| times - 1);
        true
    }
}
