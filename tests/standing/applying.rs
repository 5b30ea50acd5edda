//! `apply` makes the standing grants match the file, all or nothing.

use std::collections::HashSet;
use std::time::Instant;

use serde_json::json;

use crate::clock::{Clock, DAY};
use crate::office::{Office, SEND};
use crate::setting::{bot, has_line};
use crate::support::{OWNER, column, says};

#[test]
fn a_grant_is_created_then_unchanged_and_revoked_only_by_prune() {
    let office = Office::new();
    let both = bot("") + "[grants.other]\nrole = 'readonly'\nmcp_config = true\ndepth = 1";
    let rehearsed = office.try_apply(&both, "--dry-run").ok();
    assert_eq!(column(&rehearsed["grants"], "status"), ["created", "created"]);
    assert!(rehearsed["dry_run"] == true && !rehearsed.to_string().contains("grh1_"));
    assert!(office.live_grants().is_empty());

    let created = office.try_apply(&both, "").ok();
    let other = &created["grants"][1];
    assert_eq!(created["socket"], office.socket());
    assert_eq!(other["mcp"]["env"]["GMAIL_ROLES_GRANT"], other["handle"]);
    assert_eq!(other["manager_mcp"]["command"], OWNER);
    let other = office.with_handle(other["handle"].as_str().unwrap());
    office.agent("by-hand", "");

    let again = office.try_apply(&bot(""), "").ok();
    assert_eq!(again["grants"], json!([{"name": "bot", "status": "unchanged", "changes": []}]));
    assert!(has_line(&again["warnings"], "--prune"));
    office.try_apply(&bot(""), "--prune --dry-run").ok();
    other.ok("count");
    assert_eq!(
        column(&office.try_apply(&bot(""), "--prune").ok()["grants"], "status"),
        ["unchanged", "revoked"]
    );
    other.refused("count", "revoked");
    assert_eq!(office.live_grants(), ["bot", "by-hand"]);
}

#[test]
fn it_takes_over_no_other_grant_and_is_the_owners_alone() {
    let office = Office::new();
    let manager = office.agent("bot", "--depth 1");
    says(&office.try_apply(&bot(""), "").fails(2, "usage"), "no policy file made");
    for line in
        ["apply agents.toml", "status", "forget --before 1s", "pause bot", "service install"]
    {
        assert_eq!(manager.manage(line).fails(6, "grant")["limit"], "right");
    }
    office.manage("revoke bot").ok();
    office.standing("");
    crate::support::log_in(&office.gmail, &office.home, "work");
    says(&office.try_apply(&bot("account = 'work'"), "").fails(2, "usage"), "Revoke it first");
}

#[test]
fn a_standing_grant_has_no_end_and_its_default_caps_are_for_a_day() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let agent = office.standing("");
    (0..10).for_each(|_| drop(agent.ok(SEND)));
    agent.refused(SEND, "cap");
    clock.set(400 * DAY);
    agent.ok(SEND);
    assert_eq!([agent.left("send"), agent.left("modify"), agent.left("delete")], [9, 500, 50]);
}

#[test]
fn applying_again_does_not_put_off_an_end() {
    let office = Office::new();
    let clock = Clock::of(&office);
    let agent = office.standing("expires = '3d'");
    clock.set(2 * DAY);
    assert_eq!(office.apply_bot("expires = '72h'")["status"], "unchanged");
    assert!(has_line(&office.manage("status").ok()["warnings"], "'bot' ends within 24 hours"));
    agent.ok("count");
    clock.set(3 * DAY + 60);
    agent.refused("count", "expired");
    assert!(has_line(
        &office.try_apply(&bot("expires = '3d'"), "").ok()["warnings"],
        "starts anew"
    ));
}

/// The command and the broker are killed ever later, until the update has got through three times.
#[test]
fn after_sigkill_at_any_point_the_policy_is_wholly_old_or_wholly_new() {
    const GRANTS: u32 = 60;
    let office = Office::new();
    // Each generation drops a grant, adds one, and updates the rest.
    let write = |generation: u32| {
        let table = |number| {
            format!(
                "[grants.g{number}]\nrole = 'admin'\nhide_label = 'Private'\ncap = 'send={generation}/day'\n"
            )
        };
        let tables: String = (generation..generation + GRANTS).map(table).collect();
        office.file("agents.toml", format!("version = 1\nretention = '{generation}d'\n{tables}"));
    };
    let apply = || office.command(OWNER, "--json apply agents.toml --prune");
    let generation_now = || {
        let grants = office.manage("grants").ok()["grants"].take();
        let rates: HashSet<_> = grants
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["caps"]["send"].as_u64().unwrap())
            .collect();
        let [generation] = rates.into_iter().collect::<Vec<_>>()[..] else {
            panic!("a mix: {grants}")
        };
        let generation = u32::try_from(generation).unwrap();
        write(generation);
        let check = office.manage("apply agents.toml --prune --dry-run").ok();
        assert_eq!(column(&check["grants"], "status"), ["unchanged"; GRANTS as usize]);
        assert_eq!(check["changes"], json!([]));
        generation
    };
    write(1);
    apply().run().ok();
    write(2);
    let began = Instant::now();
    apply().run().ok();
    let (step, mut generation) = (began.elapsed() / 12, 2);
    let (mut wait, mut stayed, mut moved) = (step, 0, 0);
    while moved < 3 {
        write(generation + 1);
        let running = apply().spawn();
        std::thread::sleep(wait * stayed);
        // The command goes first, as it would start a broker of its own.
        drop(running);
        office.kill_broker();
        office.socket();
        match generation_now() - generation {
            0 => stayed += 1,
            1 => (generation, moved, wait) = (generation + 1, moved + 1, wait * 9 / 10),
            _ => panic!("a generation was skipped"),
        }
    }
    assert!(stayed > 0);
}
