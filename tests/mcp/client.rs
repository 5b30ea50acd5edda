//! A client that shares no code with the server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Call, Role, World};

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    pub(crate) server: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    last_id: u64,
}

impl Client {
    pub(crate) fn of(world: &World, role: Role, options: &[&str]) -> Self {
        Self::start(world.call(role, &[&["mcp"], options].concat()))
    }

    pub(crate) fn start(call: Call) -> Self {
        let mut client = Self::silent(call);
        client.initialize();
        client
    }

    pub(crate) fn silent(mut call: Call) -> Self {
        let mut server = call.command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { input: server.stdin.take(), server, lines, last_id: 0 }
    }

    pub(crate) fn initialize(&mut self) {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(self.ask("initialize", hello)["result"]["protocolVersion"], "2025-06-18");
        self.notify("notifications/initialized", json!({}));
    }

    pub(crate) fn write(&mut self, line: impl AsRef<[u8]>) {
        self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Every line of standard output must be protocol.
    pub(crate) fn receive(&mut self) -> Value {
        let message: Value =
            serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        self.last_id
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let reply = self.receive();
        assert_eq!(reply["id"], id, "{reply}");
        reply
    }

    pub(crate) fn tools(&mut self) -> Vec<Value> {
        self.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub(crate) fn tool_names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
    }

    /// Starts a call, and returns its id.
    pub(crate) fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let reply = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        let result = &reply["result"];
        assert_eq!(result["isError"], is_error, "{reply}");
        let text: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"]);
        text
    }

    #[track_caller]
    pub(crate) fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments, false)
    }

    #[track_caller]
    pub(crate) fn fails(&mut self, tool: &str, arguments: Value, reason: &str) -> Value {
        let failure = self.call(tool, arguments, true);
        assert!(failure["status"] == "error" && failure["reason"] == reason, "{failure}");
        failure
    }

    /// Returns the message of a usage error.
    #[track_caller]
    pub(crate) fn misuses(&mut self, tool: &str, arguments: Value) -> String {
        self.fails(tool, arguments, "usage")["message"].as_str().unwrap().to_owned()
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
