//! `changes`.

use std::time::{Duration, Instant};

use gmail_roles_core::command::ChangesArgs;
use gmail_roles_core::result::{Change, Cursor, Item, Outcome, ReadResult, ReadSummary};
use gmail_roles_core::{Failure, Label, Reason, Result};
use gmail_roles_engine::Output;
use gmail_roles_mailbox::{Event, View, resolve_labels};

/// Each look costs 2 units, so waiting takes a fiftieth of the quota.
const POLL: Duration = Duration::from_secs(1);
/// A result ends with the page of history that passes this.
const ENOUGH_CHANGES: usize = 1_000;

pub(crate) async fn changes(
    args: &ChangesArgs,
    view: &dyn View,
    output: &Output<'_>,
) -> Result<Outcome<ReadResult>> {
    let deadline = Instant::now() + args.wait.unwrap_or_default().duration();
    let mut cursor = match &args.since {
        // It is from the MCP route, which the account has left.
        Some(text) if text.starts_with("a1.") => return Err(expired(view).await?),
        Some(text) => text.trim().parse().map_err(|_| {
            Failure::usage(
                "--since takes the cursor of an earlier `changes`. Leave it out to start now.",
            )
        })?,
        None => view.profile().await?.history_id,
    };
    let required = resolve_labels(view, &args.label).await?;
    loop {
        let (mut events, more) =
            since(&mut cursor, view, |event| is_wanted(event, args, &required)).await?;
        let left = deadline.saturating_duration_since(Instant::now());
        if !events.is_empty() || left.is_zero() {
            if !events.is_empty() {
                let labels = view.label_names().await?;
                let changes = events.drain(..).map(|event| {
                    let labels = labels.of(&event.labels_after(&[]));
                    Item::Change(Change {
                        id: event.id,
                        thread_id: event.thread_id,
                        kind: event.kind,
                        labels,
                    })
                });
                output.items(changes).await?;
            }
            return Ok(ReadSummary::Cursor(Cursor { cursor: cursor.to_string(), more }).into());
        }
        tokio::time::sleep(left.min(POLL)).await;
        view.refresh();
    }
}

fn is_wanted(event: &Event, args: &ChangesArgs, required: &[Label]) -> bool {
    let after = event.labels_after(&[]);
    (args.kinds.is_empty() || args.kinds.contains(&event.kind))
        && required
            .iter()
            .all(|label| after.contains(&label.id) || event.removed.contains(&label.id))
}

/// Moves the cursor past the events that it returns, and says whether more wait behind it.
async fn since(
    cursor: &mut u64,
    view: &dyn View,
    wanted: impl Fn(&Event) -> bool,
) -> Result<(Vec<Event>, bool)> {
    let (mut events, mut token) = (Vec::new(), None);
    loop {
        let Some(page) = view.history(*cursor, token.as_deref(), &wanted).await? else {
            return Err(expired(view).await?);
        };
        events.extend(page.events);
        token = page.next;
        let end = match (&token, page.last_record) {
            (None, _) => page.latest,
            (Some(_), Some(record)) if events.len() >= ENOUGH_CHANGES => record,
            (Some(_), _) => continue,
        };
        *cursor = end;
        return Ok((events, token.is_some()));
    }
}

async fn expired(view: &dyn View) -> Result<Failure> {
    view.refresh();
    let message = "Gmail no longer has the changes since that cursor. Catch up with `list --after DATE`, \
                   then go on from the fresh `cursor` given here.";
    let fresh = view.profile().await?.history_id.to_string();
    Ok(Failure::new(Reason::CursorExpired, message).with("cursor", fresh))
}
