//! Random trees of grants, and random commands under them.

use std::collections::HashSet;

use fastrand::Rng;
use gmail_roles_core::Exit;
use serde_json::Value;

use crate::office::{Agent, Office, every_word, word_of};
use crate::support::{OWNER, by_route};

const CAPS: [&str; 5] = ["read", "modify", "delete", "send", "recipients"];
const MESSAGES: [&str; 6] = ["$TICKET", "$TRAP", "$BILL", "$SECRET", "$SEQUEL", "$BINNED"];
const LABELS: [&str; 6] = ["INBOX", "UNREAD", "Support", "Support/Open", "Bills", "Private"];
const ADDRESSES: [&str; 3] = ["customer@example.org", "friend@example.org", "outsider@example.net"];

struct Node<'a> {
    agent: Agent<'a>,
    /// As it was granted.
    grant: Value,
    parent: Option<usize>,
    /// By it and its descendants, as seen from outside the broker.
    spent: [u64; 5],
}

/// Fewer on MCP, since that run must stay short.
fn seeds() -> u64 {
    by_route(8, 2)
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn random_limits(random: &mut Rng, largest_cap: u64) -> String {
    let words = every_word();
    let commands: Vec<_> = words[..26].iter().copied().filter(|_| random.u8(..8) > 0).collect();
    let options = [
        format!("--commands {}", commands.join(",")),
        format!("--show-label {} --show-label Support", pick(random, &LABELS)),
        format!("--hide-label {}", pick(random, &LABELS[3..])),
        format!(
            "--write-label {} --write-label UNREAD",
            pick(random, &["Support/*", "Support", "INBOX", "TRASH"])
        ),
        format!(
            "--recipient {}",
            pick(random, &["*@example.org", "customer@example.org", "*@example.net"])
        ),
        format!("--cap {}={}", pick(random, &CAPS), random.u64(..largest_cap)),
        format!("--cap send={}", random.u64(..largest_cap)),
        format!("--expires {}h", random.u8(1..30)),
        pick(
            random,
            &["--reply-only", "--all-drafts", "--may-notify root", "--may-consult root/n1"],
        )
        .to_owned(),
    ];
    options.into_iter().filter(|_| random.u8(..4) == 0).collect::<Vec<_>>().join(" ")
}

fn random_tree<'a>(office: &'a Office, random: &mut Rng) -> Vec<Node<'a>> {
    let node = |granted: Value, parent| Node {
        agent: office.holder_of(&granted),
        grant: granted["grant"].clone(),
        parent,
        spent: [0; 5],
    };
    let caps = "--cap read=60,modify=20,delete=8,send=12,recipients=16";
    let root =
        format!("grant --role admin --to root --depth 5 {caps} {}", random_limits(random, 40));
    let mut tree = vec![node(office.manage(&root).ok(), None)];
    for index in 1..20 {
        let parent = random.usize(..tree.len());
        let depth = tree[parent].grant["depth"]
            .as_u64()
            .unwrap()
            .saturating_sub(u64::from(random.u8(..8) > 0));
        let role = pick(random, &["admin", "admin", "admin", "modify_no_delete", "readonly"]);
        let line = format!(
            "grant --role {role} --to n{index} --depth {depth} {}",
            random_limits(random, 8)
        );
        match tree[parent].agent.ask(&line).outcome {
            Ok(granted) => tree.push(node(granted, Some(parent))),
            Err(refusal) => assert!(
                refusal.exit == Exit::Usage || refusal.details.printed.contains_key("findings"),
                "{line}: {refusal}"
            ),
        }
    }
    tree
}

fn random_command(random: &mut Rng) -> String {
    let (message, label, address) =
        (pick(random, &MESSAGES), pick(random, &LABELS), pick(random, &ADDRESSES));
    match random.u8(..10) {
        0 => format!("read {message}"),
        1 => format!("thread {message}"),
        2 => {
            format!("modify {message} {} {label}", pick(random, &["--add-label", "--remove-label"]))
        }
        3 => format!("{} {message} --thread", pick(random, &["archive", "mark-read", "untrash"])),
        4 => format!("trash {message}"),
        5 => format!("send --to {address} --cc {} --subject x", pick(random, &ADDRESSES)),
        6 => format!("reply {message} --body x"),
        7 => format!("forward {message} --to {address}"),
        8 => format!("draft --reply {message} --body x"),
        _ => "draft-update $DRAFT --body x".to_owned(),
    }
}

fn assert_verifies(office: &Office, grant: &Value) {
    let graph = office.manage(&format!("graph {}", grant["id"]));
    let verdict = office.command(OWNER, "verify -").input(graph.text()).run();
    assert_eq!(verdict.code, Some(0), "{verdict:?}\n{}", graph.stdout);
}

#[test]
fn whatever_a_child_may_do_or_see_its_parent_may() {
    let (mut allowed, mut refused) = (0, 0);
    for seed in 0..seeds() {
        let (office, mut random) = (Office::new(), Rng::with_seed(seed));
        let tree = random_tree(&office, &mut random);
        let pairs =
            tree.iter().filter_map(|child| Some((&child.agent, &tree[child.parent?].agent)));
        for (child, parent) in pairs {
            for _ in 0..6 {
                let line = random_command(&mut random);
                let reads = matches!(word_of(&line), "read" | "thread");
                let line = if reads { line } else { line + " --dry-run" };
                if child.ask(&line).outcome.is_err() {
                    refused += 1;
                    continue;
                }
                allowed += 1;
                // The parent may have reserved its whole budget for its children.
                if let Err(refusal) = parent.ask(&line).outcome {
                    assert!(
                        refusal.details.printed.contains_key("cap"),
                        "seed {seed}: {line}: {refusal}"
                    );
                }
            }
            let [own, above] = [child, parent].map(|agent| {
                let listed = agent.ask("list --ids-only --all --include-spam-trash").items;
                listed.iter().map(Value::to_string).collect::<HashSet<_>>()
            });
            assert!(own.is_subset(&above), "seed {seed}");
        }
        assert_verifies(&office, &tree[0].grant);
    }
    assert!(allowed.min(refused) > by_route(30, 7), "{allowed} allowed, {refused} refused");
}

/// Runs a command, and gives what it used of each of [`CAPS`].
fn spend(agent: &Agent<'_>, line: &str) -> [u64; 5] {
    let (before, labels) =
        (agent.office.gmail.sent().len(), agent.office.gmail.snapshot().messages);
    let answer = agent.ask(line);
    let sent = agent.office.gmail.sent().split_off(before);
    let addresses = sent.iter().map(|mail| mail.recipients.len() as u64).sum();
    let reply = match &answer.request {
        Some(request) => agent.office.approve_forms(request).ok(),
        None => answer.outcome.unwrap_or_default(),
    };
    let now = agent.office.gmail.snapshot().messages;
    let relabelled = labels.iter().filter(|(id, held)| now.get(*id) != Some(held)).count() as u64;
    let changed = match reply["counts"].is_object() {
        true => relabelled,
        false => reply["draft_id"].is_string().into(),
    };
    let (word, sent) = (word_of(line), sent.len() as u64);
    let read = answer.items.len() as u64 + if word == "forward" { sent } else { 0 };
    let (modified, deleted) = if word == "trash" { (0, changed) } else { (changed, 0) };
    [read, modified, deleted, sent, addresses]
}

#[test]
fn spending_never_passes_any_ancestors_cap_and_the_accounts_add_up() {
    let mut total = 0;
    for seed in 100..100 + seeds() {
        let (office, mut random) = (Office::new(), Rng::with_seed(seed));
        let mut tree = random_tree(&office, &mut random);
        for step in 1..=80 {
            let index = random.usize(..tree.len());
            let used = spend(&tree[index].agent, &random_command(&mut random));
            let mut next = Some(index);
            while let Some(node) = next.map(|index| &mut tree[index]) {
                for ((spent, used), cap) in node.spent.iter_mut().zip(used).zip(CAPS) {
                    *spent += used;
                    assert!(
                        *spent <= node.grant["caps"][cap].as_u64().unwrap(),
                        "seed {seed}: {cap}"
                    );
                }
                next = node.parent;
            }
            if step % 25 == 0 && index > 0 {
                tree[0].agent.ask(&format!("revoke {}", tree[index].grant["id"])).outcome.unwrap();
                assert_verifies(&office, &tree[0].grant);
            }
        }
        let root = &tree[0];
        root.agent.manage("revoke --all").ok();
        let left = root.agent.grant()["caps"].take();
        for (cap, spent) in CAPS.into_iter().zip(root.spent) {
            assert_eq!(
                root.grant["caps"][cap],
                left[cap].as_u64().unwrap() + spent,
                "seed {seed}: {cap}"
            );
            total += spent;
        }
    }
    assert!(total > by_route(100, 25), "only {total} were spent");
}
