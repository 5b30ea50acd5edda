//! Which threads a grant's labels let it see: those in which some message has a shown label and
//! none has a hidden one.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use gmail_roles_core::{Label, Result, ThreadId};
use gmail_roles_google::rest::price;
use gmail_roles_mailbox::{Depth, Message, Scan, Search, View, side_by_side};
use tokio::sync::Mutex;

use crate::grant::Limits;

pub(crate) struct ThreadJudge<'a> {
    whole: &'a dyn View,
    limits: &'a Limits,
    /// False once a hidden label has been deleted: there is no telling what it hid.
    sees_at_all: bool,
    scans: Mutex<Vec<LabelScan>>,
    verdicts: RefCell<HashMap<ThreadId, bool>>,
}

/// The threads with one label, as far as its list has been read.
struct LabelScan {
    hides: bool,
    scan: Scan,
    threads: HashSet<ThreadId>,
}

impl LabelScan {
    async fn advance(&mut self, whole: &dyn View) -> Result<()> {
        self.threads.extend(
            self.scan.next_page(whole).await?.into_iter().flatten().map(|found| found.thread_id),
        );
        Ok(())
    }
}

impl<'a> ThreadJudge<'a> {
    pub(crate) async fn new(whole: &'a dyn View, limits: &'a Limits) -> Result<Self> {
        let labels = whole.labels().await?;
        let exists = |label: &&Label| labels.by_id(&label.id).is_some();
        let scan = |label: &Label, hides| LabelScan {
            hides,
            scan: Scan::new(Search::everything().and_label(&label.id)),
            threads: HashSet::new(),
        };
        let shown = limits.show.iter().filter(exists).map(|label| scan(label, false));
        let scans =
            shown.chain(limits.hide.iter().filter(exists).map(|label| scan(label, true))).collect();
        let sees_at_all = limits.hide.iter().all(|label| exists(&label));
        Ok(Self {
            whole,
            limits,
            sees_at_all,
            scans: Mutex::new(scans),
            verdicts: RefCell::default(),
        })
    }

    /// Takes a thread's verdict from all its messages.
    pub(super) fn learn(&self, thread: &[Message]) {
        let has_any = |labels: &[Label]| {
            thread.iter().any(|message| labels.iter().any(|label| message.has(&label.id)))
        };
        let visible = (self.limits.show.is_empty() || has_any(&self.limits.show))
            && !has_any(&self.limits.hide);
        self.verdicts
            .borrow_mut()
            .extend(thread.first().map(|first| (first.thread_id.clone(), visible)));
    }

    /// False for a thread that has not been judged.
    pub(crate) fn sees(&self, thread: &ThreadId) -> bool {
        self.sees_at_all && self.verdicts.borrow().get(thread) == Some(&true)
    }

    /// Reads the labels' lists while they cost less than fetching the open threads would.
    pub(crate) async fn judge(&self, mut open: HashSet<&ThreadId>) -> Result<()> {
        let mut scans = self.scans.lock().await;
        open.retain(|thread| self.sees_at_all && !self.verdicts.borrow().contains_key(thread));
        let spent_before: usize = scans.iter().map(|label| label.scan.units_spent()).sum();
        loop {
            open.retain(|thread| match self.verdict_from(&scans, thread) {
                Some(visible) => {
                    self.verdicts.borrow_mut().insert((*thread).clone(), visible).is_some()
                }
                None => true,
            });
            let spent =
                scans.iter().map(|label| label.scan.units_spent()).sum::<usize>() - spent_before;
            if spent >= open.len() * price::THREAD as usize {
                break;
            }
            let unfinished = scans.iter_mut().filter(|label| !label.scan.is_complete());
            try_join_all(unfinished.map(|label| label.advance(self.whole))).await?;
        }
        drop(scans);
        self.fetch(open).await
    }

    /// Judges by the threads as they are now, so that one that is gone is not seen.
    pub(super) async fn fetch(&self, threads: HashSet<&ThreadId>) -> Result<()> {
        let gets = threads.into_iter().map(async |id| {
            match self.whole.thread(id, Depth::Labels).await? {
                Some(messages) => self.learn(&messages),
                None => drop(self.verdicts.borrow_mut().insert(id.clone(), false)),
            }
            Ok(())
        });
        side_by_side(gets).try_collect().await
    }

    fn verdict_from(&self, scans: &[LabelScan], thread: &ThreadId) -> Option<bool> {
        let has_any = |hides: bool| {
            let mut kind = scans.iter().filter(|label| label.hides == hides);
            let found = kind.clone().any(|label| label.threads.contains(thread));
            (found || kind.all(|label| label.scan.is_complete())).then_some(found)
        };
        let shown = if self.limits.show.is_empty() { Some(true) } else { has_any(false) };
        match (shown, has_any(true)) {
            (Some(false), _) | (_, Some(true)) => Some(false),
            (Some(true), Some(false)) => Some(true),
            (None, _) | (_, None) => None,
        }
    }
}
