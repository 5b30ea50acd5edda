//! The steps by which operations changed one message's labels, and the way back through them.

use std::collections::{BTreeMap, BTreeSet};

use gmail_roles_core::LabelId;
use gmail_roles_core::result::{ChangeStatus, SkipReason};
use gmail_roles_storage::journal::{Entry, LabelChange, Op};

pub(super) type LabelSet = BTreeSet<LabelId>;

/// What the journal says that one operation did to the message.
pub(super) struct Recorded<'a> {
    pub(super) entry: &'a Entry,
    pub(super) change: LabelChange,
}

impl Recorded<'_> {
    pub(super) fn is_undone(&self) -> bool {
        self.change.status == ChangeStatus::Undone
    }

    /// Whether it changed something, or may have, that is still to be taken back.
    pub(super) fn is_open(&self) -> bool {
        !self.is_undone() && !self.change.is_empty()
    }
}

/// Each label that a change adds, with true, and each that it removes.
pub(super) fn moves<'a>(
    added: &'a [LabelId],
    removed: &'a [LabelId],
) -> impl Iterator<Item = (&'a LabelId, bool)> {
    added.iter().map(|label| (label, true)).chain(removed.iter().map(|label| (label, false)))
}

pub(super) fn set(labels: &mut LabelSet, label: &LabelId, is_held: bool) {
    match is_held {
        true => labels.insert(label.clone()),
        false => labels.remove(label),
    };
}

/// A change that is taken back whole or not at all.
#[derive(Debug, Default)]
pub(super) struct Step {
    /// Several, if they raced.
    pub(super) ops: BTreeSet<Op>,
    /// For each label that it touched, whether the message had it before.
    pub(super) found: BTreeMap<LabelId, bool>,
    /// The same afterwards, where that is known.
    pub(super) left: BTreeMap<LabelId, bool>,
    /// All labels afterwards, where they are known. Only those that it did not touch count.
    pub(super) after: Option<LabelSet>,
    /// False if it may never have reached Gmail.
    pub(super) is_sure: bool,
    /// Whether it may have landed after later steps, or not at all.
    pub(super) may_be_missing: bool,
    /// What earlier calls, or an undo that stopped midway, may have done to a label after it.
    pub(super) late: BTreeSet<(LabelId, bool)>,
    /// A point in history that is no later than it.
    pub(super) at: u64,
}

impl Step {
    fn left_it_so(&self, state: &LabelSet, exists: impl Fn(&LabelId) -> bool) -> bool {
        // Opening a mail is no change, and Gmail may leave SENT out while a message is in Trash.
        let matters = |label: &LabelId| {
            let is_held = state.contains(label);
            let was_opened = *label == LabelId::unread() && !is_held;
            let came_late = self.late.contains(&(label.clone(), is_held));
            exists(label) && !was_opened && !came_late && *label != LabelId::sent()
        };
        let holds = |wanted: &BTreeMap<LabelId, bool>| {
            !wanted.iter().any(|(label, held)| state.contains(label) != *held && matters(label))
        };
        let others = self.after.iter().flat_map(|after| after.symmetric_difference(state));
        (holds(&self.left) || self.may_be_missing && holds(&self.found))
            && !others.filter(|label| !self.found.contains_key(label)).any(matters)
    }
}

/// The labels that a message goes back to.
#[derive(Clone, Debug)]
pub(super) struct Earlier {
    pub(super) labels: LabelSet,
    pub(super) ops: BTreeSet<Op>,
    /// A point in history that is no later than the first of them.
    pub(super) since: u64,
}

/// Takes back, newest first, each step that left the labels as they then stand; with `force`, each.
/// Gives the earliest state that can be reached without trashing, or `None` if nothing happened.
pub(super) fn walk_back(
    now: &LabelSet,
    steps: &[Step],
    exists: impl Fn(&LabelId) -> bool,
    force: bool,
) -> Option<Result<Earlier, SkipReason>> {
    let mut state = Earlier { labels: now.clone(), ops: BTreeSet::new(), since: u64::MAX };
    let mut best = Err(SkipReason::ChangedSince);
    // Whoever changed a label after a step that stays has the last word on it.
    let mut settled = BTreeSet::new();
    for step in steps.iter().rev() {
        let is_free = !step.found.keys().any(|label| settled.contains(label));
        if !(force || is_free && step.left_it_so(&state.labels, &exists)) {
            settled.extend(step.found.keys());
            continue;
        }
        for (label, was_held) in step.found.iter().filter(|(label, _)| exists(label)) {
            set(&mut state.labels, label, *was_held);
        }
        state.ops.extend(&step.ops);
        state.since = state.since.min(step.at);
        if !state.labels.difference(now).any(LabelId::is_bin) {
            best = Ok(state.clone());
        } else if best.is_err() {
            best = Err(SkipReason::WouldTrash);
        }
    }
    let changes_labels = best.as_ref().is_ok_and(|earlier| earlier.labels != *now);
    (changes_labels || steps.iter().any(|step| step.is_sure)).then_some(best)
}
