//! What one agent may do to another. Rights are never inherited, only handed on by name.

use gmail_roles_core::LimitKind;
use gmail_roles_core::grant::{FullName, LimitArgs};

use crate::limit::Excesses;

/// A kind of right. None implies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    /// To tell it something.
    Notify,
    /// To ask it a question.
    Consult,
    /// To give it a task.
    Delegate,
    /// To be given tasks by it.
    AcceptTasks,
}

impl Right {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Notify, Self::Consult, Self::Delegate, Self::AcceptTasks];

    /// The name of its option, as the ledger and JSON have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Notify => "may_notify",
            Self::Consult => "may_consult",
            Self::Delegate => "may_delegate",
            Self::AcceptTasks => "accept_tasks_from",
        }
    }

    /// Goes between "it" and the names.
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Notify => "may notify",
            Self::Consult => "may consult",
            Self::Delegate => "may give tasks to",
            Self::AcceptTasks => "takes tasks from",
        }
    }
}

/// A right toward one agent.
#[derive(Clone, Debug)]
pub struct HeldRight {
    /// Its kind.
    pub right: Right,
    /// The other agent.
    pub toward: FullName,
    /// The first grant that bore the name, once there is one.
    pub bound: Option<String>,
}

pub(crate) fn named(args: &LimitArgs) -> Vec<HeldRight> {
    let lists = [&args.may_notify, &args.may_consult, &args.may_delegate, &args.accept_tasks_from];
    let rights = Right::ALL.into_iter().zip(lists);
    rights
        .flat_map(|(right, names)| {
            names.iter().map(move |name| HeldRight { right, toward: name.clone(), bound: None })
        })
        .collect()
}

/// A giver hands on what it holds, and any right toward itself and its descendants. A right keeps
/// its binding, so it cannot be renewed toward a namesake.
pub(crate) fn hand_on(
    giver: &FullName,
    held: &[HeldRight],
    rights: &mut [HeldRight],
    excesses: &mut Excesses,
) {
    for wanted in rights.iter_mut().filter(|wanted| !giver.covers(&wanted.toward)) {
        match held.iter().find(|held| held.right == wanted.right && held.toward == wanted.toward) {
            Some(held) => wanted.bound.clone_from(&held.bound),
            None => excesses.wider(
                LimitKind::Right,
                format!("it lacks --{} {}", wanted.right.name().replace('_', "-"), wanted.toward),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{child, classes, owners};

    #[test]
    fn without_a_right_a_giver_reaches_only_its_own_tree() {
        let giver = owners("--depth 1");
        assert_eq!(classes(&giver, "--may-notify stranger"), ["D1"]);
        child(&giver, "--may-notify top --may-consult top/other");
    }
}
