//! Learning which messages exist and which labels they have, at the lowest price: a page of 500
//! ids costs a quarter of one get.

use std::collections::{HashMap, HashSet};

use futures_util::{TryStreamExt, try_join};
use gmail_roles_core::plan::Target;
use gmail_roles_core::{LabelId, MessageId, Result, Route};
use gmail_roles_google::rest::price;

use crate::{Depth, MessageRef, Search, Sweep, View, side_by_side};

/// Gets take one round trip and may be cached, so they win unless lists save this much.
const WORTHWHILE_SAVING: usize = 60;

/// Which of the wanted messages a search holds, as far as it was read.
struct Sighting {
    found: HashMap<String, MessageRef>,
    complete: bool,
}

impl Sighting {
    /// `None` when the search was not read far enough to tell.
    fn holds(&self, key: &str) -> Option<bool> {
        let found = self.found.contains_key(key);
        (found || self.complete).then_some(found)
    }
}

/// Gmail ignores letter case and leading zeros in an id.
fn key(id: &MessageId) -> String {
    id.as_str().trim_start_matches('0').to_ascii_lowercase()
}

async fn look(
    view: &dyn View,
    search: Search,
    at_most: Option<usize>,
    wanted: &HashSet<String>,
) -> Result<Sighting> {
    let (mut sweep, mut found) = (Sweep::new(search), HashMap::new());
    at_most.into_iter().for_each(|matches| sweep.expect(matches));
    // Stops once the pages have cost what gets for the rest would.
    while sweep.spent() < price::with_waits(wanted.len() - found.len(), price::MESSAGE) {
        let Some(page) = sweep.next_round(view).await? else { break };
        found.extend(
            page.into_iter().map(|it| (key(&it.id), it)).filter(|(key, _)| wanted.contains(key)),
        );
    }
    Ok(Sighting { found, complete: sweep.is_complete() })
}

/// Returns those of `ids` that exist, each with those of `labels` that it has. `within` is a search
/// that is known to match them all; it makes the lists shorter.
pub async fn probe(
    view: &dyn View,
    ids: &[MessageId],
    labels: &[LabelId],
    within: Option<(&Search, &[MessageRef])>,
) -> Result<HashMap<MessageId, Target>> {
    let mut targets = HashMap::new();
    let list_price = (labels.len() + 1) * price::ID_PAGE as usize;
    let mut unsure: Vec<&MessageId> = ids.iter().collect();
    // A search of the MCP server costs ten gets, and what it found needs none.
    if view.route() == Route::Rest
        && ids.len() * price::MESSAGE as usize > list_price + WORTHWHILE_SAVING
    {
        unsure = by_lists(view, ids, labels, within, &mut targets).await?;
    }
    let gets = unsure.into_iter().map(async |id| Ok((id, view.message(id, Depth::Labels).await?)));
    let fetched: Result<Vec<_>> = side_by_side(gets).try_collect().await;
    for (id, message) in fetched? {
        if let Some(message) = message {
            let held = labels.iter().filter(|label| message.has(label)).cloned().collect();
            targets
                .insert(id.clone(), Target { id: message.id, thread_id: message.thread_id, held });
        }
    }
    Ok(targets)
}

/// Returns the ids that the lists left open.
async fn by_lists<'a>(
    view: &dyn View,
    ids: &'a [MessageId],
    labels: &[LabelId],
    within: Option<(&Search, &[MessageRef])>,
    targets: &mut HashMap<MessageId, Target>,
) -> Result<Vec<&'a MessageId>> {
    let wanted: HashSet<_> = ids.iter().map(key).collect();
    let scope = within.map_or_else(Search::everything, |(search, _)| search.clone());
    let existence = async {
        let Some((_, matches)) = within else {
            return look(view, Search::everything(), None, &wanted).await;
        };
        Ok(Sighting {
            found: matches.iter().map(|it| (key(&it.id), it.clone())).collect(),
            complete: true,
        })
    };
    let by_label = labels.iter().map(async |label| {
        if scope.labels.contains(label) && within.is_some() {
            return Ok(None);
        }
        look(view, scope.and_label(label), within.map(|(_, matches)| matches.len()), &wanted)
            .await
            .map(Some)
    });
    let (existing, by_label): (_, Vec<_>) =
        try_join!(existence, side_by_side(by_label).try_collect())?;

    let mut unsure = Vec::new();
    for id in ids {
        let key = key(id);
        let holds =
            |sighting: &Option<Sighting>| sighting.as_ref().map_or(Some(true), |it| it.holds(&key));
        let verdicts: Option<Vec<bool>> = by_label.iter().map(holds).collect();
        match (existing.found.get(&key), verdicts) {
            (Some(found), Some(verdicts)) => {
                let held = labels
                    .iter()
                    .zip(verdicts)
                    .filter(|(_, held)| *held)
                    .map(|(label, _)| label.clone());
                let target = Target {
                    id: found.id.clone(),
                    thread_id: found.thread_id.clone(),
                    held: held.collect(),
                };
                targets.insert(id.clone(), target);
            }
            (None, _) if existing.complete => {}
            _ => unsure.push(id),
        }
    }
    Ok(unsure)
}
