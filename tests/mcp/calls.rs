//! A tool is its command.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{
    ADMIN, Emulator, Fault, FaultKind, MODIFY, Options, READONLY, ROLES, World, letter,
};

const FOLDERS: &[&str] = &["--allow-read", ".", "--allow-write", "."];

#[test]
fn the_tools_are_the_roles_commands() {
    let world = World::direct(Options::empty());
    for role in ROLES {
        let commands = world.run(role, &["whoami"]).ok()["commands"].clone();
        let mut expected: Vec<String> = serde_json::from_value(commands).unwrap();
        expected.retain(|word| !["schema", "skill", "mcp", "completions"].contains(&word.as_str()));
        assert_eq!(Client::of(&world, role, FOLDERS).tool_names(), expected);
    }
}

#[test]
fn tools_have_their_commands_arguments_and_true_hints() {
    let world = World::direct(Options::empty());
    let tools = Client::of(&world, ADMIN, FOLDERS).tools();
    let commands = world.run(ADMIN, &["schema"]).ok()["commands"].clone();
    let names = |schema: &Value| -> Vec<String> {
        schema["properties"].as_object().unwrap().keys().cloned().collect()
    };
    for tool in &tools {
        let command =
            commands.as_array().unwrap().iter().find(|it| it["name"] == tool["name"]).unwrap();
        let mut expected = names(&command["input"]);
        expected.retain(|name| !["json", "jsonl", "text"].contains(&name.as_str()));
        assert_eq!(names(&tool["inputSchema"]), expected);
        assert_eq!(names(&tool["outputSchema"]), names(&command["output"]));
        assert!((1..100).contains(&tool["description"].as_str().unwrap().len()), "{tool}");
        assert!(
            !tool.to_string().contains("standard input") && !tool.to_string().contains("--"),
            "{tool}"
        );
    }
    let hinted = |hint: &str| {
        let hinted = tools.iter().filter(|tool| tool["annotations"][hint].as_bool().unwrap());
        hinted.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let reading = "list count senders read thread changes labels drafts draft-read profile whoami";
    let reading: Vec<_> =
        reading.split(' ').filter(|word| crate::support::clients_know(word)).collect();
    assert_eq!(hinted("readOnlyHint"), reading.join(" "));
    assert_eq!(
        hinted("destructiveHint"),
        "draft-update send reply forward draft-send trash spam delete label-delete draft-delete"
    );
}

#[test]
fn a_result_is_the_commands_json() {
    let world = World::sample();
    let mut client = Client::of(&world, READONLY, &[]);
    let id = world.gmail.search("has:attachment").unwrap().remove(0);
    for (line, arguments) in [
        (
            "list is:unread --max 3 --label INBOX",
            json!({"query": "is:unread", "max": 3, "label": ["INBOX"]}),
        ),
        ("list --fields id,subject", json!({"fields": ["id", "subject"]})),
        (
            "list --max 2 --label Bills",
            json!({"max": 2.0, "label": "Bills", "query": null, "all": false, "fields": []}),
        ),
        (&format!("read {id} --max-chars 20"), json!({"ids": [id], "max_chars": 20})),
        ("labels --counts", json!({"counts": true})),
        ("profile --fields email", json!({"fields": ["email"]})),
    ] {
        let words: Vec<_> = line.split(' ').collect();
        let mut results = [world.run(READONLY, &words).ok(), client.ok(words[0], arguments)];
        // The second call finds a warm cache.
        results
            .iter_mut()
            .for_each(|result| drop(result.as_object_mut().unwrap().remove("quota_units")));
        assert_eq!(results[0], results[1], "{line}");
    }
}

#[test]
fn a_forbidden_tool_is_refused_on_its_name_alone() {
    let world = World::direct(Options::empty());
    let mail = json!({"to": ["lena@example.org"], "subject": "Hi", "body": "Hello"});
    let mut reader = Client::of(&world, READONLY, &[]);
    let on_the_command_line = world.run(READONLY, &["send"]).fails(6, "role");
    for arguments in [mail.clone(), json!({"nonsense": 1})] {
        assert_eq!(reader.fails("send", arguments, "role"), on_the_command_line);
    }
    assert!(world.gmail.requests().is_empty());
    Client::of(&world, MODIFY, &[]).ok("send", mail);
    assert_eq!(world.gmail.sent().len(), 1);
}

#[test]
fn a_value_stays_a_value_whatever_it_starts_with() {
    let world = World::empty();
    let id = world.gmail.deliver(letter("lena@example.org", "Hi", "Hello"), &["INBOX"]);
    let mut client = Client::of(&world, MODIFY, &[]);
    for text in ["--dry-run", "--bcc=eve@example.net", "-", "--", "-h"] {
        let sent =
            client.ok("send", json!({"to": ["lena@example.org"], "subject": text, "body": text}));
        assert_eq!(sent["subject"], text);
        assert_eq!(world.gmail.sent().pop().unwrap().recipients, ["lena@example.org"]);
    }
    assert_eq!(world.gmail.sent().len(), 5);
    client.ok("label-create", json!({"name": "--help"}));
    client.ok("modify", json!({"ids": [id], "add_label": ["--help"]}));
    assert_eq!(client.ok("count", json!({"label": ["--help"]}))["count"], 1);
    assert_eq!(client.ok("count", json!({"query": "-from:lena@example.org"}))["count"], 5);
    client.fails("archive", json!({"ids": ["--thread"]}), "not_found");
}

#[test]
fn a_wrong_argument_is_named_and_changes_nothing() {
    let world = World::sample();
    let (before, id) = (world.gmail.snapshot(), world.gmail.search("in:inbox").unwrap().remove(0));
    let mut client = Client::of(&world, ADMIN, &[]);
    for (tool, arguments, named) in [
        ("archive", json!({"ids": [id], "dryrun": true}), "dry_run"),
        ("archive", json!({"ids": [id], "dry_run": "yes"}), "boolean"),
        ("archive", json!({"ids": [[id]]}), "array of string"),
        ("archive", json!({"ids": [id], "fields": ["nope"]}), "nope"),
        ("archive", json!({"ids": ["-"]}), "standard input"),
        ("archive", json!({}), "required"),
        (
            "send",
            json!({"to": "a@example.org", "subject": "Hi", "body_file": "-"}),
            "standard input",
        ),
        ("list", json!({"max": "many"}), "integer"),
        ("list", json!({"max": -1}), "max"),
        ("list", json!({"max": 1.5}), "max"),
        ("list", json!({"text": true}), "no argument 'text'"),
        ("list", json!({"help": true}), "no argument 'help'"),
        ("read", json!({}), "`ids`"),
        ("attachment", json!({"parts": [id], "out": "."}), "needs `id`"),
        ("mcp", json!({}), "no tool"),
        ("frobnicate", json!({}), "no tool"),
    ] {
        let message = client.misuses(tool, arguments);
        assert!(message.contains(named) && !message.contains("--help"), "{tool}: {message}");
    }
    assert_eq!(world.gmail.snapshot(), before);
    assert_eq!(client.ok("archive", json!({"ids": [id]}))["counts"]["done"], 1);
}

#[test]
fn a_partial_result_keeps_both_halves() {
    let world = World::empty();
    let ids = ["One", "Two"]
        .map(|subject| world.gmail.deliver(letter("lena@example.org", subject, "Hi"), &["INBOX"]));
    world.gmail.inject(Fault::new(FaultKind::ServerErrorBefore(500)).message(&ids[1]).always());
    let failure = Client::of(&world, READONLY, &[]).fails("read", json!({"ids": ids}), "partial");
    let result = &failure["result"];
    assert_eq!((&failure["code"], &result["status"]), (&json!(207), &json!("partial")));
    assert_eq!(result["messages"][0]["subject"], "One");
    assert_eq!(result["exceptions"][0]["id"], ids[1]);
}

#[test]
fn a_server_started_on_an_account_stays_on_it() {
    let world = World::direct(Options::empty());
    let work = Emulator::start(Options::generated(3)).unwrap();
    work.write_credentials(&world.home, "work").unwrap();
    let by_variable = world.call(READONLY, &["mcp"]).env("GMAIL_ROLES_ACCOUNT", "work");
    for mut bound in
        [Client::of(&world, READONLY, &["--account", "work"]), Client::start(by_variable)]
    {
        assert_eq!(bound.ok("count", json!({}))["count"], 3);
        assert!(bound.misuses("count", json!({"account": "default"})).contains("stays on"));
        assert!(bound.tools()[0]["inputSchema"]["properties"]["account"].is_null());
    }
    assert!(world.gmail.requests().is_empty());
    let mut free = Client::of(&world, READONLY, &[]);
    assert_eq!(free.ok("count", json!({}))["count"], 0);
    assert_eq!(free.ok("count", json!({"account": "work"}))["count"], 3);
}

#[test]
fn a_long_call_sends_progress_to_a_host_that_asks_for_it() {
    let world = World::sample();
    let mut client = Client::of(&world, READONLY, &[]);
    world.gmail.inject(Fault::new(FaultKind::HoldBefore).method("messages.get").skip(2));
    let params =
        json!({"name": "list", "arguments": {"max": 3}, "_meta": {"progressToken": "mine"}});
    client.write(
        json!({"jsonrpc": "2.0", "id": 90, "method": "tools/call", "params": params}).to_string(),
    );
    let [first, second] = [(); 2].map(|()| client.receive());
    assert_eq!(
        (&first["method"], &first["params"]["progressToken"]),
        (&json!("notifications/progress"), &json!("mine"))
    );
    assert!(second["params"]["progress"].as_f64() > first["params"]["progress"].as_f64());
    world.gmail.release();
    let reply = std::iter::repeat_with(|| client.receive()).find(|it| it["id"] == 90).unwrap();
    assert_eq!(reply["result"]["isError"], false);
}

#[test]
fn a_call_of_millions_of_items_is_refused_and_the_server_goes_on() {
    let world = World::sample();
    let mut client = Client::of(&world, MODIFY, &[]);
    let ids = format!("[{}\"a\"]", "\"a\",".repeat(1_200_000));
    let params = format!(r#"{{"name":"archive","arguments":{{"ids":{ids}}}}}"#);
    client.write(format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":90}}"#));
    let reply = client.receive();
    assert!(reply["id"] == 90 && reply["error"]["message"].as_str().unwrap().contains("values"));
    client.fails("archive", json!({"ids": ids}), "too_large");
    client.misuses("archive", json!({"ids": vec!["a"; 1_000_001]}));
    let piped = world.call(MODIFY, &["archive", "-"]).input("a\n".repeat(1_000_001)).run();
    crate::support::says(&piped.fails(2, "usage"), "more than 1000000 ids");
    assert!(world.gmail.requests().is_empty());
    client.ok("archive", json!({"query": "in:inbox", "max": 1_000}));
}
