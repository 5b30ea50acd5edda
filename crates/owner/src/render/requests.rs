//! Requests as an approver sees them. Every line of the asker's text is behind a margin, so it
//! cannot pass itself off as ours.

use gmail_roles_cli::output::localise;
use gmail_roles_cli::output::text::{inline, lines, summary};
use gmail_roles_core::result::Reply;
use gmail_roles_core::text::printable_block;
use serde_json::Value;

use super::list;

const MARGIN: &str = "  | ";
/// Narrow enough that no terminal wraps a line, which would let it start outside the margin.
const WIDTH: usize = 72;

pub(super) fn queue(reply: &Reply) -> String {
    match list(reply, "requests") {
        [] => "No request is waiting for you.\n".to_owned(),
        requests => {
            requests.iter().map(|each| request(each) + "\n").collect::<String>()
                + "Decide with `gmail-roles approve ID` or `deny ID`.\n"
        }
    }
}

fn quoted(title: &str, text: &Value) -> String {
    let Some(text) = text.as_str() else { return String::new() };
    let safe = printable_block(text, "");
    let wrapped = safe.lines().flat_map(|line| textwrap::wrap(line, WIDTH));
    format!("{title}:\n{}", wrapped.map(|line| format!("{MARGIN}{line}\n")).collect::<String>())
}

/// What will happen comes last, so that a long text cannot scroll it away.
pub(crate) fn request(request: &Value) -> String {
    let mut plan = request["plan"].clone();
    localise(&mut plan);
    let mut facts = plan.as_object().cloned().unwrap_or_default();
    facts.retain(|name, value| {
        !matches!(name.as_str(), "body" | "html_body" | "text" | "thread_id")
            && *value != false
            && (*value != 0 || name == "count")
    });
    let [id, from, account] = ["id", "from", "account"].map(|field| inline(&request[field]));
    [
        format!("{id} from {from}, on the account {account}\n"),
        quoted("its reason (untrusted)", &request["reason"]),
        quoted("body (untrusted)", &plan["body"]),
        quoted("HTML form of the body, which most recipients see (untrusted)", &plan["html_body"]),
        quoted("text (untrusted)", &plan["text"]),
        format!("what approving {id} does:\n{}\n", printable_block(&lines(&facts), "  ")),
    ]
    .concat()
}

pub(crate) fn decision(reply: &Reply) -> String {
    let result = reply.fields.get("result").and_then(Value::as_object).map(summary);
    format!(
        "Request {} is {}.\n{}",
        reply.text("request").unwrap_or_default(),
        reply.text("state").unwrap_or_default(),
        result.unwrap_or_default()
    )
}
