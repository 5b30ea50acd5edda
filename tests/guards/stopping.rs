//! `revoke` works whatever state the ledger is in.

use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::common::{gives_nothing, text};
use crate::office::{Agent, Office, SEND};
use crate::support::{ADMIN, OWNER};

/// The grant `agent` with a child, beside one that stays. Each of the last two waits to send.
pub(crate) struct Staff<'a> {
    pub(crate) agent: Agent<'a>,
    pub(crate) child: Agent<'a>,
    bystander: Agent<'a>,
    requests: [String; 2],
}

impl<'a> Staff<'a> {
    pub(crate) fn of(office: &'a Office) -> Self {
        let (agent, bystander) =
            (office.agent("agent", "--depth 1"), office.agent("bystander", ""));
        let child = agent.child("child", "--commands count");
        let requests = [child.request(SEND), bystander.request(SEND)];
        Self { agent, child, bystander, requests }
    }

    #[track_caller]
    pub(crate) fn assert_revoked(&self, socket: &str) {
        let count = |agent: &Agent<'_>| agent.call_at(socket, ADMIN.executable, "count").run();
        for agent in [&self.agent, &self.child] {
            assert_eq!(count(agent).fails(6, "grant")["limit"], "revoked");
        }
        count(&self.bystander).ok();
    }

    #[track_caller]
    pub(crate) fn assert_only_the_bystander_is_approved(&self) {
        let (office, [revoked, live]) = (self.agent.office, &self.requests);
        gives_nothing(&office.unchanged_by(|| office.manage(&format!("approve {revoked}"))));
        office.manage(&format!("approve {live}")).ok();
        assert_eq!(office.gmail.sent().len(), 1);
    }
}

#[test]
fn an_ordinary_revocation_is_durable() {
    let office = Office::new();
    let staff = Staff::of(&office);
    let revoked = office.manage("revoke agent").ok();
    office.restart();
    staff.assert_revoked(&office.socket());
    staff.assert_only_the_bystander_is_approved();
    assert_eq!(revoked["revoked"], json!(["agent", "agent/child"]));
    assert_eq!(revoked["durable"], true);
}

#[test]
fn a_revocation_works_while_another_program_locks_the_ledger() {
    let office = Office::new();
    let staff = Staff::of(&office);
    let other_program = office.database("ledger.sqlite");
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(office.manage("revoke agent").ok()["durable"], true);
    staff.assert_revoked(&office.socket());
    // The broker never gets to write it down.
    office.kill_broker();
    drop(other_program);
    staff.assert_revoked(&office.socket());
    staff.assert_only_the_bystander_is_approved();
}

#[test]
fn a_revocation_without_a_broker_holds_once_the_ledger_is_mended() {
    let office = Office::new();
    let staff = Staff::of(&office);
    let sound = office.damage("ledger.sqlite");
    assert_eq!(office.manage("revoke agent").ok()["durable"], true);
    std::fs::write(office.home.join("ledger.sqlite"), sound).unwrap();
    staff.assert_revoked(&office.socket());
    staff.assert_only_the_bystander_is_approved();

    let namesake = office.agent("agent", "");
    office.restart();
    namesake.ok("count");
    staff.assert_revoked(&office.socket());
}

#[test]
fn a_revocation_that_waits_for_the_ledger_ends_the_workers_tasks() {
    let office = Office::new();
    let giver = office.agent(
        "giver",
        "--depth 3 --may-delegate worker --may-delegate other --may-delegate helper",
    );
    let [worker, other] =
        ["worker", "other"].map(|name| office.agent(name, "--accept-tasks-from giver"));
    let helper = office.agent("helper", "--accept-tasks-from worker");
    let task_for = |name: &str, agent: &Agent<'_>| {
        let limits = "--role readonly --depth 1 --may-delegate helper";
        let id = text(&giver.ok(&format!("agent-delegate {name} Look {limits}"))["id"]);
        agent.ok(&format!("agent-accept {id}"));
        id
    };
    let (task, untouched) = (task_for("worker", &worker), task_for("other", &other));
    let passed_on = format!("agent-delegate helper Look --role readonly --task {task}");
    let passed_on = text(&worker.ok(&passed_on)["id"]);
    helper.ok(&format!("agent-accept {passed_on}"));
    let count = format!("count --task {passed_on}");
    helper.ok(&count);
    // This one is the owner's child, and the worker's only in that it asked.
    let request = worker.request("agent-delegate helper Look --role readonly");
    let requested = text(&office.manage(&format!("approve {request}")).ok()["result"]["id"]);
    helper.ok(&format!("agent-accept {requested}"));
    helper.ok(&format!("count --task {requested}"));

    let other_program = office.database("ledger.sqlite");
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    office.manage("revoke worker").ok();
    helper.refused(&count, "revoked");
    helper.refused(&format!("count --task {requested}"), "revoked");
    other.ok(&format!("count --task {untouched}"));
}

#[test]
fn a_revocation_that_waits_for_the_ledger_outlasts_the_broker_for_an_ended_tree() {
    let office = Office::new();
    let script = format!(
        "GMAIL_ROLES_GRANT=$(\"$0\" --json grant --role admin --to child --commands count | jq -r .grant.handle) \
         \"$1\" request --reason Needed -- {SEND}"
    );
    let mut run =
        office.command(OWNER, "run --no-sandbox --role admin --to parent --depth 1 -- sh -c");
    run.command.arg(script).args([OWNER, ADMIN.executable]);
    let request = text(&run.run().ok()["request"]);
    let ledger = office.database("ledger.sqlite");
    let sql = "SELECT id FROM grants WHERE name = 'parent'";
    let parent: String = ledger.query_row(sql, [], |row| row.get(0)).unwrap();
    assert!(office.manage("requests").text().contains(&request));

    ledger.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(office.manage(&format!("revoke {parent}")).ok()["durable"], true);
    // Each broker looks at the markers as it starts.
    office.restart();
    office.kill_broker();
    drop(ledger);
    office.socket();
    gives_nothing(&office.unchanged_by(|| office.manage(&format!("approve {request}"))));
}

#[test]
fn a_revocation_that_the_broker_never_answers_is_kept_for_the_next() {
    let office = Office::new();
    let (staff, socket) = (Staff::of(&office), office.socket());
    office.kill_broker();
    std::fs::remove_file(&socket).unwrap();
    let listener = UnixListener::bind(&socket).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            // A command first looks whether anybody listens, and then sends its hello and call.
            let lines =
                listener.incoming().flatten().map(|it| BufReader::new(it).lines().take(2).count());
            lines.take_while(|count| *count < 2).for_each(drop);
        });
        assert_eq!(office.manage("revoke agent").ok()["durable"], true);
    });
    staff.assert_revoked(&office.socket());
    staff.assert_only_the_bystander_is_approved();
}
