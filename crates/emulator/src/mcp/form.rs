//! An approval form: its words, its choices, and its two shapes on the wire.

use serde_json::{Map, Value, json};

use super::approval::Saved;
use super::policy::is_inside;
use super::switch::Switches;
use super::{Request, Switch};
use crate::mailbox::{Message, distinct};
use crate::world::random_text;

/// The key of the request, and of its one field.
pub(super) const FIELD: &str = "approval_choice";
pub(super) const DENY: &str = "DENY_ONCE";
const MAX_OWNERS: usize = 3;
const MAX_AUDIENCE: usize = 100;

/// A text in English and in German. `Accept-Language` picks one.
pub(super) type Words<Text = &'static str> = [Text; 2];

pub(super) struct Form {
    pub(super) offers: Vec<Offer>,
    /// Markdown, with strangers' words in it as they wrote them.
    wish: Words<String>,
    /// The end of the title.
    about: Words,
}

pub(super) struct Offer {
    pub(super) choice: &'static str,
    pub(super) saves: Vec<Saved>,
    label: Words,
}

fn offer(choice: &'static str, label: Words, saves: Vec<Saved>) -> Offer {
    Offer { choice, saves, label }
}

impl Form {
    fn new(wish: Words<String>, about: Words, narrow: Option<Offer>, whole_tool: bool) -> Self {
        let always = ["Always allow this tool", "Dieses Tool immer zulassen"];
        let offers = [
            Some(offer("ALLOW_ONCE", ["Allow once", "Einmal zulassen"], Vec::new())),
            narrow,
            whole_tool.then(|| offer("ALLOW_TOOL_ALWAYS", always, vec![Saved::Tool])),
            Some(offer(DENY, ["Don't allow", "Nicht zulassen"], Vec::new())),
        ];
        Self { wish, offers: offers.into_iter().flatten().collect(), about }
    }

    pub(super) fn reading(own: &str, first: &Message, others: &[&Message]) -> Self {
        let senders = distinct([first].iter().chain(others).map(|message| message.sender()));
        let subject = format!("**\"{}\"**", first.content.summary().subject);
        let [from, von] = match senders.iter().all(|sender| is_inside(own, sender)) {
            true => ["a user in your organization", "einer Person in Ihrer Organisation"],
            false => ["an external user", "einer externen Person"],
        };
        if others.is_empty() {
            let label = ["Always allow for this email", "Für diese E-Mail immer zulassen"];
            let narrow = offer("ALLOW_RESOURCE_ALWAYS", label, vec![Saved::Message(first.id)]);
            let wish =
                [format!("read {subject} from {from}"), format!("{subject} von {von} lesen")];
            return Self::new(wish, [" for this email", " für diese E-Mail"], Some(narrow), true);
        }
        let narrow = (senders.len() <= MAX_OWNERS).then(|| {
            let label = ["Always allow for these senders", "Für diese Absender immer zulassen"];
            offer("ALLOW_OWNER_ALWAYS", label, senders.into_iter().map(Saved::Sender).collect())
        });
        let more = others.len();
        let wish = [
            format!("read {subject} and {more} more from {from}"),
            format!("{subject} und {more} weitere von {von} lesen"),
        ];
        Self::new(wish, [" for these emails", " für diese E-Mails"], narrow, true)
    }

    pub(super) fn sending(subject: &str, recipients: &[String]) -> Self {
        let narrow = (recipients.len() <= MAX_AUDIENCE).then(|| {
            let label = ["Always allow for these recipients", "Für diese Empfänger immer zulassen"];
            let saves = recipients.iter().cloned().map(Saved::Recipient).collect();
            offer("ALLOW_AUDIENCE_ALWAYS", label, saves)
        });
        let (subject, to) = (format!("**\"{subject}\"**"), recipients.join(", "));
        let wish = [format!("send {subject} to {to}"), format!("{subject} an {to} senden")];
        Self::new(wish, [" for these recipients", " für diese Empfänger"], narrow, true)
    }

    /// For any other deed, such as `move **"Hello"** to Trash`.
    pub(super) fn doing(wish: Words<String>, offers_always: bool) -> Self {
        Self::new(wish, ["", ""], None, offers_always)
    }

    pub(super) fn message(&self, request: &Request) -> String {
        let [wish, wunsch] = &self.wish;
        request.pick([
            format!("This agent wants to {wish}. Do you want to allow this?"),
            format!("Dieser Agent möchte {wunsch}. Möchten Sie das zulassen?"),
        ])
    }

    pub(super) fn render(&self, request: &Request, state: &str) -> Value {
        let (client, tool) = (request.client_name(), request.tool_name());
        let about = request.pick(self.about);
        let title = [
            format!("Allow {client} to use {tool}{about}?"),
            format!("Darf {client} {tool}{about} verwenden?"),
        ];
        let field = json!({
            "type": "string",
            "title": request.pick(title),
            "enum": self.offers.iter().map(|offer| offer.choice).collect::<Value>(),
            "enumNames": self.offers.iter().map(|offer| request.pick(offer.label)).collect::<Value>(),
        });
        question(state, FIELD, &self.message(request), field)
    }
}

fn question(state: &str, name: &str, message: &str, field: Value) -> Value {
    json!({
        "resultType": "input_required",
        "requestState": state,
        "inputRequests": {name: {"method": "elicitation/create", "params": {
            "mode": "form",
            "message": message,
            "requestedSchema": {"type": "object", "required": [name], "properties": {name: field}},
        }}},
    })
}

/// A question that is not the approval form.
pub(super) fn odd() -> Value {
    let field = json!({"type": "string", "title": "Reason"});
    question(&random_text(24), "justification", "Say why this agent needs access.", field)
}

pub(super) fn is_wrapped(request: &Request, switches: Switches) -> bool {
    !request.is_current() || switches.on(Switch::AlwaysWrapped)
}

/// The question as an older client gets it: the JSON of a protocol buffer, in a plain result.
pub(super) fn wrap(question: &Value) -> Value {
    let mut requests = Map::new();
    for (name, request) in question["inputRequests"].as_object().into_iter().flatten() {
        let params = &request["params"];
        let field = &params["requestedSchema"]["properties"][name];
        let kind = if field["enum"].is_array() { "enumSchema" } else { "stringSchema" };
        let field = json!({kind: {"title": field["title"], "enumList": field["enum"],
                                  "enumNames": field["enumNames"]}});
        let schema = json!({"properties": {name: field}, "required": [name]});
        let request = json!({"message": params["message"], "requestedSchema": schema});
        requests.insert(name.clone(), json!({"elicitRequest": request}));
    }
    json!({"inputRequiredResult": {
        "resultType": "RESULT_TYPE_INPUT_REQUIRED",
        "requestState": question["requestState"],
        "inputRequests": requests,
    }})
}
