//! The guards at their edges: what a grant must not learn, reshape or outlast.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[allow(dead_code)]
#[path = "../grants/office.rs"]
mod office;
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code)]
#[path = "../grants/wire.rs"]
mod wire;

mod approver;
mod bad_rows;
mod common;
mod diagnostics;
#[cfg(target_os = "linux")]
mod full_disk;
mod inbox;
mod leaks;
mod non_interference;
mod outcomes;
mod records;
mod renames;
mod shown_subtrees;
mod stale_checks;
mod stopping;
mod sub_labels;
mod waiting;
mod widening;
