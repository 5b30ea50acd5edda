//! `attachment` and `export`. They name files; the caller's sink decides where those are.

use std::cmp::Reverse;
use std::collections::HashSet;

use futures_util::{StreamExt, stream};
use gmail_roles_core::command::{AttachmentArgs, ExportArgs};
use gmail_roles_core::result::{Outcome, ReadResult, ReadSummary};
use gmail_roles_core::text::printable;
use gmail_roles_core::wire::FileName;
use gmail_roles_core::{Blob, Failure, LabelId, MessageId, Result};
use gmail_roles_engine::Output;
use gmail_roles_mailbox::{
    Depth, Message, MessageRef, PAGE_SIZE, Search, View, all_ids, bulk_search, check_unmasked,
    search,
};
use gmail_roles_mime::{Part, content, file_names, part_bytes};

use crate::gaps::Gaps;
use crate::listing::with_match;

/// Each can be tens of megabytes, so no more are held than can be in flight.
const DOWNLOADS_AT_ONCE: usize = 20;

pub(crate) async fn export(
    args: &ExportArgs,
    view: &dyn View,
    output: &Output<'_>,
) -> Result<Outcome<ReadResult>> {
    let search = search(view, args.search.query.as_deref(), &args.search.filters).await?;
    let max = args.max.map_or(usize::MAX, Into::into);
    let matches = view.page(&search, None, max).await?.ids;
    let ids = match search.by_thread {
        true => newest_in_threads(&matches, &search, max, view).await?,
        false => matches.into_iter().map(|found| found.id).collect(),
    };
    let file = |id: &MessageId| FileName { id: id.clone(), attachment: None };
    let mut wanted = Vec::new();
    for page in ids.chunks(PAGE_SIZE) {
        wanted.extend(output.wanted(&page.iter().map(file).collect::<Vec<_>>()).await?);
    }
    output.reserve(wanted.iter().filter(|wanted| **wanted).count())?;

    let downloads = ids.iter().zip(wanted).map(async |(id, wanted)| {
        if !wanted {
            return Ok(Some(None));
        }
        match view.message(id, Depth::Raw).await? {
            Some(Message { is_summary: true, .. }) => Err(Failure::route(
                "hand over a message that has files",
                "`read` gives its text; the owner can download it in Gmail.",
            )),
            Some(message) => check_unmasked(&message, "exported").map(|()| Some(Some(message.raw))),
            None => Ok(None),
        }
    });
    let mut downloads = stream::iter(downloads).buffered(DOWNLOADS_AT_ONCE).enumerate();
    let mut gaps = Gaps::default();
    while let Some((index, outcome)) = downloads.next().await {
        if let Some(content) = gaps.listed(&ids[index], outcome) {
            output.file(file(&ids[index]), content).await?;
        }
        output.progress(index + 1, ids.len());
    }
    Ok(with_match(gaps.close(ReadSummary::ItemsOnly {})?, &search))
}

/// Any message of a thread may be the one that matches. They stay in their threads' order.
async fn newest_in_threads(
    matches: &[MessageRef],
    search: &Search,
    max: usize,
    view: &dyn View,
) -> Result<Vec<MessageId>> {
    let mut all = Vec::new();
    for found in matches {
        let thread = view.thread(&found.thread_id, Depth::Labels).await?.unwrap_or_default();
        let is_wanted = |it: &Message| search.include_spam_trash || !it.has(&LabelId::trash());
        all.extend(thread.into_iter().filter(is_wanted).map(|it| (it.internal_date, it.id)));
    }
    let mut by_date: Vec<_> = all.iter().rev().collect();
    by_date.sort_by_key(|(date, _)| Reverse(*date));
    let newest: HashSet<_> = by_date.into_iter().take(max).map(|(_, id)| id).collect();
    Ok(all.iter().map(|(_, id)| id).filter(|id| newest.contains(id)).cloned().collect())
}

/// The chosen attachments of one message, each as its part and its file.
type Chosen = Vec<(Part, FileName)>;

pub(crate) async fn attachments(
    args: &AttachmentArgs,
    view: &dyn View,
    output: &Output<'_>,
) -> Result<Outcome<ReadResult>> {
    let ids = match &args.id {
        Some(id) => vec![id.clone()],
        None => matching(args, view).await?,
    };
    let mut gaps = Gaps::default();
    let looks = ids.iter().map(async |id| {
        view.message(id, Depth::Full).await?.map(|message| choose(args, &message)).transpose()
    });
    let mut found = Vec::new();
    for (id, outcome) in
        ids.iter().zip(stream::iter(looks).buffered(DOWNLOADS_AT_ONCE).collect::<Vec<_>>().await)
    {
        match outcome {
            Ok(Some(chosen)) if chosen.is_empty() => drop(gaps.listed(id, Ok(Some(())))),
            Ok(Some(chosen)) => found.push((id, chosen)),
            other if args.id.is_some() => drop(gaps.named(id, other)),
            other => drop(gaps.listed(id, other)),
        }
    }
    output.reserve(found.len())?;
    let mut work = Vec::new();
    for (id, chosen) in found {
        let names: Vec<_> = chosen.iter().map(|(_, name)| name.clone()).collect();
        work.push((id, chosen, output.wanted(&names).await?));
    }

    let total = work.len();
    let downloads = work
        .into_iter()
        .map(async |(id, chosen, wanted)| (id, download(view, id, chosen, wanted).await));
    let mut downloads = stream::iter(downloads).buffered(DOWNLOADS_AT_ONCE).enumerate();
    while let Some((index, (id, outcome))) = downloads.next().await {
        for (name, content) in gaps.named(id, outcome).unwrap_or_default() {
            output.file(name, content).await?;
        }
        output.progress(index + 1, total);
    }
    gaps.close(ReadSummary::ItemsOnly {})
}

async fn matching(args: &AttachmentArgs, view: &dyn View) -> Result<Vec<MessageId>> {
    let (search, max) = bulk_search(view, args.query.as_deref(), &args.filters, args.max).await?;
    let matches = all_ids(view, &search).await?;
    if matches.len() > max {
        let message = format!(
            "{} messages match, more than --max {max}. Nothing was saved; narrow the query (has:attachment) or raise --max.",
            matches.len()
        );
        return Err(Failure::too_many(matches.len(), message));
    }
    Ok(matches.into_iter().map(|found| found.id).collect())
}

fn choose(args: &AttachmentArgs, message: &Message) -> Result<Chosen> {
    let listed = content(&message.payload).attachments;
    if let Some(unknown) =
        args.parts.iter().find(|part| !listed.iter().any(|info| info.part == **part))
    {
        return Err(Failure::not_found(format!(
            "Message {id} has no attachment in part '{}'. `read {id}` lists its parts.",
            printable(unknown),
            id = message.id,
        )));
    }
    // Named before choosing, so that a file has the same name whichever others are asked for.
    let named = listed.iter().zip(file_names(&listed));
    let chosen = named
        .filter(|(info, _)| args.parts.is_empty() || args.parts.contains(&info.part))
        .filter(|(_, name)| args.name.as_ref().is_none_or(|pattern| matches_pattern(pattern, name)))
        .filter_map(|(info, name)| {
            let part = message.payload.find(&info.part)?.clone();
            Some((part, FileName { id: message.id.clone(), attachment: Some(name) }))
        });
    Ok(chosen.collect())
}

/// `*` stands for any text; letter case does not matter.
fn matches_pattern(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut pieces = pattern.split('*');
    let rest = pieces.next().and_then(|first| name.strip_prefix(first));
    let Some(last) = pieces.next_back() else { return rest == Some("") };
    let rest =
        rest.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)));
    rest.is_some_and(|rest| rest.ends_with(last))
}

async fn download(
    view: &dyn View,
    id: &MessageId,
    chosen: Chosen,
    wanted: Vec<bool>,
) -> Result<Option<Vec<(FileName, Option<Blob>)>>> {
    let (mut files, mut raw) = (Vec::new(), None);
    for ((part, name), wanted) in chosen.into_iter().zip(wanted) {
        let mut content = if wanted { by_token(view, id, &part).await? } else { None };
        if wanted && content.is_none() {
            if raw.is_none() {
                raw = view.message(id, Depth::Raw).await?;
            }
            let Some(message) = &raw else { return Ok(None) };
            let unreadable = || {
                Failure::internal(format!(
                    "Part '{}' of message {id} cannot be cut out; `export` saves the whole.",
                    printable(&part.part_id)
                ))
            };
            content = Some(Blob(part_bytes(&message.raw, &part.part_id).ok_or_else(unreadable)?));
        }
        files.push((name, content));
    }
    Ok(Some(files))
}

/// `None` where only the raw message has the true bytes: Gmail expands an attached mail, refuses an
/// old token, and may transcode text, which shows in its length.
pub(crate) async fn by_token(view: &dyn View, id: &MessageId, part: &Part) -> Result<Option<Blob>> {
    let content = match &part.body.attachment_id {
        Some(token) => view.attachment(id, token).await?,
        None => part.body.data.clone(),
    };
    let is_text = part.mime_type.to_ascii_lowercase().starts_with("text/");
    Ok(content.filter(|content| !is_text || content.len() as u64 == part.body.size))
}

#[cfg(test)]
mod tests {
    use super::matches_pattern;

    #[test]
    fn a_pattern_matches_whole_names_in_any_case() {
        for (pattern, name) in [
            ("*.pdf", "A.PDF"),
            ("a.pdf", "a.pdf"),
            ("inv*20*.pdf", "invoice 2026.pdf"),
            ("*", "x"),
        ] {
            assert!(matches_pattern(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [("*.pdf", "a.pdf.exe"), ("a", "ab"), ("ab*ba", "aba")] {
            assert!(!matches_pattern(pattern, name), "{pattern} {name}");
        }
    }
}
