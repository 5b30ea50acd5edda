//! The labels that a grant sees. Neither a name nor a count may tell of hidden mail.

use std::collections::HashSet;
use std::rc::Rc;

use futures_util::TryStreamExt;
use gmail_roles_core::grant::LabelPattern;
use gmail_roles_core::result::{LabelCounts, LabelRow};
use gmail_roles_core::{Failure, Label, LabelId, MessageId, Result, Route, label_key};
use gmail_roles_mailbox::{
    KeptList, LabelNames, Labels, MessageRef, PAGE_SIZE, Search, Sweep, View, all_ids, side_by_side,
};
use gmail_roles_policy::Visibility;
use gmail_roles_storage::journal::Journal;

use super::GrantView;
use crate::HeldGrant;

/// To list them costs a tenth of the day's requests.
const MAX_COUNTED_ON_MCP: usize = 2_500;

const MAX_WITNESSES: usize = 8;

/// Seen messages that do not count. It is asked after each answer of Gmail's, as there may be more by then.
type LeftOut<'a> = &'a dyn Fn() -> Result<HashSet<MessageId>>;

impl GrantView {
    /// Ids can be counted through, so a label that the grant does not see is absent by id. By name
    /// it is found, since an agent files mail under labels whose other mail it does not see.
    pub(super) async fn find_label(&self, given: &str) -> Result<Option<Label>> {
        let labels = self.whole.labels().await?;
        let by_id = labels.0.iter().find(|label| label.id.as_str() == given);
        Ok(match by_id {
            Some(label)
                if self.visibility.was_told_to_hide(&label.id)
                    || self.sees_label(label).await? =>
            {
                by_id
            }
            _ => labels.by_typed_name(given),
        }
        .filter(|label| label.is_system() || self.visibility.conversation.is_none())
        .cloned())
    }

    /// The grant's own mail can be in a hidden thread, and bear the hidden sub-labels.
    pub(super) async fn nameable_labels(&self) -> Result<LabelNames> {
        let (labels, filter) = (self.whole.labels().await?, self.filter());
        let Some(rule) = filter.rule().await? else { return Ok(LabelNames::new(labels)) };
        let is_known =
            |label: &&Label| !rule.hides(&label.id) || self.visibility.was_told_to_hide(&label.id);
        Ok(LabelNames::new(Rc::new(Labels(labels.0.iter().filter(is_known).cloned().collect()))))
    }

    /// Whether `labels` lists it. A label that only hidden mail has is left out, unless the grant
    /// names it. Naming cannot reach past the issuer, or a manager would learn through a child.
    pub(crate) async fn sees_label(&self, label: &Label) -> Result<bool> {
        self.sees_label_without(label, &|| Ok(HashSet::new())).await
    }

    /// Whether it would also see it without the mail that grants put it on. A label is found by its
    /// name, so else any could be brought into sight.
    pub(crate) async fn sees_label_unaided(
        &self,
        label: &Label,
        journal: &Journal,
    ) -> Result<bool> {
        let labelled = || journal.labelled_by_grants(&self.held.grant.account, &label.id);
        self.sees_label_without(label, &labelled).await
    }

    async fn sees_label_without(&self, label: &Label, left_out: LeftOut<'_>) -> Result<bool> {
        let filter = self.filter();
        let Some(rule) = filter.rule().await? else { return Ok(true) };
        if rule.hides(&label.id) || label.is_system() {
            return Ok(!rule.hides(&label.id));
        }
        let Visibility { shown, written, conversation, .. } = self.visibility();
        if conversation.is_some() {
            return Ok(false);
        }
        let names = |pattern: &LabelPattern| label_key(pattern.root()) == label_key(&label.name);
        let is_named = shown.iter().any(|entry| entry.id == label.id) || written.iter().any(names);
        let is_below =
            written.iter().any(|pattern| pattern.covers(&label.name)) || rule.shows(&label.id);
        if !is_named && !is_below {
            return self.is_on_seen_mail_or_none(label, left_out).await;
        }
        // A subtree is no leave to know a label of mail that is hidden.
        if !is_named
            && self.visibility.hides_by_marks()
            && !self.unhidden().is_on_seen_mail_or_none(label, left_out).await?
        {
            return Ok(false);
        }
        match self.issuers()? {
            Some(issuers) => Box::pin(issuers.sees_label_without(label, left_out)).await,
            None => Ok(true),
        }
    }

    /// Keeps a few of the label's messages that it sees, or else all, to spare the next command the list.
    async fn is_on_seen_mail_or_none(&self, label: &Label, left_out: LeftOut<'_>) -> Result<bool> {
        let (filter, whole) = (self.filter(), &*self.whole);
        let as_of = filter.judge().await?.map_or(0, |judge| judge.as_of);
        let mut sees_all = true;
        let mut witness_in = async |found: &[MessageRef]| {
            let (seen, left_out) = (filter.visible(found.to_vec()).await?, left_out()?);
            sees_all &= seen.len() == found.len();
            Result::<_>::Ok(seen.into_iter().find(|found| !left_out.contains(&found.id)))
        };
        let kept = whole.kept_list(&label.id).await;
        let mut known = kept.as_ref().map(KeptList::members).unwrap_or_default();
        for some in known.chunks(PAGE_SIZE) {
            if witness_in(some).await?.is_some() {
                return Ok(true);
            }
        }
        if kept.is_some_and(|kept| kept.is_whole) {
            return Ok(sees_all);
        }
        let (mut sweep, mut all) =
            (Sweep::new(Search::everything().and_label(&label.id)), Vec::new());
        while let Some(found) = sweep.next_round(whole).await? {
            if let Some(witness) = witness_in(&found).await? {
                // The others serve other grants.
                known.truncate(MAX_WITNESSES - 1);
                let witnesses = known.into_iter().chain([witness]);
                whole.keep_list(&label.id, &KeptList::new(witnesses, false, as_of));
                return Ok(true);
            }
            all.extend(found);
        }
        // The MCP server counts mail that it does not find.
        let found_all =
            self.route() == Route::Rest || whole.label_counts(&label.id).await?.total <= all.len();
        whole.keep_list(&label.id, &KeptList::new(all, true, as_of));
        Ok(sees_all && found_all)
    }

    fn issuers(&self) -> Result<Option<&Self>> {
        let HeldGrant { grant, store, .. } = &self.held;
        let view_of = |id: &String| {
            let held = HeldGrant { grant: store.grant(id)?, store: store.clone(), worker: None };
            Ok(Box::new(Self::new(self.whole.clone(), held)))
        };
        let view = self.issuers.get_or_init(|| grant.parent.as_ref().map(view_of).transpose());
        view.as_ref().map(Option::as_deref).map_err(Clone::clone)
    }

    pub(super) async fn seen_labels(&self, counts: bool) -> Result<Vec<LabelRow>> {
        if !self.visibility.hides_mail() {
            let mut rows = self.whole.label_rows(counts).await?;
            let drafts = rows.iter_mut().find(|row| row.id == LabelId::draft());
            if let Some(drafts) = drafts
                .and_then(|row| row.counts.as_mut())
                .filter(|_| self.visibility.only_own_drafts)
            {
                *drafts = LabelCounts { total: self.drafts().await?.len(), unread: 0 };
            }
            return Ok(rows);
        }
        let labels = self.whole.labels().await?;
        if counts && self.route() == Route::Mcp && self.visibility.conversation.is_none() {
            self.check_countable().await?;
        }
        let unread =
            if counts { self.visible_with(&LabelId::unread()).await? } else { HashSet::new() };
        let rows = labels.0.iter().map(async |label| {
            if !self.sees_label(label).await? {
                return Ok(None);
            }
            let mut row = LabelRow { id: label.id.clone(), name: label.name.clone(), counts: None };
            if counts {
                let ids = self.visible_with(&label.id).await?;
                row.counts = Some(LabelCounts {
                    total: ids.len(),
                    unread: ids.intersection(&unread).count(),
                });
            }
            Ok(Some(row))
        });
        let rows: Result<Vec<_>> = side_by_side(rows).try_collect().await;
        Ok(rows?.into_iter().flatten().collect())
    }

    /// Google's own counts include hidden mail, so each label's messages have to be listed.
    async fn check_countable(&self) -> Result<()> {
        let rows = self.whole.label_rows(true).await?;
        let labelled: usize = rows.iter().filter_map(|row| Some(row.counts.as_ref()?.total)).sum();
        if labelled > MAX_COUNTED_ON_MCP {
            let what =
                "count this much mail for a grant that hides some, within the day's requests";
            return Err(Failure::route(what, "Use `count --label L` for the labels that matter."));
        }
        Ok(())
    }

    async fn visible_with(&self, label: &LabelId) -> Result<HashSet<MessageId>> {
        if *label == LabelId::draft() && self.route() == Route::Mcp {
            return Ok(self.drafts().await?.into_iter().map(|draft| draft.message.id).collect());
        }
        let listed = all_ids(self, &Search::default().and_label(label)).await?;
        Ok(listed.into_iter().map(|found| found.id).collect())
    }
}
