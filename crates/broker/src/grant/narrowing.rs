//! The one place that decides what a new grant holds. A child only narrows.

use std::collections::BTreeSet;

use gmail_roles_core::grant::{Amount, Cap, FullName, LabelPattern, LimitArgs, MAX_DEPTH};
use gmail_roles_core::{Failure, Label, Limit, Period, Result, Role, Word, whole_seconds};
use jiff::Timestamp;
use serde_json::json;

use super::budget::Budget;
use super::{Budgets, Grant, HeldRight, Limits, Right, needs};

#[derive(Clone, Debug)]
pub(crate) struct Terms {
    pub(crate) limits: Limits,
    pub(crate) budgets: Budgets,
    pub(crate) expires_at: Timestamp,
}

/// What was asked for, with its labels looked up.
pub(crate) struct Asked<'a> {
    pub(crate) role: Role,
    pub(crate) args: &'a LimitArgs,
    pub(crate) show: Vec<Label>,
    pub(crate) hide: Vec<Label>,
    pub(crate) write: Vec<LabelPattern>,
}

/// One way in which a child would exceed its parent. The classes are the verifier's.
struct Excess {
    class: &'static str,
    limit: Limit,
    what: String,
}

#[derive(Default)]
struct Excesses(Vec<Excess>);

impl Excesses {
    fn add(&mut self, class: &'static str, limit: Limit, what: String) {
        self.0.push(Excess { class, limit, what });
    }
}

/// `parent` comes with its rights; without one the owner grants.
pub(crate) fn narrow(
    parent: Option<(&Grant, &[HeldRight])>,
    asked: Asked<'_>,
    now: Timestamp,
) -> Result<(Terms, Vec<HeldRight>)> {
    let args = asked.args;
    let mut limits = as_asked(asked)?;
    let lasts = args.expires.iter().min().copied();
    let end = |period: Period| now.checked_add(period.duration()).unwrap_or(now);
    let mut rights = named_rights(args);
    let Some((parent, held)) = parent else {
        let budgets = budgets(args, |cap| match cap {
            Cap::Modify => Amount::Limited(500),
            Cap::Delete => Amount::Limited(50),
            Cap::Send => Amount::Limited(10),
            Cap::Read | Cap::Recipients => Amount::Unlimited,
        });
        return Ok((
            Terms { limits, budgets, expires_at: end(lasts.unwrap_or(Period::DAY)) },
            rights,
        ));
    };

    let mut excesses = Excesses::default();
    check_depth(parent.limits(), &limits, &mut excesses);
    inherit(parent.limits(), &mut limits, args.commands.is_empty(), &mut excesses);
    let budgets = budgets(args, |cap| share(cap, &limits.commands, &parent.terms.budgets));
    check_budgets(&parent.terms.budgets, &budgets, &mut excesses);
    pass_on_rights(&parent.name, held, &mut rights, &mut excesses);
    let expires_at = lasts.map_or(parent.terms.expires_at, end);
    if expires_at > parent.terms.expires_at {
        let what = format!(
            "it would outlive yours, which ends at {}",
            whole_seconds(parent.terms.expires_at)
        );
        excesses.add("D4", Limit::Expired, what);
    }
    match excesses.0.first() {
        None => Ok((Terms { limits, budgets, expires_at }, rights)),
        Some(first) => {
            let reasons: Vec<_> = excesses.0.iter().map(|excess| excess.what.as_str()).collect();
            let classes: BTreeSet<_> = excesses.0.iter().map(|excess| excess.class).collect();
            let findings: Vec<_> =
                classes.into_iter().map(|class| json!({"class": class})).collect();
            let sentence = format!(
                "can only hand on less than it holds, but {}. Ask for less.",
                reasons.join("; ")
            );
            Err(parent.refusal(first.limit, &sentence).with("findings", findings))
        }
    }
}

fn as_asked(Asked { role, args, show, hide, write }: Asked<'_>) -> Result<Limits> {
    let in_role = |word: &Word| word.action().is_some_and(|action| role.permits(action));
    if let Some(word) = args.commands.iter().find(|word| !in_role(word)) {
        return Err(Failure::usage(format!(
            "`{word}` is no mail command of the role {role}. Leave it out of --commands, or name another role."
        )));
    }
    let commands = match &args.commands[..] {
        [] => Word::ALL
            .iter()
            .copied()
            .filter(|word| in_role(word) && !word.deletes_for_good())
            .collect(),
        named => named.iter().copied().collect(),
    };
    Ok(Limits {
        role,
        commands,
        show,
        hide,
        write_from_owner: !write.is_empty(),
        write,
        recipients: args.recipient.clone(),
        reply_only: args.reply_only,
        all_drafts: args.all_drafts,
        owner_approves: args.approver.is_some(),
        depth: args.depth.iter().min().map_or(0, |depth| MAX_DEPTH.min(*depth)),
    })
}

fn check_depth(parent: &Limits, child: &Limits, excesses: &mut Excesses) {
    if parent.depth == 0 {
        excesses.add("D3", Limit::Right, "it has no depth left to grant onward".to_owned());
    } else if child.depth >= parent.depth {
        excesses.add(
            "D2",
            Limit::Right,
            format!("the child's depth can be {} at most", parent.depth - 1),
        );
    }
}

fn inherit(parent: &Limits, child: &mut Limits, commands_unnamed: bool, excesses: &mut Excesses) {
    if child.role > parent.role {
        excesses.add(
            "D1",
            Limit::Command,
            format!("the role {} is wider than {}", child.role, parent.role),
        );
    }
    if commands_unnamed {
        child.commands.retain(|word| parent.commands.contains(word));
    }
    for word in &child.commands {
        if word.deletes_for_good() {
            excesses.add("D1", Limit::Command, format!("only the owner can grant `{word}`"));
        } else if !parent.commands.contains(word) {
            excesses.add("D1", Limit::Command, format!("it lacks `{word}`"));
        }
    }
    for label in within(&parent.show, &mut child.show, |held, label| held.id == label.id) {
        excesses.add("D1", Limit::Label, format!("it is not shown the label '{}'", label.name));
    }
    for pattern in
        within(&parent.write, &mut child.write, |held, pattern| held.covers(pattern.as_str()))
    {
        excesses.add("D1", Limit::Label, format!("it may not write the label '{pattern}'"));
    }
    for pattern in within(&parent.recipients, &mut child.recipients, |held, pattern| {
        held.covers(pattern.as_str())
    }) {
        excesses.add("D1", Limit::Recipient, format!("it may not write to {pattern}"));
    }
    if child.all_drafts && !parent.all_drafts {
        excesses.add("D1", Limit::Command, "it lacks --all-drafts".to_owned());
    }
    child.hide.retain(|label| !parent.hide.iter().any(|hidden| hidden.id == label.id));
    child.hide.extend(parent.hide.iter().cloned());
    child.write_from_owner = parent.write_from_owner;
    child.all_drafts = parent.all_drafts;
    child.reply_only |= parent.reply_only;
    child.owner_approves |= parent.owner_approves;
}

/// An unnamed list is the parent's. Returns the entries of a named one that the parent lacks.
fn within<T: Clone>(parent: &[T], child: &mut Vec<T>, covers: impl Fn(&T, &T) -> bool) -> Vec<T> {
    if child.is_empty() {
        *child = parent.to_vec();
    }
    let uncovered =
        |entry: &&T| !parent.is_empty() && !parent.iter().any(|held| covers(held, entry));
    child.iter().filter(uncovered).cloned().collect()
}

fn budgets(args: &LimitArgs, unnamed: impl Fn(Cap) -> Amount) -> Budgets {
    let amount = |cap| {
        args.cap
            .iter()
            .filter(|arg| arg.0 == cap)
            .map(|arg| arg.1)
            .min()
            .unwrap_or_else(|| unnamed(cap))
    };
    Budgets(Cap::ALL.into_iter().map(|cap| (cap, Budget::new(amount(cap)))).collect())
}

fn share(cap: Cap, commands: &BTreeSet<Word>, parent: &Budgets) -> Amount {
    let can_spend =
        commands.iter().filter_map(|word| needs(*word)).any(|needs| needs.caps.contains(&cap));
    match parent.of(cap).left() {
        _ if !can_spend => Amount::Limited(0),
        Amount::Limited(left) => Amount::Limited(left / 2),
        Amount::Unlimited => Amount::Unlimited,
    }
}

fn check_budgets(parent: &Budgets, child: &Budgets, excesses: &mut Excesses) {
    for cap in Cap::ALL {
        let (held, wanted) = (parent.of(cap), child.of(cap).granted);
        if wanted > held.left() {
            let class = if wanted > held.granted { "D6" } else { "D5" };
            excesses.add(
                class,
                Limit::Cap,
                format!(
                    "{}={wanted} is more than the {} that it has left",
                    cap.name(),
                    held.left()
                ),
            );
        }
    }
}

fn named_rights(args: &LimitArgs) -> Vec<HeldRight> {
    let lists = [&args.may_notify, &args.may_consult, &args.may_delegate, &args.accept_tasks_from];
    let rights = Right::ALL.into_iter().zip(lists);
    rights
        .flat_map(|(right, names)| {
            names.iter().map(move |name| HeldRight { right, toward: name.clone(), bound: None })
        })
        .collect()
}

/// A right that is passed on keeps its binding, so it cannot be renewed toward a namesake.
fn pass_on_rights(
    giver: &FullName,
    held: &[HeldRight],
    rights: &mut [HeldRight],
    excesses: &mut Excesses,
) {
    for wanted in rights.iter_mut().filter(|wanted| !giver.covers(&wanted.toward)) {
        match held.iter().find(|held| held.right == wanted.right && held.toward == wanted.toward) {
            Some(held) => wanted.bound.clone_from(&held.bound),
            None => excesses.add(
                "D1",
                Limit::Right,
                format!("it lacks --{} {}", wanted.right.name().replace('_', "-"), wanted.toward),
            ),
        }
    }
}
