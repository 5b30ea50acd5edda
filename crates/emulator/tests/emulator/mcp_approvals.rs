//! What the MCP server asks the owner, and what it does with the answers.

use gmail_roles_emulator::{Options, Rule, Sharing, Switch};
use serde_json::{Value, json};

use crate::client::{ids, text};
use crate::mcp_agent::{Agent, CAPABILITIES, PLAIN, keys, letter};

const DECLINED: &str = "200 Action canceled. The user declined the confirmation request.";

fn read(agent: &Agent, id: &str) -> String {
    agent.call("get_message", json!({"messageId": id})).outcome()
}

#[test]
fn reading_outside_mail_asks_with_googles_form() {
    let agent = Agent::new();
    let inside = agent.deliver("From: tom@example.com\r\n\r\n", &["INBOX"]);
    assert_eq!(read(&agent, &inside), "done");
    let outside = agent.gmail.receive("Hi");
    let asked = agent.call("search_threads", json!({}));
    let message =
        "This agent wants to read **\"Hi\"** from an external user. Do you want to allow this?";
    let field = json!({"type": "string", "title": "Allow tester to use search_threads for this email?",
        "enum": ["ALLOW_ONCE", "ALLOW_RESOURCE_ALWAYS", "ALLOW_TOOL_ALWAYS", "DENY_ONCE"],
        "enumNames": ["Allow once", "Always allow for this email", "Always allow this tool", "Don't allow"]});
    let schema = json!({"type": "object", "required": ["approval_choice"], "properties": {"approval_choice": field}});
    assert_eq!(
        asked.form(),
        json!({"mode": "form", "message": message, "requestedSchema": schema})
    );
    let state: Value = serde_json::from_str(text(&asked.result()["requestState"])).unwrap();
    assert_eq!(keys(&state), "elicitationId requestBinding");
    let found = agent.answer("search_threads", &json!({}), &asked, "ALLOW_ONCE").content();
    assert_eq!(ids(&found["threads"]), [outside, inside]);
    assert_eq!(agent.call("search_threads", json!({})).outcome(), "asks");
    let answer = agent.answers().remove(0);
    assert_eq!(
        [answer.tool, answer.choice, answer.message],
        ["search_threads", "ALLOW_ONCE", message]
    );
}

#[test]
fn accept_language_changes_a_forms_words_but_not_its_choices() {
    let agent = Agent::new();
    let arguments = json!({"messageId": agent.gmail.receive("Hi")});
    let params = json!({"name": "trash_message", "arguments": arguments, "_meta": agent.meta});
    let form = |languages: &str| {
        let headers = agent.headers("tools/call", "trash_message");
        let headers = format!("{headers}Accept-Language: {languages}\r\n");
        let asked = agent.post(&headers, "tools/call", params.clone());
        assert_eq!(asked.choices(), json!(["ALLOW_ONCE", "DENY_ONCE"]));
        let form = asked.form();
        let names = &form["requestedSchema"]["properties"]["approval_choice"]["enumNames"];
        format!("{} {}", text(&form["message"]), text(&names[0]))
    };
    let german = "Dieser Agent möchte **\"Hi\"** in den Papierkorb verschieben. Möchten Sie das zulassen? Einmal zulassen";
    let english =
        "This agent wants to move **\"Hi\"** to Trash. Do you want to allow this? Allow once";
    assert_eq!(["de-CH, en;q=0.5", "en, de;q=0.5", "xx"].map(form), [german, english, english]);
}

#[test]
fn a_personal_account_has_no_inside() {
    let agent = Agent::start(Options { email: "me@gmail.com".into(), ..Options::empty() });
    let outcomes = ["me", "tom"]
        .map(|name| read(&agent, &agent.deliver(format!("From: {name}@gmail.com\r\n\r\n"), &[])));
    assert_eq!(outcomes, ["done", "asks"]);
}

#[test]
fn mail_leaves_only_after_a_yes_to_that_very_call() {
    let agent = Agent::new();
    for no in ["DENY_ONCE", "decline", "cancel"] {
        assert_eq!(agent.choose("send_message", letter(), no).outcome(), DECLINED);
    }
    let unoffered = agent.choose("send_message", letter(), "ALLOW_RESOURCE_ALWAYS").outcome();
    assert_eq!(unoffered, "200 The answer is not one of the choices.");
    let asked = agent.call("send_message", letter());
    let other = json!({"to": ["eve@example.org"], "subject": "Hello", "body": "Hello"});
    assert_eq!(agent.answer("send_message", &other, &asked, "ALLOW_ONCE").outcome(), "asks");
    assert!(agent.sent().is_empty());
    let reordered = json!({"body": "Hello", "subject": "Hello", "to": ["lena@example.org"]});
    agent.answer("send_message", &reordered, &asked, "ALLOW_ONCE").content();
    assert_eq!(agent.sent().len(), 1);
    let choices: Vec<_> = agent.answers().into_iter().map(|answer| answer.choice).collect();
    assert_eq!(
        choices.join(" "),
        "DENY_ONCE decline cancel ALLOW_RESOURCE_ALWAYS ALLOW_ONCE ALLOW_ONCE"
    );
}

#[test]
fn a_saved_choice_covers_what_it_names_until_it_is_forgotten() {
    let agent = Agent::new();
    let thread = agent.conversation("a", 2);
    let first = json!({"messageId": thread[0]});
    agent.choose("get_message", first, "ALLOW_RESOURCE_ALWAYS").content();
    assert_eq!([read(&agent, &thread[0]), read(&agent, &thread[1])], ["done", "asks"]);
    agent.choose("get_thread", json!({"threadId": thread[0]}), "ALLOW_OWNER_ALWAYS").content();
    let stranger = agent.deliver("From: eve@example.org\r\n\r\n", &[]);
    let threads = [agent.gmail.receive("b"), stranger.clone()];
    assert_eq!(
        threads.map(|id| agent.call("get_thread", json!({"threadId": id})).outcome()),
        ["done", "asks"]
    );
    agent.choose("get_message", json!({"messageId": thread[1]}), "ALLOW_TOOL_ALWAYS").content();
    assert_eq!(read(&agent, &stranger), "done");
    agent.choose("send_message", letter(), "ALLOW_AUDIENCE_ALWAYS").content();
    let send = |to: &[&str]| agent.call("send_message", json!({"to": to})).outcome();
    assert_eq!(
        [send(&["LENA@example.org"]), send(&["lena@example.org", "eve@example.org"])],
        ["done", "asks"]
    );
    agent.forget_choices();
    assert_eq!([read(&agent, &thread[0]), send(&["lena@example.org"])], ["asks", "asks"]);
}

#[test]
fn trashing_asks_every_time() {
    let agent = Agent::trusted();
    let id = agent.gmail.receive("a");
    agent.save_choice("trash_message");
    let target = json!({"messageId": id});
    assert_eq!(
        agent.call("trash_message", target.clone()).choices(),
        json!(["ALLOW_ONCE", "DENY_ONCE"])
    );
    assert_ne!(agent.choose("trash_message", target, "ALLOW_TOOL_ALWAYS").outcome(), "done");
    assert_eq!(agent.gmail.labels(&id), "INBOX");
}

#[test]
fn the_administrators_block_beats_a_saved_choice() {
    let agent = Agent::new();
    let id = agent.gmail.receive("a");
    for tool in ["get_message", "send_message", "search_threads"] {
        agent.save_choice(tool);
    }
    agent.set_rule(Sharing::ReadOutside, Rule::Block);
    agent.set_rule(Sharing::SendOutside, Rule::Block);
    let blocked = "200 Action could not be completed. Your administrator has blocked third-party agents from performing this action.";
    assert_eq!([read(&agent, &id), agent.call("send_message", letter()).outcome()], [blocked; 2]);
    assert_eq!(keys(&agent.search(json!({}))), "omittedContent");
    assert!(agent.sent().is_empty());
    agent.call("send_message", json!({"to": ["tom@example.com"]})).content();
}

#[test]
fn a_client_that_cannot_ask_is_refused_but_its_search_just_lacks_the_mail() {
    let mut agent = Agent::new();
    let id = agent.gmail.receive("a");
    let omitted = json!({"omittedContent": {"omittedReasonCounts": [{"reason": "DATA_PROTECTION_POLICY", "omittedCount": 1}]}});
    agent.path = "/mcp/v1self";
    assert_eq!(agent.search(json!({})), omitted);
    agent.path = "/mcp/v1";
    agent.meta[CAPABILITIES] = json!({});
    assert_eq!(agent.search(json!({})), omitted);
    let refusal = agent.call("get_message", json!({"messageId": id}));
    assert_eq!(refusal.outcome(), "400 -32021");
    let error = &refusal.json()["error"];
    assert_eq!(error["data"], json!({"requiredCapabilities": {"elicitation": {"form": {}}}}));
    assert!(
        text(&error["message"])
            .contains("requires user confirmation, which this client does not support")
    );
    agent.save_choice("search_threads");
    assert_eq!(ids(&agent.search(json!({}))["threads"]), [id]);
}

#[test]
fn an_older_client_gets_the_form_wrapped() {
    let sent = Agent::both(Switch::WrappedUnanswerable, Agent::new, |agent| {
        let headers = format!("{PLAIN}{}", agent.gmail.bearer());
        let mut params = json!({"name": "send_message", "arguments": letter(),
                                "_meta": {CAPABILITIES: {"elicitation": {"form": {}}}}});
        let wrapped =
            agent.post(&headers, "tools/call", params.clone()).content()["inputRequiredResult"]
                .take();
        assert_eq!(wrapped["resultType"], "RESULT_TYPE_INPUT_REQUIRED");
        let schema =
            &wrapped["inputRequests"]["approval_choice"]["elicitRequest"]["requestedSchema"];
        assert_eq!(
            schema["properties"]["approval_choice"]["enumSchema"]["enumList"][0],
            "ALLOW_ONCE"
        );
        params["requestState"] = wrapped["requestState"].clone();
        params["inputResponses"] = json!({"approval_choice": {"action": "accept", "content": {"approval_choice": "ALLOW_ONCE"}}});
        agent.post(&headers, "tools/call", params).content();
        agent.sent().len()
    });
    assert_eq!(sent, [1, 0]);
    let wrapped = Agent::both(Switch::AlwaysWrapped, Agent::new, |agent| {
        agent.call("send_message", letter()).result()["structuredContent"]["inputRequiredResult"]
            .is_object()
    });
    assert_eq!(wrapped, [false, true]);
}

#[test]
fn switches_change_how_long_a_state_lasts() {
    let twice = |agent: &Agent| {
        let asked = agent.call("send_message", letter());
        agent.answer("send_message", &letter(), &asked, "ALLOW_ONCE").content();
        (
            agent.answer("send_message", &letter(), &asked, "ALLOW_ONCE").outcome(),
            agent.sent().len(),
        )
    };
    assert_eq!(
        Agent::both(Switch::ReusableState, Agent::new, twice),
        [("asks".into(), 1), ("done".into(), 2)]
    );
    let stale = "200 The request state has expired, or belongs to another request.";
    assert_eq!(
        Agent::both(Switch::StaleStateFails, Agent::new, twice),
        [("asks".into(), 1), (stale.into(), 1)]
    );
    let rounds = Agent::both(Switch::StateExpires, Agent::new, |agent| {
        let mut reply = agent.call("send_message", letter());
        while reply.outcome() == "asks" && agent.answers().len() < 5 {
            reply = agent.answer("send_message", &letter(), &reply, "ALLOW_ONCE");
        }
        (agent.answers().len(), agent.sent().len())
    });
    assert_eq!(rounds, [(1, 1), (2, 1)]);
}

#[test]
fn switches_change_which_calls_ask() {
    for (switch, tool) in [
        (Switch::SpamAsks, "mark_message_spam"),
        (Switch::SpamAsks, "unmark_message_spam"),
        (Switch::UntrashAsks, "untrash_message"),
    ] {
        let outcomes = Agent::both(switch, Agent::new, |agent| {
            agent.call(tool, json!({"messageId": agent.gmail.receive("a")})).outcome()
        });
        assert_eq!(outcomes, ["done", "asks"]);
    }
    let ids_only = Agent::both(Switch::IdsOnlyAsks, Agent::new, |agent| {
        agent.gmail.receive("a");
        agent.call("search_threads", json!({"view": "THREAD_VIEW_IDS_ONLY"})).outcome()
    });
    assert_eq!(ids_only, ["done", "asks"]);
    let to_self = Agent::both(Switch::SelfSendUnasked, Agent::new, |agent| {
        ["me@example.com", "tom@example.com"]
            .map(|to| agent.call("send_message", json!({"to": [to]})).outcome())
    });
    assert_eq!(to_self, [["asks", "asks"], ["done", "asks"]]);
}
