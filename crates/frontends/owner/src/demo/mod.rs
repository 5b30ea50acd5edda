//! The demo: the real executables against the emulator. A wrong outcome fails it.

mod approval;
mod compromised;
mod confined;
mod forms;
mod fortnight;
mod manager;
mod mistake;
mod obedient;
mod organiser;
mod outcome;
mod stage;
mod triage;
mod twelve_cases;

use clap::{ArgGroup, Args};
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Environment, Result, Route};
use gmail_roles_emulator::Options;
use serde_json::json;

pub(crate) use self::fortnight::in_console;
use self::stage::Stage;
use crate::console::ConsoleArgs;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("of_console").multiple(true).args(["port", "no_browser", "origin"]).requires("console")))]
pub(crate) struct DemoArgs {
    /// Open the console instead, on agents with a history and waiting requests
    #[arg(long)]
    pub(crate) console: bool,
    #[command(flatten)]
    pub(crate) options: ConsoleArgs,
}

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
    obedient::SCENARIO,
];

/// How many of them, from the first on, are played on the MCP route too.
const ON_BOTH_ROUTES: usize = 4;

/// Hands each piece of text to `show` as it is ready, and returns the same facts as fields.
pub(crate) fn run(show: &dyn Fn(&str) -> Result<()>, environment: &Environment) -> Result<Reply> {
    show("The real executables, on an emulated mailbox. No account is used.\n\n")?;
    show("Through Gmail's REST API, for scripts that no AI drives:\n\n")?;
    let on_rest = play(Route::Rest, SCENARIOS, show, environment)?;
    show(
        "\nThrough Google's MCP server, for agents. The demo also plays the owner, who answers Google's forms:\n\n",
    )?;
    let on_mcp = play(Route::Mcp, &SCENARIOS[..ON_BOTH_ROUTES], show, environment)?;
    show("\nEvery outcome was checked against the mailbox. For your own: gmail-roles setup\n")?;
    Ok(on_rest.with("mcp", on_mcp.fields))
}

fn play(
    route: Route,
    stories: &[Scenario],
    show: &dyn Fn(&str) -> Result<()>,
    environment: &Environment,
) -> Result<Reply> {
    let stage = Stage::new(route, Options::sample(), show, environment)?;
    if let Some(allowed) = stage.allow_reading()? {
        stage.tell(&allowed, "once, at set-up, the owner lets agents read mail from outside\n")?;
    }
    let cases = twelve_cases::table(&stage)?;
    let mut scenarios = Vec::new();
    for (number, scenario) in (1..).zip(stories) {
        show(&format!("\n{number}. {}\n", scenario.title))?;
        let stage = Stage::new(route, (scenario.mailbox)(), show, environment)?;
        stage.allow_reading()?;
        (scenario.play)(&stage)?;
        stage.check_route()?;
        scenarios.push(json!({"title": scenario.title, "steps": stage.steps()}));
    }
    stage.check_route()?;
    Ok(Reply::default().with("cases", cases).with("scenarios", scenarios))
}
