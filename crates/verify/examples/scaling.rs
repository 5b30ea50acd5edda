//! CPU time and peak memory of reading and checking large trees, each in a process of its own.
//!
//! `cargo run --release -p gmail-roles-verify --example scaling`

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use gmail_roles_verify::{Graph, Policy};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RUNS: usize = 5;

fn main() -> Result<()> {
    if let Some(file) = env::args_os().nth(1) {
        return measure(Path::new(&file));
    }
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("graph.json");
    println!(
        "| Shape | Edges | File, MiB | Findings | CPU, ms | Per edge, µs | Peak memory, MiB |"
    );
    println!("|---|---|---|---|---|---|---|");
    for shape in ["wide", "deep"] {
        for edges in [1_000, 10_000, 100_000] {
            write_tree(&file, edges, |index| if shape == "wide" { 0 } else { index - 1 })?;
            let mut runs = (0..RUNS).map(|_| run_alone(&file)).collect::<Result<Vec<_>>>()?;
            runs.sort_unstable();
            let [micros, peak, findings] = runs[RUNS / 2].map(|figure| figure as f64);
            let mib = |bytes: f64| bytes / f64::from(1 << 20);
            println!(
                "| {shape} | {edges} | {:.1} | {findings} | {:.0} | {:.1} | {:.0} |",
                mib(fs::metadata(&file)?.len() as f64),
                micros / 1000.0,
                micros / edges as f64,
                mib(peak),
            );
        }
    }
    Ok(())
}

fn run_alone(file: &Path) -> Result<[u64; 3]> {
    Ok(serde_json::from_slice(&Command::new(env::current_exe()?).arg(file).output()?.stdout)?)
}

/// Prints microseconds of CPU, peak bytes and the number of findings.
fn measure(file: &Path) -> Result<()> {
    let findings = Graph::parse(&fs::read(file)?)?.check(&Policy::default()).len();
    let usage = getrusage(UsageWho::RUSAGE_SELF)?;
    let micros = (usage.user_time() + usage.system_time()).num_microseconds();
    let peak = usage.max_rss() * if cfg!(target_os = "macos") { 1 } else { 1024 };
    println!("[{micros}, {peak}, {findings}]");
    Ok(())
}

fn write_tree(file: &Path, edges: usize, parent_of: impl Fn(usize) -> usize) -> Result<()> {
    const TERMS: &str = r#""authority": {"tools": ["search"], "actions": ["data.read", "index.update"],
        "resources": ["files/reports/*"], "data_classes": ["internal"]},
        "caveats": {"purposes": ["read"], "issued_at": "2026-01-01T00:00:00Z",
        "expires_at": "2026-02-01T00:00:00Z", "caps": [{"name": "calls", "limit": 100}]},
        "evidence": {"kind": "attestation", "ref": "log"}"#;
    let mut out = BufWriter::new(File::create(file)?);
    write!(
        out,
        r#"{{"schema": "dgraph/1", "nodes": [{{"id": "owner", "kind": "human", "trust_tier": "T0"}}"#
    )?;
    for index in 0..edges {
        writeln!(out, r#", {{"id": "n{index}", "kind": "agent", "trust_tier": "T1"}}"#)?;
    }
    write!(
        out,
        r#"], "edges": [{{"id": "e0", "parent_edge": null, "issuer": "owner", "holder": "n0", {TERMS}}}"#
    )?;
    for index in 1..edges {
        let parent = parent_of(index);
        write!(
            out,
            r#", {{"id": "e{index}", "parent_edge": "e{parent}", "issuer": "n{parent}", "#
        )?;
        writeln!(out, r#""holder": "n{index}", {TERMS}}}"#)?;
    }
    writeln!(out, "]}}")?;
    Ok(out.flush()?)
}
