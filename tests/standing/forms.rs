//! Standing grants where Google asks before mail is sent.

use gmail_roles_emulator::{Rule, Sharing};
use serde_json::Value;

use crate::clock::{Clock, DAY, HOUR};
use crate::office::{Office, SEND};
use crate::support::{OWNER, Run, column, letter};

/// The account `default` is on the route mcp, whichever the suite runs on.
pub(crate) fn asking() -> Office {
    let office = Office::new();
    office.gmail.write_mcp_credentials(&office.home, "default").unwrap();
    office.gmail.set_rule(Sharing::ReadOutside, Rule::Allow);
    office.gmail.set_rule(Sharing::SendOutside, Rule::Ask);
    office
}

impl Office {
    /// Nobody answers the forms that it meets.
    pub(crate) fn unattended(&self, line: &str) -> Run {
        self.command(OWNER, line).spawn().wait()
    }

    /// The request that a run's command waits in.
    fn waits(&self, options: &str, line: &str) -> Value {
        let admin = crate::support::ADMIN.executable;
        self.unattended(&format!("run --no-sandbox --as {options} -- {admin} {line}"))
            .fails(6, "approval")["request_id"]
            .take()
    }
}

#[test]
fn a_form_outlasts_a_plain_run_and_waits_for_a_rate_or_a_pause() {
    let office = asking();
    let clock = Clock::of(&office);
    office.standing("cap = 'send=1/hour'");
    let keyed = format!("{SEND} --idempotency-key digest");
    let doomed = office.waits("bot --cap read=5", &keyed);
    let (first, second) = (office.waits("bot", &keyed), office.waits("bot", SEND));
    assert!(office.waits("bot", &keyed) == first && first != doomed);
    let approve = |id: &Value| office.unattended(&format!("--json approve {id}"));
    approve(&doomed).fails(2, "stale");
    approve(&first).ok();
    assert_eq!(office.run_as("bot", &keyed).ok()["replayed"], true);

    office.unchanged_by(|| approve(&second)).fails(6, "grant");
    clock.set(2 * HOUR);
    office.manage("pause bot").ok();
    office.unchanged_by(|| approve(&second)).fails(6, "paused");
    office.manage("resume bot").ok();
    approve(&second).ok();
    assert_eq!(
        (office.gmail.sent().len(), office.manage("status").ok()["waiting"].take()),
        (2, 0.into())
    );
}

#[test]
fn approving_several_shows_each_new_form() {
    let office = asking();
    let agent = office.standing("commands = 'list'");
    let ids = ["ann", "bob"]
        .map(|name| agent.request(&format!("send --to {name}@example.org --subject Hello")))
        .join(" ");
    let first = office.unchanged_by(|| office.unattended(&format!("approve {ids}")));
    assert_eq!(
        (first.code, first.stderr.matches("Google asks (").count()),
        (Some(6), 2),
        "{first:?}"
    );
    office.unattended(&format!("approve {ids}")).text();
    assert_eq!(office.gmail.sent().len(), 2);
}

#[test]
fn a_run_finds_what_its_grant_sent_days_ago() {
    let office = asking();
    office.gmail.set_rule(Sharing::SendOutside, Rule::Allow);
    for number in 0..150 {
        office
            .gmail
            .deliver(letter("shop@example.org", &format!("Offer {number}"), ""), &["INBOX"]);
    }
    let clock = Clock::of(&office);
    let sent = office.standing("show_label = 'Bills'").ok(SEND)["id"].take();
    clock.set(2 * DAY);
    assert!(
        column(&office.run_as("bot", "list").ok()["messages"], "id")
            .contains(&sent.as_str().unwrap().to_owned())
    );
}

#[test]
fn a_form_under_a_task_follows_the_workers_pause_and_run() {
    let office = asking();
    let (.., task) = crate::tasks::at_work(&office);
    let approve = |id: &Value| office.unattended(&format!("--json approve {id}"));
    let doomed = office.waits("bot --accept-tasks-from boss", &format!("{SEND} --body A {task}"));
    office.unchanged_by(|| approve(&doomed)).fails(2, "stale");
    let waiting = office.waits("bot", &format!("{SEND} {task}"));
    office.manage("pause bot").ok();
    office.unchanged_by(|| approve(&waiting)).fails(6, "paused");
    office.manage("resume bot").ok();
    approve(&waiting).ok();
    assert_eq!(office.gmail.sent().len(), 1);
}
