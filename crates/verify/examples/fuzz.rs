//! A seeded mutation fuzzer for every reader. No input may panic, put a control character in a
//! message, or be accepted without being JSON.
//!
//! `cargo run --release -p gmail-roles-verify --example fuzz -- ROUNDS SEED`

#[path = "../tests/signing/mod.rs"]
mod signing;

use std::{env, panic};

use fastrand::Rng;
use gmail_roles_verify::{Graph, Policy, Refusal, verify_chain};
use serde::de::IgnoredAny;

const CLAIMS: &str = include_str!("../tests/samples/claims.json");
const DESCRIPTOR: &str = include_str!("../../../examples/descriptors/crewai.json");
/// Separated by spaces.
const FRAGMENTS: &str = r#"null true 0 -1 -0.0 0.1 1e999 5e-324 1e308 9007199254740993 NaN -Infinity
    -9223372036854775808 18446744073709551616 "" "*" "/*" "a*" "\ud800" "\u001b[2J" "\u202e" "é𐀀" "top"
    "left" "lead" "none" "inherit" "T3" "0000-01-01T00:00:00Z" "9999-12-31T23:59:59Z" [] {} [0] [[]]
    {"a":1,"a":2} {"\ud800":1} {"sub":"x","act":{"sub":"y"}} \ " , : [ ] { } é"#;

/// Gives the messages about an input that it accepts.
type Reader = fn(&[u8]) -> Result<Vec<String>, Refusal>;

fn explain(graph: Graph) -> Vec<String> {
    graph.check(&Policy::default()).into_iter().map(|finding| finding.explanation).collect()
}

fn read_chain(bytes: &[u8]) -> Result<Vec<String>, Refusal> {
    Ok(verify_chain(bytes)?.into_iter().map(|fault| fault.explanation).collect())
}

/// Half the time a whole value is swapped, which keeps the syntax and so reaches the rules.
fn mutate(sample: &str, rng: &mut Rng) -> Vec<u8> {
    let fragments: Vec<_> = FRAGMENTS.split_whitespace().collect();
    let mut bytes = sample.as_bytes().to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        let span = at..bytes.len().min(at + rng.usize(..40));
        let fragment = fragments[rng.usize(..fragments.len())].bytes();
        match rng.u8(..10) {
            0 => drop(bytes.drain(span)),
            1 => bytes.insert(at, rng.u8(..)),
            2 => drop(bytes.splice(at..at, fragment)),
            3 => drop(bytes.splice(at..at, bytes[span].to_vec())),
            4 => bytes.truncate(at.max(bytes.len() / 2)),
            _ => {
                let find = |from: usize, marks: &[u8]| {
                    bytes[from..].iter().position(|byte| marks.contains(byte)).map(|n| from + n)
                };
                let start = find(at, b":[").map(|mark| mark + 1);
                if let Some((start, end)) = start.and_then(|s| Some((s, find(s, b",]}")?))) {
                    bytes.splice(start..end, fragment);
                }
            }
        }
    }
    bytes
}

/// The number of inputs that each reader accepted.
fn fuzz(rounds: usize, seed: u64) -> [usize; 7] {
    let chain = signing::chain_file(signing::HEADER, CLAIMS).to_string();
    let targets: [(&str, Reader); 7] = [
        (include_str!("../tests/samples/graph.json"), |b| Graph::parse(b).map(explain)),
        (include_str!("../tests/samples/ucan.json"), |b| Graph::from_ucan(b).map(explain)),
        (include_str!("../tests/samples/rfc8693.json"), |b| Graph::from_rfc8693(b).map(explain)),
        (include_str!("../tests/samples/pack.json"), |b| Policy::parse(b).map(|_| Vec::new())),
        (DESCRIPTOR, |b| Graph::from_descriptor(b).map(explain)),
        (&chain, read_chain),
        (CLAIMS, read_chain),
    ];
    let mut rng = Rng::with_seed(seed);
    let mut accepted = [0; 7];
    for round in 0..rounds {
        let target = round % targets.len();
        let (sample, read) = targets[target];
        let mut input = mutate(sample, &mut rng);
        if sample == CLAIMS {
            // Signed after the damage, so that it gets past the signature.
            let file = signing::chain_file(signing::HEADER, &String::from_utf8_lossy(&input));
            input = file.to_string().into_bytes();
        }
        let is_sound = panic::catch_unwind(|| read(&input)).is_ok_and(|outcome| {
            accepted[target] += usize::from(outcome.is_ok());
            let is_json = outcome.is_err() || serde_json::from_slice::<IgnoredAny>(&input).is_ok();
            let messages = outcome.unwrap_or_else(|refusal| vec![refusal.to_string()]);
            is_json && !messages.concat().contains(char::is_control)
        });
        assert!(is_sound, "round {round} of seed {seed}: {}", input.escape_ascii());
    }
    accepted
}

fn main() -> Result<(), std::num::ParseIntError> {
    let rounds = env::args().nth(1).map_or(Ok(1_000_000), |rounds| rounds.parse())?;
    let seed = env::args().nth(2).map_or(Ok(1), |seed| seed.parse())?;
    let accepted: usize = fuzz(rounds, seed).iter().sum();
    println!("{rounds} inputs, {accepted} judged, the rest refused, no fault");
    Ok(())
}

#[test]
fn damaged_input_is_judged_or_refused_but_never_crashes() {
    let accepted = fuzz(3500, 1);
    assert!(accepted.iter().all(|count| *count > 0), "{accepted:?}");
}
