//! Servers under a grant, and the manager's own.

use serde_json::{Value, json};

use crate::client::Client;
use crate::skills::examples;
use crate::support::{MODIFY, OWNER, Options, READONLY, World};

fn mail() -> Value {
    json!({"to": ["lena@example.org"], "subject": "--it's", "body": "Two\nlines"})
}

/// Starts the server that `grant --mcp-config` describes, as a host would.
fn start_configured(world: &World, granted: &Value) -> Client {
    let config = &granted["mcp"];
    let arguments: Vec<_> =
        config["args"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    let mut call = world.program(config["command"].as_str().unwrap(), &arguments);
    call.command.env_clear().envs(
        config["env"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, value)| (name, value.as_str().unwrap())),
    );
    Client::start(call)
}

#[test]
fn only_the_grants_tools_are_listed_taught_and_served() {
    let world = World::direct(Options::empty());
    let handle = world.grant(MODIFY, "drafter", &["--commands", "read,draft"]);
    let mut client = Client::start(world.holder(&handle, MODIFY.executable, &["mcp"]));
    assert_eq!(client.tool_names(), ["read", "draft", "whoami", "request", "request-status"]);
    let skill = world.holder(&handle, MODIFY.executable, &["skill"]).run();
    let taught: Vec<_> = examples(skill.text()).into_iter().map(|line| line[0].clone()).collect();
    assert_eq!(taught, ["read", "draft", "request", "request-status"]);

    assert_eq!(client.fails("send", mail(), "grant")["limit"], "command");
    client.ok("draft", mail());
    assert_eq!((world.gmail.sent().len(), world.gmail.snapshot().drafts.len()), (0, 1));

    world.owner(&["revoke", "drafter"]).ok();
    assert_eq!(client.fails("draft", mail(), "grant")["limit"], "revoked");
    assert_eq!(client.ask("tools/list", json!({}))["error"]["data"]["limit"], "revoked");
}

#[test]
fn a_refusal_is_logged_and_its_remedy_can_be_called_as_it_stands() {
    let world = World::direct(Options::empty());
    let handle = world.grant(READONLY, "reader", &[]);
    let mut client = Client::start(world.holder(&handle, READONLY.executable, &["mcp"]));
    let refusal = client.fails("send", mail(), "role");
    let message = refusal["message"].as_str().unwrap();
    assert!(
        message.contains("call the `request` tool") && !message.contains("gmail-readonly"),
        "{message}"
    );
    let log = world.owner(&["log", "--grant", "reader"]).ok();
    assert!(
        log["entries"].as_array().unwrap().iter().any(|entry| entry["command"] == "send"),
        "{log}"
    );

    let request = client.ok("request", refusal["request"].clone())["request"].clone();
    assert!(world.gmail.sent().is_empty());
    world.owner(&["approve", request.as_str().unwrap()]).ok();
    let status = client.ok("request-status", json!({"id": request}));
    assert_eq!(
        (&status["state"], &status["result"]["subject"]),
        (&json!("approved"), &mail()["subject"])
    );
    assert_eq!(world.gmail.sent().len(), 1);
}

#[test]
fn agents_talk_and_work_on_a_task_through_tools() {
    let world = World::direct(Options::generated(3));
    let giver = world.grant(READONLY, "giver", &["--depth", "1", "--may-delegate", "helper"]);
    let helper =
        world.grant(READONLY, "helper", &["--commands", "count", "--accept-tasks-from", "giver"]);
    let [mut giver, mut helper] = [giver, helper]
        .map(|handle| Client::start(world.holder(&handle, READONLY.executable, &["mcp"])));
    let task = giver
        .ok("agent-delegate", json!({"name": "helper", "text": "--text", "role": "readonly"}))["id"]
        .clone();
    assert_eq!(helper.ok("agent-inbox", json!({}))["items"][0]["text"], "--text");
    helper.ok("agent-accept", json!({"id": task}));
    helper.fails("list", json!({}), "grant");
    assert_eq!(helper.ok("list", json!({"task": task}))["messages"].as_array().unwrap().len(), 3);
    assert!(helper.tools()[0]["inputSchema"]["properties"]["task"].is_object());
    helper.ok("agent-answer", json!({"id": task, "text": "Three"}));
    assert_eq!(giver.ok("agent-inbox", json!({}))["items"][0]["text"], "Three");
}

#[test]
fn a_server_outlives_its_broker() {
    let world = World::direct(Options::empty());
    let handle = world.grant(READONLY, "reader", &[]);
    let mut client = Client::start(world.holder(&handle, READONLY.executable, &["mcp"]));
    world.kill_broker();
    client.fails("count", json!({}), "unavailable");
    world.socket();
    assert_eq!(client.ok("count", json!({}))["count"], 0);
}

#[test]
fn the_managers_server_never_runs_as_the_owner() {
    let world = World::direct(Options::empty());
    world.owner(&["mcp"]).fails(4, "credential");
    let handle = world.grant(READONLY, "manager", &["--depth", "1"]);
    assert_eq!(world.holder(&handle, OWNER, &["mcp"]).run().text(), "");
}

#[test]
fn a_manager_without_a_shell_runs_a_team() {
    let world = World::direct(Options::sample());
    let (before, id) = (world.gmail.snapshot(), world.gmail.search("in:inbox").unwrap().remove(0));
    let handle = world.grant(MODIFY, "manager", &["--depth", "1"]);
    let mut manager = Client::start(world.holder(&handle, OWNER, &["mcp"]));
    let names = manager.tool_names().join(" ");
    assert_eq!(names, "grant grants revoke graph log undo requests approve deny");
    manager.misuses("pause", json!({}));
    manager.misuses("requests", json!({"review": true}));
    manager.fails("grant", json!({"to": "boss", "role": "admin"}), "grant");

    let limits = json!({"to": "filer", "role": "modify_no_delete", "commands": ["archive"], "cap": ["modify=5"], "mcp_config": true});
    let mut filer = start_configured(&world, &manager.ok("grant", limits));
    assert!(manager.ok("grants", json!({})).to_string().contains("manager/filer"));
    let graph = manager.ok("graph", json!({"grant": "manager"}));
    world.program(OWNER, &["verify", "-"]).input(graph.to_string()).run().text();

    let op = filer.ok("archive", json!({"ids": [id]}))["op"].clone();
    assert_eq!(manager.ok("log", json!({"command": "archive"}))["entries"][0]["op"], op);
    assert_eq!(manager.ok("undo", json!({"op": op}))["counts"]["restored"], 1);
    assert_eq!(world.gmail.snapshot(), before);

    let remedy = filer.fails("send", mail(), "grant")["request"].clone();
    for (decision, sent) in [("deny", 0), ("approve", 1)] {
        let request = filer.ok("request", remedy.clone())["request"].clone();
        assert_eq!(manager.ok("requests", json!({}))["requests"][0]["id"], request);
        manager.ok(decision, json!({"id": request}));
        assert_eq!(world.gmail.sent().len(), sent);
    }
    manager.ok("revoke", json!({"all": true}));
    assert_eq!(filer.fails("archive", json!({"ids": [id]}), "grant")["limit"], "revoked");
}

#[test]
fn a_holders_schema_leaves_out_the_owners_commands() {
    let world = World::direct(Options::empty());
    let handle = world.grant(READONLY, "manager", &["--depth", "1"]);
    let has = |schema: &Value| {
        ["grant", "login"]
            .map(|name| schema["commands"].as_array().unwrap().iter().any(|it| it["name"] == name))
    };
    assert_eq!(has(&world.program(OWNER, &["schema"]).run().ok()), [true, true]);
    assert_eq!(has(&world.holder(&handle, OWNER, &["schema"]).run().ok()), [true, false]);
    world.owner(&["schema", "nonsense"]).fails(2, "usage");
}

#[test]
fn the_managers_skill_shows_commands_that_parse() {
    let world = World::direct(Options::empty());
    let lines = examples(world.program(OWNER, &["skill"]).run().text());
    assert!(lines.len() > 5);
    for line in lines {
        let words = line.iter().take_while(|word| *word != "|");
        gmail_roles_owner::command_line().no_binary_name(true).try_get_matches_from(words).unwrap();
    }
}
