//! Working out which label changes to reverse.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gmail_roles_core::plan::{Relabel, Selection, Target};
use gmail_roles_core::result::{ChangeStatus, SkipReason};
use gmail_roles_core::{Label, LabelId, MessageId, Result, Route};
use gmail_roles_mailbox::{History, Labels, View, history_within, probe};
use gmail_roles_storage::journal::{Entry, Journal, LabelChange, Op};

use super::steps::{LabelSet, Recorded, Step, moves, set, walk_back};
use super::{COMMAND, by_history, by_journal};
use crate::Session;
use crate::bulk::former_places;

/// One page of history costs a tenth of one look at a message, but pages come one after another.
const MESSAGES_FOR_A_PAGE: usize = 20;
const PAGES_AT_LEAST: usize = 4;

/// For each message its changes, oldest first.
pub(super) type Changes<'a> = BTreeMap<MessageId, Vec<Recorded<'a>>>;

#[derive(Default)]
pub(super) struct Reversal {
    /// One for each distinct change of labels.
    pub(super) plans: Vec<Relabel>,
    /// For each message, the operations that its plan takes back.
    pub(super) reverses: HashMap<MessageId, BTreeSet<Op>>,
    /// For each message, a point in history from before the first of them.
    pub(super) since: HashMap<MessageId, u64>,
    /// Messages whose changes cancel out, so that they need no call.
    pub(super) already_back: Vec<MessageId>,
    pub(super) skipped: Vec<(MessageId, SkipReason)>,
}

/// Leaves out the messages that have nothing to take back.
pub(super) fn changes<'a>(entries: &'a [Entry], journal: &Journal) -> Result<Changes<'a>> {
    let mut changes = Changes::new();
    for entry in entries {
        for change in journal.changes(entry.op)? {
            if change.status != ChangeStatus::NotDone {
                changes.entry(change.id.clone()).or_default().push(Recorded { entry, change });
            }
        }
    }
    changes.retain(|_, recorded| recorded.iter().any(Recorded::is_open));
    changes.values_mut().for_each(|it| it.sort_by_key(|it| (it.change.at, it.entry.op)));
    Ok(changes)
}

/// A message that is not in `view` counts as gone.
pub(super) async fn reversal(
    changes: &Changes<'_>,
    force: bool,
    journal: &Journal,
    session: &Session<'_>,
    view: &dyn View,
) -> Result<Reversal> {
    let mut reversal = Reversal::default();
    if changes.is_empty() {
        return Ok(reversal);
    }
    let cursor = view.profile().await?.history_id;
    let labels = session.mailbox.labels().await?;
    let known: LabelSet = labels.0.iter().map(|label| label.id.clone()).collect();
    let forced = if force { forceable(changes, session).await? } else { HashSet::new() };
    let mut groups: BTreeMap<(LabelSet, LabelSet), Vec<Target>> = BTreeMap::new();
    for (id, found) in pasts(changes, cursor, &known, journal, session, view).await? {
        let Some((target, steps)) = found else {
            reversal.skipped.push((id, SkipReason::Gone));
            continue;
        };
        let now: LabelSet = target.held.iter().cloned().collect();
        match walk_back(&now, &steps, |label| known.contains(label), forced.contains(&id)) {
            None => {}
            Some(Err(why)) => reversal.skipped.push((id, why)),
            Some(Ok(earlier)) => {
                reversal.since.insert(id.clone(), earlier.since);
                reversal.reverses.insert(id.clone(), earlier.ops);
                match difference(&now, &earlier.labels) {
                    (add, remove) if add.is_empty() && remove.is_empty() => {
                        reversal.already_back.push(id)
                    }
                    delta => groups.entry(delta).or_default().push(target),
                }
            }
        }
    }
    for ((add, remove), targets) in groups {
        let selection = Selection { targets, missing: Vec::new(), cursor };
        let (add, remove) = (named(&add, &labels), named(&remove, &labels));
        reversal.plans.push(Relabel { selection, add, remove, displaced: Vec::new() });
    }
    Ok(reversal)
}

/// A holder forces nothing on mail that it does not see: another may have taken it out of its view.
async fn forceable(changes: &Changes<'_>, session: &Session<'_>) -> Result<HashSet<MessageId>> {
    let ids: Vec<_> = changes.keys().cloned().collect();
    match session.grant_view() {
        Some(view) => Ok(probe(view, &ids, &[], None).await?.into_keys().collect()),
        None => Ok(ids.into_iter().collect()),
    }
}

/// What to add and what to remove. Mail that is forced back to the inbox leaves Trash or Spam, and
/// the checks and the journal must know that.
fn difference(now: &LabelSet, wanted: &LabelSet) -> (LabelSet, LabelSet) {
    let (add, mut remove) = (wanted - now, now - wanted);
    let added: Vec<_> = add.iter().cloned().collect();
    remove.extend(former_places(&added).filter(|place| now.contains(place)));
    (add, remove)
}

fn named(ids: &LabelSet, labels: &Labels) -> Vec<Label> {
    ids.iter().filter_map(|id| labels.by_id(id)).cloned().collect()
}

/// Each message as it is now with the steps that led there, or `None` if it is gone.
async fn pasts(
    changes: &Changes<'_>,
    cursor: u64,
    known: &LabelSet,
    journal: &Journal,
    session: &Session<'_>,
    view: &dyn View,
) -> Result<BTreeMap<MessageId, Option<(Target, Vec<Step>)>>> {
    let mut pasts = BTreeMap::new();
    if let Some((since, history)) = history(changes, cursor, &*session.mailbox).await? {
        let is_doubtful = changes.values().flatten().any(|it| it.change.after.is_none());
        let confirmed = if is_doubtful { journal.witnessed_since(since, None)? } else { vec![] };
        let taken = by_history::accounted_for(&confirmed, &history);
        for (id, recorded) in changes {
            let is_covered = start(recorded, cursor).is_some_and(|start| start >= since);
            // History may lag, so a message of which it tells nothing is looked at.
            let events = history.of(id);
            let Some(last) = events.last().filter(|_| is_covered) else { continue };
            let held = by_history::labels_now(events).intersection(known).cloned().collect();
            let target = Target { id: id.clone(), thread_id: last.thread_id.clone(), held };
            let past = (target, by_history::steps(recorded, events, &taken));
            pasts.insert(id.clone(), (!history.was_deleted(id)).then_some(past));
        }
    }
    if session.grant_view().is_some_and(|view| view.visibility().hides_anything()) {
        let seen = probe(view, &pasts.keys().cloned().collect::<Vec<_>>(), &[], None).await?;
        pasts.iter_mut().filter(|(id, _)| !seen.contains_key(id)).for_each(|(_, it)| *it = None);
    }
    let rest: Vec<_> = changes.keys().filter(|id| !pasts.contains_key(id)).cloned().collect();
    let mut current = probe(view, &rest, &known.iter().cloned().collect::<Vec<_>>(), None).await?;
    let half_undone = half_undone(changes, journal, view)?;
    for id in rest {
        let recorded = &changes[&id];
        let target = current.remove(&id).or_else(|| still_in_spam(&id, recorded, view));
        let mut steps = by_journal::steps(recorded.iter());
        if let Some(undo) = half_undone.get(&id) {
            let bins =
                || undo.removed.iter().filter(|it| it.is_bin()).map(|it| (it.clone(), false));
            steps.iter_mut().filter(|step| step.at < undo.at).for_each(|it| it.late.extend(bins()));
        }
        pasts.insert(id, target.map(|target| (target, steps)));
    }
    Ok(pasts)
}

/// On the MCP route it takes one call to leave Trash or Spam, and another to get the labels back.
/// Gives each message's last change by an undo that may have stopped between the two.
fn half_undone(
    changes: &Changes<'_>,
    journal: &Journal,
    view: &dyn View,
) -> Result<HashMap<MessageId, LabelChange>> {
    let since = changes.values().flatten().map(|it| it.entry.time).min();
    let Some(since) = since.filter(|_| view.route() == Route::Mcp) else {
        return Ok(HashMap::new());
    };
    let mut unfinished = journal.unfinished_changes(COMMAND, since)?;
    unfinished.retain(|change| change.removed.iter().any(LabelId::is_bin));
    unfinished.sort_by_key(|change| change.at);
    Ok(unfinished.into_iter().map(|change| (change.id.clone(), change)).collect())
}

/// The point from which history must be read for a message. `None` if one of its changes was made on
/// the MCP route, where the clock stands in for history.
fn start(recorded: &[Recorded<'_>], cursor: u64) -> Option<u64> {
    let standing = || recorded.iter().filter(|it| !it.is_undone());
    standing().map(by_history::start).min().filter(|_| standing().all(|it| it.change.at <= cursor))
}

/// History from where it is needed, or else from the first change if that is cheaper than a look at
/// each message.
async fn history(
    changes: &Changes<'_>,
    cursor: u64,
    mailbox: &dyn View,
) -> Result<Option<(u64, History)>> {
    let doubtful = changes.values().filter(|it| by_journal::is_in_doubt(it));
    let needed = doubtful.filter_map(|it| start(it, cursor)).min();
    let useful = changes.values().filter_map(|it| start(it, cursor)).min();
    let worthwhile = PAGES_AT_LEAST + changes.len() / MESSAGES_FOR_A_PAGE;
    let tries = [(useful.filter(|_| useful != needed), worthwhile), (needed, usize::MAX)];
    for (since, pages) in tries {
        if let Some(since) = since
            && let Some(history) = history_within(mailbox, since, pages).await?
        {
            return Ok(Some((since, history)));
        }
    }
    Ok(None)
}

/// The MCP server withholds spam, so a message that we moved there and that it withholds is there.
/// Its other labels cannot be read, and are taken to be as our changes left them.
fn still_in_spam(id: &MessageId, recorded: &[Recorded<'_>], view: &dyn View) -> Option<Target> {
    let changes = || recorded.iter().filter(|it| it.is_open()).map(|it| &it.change);
    let is_there = changes().next_back()?.added.contains(&LabelId::spam()) && view.is_withheld(id);
    let mut held = LabelSet::new();
    for change in changes() {
        match &change.after {
            Some(after) => held = after.iter().cloned().collect(),
            None => moves(&change.added, &change.removed)
                .for_each(|(label, is_added)| set(&mut held, label, is_added)),
        }
    }
    is_there.then(|| Target {
        id: id.clone(),
        thread_id: id.as_thread(),
        held: held.into_iter().collect(),
    })
}
