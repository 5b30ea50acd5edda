//! `--show-label 'L/*'`, and how it differs from plain `L`.

use serde_json::json;

use crate::office::Office;

const SUBTREE: &str = "--show-label 'Support/*' --depth 2";

#[test]
fn a_subtree_shows_its_root_and_present_and_later_sub_labels() {
    let office = Office::new();
    let (open, alike) = (office.receive(&["Support/Open"]), office.receive(&["Supporters"]));
    let agent = office.agent("agent", SUBTREE);
    let child = agent.child("child", "");
    let later = office.receive(&["Support/Done/2026"]);
    for agent in [&agent, &child] {
        assert_eq!(agent.grant()["show_label"], json!(["Support/*"]));
        ["$TICKET", &open, &later].iter().for_each(|id| agent.sees(id));
        ["$BILL", &alike].iter().for_each(|id| agent.misses(id));
        assert_eq!(agent.listed("subject:news"), [later.as_str(), &open]);
    }
}

#[test]
fn grant_echoes_a_subtree_and_refuses_a_mistyped_one() {
    let office = Office::new();
    let granted = office.manage(&format!("grant --role readonly --to agent {SUBTREE}")).ok();
    assert_eq!(granted["grant"]["show_label"], json!(["Support/*"]));
    assert_eq!(granted["warnings"], json!([]));
    office.manage("grant --role readonly --to b --show-label 'Suport/*'").fails(5, "not_found");
}

#[test]
fn a_plain_label_shows_only_itself_and_warns_of_its_sub_labels() {
    let office = Office::new();
    let open = office.receive(&["Support/Open"]);
    let agent = office.agent("agent", "--show-label Support");
    agent.sees("$TICKET");
    agent.misses(&open);
    assert_eq!(office.warnings("leaf", "--show-label Bills"), [""; 0]);
    let warnings = office.warnings("root", "--show-label Support");
    assert!(warnings.iter().any(|warning| warning.contains("Support/*")), "{warnings:?}");
}

#[test]
fn a_child_may_name_a_part_of_a_subtree() {
    let office = Office::new();
    let (open, deep) = (office.receive(&["Support/Open"]), office.receive(&["Support/Open/Old"]));
    let manager = office.agent("manager", SUBTREE);
    let plain = manager.child("plain", "--show-label Support/Open");
    let branch = manager.child("branch", "--show-label 'Support/Open/*'");
    for child in [&plain, &branch] {
        child.sees(&open);
        child.misses("$TICKET");
    }
    plain.misses(&deep);
    branch.sees(&deep);
}

#[test]
fn a_child_gets_no_subtree_under_a_plain_label() {
    let office = Office::new();
    let manager = office.agent("manager", "--show-label Support --depth 1");
    manager.child("same", "--show-label Support");
    let wider = manager.manage("grant --role readonly --to wider --show-label 'Support/*'");
    assert_eq!(wider.fails(6, "grant")["limit"], "label");
    assert_eq!(office.live_grants(), ["manager", "manager/same"]);
}

#[test]
fn a_child_loses_a_label_that_leaves_its_parents_subtree() {
    let office = Office::new();
    let open = office.receive(&["Support/Open"]);
    let manager = office.agent("manager", SUBTREE);
    let plain = manager.child("plain", "--show-label Support/Open --depth 1");
    let branch = manager.child("branch", "--show-label 'Support/Open/*'");
    let agents = [&plain.child("leaf", ""), &plain, &branch, &manager];
    agents.iter().for_each(|agent| agent.sees(&open));
    office.gmail.rename_label("Support/Open", "Legal").unwrap();
    agents.iter().for_each(|agent| agent.misses(&open));
}

#[test]
fn a_label_of_a_shown_subtree_is_added_only_where_the_owner_named_it() {
    let office = Office::new();
    let viewer = office.agent("viewer", SUBTREE);
    office.gmail.create_label("Support/Later");
    let manager = office.agent("manager", "--depth 1");
    let helper = manager.child("helper", "--write-label 'Support/*'");
    for label in ["Support", "Support/Open", "Support/Later"] {
        let line = format!("modify $BILL --add-label {label}");
        [&manager, &helper].iter().for_each(|agent| drop(agent.refused(&line, "label")));
    }
    viewer.misses("$BILL");
    office
        .agent("sorter", "--write-label 'Support/*'")
        .ok("modify $BILL --add-label Support/Later");
    viewer.sees("$BILL");
}
