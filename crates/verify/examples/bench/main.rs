//! Scores the verifier and two baselines on seeded graphs whose faults are known by construction.
//!
//! `cargo run -p gmail-roles-verify --example bench`

mod baselines;
mod generator;
mod grant;

use generator::Case;
use gmail_roles_verify::{Graph, Policy, Refusal};

const SEED: u64 = 1;
/// A third are clean, and the rest are shared evenly between the eight classes.
const GRAPHS: usize = 1200;

/// A class and an edge id.
type Found = (String, String);

#[derive(Default, Debug, PartialEq)]
struct Score {
    /// For each class, the graphs in which it was reported on every right edge.
    recalled: [usize; 8],
    clean_flagged: usize,
    /// Graphs with exactly the expected findings, in the expected order.
    exact: usize,
}

fn verifier(case: &Case) -> Result<Vec<Found>, Refusal> {
    let findings = Graph::parse(case.document.as_bytes())?.check(&Policy::default());
    Ok(findings.into_iter().map(|finding| (finding.class.to_string(), finding.edge)).collect())
}

fn score(
    cases: &[Case],
    checker: impl Fn(&Case) -> Result<Vec<Found>, Refusal>,
) -> Result<Score, Refusal> {
    let mut score = Score::default();
    for case in cases {
        let found = checker(case)?;
        score.exact += usize::from(found == case.expected);
        match case.planted {
            None => score.clean_flagged += usize::from(!found.is_empty()),
            Some(class) => {
                let recalled = case.expected.iter().all(|finding| found.contains(finding));
                score.recalled[class - 1] += usize::from(recalled);
            }
        }
    }
    Ok(score)
}

fn main() -> Result<(), Refusal> {
    let cases = generator::cases(SEED, GRAPHS);
    let scores = [
        score(&cases, verifier)?,
        score(&cases, |case| Ok(baselines::per_edge(&case.grants)))?,
        score(&cases, |case| Ok(baselines::ucan_attenuation(&case.grants)))?,
    ];
    let row = |title: &str, graphs: usize, count: &dyn Fn(&Score) -> usize| {
        let shares =
            scores.iter().map(|score| format!("{:.3}", count(score) as f64 / graphs as f64));
        println!("| {title} | {graphs} | {} |", shares.collect::<Vec<_>>().join(" | "));
    };
    let planted = |class| cases.iter().filter(|case| case.planted == class).count();
    println!("| | Graphs | verify | B0 | B2 |\n|---|---|---|---|---|");
    for class in 1..=8 {
        row(&format!("Recall of D{class}"), planted(Some(class)), &|s| s.recalled[class - 1]);
    }
    row("Clean graphs flagged", planted(None), &|score| score.clean_flagged);
    println!(
        "\nverify gives exactly the expected list for {} of {GRAPHS} graphs.",
        scores[0].exact
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use generator::Trap;

    use super::*;

    #[test]
    fn every_planted_fault_is_found_on_its_edge_and_nothing_else() {
        let cases = generator::cases(SEED, GRAPHS);
        let perfect = Score { recalled: [100; 8], clean_flagged: 0, exact: GRAPHS };
        assert_eq!(score(&cases, verifier).unwrap(), perfect);

        for trap in [
            Trap::PrefixContainment,
            Trap::OutputOrder,
            Trap::OverspendingSwitchedOff,
            Trap::SumEqualToCap,
            Trap::IssuedByTheRoot,
            Trap::UnboundRoot,
        ] {
            let count = cases.iter().filter(|case| case.traps.contains(&trap)).count();
            assert!(count >= 10, "{trap:?} occurs in only {count} graphs");
        }
    }

    #[test]
    fn the_baselines_flag_no_clean_graph_and_miss_what_spans_edges() {
        let cases = generator::cases(SEED, 240);
        let b0 = score(&cases, |case| Ok(baselines::per_edge(&case.grants))).unwrap();
        let b2 = score(&cases, |case| Ok(baselines::ucan_attenuation(&case.grants))).unwrap();
        assert_eq!((b0.clean_flagged, b2.clean_flagged), (0, 0));
        assert!(matches!(b0.recalled, [20, 1..20, 20, 20, 0, 20, 0, 0]), "{b0:?}");
        assert!(matches!(b2.recalled, [1..20, 0, 0, 1..20, 0, 0, 0, 0]), "{b2:?}");
    }
}
