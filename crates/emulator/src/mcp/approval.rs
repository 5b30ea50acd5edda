//! The forms that wait for an answer, the answers, and the choices that Google keeps.

use std::collections::{HashMap, HashSet};

use ring::digest::{SHA256, digest};
use serde::Serialize;
use serde_json::{Value, json};

use super::form::{self, DENY, FIELD, Form};
use super::stop::{Done, Stop};
use super::switch::Switches;
use super::{Request, Switch};
use crate::errors;
use crate::mailbox::Id;
use crate::wire::to_base64;
use crate::world::random_text;

/// A client's answer to an approval form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FormAnswer {
    pub tool: String,
    /// Such as `ALLOW_ONCE`; or the action, if that is `decline` or `cancel`.
    pub choice: String,
    /// What the form said; empty if the answer belongs to none.
    pub message: String,
}

/// What an "always" covers, for one tool.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Saved {
    Tool,
    Message(Id),
    Sender(String),
    Recipient(String),
}

struct Asked {
    form: Form,
    binding: String,
    used: bool,
    /// The same call was asked about before.
    repeated: bool,
}

#[derive(Default)]
pub(crate) struct Approvals {
    pub(crate) answers: Vec<FormAnswer>,
    saved: HashSet<(String, Saved)>,
    /// By `requestState`.
    asked: HashMap<String, Asked>,
}

impl Approvals {
    pub(crate) fn save_tool(&mut self, tool: &str) {
        self.saved.insert((tool.into(), Saved::Tool));
    }

    pub(crate) fn forget(&mut self) {
        self.saved.clear();
    }

    pub(super) fn covers(&self, tool: &str, what: Saved) -> bool {
        [Saved::Tool, what].into_iter().any(|what| self.saved.contains(&(tool.into(), what)))
    }

    /// Notes the answers in a request as it arrives, so that a refused one is on record too.
    pub(super) fn record(&mut self, request: &Request) {
        let asked = self.asked.get(state_of(request));
        let responses = request.params()["inputResponses"].as_object();
        for response in responses.into_iter().flat_map(|responses| responses.values()) {
            let action = response["action"].as_str().unwrap_or_default();
            let choice = response["content"][FIELD].as_str().filter(|_| action == "accept");
            self.answers.push(FormAnswer {
                tool: request.tool_name().into(),
                choice: choice.unwrap_or(action).into(),
                message: asked.map(|asked| asked.form.message(request)).unwrap_or_default(),
            });
        }
    }

    /// Ends a call with the form, if its client can show one.
    pub(super) fn ask(&mut self, request: &Request, form: Form) -> Stop {
        if !request.can_ask() {
            return Stop::cannot_ask(request.tool_name());
        }
        let binding = binding(request);
        let state =
            json!({"elicitationId": random_text(24), "requestBinding": binding}).to_string();
        let question = form.render(request, &state);
        let repeated = self.asked.values().any(|earlier| earlier.binding == binding);
        self.asked.insert(state, Asked { form, binding, used: false, repeated });
        Stop::Question(question)
    }

    /// Whether the request carries the owner's yes to this very call.
    pub(super) fn redeem(&mut self, request: &Request, switches: Switches) -> Done<bool> {
        let response = &request.params()["inputResponses"][FIELD];
        let unanswerable =
            switches.on(Switch::WrappedUnanswerable) && form::is_wrapped(request, switches);
        if response.is_null() || unanswerable {
            return Ok(false);
        }
        let asked = self.asked.get_mut(state_of(request)).filter(|asked| {
            asked.binding == binding(request)
                && (!asked.used || switches.on(Switch::ReusableState))
                && (asked.repeated || !switches.on(Switch::StateExpires))
        });
        let Some(asked) = asked else {
            if switches.on(Switch::StaleStateFails) {
                let text = "The request state has expired, or belongs to another request.";
                return Err(errors::precondition(text).into());
            }
            return Ok(false);
        };
        let choice = match response["action"].as_str() {
            Some("accept") => response["content"][FIELD].as_str(),
            Some("decline" | "cancel") => Some(DENY),
            _ => None,
        };
        let offer = asked.form.offers.iter().find(|offer| Some(offer.choice) == choice);
        let offer = offer.ok_or_else(|| Stop::invalid("The answer is not one of the choices."))?;
        asked.used = true;
        if offer.choice == DENY {
            return Err(Stop::declined());
        }
        let tool = request.tool_name();
        self.saved.extend(offer.saves.iter().map(|what| (tool.to_owned(), what.clone())));
        Ok(true)
    }
}

fn state_of(request: &Request) -> &str {
    request.params()["requestState"].as_str().unwrap_or_default()
}

/// The order of the arguments does not count.
fn binding(request: &Request) -> String {
    let mut call =
        Value::from(vec![request.tool_name().into(), request.params()["arguments"].clone()]);
    call.sort_all_objects();
    to_base64(digest(&SHA256, call.to_string().as_bytes()).as_ref())
}
