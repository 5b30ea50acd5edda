//! `labels` under a grant: neither a name nor a count may tell of hidden mail.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use gmail_roles_core::result::{LabelCounts, LabelRow};
use gmail_roles_core::{Label, LabelId, MessageId, Result};
use gmail_roles_mailbox::{Scan, Search, View, all_ids, side_by_side};

use super::NarrowView;

pub(super) async fn rows(view: &NarrowView<'_>, counts: bool) -> Result<Vec<LabelRow>> {
    let limits = view.grant.limits();
    if !limits.hides_threads() {
        let mut rows = view.whole.label_rows(counts).await?;
        let drafts = rows
            .iter_mut()
            .find(|row| row.id == LabelId::draft())
            .and_then(|row| row.counts.as_mut());
        if let Some(drafts) = drafts.filter(|_| !limits.all_drafts) {
            *drafts = LabelCounts { total: view.drafts().await?.len(), unread: 0 };
        }
        return Ok(rows);
    }
    let labels = view.labels().await?;
    let unread =
        if counts { visible_with(view, &LabelId::unread()).await? } else { HashSet::new() };
    let unhidden =
        labels.0.iter().filter(|label| !limits.hide.iter().any(|hidden| hidden.id == label.id));
    let rows = unhidden.map(async |label| {
        if !is_listed(view, label).await? {
            return Ok(None);
        }
        let mut row = LabelRow { id: label.id.clone(), name: label.name.clone(), counts: None };
        if counts {
            let ids = visible_with(view, &label.id).await?;
            row.counts =
                Some(LabelCounts { total: ids.len(), unread: ids.intersection(&unread).count() });
        }
        Ok(Some(row))
    });
    let rows: Result<Vec<_>> = side_by_side(rows).try_collect().await;
    Ok(rows?.into_iter().flatten().collect())
}

/// A hidden label is known to its grant, so it may be named.
pub(super) async fn unlisted_among(view: &NarrowView<'_>, given: &[&str]) -> Result<Vec<LabelId>> {
    let (limits, mut unlisted) = (view.grant.limits(), Vec::new());
    if given.is_empty() || !limits.hides_threads() {
        return Ok(unlisted);
    }
    for label in &view.whole.labels().await?.0 {
        if given.contains(&label.id.as_str())
            && !limits.hide.iter().any(|hidden| hidden.id == label.id)
            && !is_listed(view, label).await?
        {
            unlisted.push(label.id.clone());
        }
    }
    Ok(unlisted)
}

async fn visible_with(view: &NarrowView<'_>, label: &LabelId) -> Result<HashSet<MessageId>> {
    Ok(all_ids(view, &Search::default().and_label(label))
        .await?
        .into_iter()
        .map(|found| found.id)
        .collect())
}

/// A label that only hidden mail has is left out, unless the grant names it.
async fn is_listed(view: &NarrowView<'_>, label: &Label) -> Result<bool> {
    let limits = view.grant.limits();
    if label.is_system()
        || limits.names_label(&label.name)
        || limits.show.iter().any(|shown| shown.id == label.id)
    {
        return Ok(true);
    }
    let (mut scan, mut unused) = (Scan::new(Search::everything().and_label(&label.id)), true);
    while let Some(page) = scan.next_page(view.whole).await? {
        unused &= page.is_empty();
        if !view.sight().visible(page).await?.is_empty() {
            return Ok(true);
        }
    }
    Ok(unused)
}
