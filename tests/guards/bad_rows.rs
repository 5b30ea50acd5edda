//! One row of the ledger that cannot be decoded harms only itself.

use crate::common::{gives_nothing, text};
use crate::office::{Agent, Office, SEND, column};
use crate::support::Run;

const SPOILT: [&str; 2] = ["limits = '{\"role\": '", "budgets = '7'"];

fn spoil(office: &Office, table: &str, change: &str, id: &str) {
    office.kill_broker();
    let sql = format!("UPDATE {table} SET {change} WHERE id = ?");
    assert_eq!(office.database("ledger.sqlite").execute(&sql, [id]).unwrap(), 1);
    office.socket();
}

/// Gives the grant's id.
fn spoil_grant(agent: &Agent<'_>, change: &str) -> String {
    let id = text(&agent.grant()["id"]);
    spoil(agent.office, "grants", change, &id);
    id
}

/// A backup would bring revoked grants back.
#[track_caller]
fn advises_no_backup(run: &Run) {
    let said = format!("{}{}", run.stdout, run.stderr).to_lowercase();
    let advises = |sentence: &str| {
        sentence.contains("restore") && !sentence.contains("not ") && !sentence.contains("never ")
    };
    assert!(!said.split(". ").any(advises), "{run:?}");
}

#[test]
fn other_grants_work_and_are_revoked_beside_a_bad_row() {
    let past_its_end = SPOILT.map(|change| format!("{change}, expires_at = 1"));
    for change in SPOILT.into_iter().chain(past_its_end.iter().map(String::as_str)) {
        let office = Office::new();
        let [bad, one, other] = ["bad", "one", "other"].map(|name| office.agent(name, ""));
        spoil_grant(&bad, change);
        one.ok("archive $BILL");
        assert_eq!(office.live_grants(), ["one", "other"], "{change}");
        gives_nothing(&office.unchanged_by(|| bad.run(SEND)));
        office.manage("revoke one").ok();
        one.refused("count", "revoked");
        other.ok("count");
        office.manage("revoke --all").ok();
        other.refused("count", "revoked");
        gives_nothing(&bad.run("count"));
    }
}

#[test]
fn grants_warns_of_a_bad_row_until_it_is_revoked() {
    for change in SPOILT {
        let office = Office::new();
        let id = spoil_grant(&office.agent("bad", ""), change);
        let listing = office.manage("grants");
        assert!(listing.ok()["warnings"].to_string().contains(&id), "{listing:?}");
        advises_no_backup(&listing);
        office.manage("revoke bad").ok();
        assert!(!office.manage("grants").text().contains(&id));
        office.agent("bad", "").ok("count");
    }
}

#[test]
fn a_tree_is_revoked_through_a_bad_row() {
    for change in SPOILT {
        let office = Office::new();
        let manager = office.agent("manager", "--depth 2");
        let bad = manager.child("bad", "--depth 1");
        let leaf = bad.child("leaf", "");
        spoil_grant(&bad, change);
        manager.ok("count");
        office.manage("revoke manager").ok();
        [&manager, &leaf].iter().for_each(|agent| drop(agent.refused("count", "revoked")));
    }
}

#[test]
fn a_bad_rows_own_calls_fail_without_advising_a_backup() {
    for change in SPOILT {
        let office = Office::new();
        let bad = office.agent("bad", "");
        spoil_grant(&bad, change);
        for run in [bad.run("read $TICKET"), bad.run("whoami"), bad.manage("grants")] {
            gives_nothing(&run);
            advises_no_backup(&run);
        }
    }
}

#[test]
fn other_requests_are_listed_and_approved_beside_a_bad_row() {
    for change in ["shown = '{'", "result = '{'", "word = 'nonsense'"] {
        let office = Office::new();
        let asker = office.agent("asker", "--commands count");
        let [bad, sound] =
            ["archive $TICKET", "archive $BILL"].map(|command| asker.request(command));
        spoil(&office, "requests", change, &bad);
        let listing = office.manage("requests");
        assert!(column(&listing.ok()["requests"], "id").contains(&sound), "{change}: {listing:?}");
        advises_no_backup(&listing);
        office.manage(&format!("approve {sound}")).ok();
        assert!(!office.has_label("$BILL", "INBOX") && office.has_label("$TICKET", "INBOX"));
        asker.request(SEND);
        office.manage("revoke --all").ok();
    }
}
