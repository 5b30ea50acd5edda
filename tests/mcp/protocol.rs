//! Bad messages, calls side by side, and the end of a call or a server.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{Fault, FaultKind, MODIFY, Options, READONLY, World};

#[test]
fn a_malformed_message_gets_an_error_and_the_server_goes_on() {
    let world = World::empty();
    let request = |params: &str| {
        format!(r#"{{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{params}}}"#)
    };
    let cases: [(Vec<u8>, Value, i32); 10] = [
        (b"not json".into(), Value::Null, -32700),
        (br#"{"jsonrpc":"2.0","id":7,"method":"#.into(), Value::Null, -32700),
        (b"\xff\xfe\0".into(), Value::Null, -32700),
        (b"[]".into(), Value::Null, -32600),
        (br#"{"id":7,"method":"ping"}"#.into(), json!(7), -32600),
        (br#"{"jsonrpc":"2.0","id":7}"#.into(), json!(7), -32600),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#.into(), Value::Null, -32600),
        (request(r#"{"name":"\ud800"}"#).into(), json!("x"), -32700),
        (request(&("[".repeat(100_000) + &"]".repeat(100_000))).into(), json!("x"), -32700),
        (request(&format!("\"{}\"", "a".repeat(17 << 20))).into(), json!("x"), -32600),
    ];
    let mut client = Client::silent(world.call(READONLY, &["mcp"]));
    for is_initialized in [false, true] {
        for (line, id, code) in &cases {
            client.write(line);
            let reply = client.receive();
            assert_eq!(
                (reply.get("id"), &reply["error"]["code"]),
                (Some(id), &json!(code)),
                "{reply}"
            );
        }
        client.write(r#"{"jsonrpc":"2.0","id":7,"result":{}}"#);
        for (method, params) in [
            ("nonsense", json!({})),
            ("tools/call", json!({"name": "list", "arguments": 3})),
            ("tools/call", json!({})),
        ] {
            assert!(client.ask(method, params)["error"]["code"].is_i64());
        }
        if !is_initialized {
            client.initialize();
        }
    }
    assert_eq!(client.ok("count", json!({}))["count"], 0);
}

#[test]
fn a_byte_order_mark_crlf_and_blank_lines_do_no_harm() {
    let world = World::empty();
    let mut client = Client::of(&world, READONLY, &[]);
    client.write("\r\n\n\u{feff}{\"jsonrpc\":\"2.0\",\"id\":\"p\",\"method\":\"ping\"}\r");
    assert_eq!(client.receive(), json!({"jsonrpc": "2.0", "id": "p", "result": {}}));
}

#[test]
fn a_slow_call_does_not_hold_up_the_next() {
    let world = World::sample();
    world.gmail.inject(Fault::new(FaultKind::HoldBefore).method("messages.list"));
    let mut client = Client::of(&world, READONLY, &[]);
    let slow = client.begin("count", json!({}));
    world.gmail.wait_until_held(1).unwrap();
    assert_eq!(client.ok("profile", json!({}))["email"], "me@example.com");
    world.gmail.release();
    let reply = client.receive();
    assert_eq!((&reply["id"], &reply["result"]["isError"]), (&json!(slow), &json!(false)));
}

#[test]
fn more_calls_than_can_run_at_once_are_all_answered() {
    let world = World::empty();
    let mut client = Client::of(&world, READONLY, &[]);
    let ids: Vec<_> = (0..50).map(|_| client.begin("count", json!({}))).collect();
    let replies: Vec<_> = ids.iter().map(|_| client.receive()).collect();
    assert!(
        replies.iter().all(|reply| reply["result"]["structuredContent"]["count"] == 0),
        "{replies:?}"
    );
    assert!(ids.iter().all(|id| replies.iter().any(|reply| reply["id"] == *id)));
}

/// Returns once the call is held in its first read, before any write.
fn begin_archiving(world: &World) -> (Client, u64) {
    world.gmail.inject(Fault::new(FaultKind::HoldBefore).method("messages.list"));
    let mut client = Client::of(world, MODIFY, &[]);
    let id = client.begin("archive", json!({"query": "in:inbox", "max": 100}));
    world.gmail.wait_until_held(1).unwrap();
    (client, id)
}

#[test]
fn a_cancelled_call_stops_before_it_writes() {
    let world = World::direct(Options::sample());
    let before = world.gmail.snapshot();
    let (mut client, id) = begin_archiving(&world);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    client.ok("profile", json!({}));
    world.gmail.release();
    // The server waits for its calls before it ends.
    client.close_input();
    assert!(client.server.wait().unwrap().success());
    assert_eq!(world.gmail.snapshot(), before);
}

#[test]
fn a_call_is_answered_although_the_input_has_ended() {
    let world = World::direct(Options::sample());
    let (mut client, _) = begin_archiving(&world);
    client.close_input();
    world.gmail.release();
    assert_eq!(client.receive()["result"]["isError"], false);
    assert!(client.server.wait().unwrap().success());
    assert!(world.gmail.search("in:inbox").unwrap().is_empty());
}

#[test]
fn a_signal_stops_the_calls_and_ends_the_server() {
    let world = World::direct(Options::sample());
    let before = world.gmail.snapshot();
    let (mut client, _) = begin_archiving(&world);
    kill_process(Pid::from_child(&client.server), Signal::TERM).unwrap();
    assert!(client.server.wait().unwrap().success());
    assert_eq!(world.gmail.snapshot(), before);
}

#[test]
fn a_request_whose_id_is_a_fraction_is_refused_under_that_id() {
    let world = World::sample();
    let mut client = Client::of(&world, READONLY, &[]);
    client.write(r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#);
    let reply = client.receive();
    assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!(1.5), &json!(-32600)));
}
