//! The verifier, through its public interface.
#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::panic)]

mod chains;
mod formats;
mod output;
mod outside;
mod refusals;
mod rules;
#[path = "../signing/mod.rs"]
mod signing;

use std::path::Path;

use clap::Parser;
use gmail_roles_verify::{Graph, Policy, Refusal, VerifyArgs, run};

/// A clean tree: `top` with the children `left` and `right`, who share its cap exactly.
const GRAPH: &str = include_str!("../samples/graph.json");

/// Pairs of a text that occurs once and its replacement.
type Edits<'a> = &'a [(&'a str, &'a str)];

fn edited(sample: &str, edits: Edits<'_>) -> String {
    edits.iter().fold(sample.to_owned(), |text, (old, new)| {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text.replace(old, new)
    })
}

/// Such as `D5 top, D8 left`.
fn summary(graph: Result<Graph, Refusal>) -> String {
    let findings = graph.unwrap().check(&Policy::default());
    findings.iter().map(|f| format!("{} {}", f.class, f.edge)).collect::<Vec<_>>().join(", ")
}

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    args: VerifyArgs,
    #[arg(long)]
    json: bool,
}

fn command_line(file: &Path, flags: &[&str]) -> CommandLine {
    CommandLine::parse_from(["verify", file.to_str().unwrap()].iter().chain(flags))
}

/// Whether the file is clean, and what was printed.
fn verify_file(file: &Path, flags: &[&str]) -> Result<(bool, String), Refusal> {
    let (line, mut out) = (command_line(file, flags), Vec::new());
    let clean = run(&line.args, line.json, &mut out).inspect_err(|_| assert!(out.is_empty()))?;
    Ok((clean, String::from_utf8(out).unwrap()))
}

fn verify(content: impl AsRef<[u8]>, flags: &[&str]) -> Result<(bool, String), Refusal> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("my input.json");
    std::fs::write(&file, content).unwrap();
    verify_file(&file, flags)
}
