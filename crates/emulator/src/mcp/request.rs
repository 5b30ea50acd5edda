//! A JSON-RPC request, and what the protocol demands of its headers and its `_meta`.

use serde_json::{Value, json};

use super::Tool;
use super::form::Words;
use super::stop::{Done, Stop};
use crate::wire::{Call, Reply};

pub(super) const VERSION: &str = "2026-07-28";
/// These begin with `initialize`.
pub(super) const OLD_VERSIONS: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];

/// The names in the log of all that is not a tool.
const OTHER_METHODS: [&str; 7] = [
    "mcp.initialize",
    "mcp.notifications/initialized",
    "mcp.ping",
    "mcp.server/discover",
    "mcp.tools/list",
    "mcp.resource",
    "mcp.unknown",
];

/// Whether the log has such a method.
pub(crate) fn is_method(method: &str) -> bool {
    OTHER_METHODS.contains(&method) || Tool::is_method(method)
}

pub(crate) struct Request {
    /// `None` if the body is not JSON.
    message: Option<Value>,
    /// It came to `mcp/v1self`.
    pub(super) self_only: bool,
    in_german: bool,
}

impl Request {
    pub(crate) fn of(call: &Call) -> Option<Self> {
        let self_only = match call.path.as_str() {
            "/mcp/v1" => false,
            "/mcp/v1self" => true,
            _ => return None,
        };
        let first_language =
            call.header("accept-language").and_then(|it| it.split([',', ';', '-']).next());
        let in_german = first_language.is_some_and(|it| it.trim().eq_ignore_ascii_case("de"));
        Some(Self { message: serde_json::from_slice(&call.body).ok(), self_only, in_german })
    }

    pub(super) fn pick<Text>(&self, [english, german]: Words<Text>) -> Text {
        if self.in_german { german } else { english }
    }

    /// Its name in the log and in fault rules.
    pub(crate) fn name(&self) -> &'static str {
        let named = |name: &&str| name.strip_prefix("mcp.") == Some(self.method());
        let other = || OTHER_METHODS.into_iter().find(named).unwrap_or("mcp.unknown");
        self.tool().map_or_else(other, |tool| tool.method)
    }

    fn field(&self, name: &str) -> &Value {
        self.message.as_ref().map_or(&Value::Null, |message| &message[name])
    }

    pub(super) fn id(&self) -> &Value {
        self.field("id")
    }

    pub(super) fn method(&self) -> &str {
        self.field("method").as_str().unwrap_or_default()
    }

    pub(super) fn params(&self) -> &Value {
        self.field("params")
    }

    pub(super) fn tool_name(&self) -> &str {
        self.params()["name"].as_str().unwrap_or_default()
    }

    /// The tool that it calls, if either endpoint has it.
    pub(super) fn tool(&self) -> Option<&'static Tool> {
        Tool::named(self.tool_name()).filter(|_| self.is_call())
    }

    pub(super) fn is_call(&self) -> bool {
        self.method() == "tools/call" && !self.is_notification()
    }

    pub(super) fn is_notification(&self) -> bool {
        self.id().is_null()
    }

    fn meta(&self, name: &str) -> &Value {
        &self.params()["_meta"][format!("io.modelcontextprotocol/{name}")]
    }

    /// Whether it speaks today's protocol.
    pub(super) fn is_current(&self) -> bool {
        self.meta("protocolVersion") == VERSION
    }

    /// The server is stateless, so what a client declared in `initialize` is lost.
    pub(super) fn can_ask(&self) -> bool {
        let modes = self.meta("clientCapabilities")["elicitation"].as_object();
        modes.is_some_and(|modes| {
            modes.is_empty() || modes.get("form").is_some_and(Value::is_object)
        })
    }

    pub(super) fn client_name(&self) -> &str {
        self.meta("clientInfo")["name"].as_str().unwrap_or("this app")
    }

    pub(super) fn check(&self, call: &Call) -> Done<()> {
        if call.verb != "POST" {
            let page = Reply::html(405, "The request method is inappropriate for the URL.");
            return Err(Stop::Bare(page.with("Allow", "POST")));
        }
        let lists = |header, wanted: &str| {
            let mut types = call.header(header).unwrap_or_default().split([',', ';']);
            types.any(|name| name.trim().eq_ignore_ascii_case(wanted))
        };
        if !lists("accept", "application/json") || !lists("accept", "text/event-stream") {
            let text = "Accept must list application/json and text/event-stream";
            return Err(Stop::rpc(-32600, text).under(406));
        }
        if !lists("content-type", "application/json") {
            return Err(Stop::rpc(-32600, "Content-Type must be application/json").under(415));
        }
        if self.message.is_none() {
            return Err(Stop::rpc(-32700, "Parse error").under(400));
        }
        let id = self.id();
        let well_formed = self.field("jsonrpc") == "2.0"
            && !self.method().is_empty()
            && (id.is_null() || id.is_string() || id.is_i64() || id.is_u64());
        if !well_formed {
            return Err(Stop::rpc(-32600, "Invalid Request").under(400));
        }
        if self.is_notification() || self.method() == "initialize" {
            return Ok(());
        }
        self.check_version(call)?;
        self.check_header(call, "Mcp-Method", self.method())?;
        if self.is_call() { self.check_header(call, "Mcp-Name", self.tool_name()) } else { Ok(()) }
    }

    fn check_version(&self, call: &Call) -> Done<()> {
        let header = call.header("mcp-protocol-version");
        let in_body = self.meta("protocolVersion").as_str();
        if in_body.is_some() && in_body != header {
            return Err(mismatch("MCP-Protocol-Version"));
        }
        match header {
            Some(VERSION) if in_body.is_none() || !self.meta("clientCapabilities").is_object() => {
                let text = "Invalid params: _meta must hold protocolVersion and clientCapabilities";
                Err(Stop::rpc(-32602, text))
            }
            Some(other) if other != VERSION && !OLD_VERSIONS.contains(&other) => {
                let data = json!({"supported": versions(), "requested": other});
                Err(Stop::rpc(-32022, "Unsupported protocol version").with_data(data))
            }
            _ => Ok(()),
        }
    }

    /// An older client may leave the header out.
    fn check_header(&self, call: &Call, name: &str, wanted: &str) -> Done<()> {
        let fits = call.header(name).map_or(!self.is_current(), |given| given == wanted);
        if fits { Ok(()) } else { Err(mismatch(name)) }
    }
}

pub(super) fn versions() -> Vec<&'static str> {
    [VERSION].into_iter().chain(OLD_VERSIONS).collect()
}

fn mismatch(header: &str) -> Stop {
    Stop::rpc(-32020, &format!("Header mismatch: {header} is missing or differs from the body"))
}
