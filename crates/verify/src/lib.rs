//! An offline verifier that proves a tree of delegations only narrows. It reads no clock and opens
//! no connection, so the same input always gives the same findings.
//!
//! The `dgraph/1` format and its eight classes of finding are SubGrant's (NagaYu/subgrant).
//!
//! ```
//! use gmail_roles_verify::{Class, Graph, Policy};
//!
//! let graph = Graph::parse(br#"{
//!     "schema": "dgraph/1",
//!     "nodes": [{"id": "ann", "kind": "human", "trust_tier": "T0"},
//!               {"id": "bot", "kind": "agent", "trust_tier": "T1"}],
//!     "edges": [{"id": "e1", "parent_edge": null, "issuer": "ann", "holder": "bot"}]
//! }"#)?;
//! let findings = graph.check(&Policy::default());
//! assert_eq!((findings[0].class, findings[0].edge.as_str()), (Class::D8, "e1"));
//! # Ok::<(), gmail_roles_verify::Refusal>(())
//! ```

mod chain;
mod command;
mod finding;
mod graph;
mod json;
mod number;
mod policy;
mod refusal;
mod report;
mod rules;
mod sets;
mod sources;
mod text;
mod time;

pub use chain::{ChainFault, ChainReason, verify_chain};
pub use command::{VerifyArgs, run};
pub use finding::{Class, Finding};
pub use graph::Graph;
pub use policy::Policy;
pub use refusal::Refusal;
