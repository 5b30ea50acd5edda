//! The `verify` command: its arguments, its files and its choice of printer.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use crate::chain::Chain;
use crate::graph::Graph;
use crate::json::MAX_BYTES;
use crate::policy::Policy;
use crate::refusal::{Refusal, Result};
use crate::report::{Report, mermaid, plain, sarif};
use crate::text::escaped;

/// Check that a tree of delegations only narrows
#[derive(clap::Args, Clone, Debug)]
pub struct VerifyArgs {
    /// The file to check, or - for standard input (at most 256 MiB)
    file: PathBuf,
    /// The format of the file; signatures are checked for attenu only
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "dgraph", ignore_case = true)]
    from: Format,
    /// A JSON policy with max_depth and protected_actions, in place of the default
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    /// Print the findings as SARIF 2.1.0
    #[arg(long, conflicts_with = "mermaid")]
    sarif: bool,
    /// Print the tree as a Mermaid flowchart, with the findings marked
    #[arg(long)]
    mermaid: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    /// A dgraph/1 document
    Dgraph,
    /// The handoffs of an agent framework
    Descriptor,
    /// The decoded claims of an OAuth token exchange
    Rfc8693,
    /// A decoded chain of UCAN payloads
    Ucan,
    /// A signed chain of tokens, with its signer and the time
    Attenu,
}

/// Checks the file and prints the findings, as a JSON list if `json` is set. `true` means clean.
/// Input that is refused prints nothing, and a closed pipe only ends the printing.
pub fn run(args: &VerifyArgs, json: bool, out: &mut dyn Write) -> Result<bool> {
    args.refuse_conflicts(json)?;
    let report = args.judge()?;
    let mut out = BufWriter::new(out);
    let printed = if json {
        plain::json(&report, &mut out)
    } else if args.sarif {
        sarif::write(&report, (!is_stdin(&args.file)).then_some(&args.file), &mut out)
    } else if args.mermaid {
        mermaid::write(&report, &mut out)
    } else {
        plain::text(&report, &mut out)
    };
    match printed.and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Refusal::new(format!("cannot write the findings: {error}")))
        }
        _ => Ok(report.is_clean()),
    }
}

impl VerifyArgs {
    fn refuse_conflicts(&self, json: bool) -> Result<()> {
        let conflict = if json && (self.sarif || self.mermaid) {
            "choose one of --json, --sarif and --mermaid"
        } else if self.pack.is_some() && self.from == Format::Attenu {
            "a signed chain carries its own limits; leave out --pack with --from attenu"
        } else if is_stdin(&self.file) && self.pack.as_deref().is_some_and(is_stdin) {
            "only one of FILE and --pack can be standard input"
        } else {
            return Ok(());
        };
        Err(Refusal::new(conflict))
    }

    fn judge(&self) -> Result<Report> {
        let policy = self.pack.as_deref().map(|pack| load(pack, Policy::parse)).transpose()?;
        let parse = match self.from {
            Format::Dgraph => Graph::parse,
            Format::Descriptor => Graph::from_descriptor,
            Format::Rfc8693 => Graph::from_rfc8693,
            Format::Ucan => Graph::from_ucan,
            Format::Attenu => return Ok(Report::on_chain(&load(&self.file, Chain::parse)?)),
        };
        Ok(Report::on_graph(load(&self.file, parse)?, &policy.unwrap_or_default()))
    }
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn load<T>(path: &Path, parse: fn(&[u8]) -> Result<T>) -> Result<T> {
    let (name, bytes) = if is_stdin(path) {
        ("standard input".to_owned(), read_bounded(io::stdin().lock()))
    } else {
        (escaped(&path.to_string_lossy()), File::open(path).and_then(read_bounded))
    };
    let bytes = bytes.map_err(|error| Refusal::new(format!("cannot read it: {error}")));
    bytes.and_then(|bytes| parse(&bytes)).map_err(|refusal| refusal.at(name))
}

/// Stops one byte past the limit, which is enough for the reader to refuse it.
fn read_bounded(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
