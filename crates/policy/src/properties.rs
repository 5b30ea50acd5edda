//! Seeded tests over every limit at once. Each limit brings its own examples, so a new one is
//! tested here without a change.

use std::collections::HashSet;
use std::mem::discriminant;

use fastrand::Rng;
use gmail_roles_core::grant::Cap;
use gmail_roles_core::plan::{
    DeletePlan, Effect, LinkTarget, ModifyPlan, Origin, Outgoing, Plan, SendPlan, StoredDraft,
};
use gmail_roles_core::{Blob, Label, LimitKind, Role};

use crate::testing::*;
use crate::{Facts, Grant, LabelUse, Objection, Policy, UseKind, cost};

const SEEDS: u64 = 300;
const ADDRESSES: [&str; 3] = ["ann@example.org", "bob@example.org", "eve@example.net"];

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// One example of some of the limits, but for the depth, which the caller decides.
fn random_options(random: &mut Rng) -> String {
    let beside: &[&[&str]] =
        &[&["--cap send=3", "--cap read=40"], &["--expires 2h", "--expires 9h"]];
    let mut chosen: Vec<_> =
        Policy::EXAMPLES.iter().chain(beside).map(|it| pick(random, it)).collect();
    chosen.retain(|option| random.u8(..4) == 0 && !option.starts_with("--depth"));
    chosen.join(" ")
}

/// Parents with their children, three levels deep.
fn random_pairs(random: &mut Rng) -> Vec<(Grant, Grant)> {
    let mut pairs = Vec::new();
    let Ok(mut parent) = try_grant(None, &format!("--depth 3 {}", random_options(random))) else {
        return pairs;
    };
    for _ in 0..12 {
        let Some(depth) = parent.policy.depth().checked_sub(1) else { break };
        let line = format!("--depth {depth} {}", random_options(random));
        if let Ok(child) = try_grant(Some(&parent), &line) {
            pairs.push((std::mem::replace(&mut parent, child.clone()), child));
        }
    }
    pairs
}

/// One plan of each kind.
fn random_plans(random: &mut Rng) -> Vec<Plan> {
    let (name, other) = (pick(random, &USER_LABELS), pick(random, &USER_LABELS));
    let draft = StoredDraft { id: "r1".parse().unwrap(), message_id: "m1".parse().unwrap() };
    let original = || "m2".parse().unwrap();
    let origin =
        pick(random, &[Origin::New, Origin::Reply(original()), Origin::Forward(original())]);
    let cc = (0..random.u8(..3)).map(|_| address(pick(random, &ADDRESSES))).collect();
    let host = pick(random, &["docs.example.org", "www.example.org", "example.net"]);
    let links = Some(random.bool().then(|| LinkTarget::Host(host.into())).into_iter().collect());
    let mail = Outgoing { origin, cc, links, ..mail(pick(random, &ADDRESSES)) };
    let replaced = Blob::default();
    vec![
        add(name),
        remove(pick(random, &[name, "INBOX"])),
        trash(),
        rename(name, &format!("{other}/New")),
        delete_label(name),
        Plan::Modify(ModifyPlan::CreateLabel { name: format!("{name}/New"), warnings: Vec::new() }),
        Plan::Modify(ModifyPlan::CreateDraft { mail: mail.clone() }),
        Plan::Modify(ModifyPlan::UpdateDraft {
            draft: draft.clone(),
            replaced,
            mail: mail.clone(),
        }),
        Plan::Send(SendPlan { mail, draft: random.bool().then(|| draft.clone()) }),
        Plan::Delete(DeletePlan::Messages(two_messages())),
        Plan::Delete(DeletePlan::Draft { draft, subject: String::new() }),
    ]
}

fn random_facts(random: &mut Rng) -> Facts {
    let kind = pick(random, &[UseKind::Shown, UseKind::ShownSubtree, UseKind::Hidden]);
    let used = LabelUse { label: label(pick(random, &USER_LABELS)), kind, live: random.bool() };
    Facts {
        undoing: random.u8(..8) == 0,
        label_uses: vec![used],
        default_sender: Some(
            pick(random, &["me@example.com", "me@example.com", "x@example.com"]).into(),
        ),
        answered: Some(random.bool().then(|| vec![address(pick(random, &ADDRESSES))])),
        readers: Some(vec![address(pick(random, &ADDRESSES))]),
        sees_label: Some(random.u8(..4) > 0),
        sees_threads: Some(random.u8(..4) > 0),
        own: ADDRESSES.map(|email| (email.to_owned(), random.bool())).into(),
        known: ADDRESSES.map(|email| (email.to_owned(), random.bool())).into(),
        ..facts()
    }
}

/// The labels after the owner has moved one, or deleted it.
fn random_labels(random: &mut Rng) -> Vec<Label> {
    let moved = pick(random, &USER_LABELS);
    let name = format!("{}/Moved", pick(random, &["Support", "Private", "Support/Open", "Other"]));
    let mut labels = renamed(&[(moved, &name)]);
    labels.retain(|label| label.name != name || random.u8(..4) > 0);
    labels
}

fn assert_sees_no_more(narrower: &Grant, wider: &Grant, labels: &[Label], context: &str) {
    let [own, above] = [narrower, wider].map(|grant| grant.policy.visibility());
    assert!(own.masks >= above.masks, "{context}");
    assert!(
        above.max_age.is_none() || own.max_age.is_some() && own.max_age <= above.max_age,
        "{context}"
    );
    assert!(above.conversation.is_none() || own.conversation == above.conversation, "{context}");
    let [own, above] =
        [narrower, wider].map(|grant| grant.policy.visibility().thread_rule(labels, Vec::new()));
    for (one, other) in labels.iter().flat_map(|one| labels.iter().map(move |other| (one, other))) {
        let has = |id: &_| one.id == *id || other.id == *id;
        assert!(!own.sees(has) || above.sees(has), "{context}: {one:?} {other:?}");
    }
}

#[test]
fn whatever_a_child_may_do_its_parent_may() {
    let (mut allowed, mut refused) = (0, 0);
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        for (parent, child) in random_pairs(&mut random) {
            assert!(child.policy.commands().is_subset(parent.policy.commands()), "seed {seed}");
            assert!(child.policy.role() <= parent.policy.role(), "seed {seed}");
            assert!(child.policy.depth() < parent.policy.depth(), "seed {seed}");
            assert!(child.policy.owner_approves() >= parent.policy.owner_approves(), "seed {seed}");
            assert!(child.policy.lies_within(&parent.policy), "seed {seed}");
            assert!(child.expires_at <= parent.expires_at, "seed {seed}");
            let within = |cap| child.budgets.of(cap).left() <= parent.budgets.of(cap).left();
            assert!(Cap::ALL.into_iter().all(within), "seed {seed}");
            for plan in random_plans(&mut random) {
                let facts = random_facts(&mut random);
                if refusal_given(&child, &plan, &facts).is_some() {
                    refused += 1;
                } else {
                    allowed += 1;
                    assert_eq!(
                        refusal_given(&parent, &plan, &facts),
                        None,
                        "seed {seed}: {plan:?}"
                    );
                }
            }
        }
    }
    assert!(allowed > 1_000 && refused > 1_000, "{allowed} allowed, {refused} refused");
}

#[test]
fn whatever_a_child_sees_its_parent_sees_however_labels_are_moved() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        for (parent, child) in random_pairs(&mut random) {
            for labels in [mailbox_labels(), random_labels(&mut random)] {
                assert_sees_no_more(&child, &parent, &labels, &format!("seed {seed}"));
            }
            let [own, above] = [child, parent].map(|grant| grant.policy.visibility());
            assert!(own.only_own_drafts >= above.only_own_drafts, "seed {seed}");
            assert!(own.only_default_sender >= above.only_default_sender, "seed {seed}");
        }
    }
}

/// After an update, this alone decides whether a child lives on.
#[test]
fn a_policy_that_lies_within_another_may_do_and_see_no_more() {
    let mut within = 0;
    for seed in 0..45 * SEEDS {
        let mut random = Rng::with_seed(seed);
        let [Ok(one), Ok(other)] = [(); 2].map(|()| try_grant(None, &random_options(&mut random)))
        else {
            continue;
        };
        if !one.policy.lies_within(&other.policy) {
            continue;
        }
        within += 1;
        assert!(one.policy.commands().is_subset(other.policy.commands()), "seed {seed}");
        assert_sees_no_more(&one, &other, &random_labels(&mut random), &format!("seed {seed}"));
        for plan in random_plans(&mut random) {
            let facts = random_facts(&mut random);
            let [by_one, by_other] = [&one, &other].map(|it| refusal_given(it, &plan, &facts));
            assert!(by_one.is_some() || by_other.is_none(), "seed {seed}: {plan:?}");
        }
    }
    assert!(within > 200, "{within}");
}

#[test]
fn a_requested_task_that_names_no_limit_keeps_within_its_asker() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let Ok(asker) = try_grant(None, &random_options(&mut random)) else { continue };
        let (_, mut args) = options("");
        asker.policy.bind_task(&mut args);
        let task = make(None, Some(asker.policy.role()), &args).unwrap();
        assert_sees_no_more(&task, &asker, &mailbox_labels(), &format!("seed {seed}"));
        for plan in random_plans(&mut random) {
            let facts = random_facts(&mut random);
            let [by_task, by_asker] = [&task, &asker].map(|it| refusal_given(it, &plan, &facts));
            assert!(by_task.is_some() || by_asker.is_none(), "seed {seed}: {plan:?}");
        }
    }
}

#[test]
fn every_example_sets_its_limit_and_survives_storage() {
    let stored = |grant: &Grant| serde_json::to_value(&grant.policy).unwrap();
    for examples in Policy::EXAMPLES {
        let mut grants = examples.iter().map(|example| owners(example));
        assert!(grants.any(|grant| stored(&grant) != stored(&owners(""))), "{examples:?}");
        for grant in examples.iter().map(|example| owners(example)) {
            let policy = serde_json::from_value(stored(&grant)).unwrap();
            assert_eq!(stored(&Grant { policy, ..grant.clone() }), stored(&grant));
        }
    }
}

#[test]
fn a_stored_policy_with_an_unknown_limit_or_version_or_without_a_limit_does_not_load() {
    let sound = serde_json::to_value(owners("").policy).unwrap();
    let loads = |change: fn(&mut serde_json::Value)| {
        let mut stored = sound.clone();
        change(&mut stored);
        serde_json::from_value::<Policy>(stored).is_ok()
    };
    assert!(loads(|_| ()));
    assert!(!loads(|stored| stored["from_a_later_release"] = true.into()));
    assert!(!loads(|stored| stored["version"] = 2.into()));
    assert!(!loads(|stored| drop(stored.as_object_mut().unwrap().remove("hide"))));
}

#[test]
fn every_effect_is_judged_and_every_plan_is_paid_for() {
    let (reader, mut kinds) = (owners("--role readonly"), HashSet::new());
    assert_eq!(reader.policy.role(), Role::Readonly);
    for seed in 0..SEEDS {
        for plan in random_plans(&mut Rng::with_seed(seed)) {
            assert_eq!(refusal(&owners(""), &plan), None, "{plan:?}");
            let changes_nothing = matches!(plan, Plan::Modify(ModifyPlan::Relabel(_)))
                && plan.messages_to_change() == 0;
            assert!(!cost(&plan).is_empty(), "{plan:?}");
            assert_eq!(
                cost(&plan).iter().any(|(_, amount)| *amount > 0),
                !changes_nothing,
                "{plan:?}"
            );
            for effect in plan.effects() {
                let verdict = reader.policy.judge_effect(effect, &facts());
                assert!(matches!(verdict, Err(Objection::Refused(LimitKind::Command, _))));
                kinds.insert(match effect {
                    Effect::Label(it) => format!("label {:?}", discriminant(&it)),
                    Effect::Messages(it, _) => format!("messages {it:?}"),
                    Effect::Draft(it) => format!("draft {:?}", discriminant(&it)),
                    Effect::Mail(it) => format!("mail {:?}", discriminant(&it)),
                });
            }
        }
    }
    assert_eq!(kinds.len(), 6 + 3 + 4 + 5, "{kinds:?}");
}

#[test]
fn a_missing_fact_never_allows_what_its_value_would_refuse() {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let Ok(grant) = try_grant(None, &random_options(&mut random)) else { continue };
        for plan in random_plans(&mut random) {
            let facts = random_facts(&mut random);
            let ignorant = Facts::new(facts.undoing, facts.label_uses.clone());
            if grant.policy.judge(&plan, &ignorant).is_ok() {
                assert_eq!(refusal_given(&grant, &plan, &facts), None, "seed {seed}: {plan:?}");
            }
        }
    }
}
