//! Onward grants.

use serde_json::{Value, json};

use crate::office::{Agent, Office, SEND, column};
use crate::support::OWNER;

const MANAGER: &str = "--commands list,read,send,modify,delete --show-label Support --hide-label Private \
    --write-label 'Support/*' --recipient '*@example.org' --cap read=100,send=7 --expires 2h --depth 2";

#[track_caller]
fn findings(parent: &Agent<'_>, limits: &str) -> Vec<String> {
    let refusal = parent.manage(&format!("grant --to wider {limits}")).fails(6, "grant");
    column(&refusal["findings"], "class")
}

#[test]
fn a_wider_child_is_refused_with_the_verifiers_class() {
    let office = Office::new();
    let manager = office.agent("manager", MANAGER);
    for (index, (wider, class, twin)) in [
        ("--commands list,trash", "D1", "--commands list"),
        ("--commands delete", "D1", "--commands modify"),
        ("--show-label INBOX", "D1", "--show-label support"),
        ("--write-label INBOX", "D1", "--write-label 'Support/Open/*'"),
        ("--recipient '*@example.net'", "D1", "--recipient a@example.org"),
        ("--all-drafts", "D1", "--reply-only"),
        ("--may-notify stranger", "D1", "--may-notify manager"),
        ("--depth 2", "D2", "--depth 1"),
        ("--expires 3h", "D4", "--expires 1h"),
        ("--cap send=8", "D6", "--cap send=0"),
        ("--cap read=unlimited", "D6", "--cap recipients=unlimited"),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(findings(&manager, &format!("--role admin {wider}")), [class], "{wider}");
        manager.child(&format!("c{index}"), twin);
    }
    assert_eq!(findings(&manager.child("leaf", ""), "--role readonly"), ["D3"]);
    let reader =
        office.holder_of(&manager.manage("grant --role readonly --to reader --depth 1").ok());
    assert_eq!(findings(&reader, "--role admin --depth 1"), ["D1", "D2"]);
    assert!(!office.live_grants().iter().any(|name| name.ends_with("wider")));
}

#[test]
fn unnamed_limits_are_the_parents_and_hidden_labels_add_up() {
    let office = Office::new();
    let manager = office.agent("manager", &format!("{MANAGER} --reply-only"));
    let (parent, child) = (manager.grant(), manager.child("child", "--hide-label Bills").grant());
    for limit in ["show_label", "write_label", "recipient", "reply_only", "expires_at", "account"] {
        assert_eq!(child[limit], parent[limit], "{limit}");
    }
    assert_eq!((&child["name"], &child["depth"]), (&json!("manager/child"), &json!(0)));
    assert_eq!(child["commands"], json!(["list", "read", "modify", "send"]));
    assert_eq!(child["hide_label"], json!(["Bills", "Private"]));
    assert_eq!(
        child["caps"],
        json!({"read": 50, "modify": 250, "delete": 0, "send": 3, "recipients": "unlimited"})
    );
}

#[test]
fn a_childs_budget_is_reserved_and_what_it_leaves_returns() {
    let office = Office::new();
    let manager = office.agent("manager", "--cap send=100 --depth 2");
    let children = ["a", "b", "c"].map(|name| manager.child(name, "--cap send=30 --depth 1"));
    assert_eq!(findings(&manager, "--role admin --cap send=30"), ["D5"]);
    assert_eq!(manager.left("send"), 10);
    children[0].ok(SEND);
    children[0].child("below", "--cap send=29").ok(SEND);
    children[0].refused(SEND, "cap");
    manager.manage("revoke manager/a").ok();
    assert_eq!(manager.left("send"), 38);

    let graph = office.manage("graph manager");
    let root = serde_json::from_str::<Value>(graph.text()).unwrap()["edges"][0].take();
    assert!(
        root["caveats"]["caps"].as_array().unwrap().contains(&json!({"name": "send", "limit": 98}))
    );
    office.command(OWNER, "verify -").input(graph.text()).run().text();
}

#[test]
fn a_holder_manages_only_its_descendants() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 2");
    let (left, right) = (manager.child("left", "--depth 1"), manager.child("right", ""));
    left.child("leaf", "");
    let siblings_id = right.grant()["id"].as_str().unwrap().to_owned();
    for other in ["manager", "manager/right", &siblings_id, "nobody"] {
        for command in ["revoke", "graph", "log --grant", "undo --grant"] {
            left.manage(&format!("{command} {other}")).fails(5, "not_found");
        }
    }
    assert_eq!(
        column(&left.manage("grants").ok()["grants"], "name"),
        ["manager/left", "manager/left/leaf"]
    );
    left.manage("revoke --all").ok();
    assert_eq!(office.live_grants(), ["manager", "manager/left", "manager/right"]);
}

#[test]
fn a_name_is_unique_among_live_grants_and_a_namesake_inherits_nothing() {
    let office = Office::new();
    let first = office.agent("agent", "");
    let draft = first.draft("--subject Mine");
    office.manage("grant --role readonly --to agent").fails(2, "usage");
    office.manage("revoke agent").ok();
    office.agent("agent", "").finds_nothing(&format!("draft-read {draft}"));
    first.refused("list", "revoked");
}

#[test]
fn the_tree_shows_people_what_is_left_and_never_a_handle() {
    let office = Office::new();
    let child = office.agent("manager", "--depth 1").child("helper", "--cap send=4 --reply-only");
    child.ok("reply $TICKET --body x");
    let tree = office.command(OWNER, "grants").run();
    for part in ["send 6 of 10", "\n    manager/helper (g-", "send 3 of 4", "reply-only"] {
        assert!(tree.text().contains(part), "{part}: {tree:?}");
    }
    assert!(!tree.text().contains("grh1_") && !office.manage("grants").text().contains("grh1_"));
}
