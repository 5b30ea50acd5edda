//! `revoke` works whatever state the ledger is in.

use serde_json::json;

use crate::common::gives_nothing;
use crate::office::{Agent, Office, SEND};
use crate::support::ADMIN;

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
