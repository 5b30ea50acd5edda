//! Requests as an approver sees them. The asker's text is behind a margin or in quotes, so it
//! cannot pass itself off as ours.

use gmail_roles_cli::output::localise;
use gmail_roles_cli::output::text::{inline, summary};
use gmail_roles_core::Word;
use gmail_roles_core::result::Reply;
use serde_json::Value;

use super::list;
use super::margin::{block, line};

const TEXTS: [(&str, &str); 3] = [
    ("body", "body"),
    ("html_body", "HTML form of the body, which most recipients see"),
    ("text", "text"),
];
const RECIPIENTS: [&str; 3] = ["to", "cc", "bcc"];

pub(super) fn queue(reply: &Reply) -> String {
    match list(reply, "requests") {
        [] => "No request is waiting for you.\n".to_owned(),
        requests => {
            requests.iter().map(|each| request(each) + "\n").collect::<String>()
                + "Decide with `gmail-roles approve ID` or `deny ID`.\n"
        }
    }
}

/// What will happen comes last, and to whom last of all, so that a long text cannot scroll it away.
pub(crate) fn request(request: &Value) -> String {
    let mut plan = request["plan"].clone();
    localise(&mut plan);
    let [id, from, account] = ["id", "from", "account"].map(|field| inline(&request[field]));
    let under = request["under"].as_str().map(|task| format!(", under the task {task}"));
    let mut shown =
        line(&format!("{id} from {from}{}, on the account {account}", under.unwrap_or_default()));
    let texts = TEXTS.map(|(field, title)| (title, &plan[field]));
    for (title, text) in [("its reason", &request["reason"])].into_iter().chain(texts) {
        if let Some(text) = text.as_str() {
            shown += &(line(&format!("{title} (untrusted):")) + &block(text));
        }
    }
    shown += &line(&format!("what approving {id} does:"));
    let fields = plan.as_object().into_iter().flatten();
    let (recipients, others): (Vec<_>, Vec<_>) =
        fields.partition(|(name, _)| RECIPIENTS.contains(&name.as_str()));
    let facts = others.into_iter().chain(recipients).flat_map(|(name, value)| facts(name, value));
    let facts = facts.chain(warnings(&plan)).chain([upshot(&plan)]);
    shown + &facts.map(|fact| line(&format!("  {fact}"))).collect::<String>()
}

fn members(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        single => std::slice::from_ref(single),
    }
}

/// A field of the plan, as one line for each of its values.
fn facts(name: &str, value: &Value) -> Vec<String> {
    let titled = |title: &str, show: &dyn Fn(&Value) -> String| {
        let title = title.replace('_', " ");
        members(value).iter().map(|member| format!("{title}: {}", show(member))).collect()
    };
    match name {
        "body" | "html_body" | "html_source" | "text" | "thread_id" | "count" | "hidden_chars"
        | "truncated" | "withheld" => Vec::new(),
        "from" | "reply_to" | "to" | "cc" | "bcc" => titled(name, &address),
        "attachments" => titled("attachment", &|file| {
            let [name, kind] = ["filename", "mime_type"].map(|field| quoted(&file[field]));
            format!("{} bytes, {name}, of type {kind}", file["size"])
        }),
        "sample" => titled("such as", &|row| {
            let (from, subject) = (email(&row["from"]), quoted(&row["subject"]));
            format!("{:.10}, {from}, {subject}", inline(&row["date"]))
        }),
        "label" => titled(name, &|label| quoted(&label["name"])),
        "exceptions" => match members(value).len() {
            0 => Vec::new(),
            count => vec![format!("ids that name no message: {count}")],
        },
        "arguments" if !members(value).is_empty() => {
            let words: Vec<_> = members(value).iter().map(quoted).collect();
            vec![format!("arguments: {}", words.join(" "))]
        }
        "limits" => {
            let limits = value.as_object().into_iter().flatten();
            let rest = "any limit not listed: as for a grant that you make".to_owned();
            limits.flat_map(|(name, value)| facts(name, value)).chain([rest]).collect()
        }
        "cap" => titled(name, &|cap| inline(cap).replace(", ", "=")),
        "expires" => titled(name, &|seconds| format!("after {} seconds", inline(seconds))),
        "size" => titled(name, &|bytes| format!("{} bytes", inline(bytes))),
        "commands" => vec![format!("commands: {}", inline(value))],
        "command" | "draft_id" | "agent" | "role" => titled(name, &inline),
        _ => titled(name, &quoted),
    }
}

fn quoted(value: &Value) -> String {
    match value.as_str() {
        Some(text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        None => inline(value),
    }
}

/// The address comes first and the name in quotes, because a name can look like an address.
fn address(address: &Value) -> String {
    match address.get("name") {
        Some(name) => format!("{}, named {}", email(address), quoted(name)),
        None => email(address),
    }
}

/// All but ASCII is escaped, because letters of other scripts can look like it.
fn email(address: &Value) -> String {
    let plain =
        |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_unicode().to_string() };
    address["email"].as_str().unwrap_or("-").chars().map(plain).collect()
}

/// Each way in which more would leave than was shown.
fn warnings(plan: &Value) -> impl Iterator<Item = String> {
    let hidden = plan["hidden_chars"].as_u64().unwrap_or(0);
    let warnings = [
        (plan["html_source"].is_string(), "it has HTML, whose source `requests --json` shows"),
        (hidden > 0, &format!("it holds {hidden} characters that a reader would not see")),
        (plan["truncated"] == true, "it is too long to be shown whole"),
        (plan["withheld"] == true, "your grant may not read its mail, so that is left out"),
    ];
    warnings.map(|(holds, text)| holds.then(|| format!("warning: {text}"))).into_iter().flatten()
}

fn upshot(plan: &Value) -> String {
    let command = inline(&plan["command"]);
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let recipients: usize = RECIPIENTS.iter().map(|field| members(&plan[field]).len()).sum();
    let reach = match plan["count"].as_u64() {
        Some(count) => format!(", on {}", counted(count, "message")),
        None if recipients > 0 => format!(", to {}", counted(recipients as u64, "recipient")),
        None => String::new(),
    };
    let for_good = command.parse().is_ok_and(Word::deletes_for_good);
    format!("in all: {command}{reach}{}", if for_good { "; nothing can undo it" } else { "" })
}

pub(crate) fn decision(reply: &Reply) -> String {
    let result = reply.fields.get("result").and_then(Value::as_object).map(summary);
    format!(
        "Request {} is {}.\n{}",
        reply.text("request").unwrap_or_default(),
        reply.text("state").unwrap_or_default(),
        block(&result.unwrap_or_default())
    )
}
