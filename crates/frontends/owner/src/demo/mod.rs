//! The demo: the real executables against the emulator. A wrong outcome fails it.

mod approval;
mod compromised;
mod confined;
mod manager;
mod mistake;
mod organiser;
mod outcome;
mod stage;
mod triage;
mod twelve_cases;

use gmail_roles_core::result::Reply;
use gmail_roles_core::{Environment, Result};
use gmail_roles_emulator::Options;
use serde_json::json;
use stage::Stage;

/// A story, played on a mailbox of its own.
struct Scenario {
    title: &'static str,
    mailbox: fn() -> Options,
    play: fn(&Stage<'_>) -> Result<()>,
}

const SCENARIOS: &[Scenario] = &[
    manager::SCENARIO,
    triage::SCENARIO,
    organiser::SCENARIO,
    compromised::SCENARIO,
    mistake::SCENARIO,
    confined::SCENARIO,
    approval::SCENARIO,
];

/// Hands each piece of text to `show` as it is ready, and returns the same facts as fields.
pub(crate) fn run(show: &dyn Fn(&str) -> Result<()>, environment: &Environment) -> Result<Reply> {
    show("The real executables, on an emulated mailbox. No account is used.\n\n")?;
    let cases = twelve_cases::table(&Stage::new(Options::sample(), show, environment)?)?;
    let mut scenarios = Vec::new();
    for (number, scenario) in (1..).zip(SCENARIOS) {
        show(&format!("\n{number}. {}\n", scenario.title))?;
        let stage = Stage::new((scenario.mailbox)(), show, environment)?;
        (scenario.play)(&stage)?;
        scenarios.push(json!({"title": scenario.title, "steps": stage.steps()}));
    }
    show("\nEvery outcome was checked against the mailbox. For your own: gmail-roles setup\n")?;
    Ok(Reply::default().with("cases", cases).with("scenarios", scenarios))
}
