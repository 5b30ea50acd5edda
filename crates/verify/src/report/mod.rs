//! The verdict on a graph or a chain, in the one shape that every printer reads.

pub(crate) mod mermaid;
pub(crate) mod plain;
pub(crate) mod sarif;

use std::fmt::Write;

use serde_json::Value;

use crate::chain::{Chain, ChainReason};
use crate::finding::Class;
use crate::graph::Graph;
use crate::policy::Policy;
use crate::text::is_hazard;

pub(crate) struct Report {
    grants: Vec<Row>,
    marks: Vec<Mark>,
    /// What was and was not checked about signatures.
    assurance: &'static str,
}

struct Row {
    id: String,
    holder: Option<String>,
    parent: Option<usize>,
    line: usize,
}

struct Mark {
    grant: usize,
    rule: Rule,
    explanation: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Graph(Class),
    Chain(ChainReason),
}

impl Rule {
    fn class(self) -> String {
        match self {
            Self::Graph(class) => class.to_string(),
            Self::Chain(_) => "chain".to_owned(),
        }
    }

    fn title(self) -> String {
        match self {
            Self::Graph(class) => format!("{class} {}", class.title()),
            Self::Chain(reason) => format!("chain {reason}"),
        }
    }
}

impl Report {
    pub(crate) fn on_graph(graph: Graph, policy: &Policy) -> Self {
        let mark =
            |(grant, class, explanation)| Mark { grant, rule: Rule::Graph(class), explanation };
        let marks = graph.judge(policy).into_iter().map(mark).collect();
        let grants = graph.edges.into_iter().map(|edge| Row {
            id: edge.grant.id,
            holder: Some(edge.grant.holder),
            parent: edge.parent,
            line: edge.line,
        });
        Self { grants: grants.collect(), marks, assurance: "Signatures were not checked." }
    }

    pub(crate) fn on_chain(chain: &Chain) -> Self {
        let grants = chain.holders().enumerate().map(|(index, (line, holder))| Row {
            id: format!("e{}", index + 1),
            holder,
            parent: index.checked_sub(1),
            line,
        });
        let mark = chain.verify().err().map(|fault| Mark {
            grant: fault.token,
            rule: Rule::Chain(fault.reason),
            explanation: fault.explanation,
        });
        let assurance = match mark {
            None => "Signatures and parent hashes were checked.",
            Some(_) => "The check of a signed chain stops at its first fault.",
        };
        Self { grants: grants.collect(), marks: mark.into_iter().collect(), assurance }
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.marks.is_empty()
    }
}

/// The same JSON, with what would act on a terminal as `\u` escapes.
fn inert_json(value: &Value) -> String {
    let mut inert = String::new();
    for c in value.to_string().chars() {
        if !is_hazard(c) {
            inert.push(c);
            continue;
        }
        for unit in c.encode_utf16(&mut [0; 2]) {
            let _ = write!(inert, "\\u{unit:04x}");
        }
    }
    inert
}
