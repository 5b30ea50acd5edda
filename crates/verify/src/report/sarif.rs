//! SARIF 2.1.0, for code-scanning tools.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::{Mark, Report, Rule, inert_json};
use crate::finding::Class;
use crate::text::quoted;

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// `file` is `None` for standard input. Results go out one by one, as there may be very many.
pub(crate) fn write(report: &Report, file: Option<&Path>, out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeMap<_, _> = report.marks.iter().map(|m| (m.rule.class(), m.rule)).collect();
    let rules = rules
        .iter()
        .map(|(id, rule)| json!({"id": id, "shortDescription": {"text": rule.title()}}));
    let tool = json!({"driver": {
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": rules.collect::<Vec<_>>(),
    }});
    let invocation = json!({
        "executionSuccessful": true,
        "toolExecutionNotifications": [{"level": "note", "message": {"text": report.assurance}}],
    });
    write!(
        out,
        r#"{{"version":"2.1.0","runs":[{{"tool":{tool},"invocations":[{invocation}],"results":["#
    )?;
    let uri = file.map(uri);
    for (index, mark) in report.marks.iter().enumerate() {
        let comma = if index == 0 { "" } else { "," };
        write!(out, "{comma}\n{}", inert_json(&result(report, mark, uri.as_deref())))?;
    }
    writeln!(out, "]}}]}}")
}

fn result(report: &Report, mark: &Mark, uri: Option<&str>) -> Value {
    let grant = &report.grants[mark.grant];
    let mut location = json!({"logicalLocations": [{"name": grant.id, "kind": "object"}]});
    if let Some(uri) = uri {
        location["physicalLocation"] =
            json!({"artifactLocation": {"uri": uri}, "region": {"startLine": grant.line}});
    }
    let text = format!("{} on {}: {}.", mark.rule.title(), quoted(&grant.id), mark.explanation);
    json!({
        "ruleId": mark.rule.class(),
        "level": if mark.rule == Rule::Graph(Class::D8) { "note" } else { "error" },
        "message": {"text": literal(&text)},
        "locations": [location],
    })
}

/// In a SARIF message, brackets would make a link and braces a placeholder.
fn literal(text: &str) -> String {
    text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn uri(file: &Path) -> String {
    let scheme = if file.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(file.as_os_str().as_encoded_bytes(), ESCAPED_IN_URI))
}
