//! A Mermaid flowchart of the tree: a box for each grant, red where there are findings.

use std::io::{self, Write};

use super::Report;
use crate::text::clipped;

pub(crate) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "flowchart TD\n  %% {}", report.assurance)?;
    writeln!(out, "  classDef finding fill:#fde7e7,stroke:#b3261e,stroke-width:2px,color:#000")?;
    let mut marks = report.marks.iter().peekable();
    for (index, grant) in report.grants.iter().enumerate() {
        let mut lines = vec![label(&grant.id)];
        lines.extend(grant.holder.iter().map(|holder| format!("held by {}", label(holder))));
        let unmarked = lines.len();
        while let Some(mark) = marks.next_if(|mark| mark.grant == index) {
            lines.push(mark.rule.title());
        }
        writeln!(out, "  g{index}[\"{}\"]", lines.join("<br>"))?;
        if lines.len() > unmarked {
            writeln!(out, "  class g{index} finding")?;
        }
        if let Some(parent) = grant.parent {
            writeln!(out, "  g{parent} --> g{index}")?;
        }
    }
    Ok(())
}

/// All but letters and digits become entity codes. Spaces too, since Mermaid finds some keywords
/// even between quotes.
fn label(text: &str) -> String {
    let code = |c: char| if c.is_alphanumeric() { c.into() } else { format!("#{};", u32::from(c)) };
    clipped(text).chars().map(code).collect()
}
