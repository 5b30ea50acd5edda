//! `list`, `count` and `drafts`.

use std::collections::HashSet;

use futures_util::{StreamExt, join, try_join};
use gmail_roles_core::command::{ListArgs, Query};
use gmail_roles_core::result::{
    Count, DraftListing, IdRow, Item, ListRow, Listing, Match, Outcome, ReadResult, ReadSummary,
    Row, ThreadFacts,
};
use gmail_roles_core::{Address, Failure, LabelId, Reason, Result, Route};
use gmail_roles_engine::Output;
use gmail_roles_google::rest::price;
use gmail_roles_mailbox::{
    Depth, IdPage, LabelNames, Message, MessageRef, PAGE_SIZE, Room, Search, View, row, search,
    side_by_side,
};

use crate::gaps::Gaps;

const ROWS_AT_ONCE: usize = 100;
const MAX_ROWS_OF_ALL: usize = 1_000;

pub(crate) async fn list(
    args: &ListArgs,
    view: &dyn View,
    output: &Output<'_>,
) -> Result<Outcome<ReadResult>> {
    let search = async {
        let search = search(view, args.search.query.as_deref(), &args.search.filters).await;
        search.map(|search| Search { threads: args.threads, ..search })
    };
    if args.ids_only {
        let search = search.await?;
        let last = stream_ids(args, &search, view, output).await?;
        return Ok(with_match(
            ReadSummary::Listing(Listing { next_page: last.next }).into(),
            &search,
        ));
    }
    let page = async {
        let search = search.await?;
        Ok((find(args, &search, view).await?, search))
    };
    let ((), found) = join!(view.warm_up(), async { try_join!(page, view.label_names()) });
    let ((page, search), labels) = found?;
    let rows = page.ids.iter().map(async |found| {
        if args.threads {
            let thread = view.thread(&found.thread_id, Depth::Headers).await?;
            return Ok(thread.and_then(|messages| thread_row(messages, &search, &labels)));
        }
        let message = view.message(&found.id, Depth::Headers).await?;
        Ok(message.map(|message| ListRow { row: row(&message, &labels), thread: None }))
    });
    let ids: Vec<_> = page.ids.iter().collect();
    let gaps = emit_rows(&ids, rows, output).await?;
    Ok(with_match(gaps.close(ReadSummary::Listing(Listing { next_page: page.next }))?, &search))
}

/// Says so where threads stand in for the messages that were asked for.
pub(crate) fn with_match(outcome: Outcome<ReadResult>, search: &Search) -> Outcome<ReadResult> {
    let matched_by = (search.by_thread && !search.threads).then_some(Match::Thread);
    outcome.map(|result| ReadResult { matched_by, ..result })
}

async fn emit_rows(
    ids: &[&MessageRef],
    rows: impl Iterator<Item = impl Future<Output = Result<Option<ListRow>>>>,
    output: &Output<'_>,
) -> Result<Gaps> {
    output.reserve(ids.len())?;
    let (mut gaps, mut done) = (Gaps::default(), 0);
    let mut arrivals = side_by_side(rows).ready_chunks(ROWS_AT_ONCE);
    while let Some(arrived) = arrivals.next().await {
        let ids_of_them = &ids[done..];
        done += arrived.len();
        let rows =
            ids_of_them.iter().zip(arrived).filter_map(|(found, row)| gaps.listed(&found.id, row));
        output.items(rows.map(|row| Item::Row(Box::new(row)))).await?;
        output.progress(done, ids.len());
    }
    Ok(gaps)
}

async fn find(args: &ListArgs, search: &Search, view: &dyn View) -> Result<IdPage> {
    let max = if args.all { MAX_ROWS_OF_ALL + 1 } else { args.max.get() };
    let page = view.page(search, args.page.as_deref(), max).await?;
    if args.all && page.ids.len() > MAX_ROWS_OF_ALL {
        // Counting them would cost as much as listing them.
        if view.route() == Route::Mcp {
            let message = format!(
                "More than {MAX_ROWS_OF_ALL} match, and --all lists no more. Narrow the query, or page with --max."
            );
            return Err(Failure::new(Reason::TooMany, message).with("matched", ()));
        }
        let matched = view.count(search).await?;
        let units = matched * if args.threads { price::THREAD } else { price::MESSAGE } as usize;
        let minutes = units.div_ceil(price::UNITS_PER_MINUTE as usize);
        let message = format!(
            "{matched} match and --all lists {MAX_ROWS_OF_ALL} rows at most: they would cost {units} quota units, \
             about {minutes} minutes. Narrow the query, use --ids-only, or page with --max."
        );
        return Err(Failure::too_many(matched, message).with("estimated_seconds", minutes * 60));
    }
    Ok(page)
}

/// Holds one page at a time, however many ids there are. Returns the last page.
async fn stream_ids(
    args: &ListArgs,
    search: &Search,
    view: &dyn View,
    output: &Output<'_>,
) -> Result<IdPage> {
    let mut left = if args.all { usize::MAX } else { args.max.get() };
    let mut page = IdPage { ids: Vec::new(), next: args.page.clone() };
    loop {
        let previous: HashSet<_> = page.ids.into_iter().map(|found| found.id).collect();
        page = view.page(search, page.next.as_deref(), left.min(PAGE_SIZE)).await?;
        let new = page.ids.iter().filter(|found| !previous.contains(&found.id));
        left = left.saturating_sub(new.clone().count());
        output
            .items(
                new.map(|it| {
                    Item::Id(IdRow { id: it.id.clone(), thread_id: it.thread_id.clone() })
                }),
            )
            .await?;
        if left == 0 || page.next.is_none() {
            return Ok(page);
        }
    }
}

/// The thread's last message, with the labels of them all.
fn thread_row(mut messages: Vec<Message>, search: &Search, labels: &LabelNames) -> Option<ListRow> {
    let counts = |message: &Message| {
        !message.is_draft()
            && (search.include_spam_trash || !message.label_ids.iter().any(LabelId::is_bin))
    };
    if messages.iter().any(counts) {
        messages.retain(counts);
    }
    let mut participants: Vec<Address> = Vec::new();
    let mut known = HashSet::new();
    for sender in messages.iter().flat_map(|message| message.payload.addresses("From")) {
        if known.insert(sender.email.to_ascii_lowercase()) {
            participants.push(sender);
        }
    }
    let all_labels: Vec<_> =
        messages.iter().flat_map(|message| message.label_ids.clone()).collect();
    let last = messages.last()?;
    let mut row = Row { labels: labels.of(&all_labels), ..row(last, labels) };
    let participants = Room::ROW.addresses("participants", participants, &mut row.cut);
    Some(ListRow {
        row,
        thread: Some(ThreadFacts {
            message_count: messages.len(),
            participants,
            last_from_me: last.has(&LabelId::sent()),
        }),
    })
}

pub(crate) async fn count(query: &Query, view: &dyn View) -> Result<Outcome<ReadResult>> {
    let search = search(view, query.query.as_deref(), &query.filters).await?;
    let count = match view.known_count(&search).await? {
        Some(count) => count,
        None => view.count(&search).await?,
    };
    Ok(with_match(ReadSummary::Count(Count { count }).into(), &search))
}

pub(crate) async fn drafts(
    max: usize,
    view: &dyn View,
    output: &Output<'_>,
) -> Result<Outcome<ReadResult>> {
    let (mut drafts, labels) = try_join!(view.drafts(), view.label_names())?;
    let total = drafts.len();
    drafts.truncate(max);
    let rows = drafts.iter().map(async |draft| {
        let message = view.draft(&draft.id, Depth::Headers).await?;
        let row = message
            .map(|message| Row { draft_id: Some(draft.id.clone()), ..row(&message, &labels) });
        Ok(row.map(|row| ListRow { row, thread: None }))
    });
    let ids: Vec<_> = drafts.iter().map(|draft| &draft.message).collect();
    emit_rows(&ids, rows, output).await?.close(ReadSummary::Drafts(DraftListing { total }))
}
