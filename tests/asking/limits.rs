//! No agent can flood an approver or a peer.

use crate::office::{Office, Party};

const NOTIFY: &str = "agent-notify clerk Hello";

#[test]
fn a_text_is_neither_empty_nor_over_16_kib() {
    let office = Office::new();
    let agent = office.hire(
        "agent readonly --depth 1 --may-notify clerk --may-consult clerk --may-delegate clerk",
    );
    let clerk = office.hire("clerk readonly --accept-tasks-from agent");
    let lines = [
        (&agent, "request --reason TEXT -- list".to_owned()),
        (&agent, "request --reason x -- agent-notify clerk TEXT".to_owned()),
        (&agent, "agent-notify clerk TEXT".to_owned()),
        (&agent, "agent-consult clerk TEXT".to_owned()),
        (&agent, "agent-delegate clerk TEXT --role readonly".to_owned()),
        (&clerk, format!("agent-answer {} TEXT", agent.post("agent-consult clerk Well"))),
        (&office.owner(), format!("deny {} --reason TEXT", agent.ask("list"))),
    ];
    for (party, line) in &lines {
        let run = |text: &str| match line.replace("TEXT", text) {
            line if line.starts_with("deny") => party.manage(&line),
            line => party.run(&line),
        };
        run("' '").fails(2, "usage");
        run(&"x".repeat((16 << 10) + 1)).fails(2, "too_large");
        run(&"x".repeat(16 << 10)).ok();
    }
}

#[test]
fn a_requested_command_is_at_most_256_kib() {
    let office = Office::new();
    let agent = office.hire("agent readonly");
    let list =
        |times| format!("list{}", format!(" --label {}", "x".repeat(100 << 10)).repeat(times));
    agent.try_ask(&list(3)).fails(2, "too_large");
    agent.ask(&list(2));
}

/// Each child does it so many times.
fn children(
    parent: &Party<'_>,
    count: usize,
    terms: &str,
    times: usize,
    deed: impl Fn(&Party<'_>),
) {
    for number in 0..count {
        let child = parent.hire(&format!("c{number} readonly {terms}"));
        (0..times).for_each(|_| deed(&child));
    }
}

#[test]
fn open_requests_are_limited_for_an_agent_a_branch_and_a_tree() {
    let office = Office::new();
    let top = office.hire("top readonly --depth 2");
    let fill = |name: &str| {
        let branch = top.hire(&format!("{name} readonly --depth 1"));
        let ids: Vec<_> = (0..20).map(|_| branch.ask(NOTIFY)).collect();
        branch.try_ask(NOTIFY).fails(2, "too_many");
        top.manage(&format!("deny {}", ids[0])).ok();
        branch.ask(NOTIFY);
        children(&branch, 4, "", 20, |child| drop(child.ask(NOTIFY)));
        branch.hire("last readonly").try_ask(NOTIFY).fails(2, "too_many");
    };
    fill("one");
    fill("two");
    top.hire("three readonly").try_ask(NOTIFY).fails(2, "too_many");
    assert_eq!(top.queue().len(), 200);
    office.hire("stranger readonly").ask(NOTIFY);
}

#[test]
fn waiting_items_are_limited_for_a_sender_and_its_branch() {
    let office = Office::new();
    let clerk = office.hire("clerk readonly");
    let noisy = office.hire("noisy readonly --depth 1 --may-notify clerk");
    (0..50).for_each(|_| drop(noisy.post(NOTIFY)));
    noisy.run(NOTIFY).fails(2, "too_many");
    children(&noisy, 3, "--may-notify clerk", 50, |child| drop(child.post(NOTIFY)));
    noisy.hire("last readonly --may-notify clerk").run(NOTIFY).fails(2, "too_many");
    office.hire("quiet readonly --may-notify clerk").post(NOTIFY);
    assert_eq!(clerk.inbox().len(), 201);
    noisy.post(NOTIFY);
}
