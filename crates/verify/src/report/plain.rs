//! Text for people, and the bare JSON list for programs.

use std::io::{self, Write};

use super::{Report, Rule, inert_json};
use crate::text::{counted, quoted};

pub(crate) fn text(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for mark in &report.marks {
        let grant = &report.grants[mark.grant];
        let (title, id) = (mark.rule.title(), quoted(&grant.id));
        writeln!(out, "{title} on {id} (line {}): {}.", grant.line, mark.explanation)?;
    }
    let findings = match report.marks.len() {
        0 => "No findings".to_owned(),
        count => counted(count, "finding"),
    };
    writeln!(out, "{findings} in {}. {}", counted(report.grants.len(), "grant"), report.assurance)
}

pub(crate) fn json(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "[")?;
    for (index, mark) in report.marks.iter().enumerate() {
        let (key, value) = match mark.rule {
            Rule::Graph(_) => ("edge", report.grants[mark.grant].id.clone()),
            Rule::Chain(reason) => ("reason", reason.to_string()),
        };
        let comma = if index == 0 { "" } else { ", " };
        let (class, value) = (mark.rule.class(), inert_json(&value.into()));
        write!(out, r#"{comma}{{"class": "{class}", "{key}": {value}}}"#)?;
    }
    writeln!(out, "]")
}
