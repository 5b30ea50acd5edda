//! A session and Google's approval forms: who may answer them, and what a command that one has
//! stopped needs in order to go on.

use std::collections::HashSet;
use std::sync::Arc;

use gmail_roles_core::plan::{DeletePlan, ModifyPlan, Plan};
use gmail_roles_core::result::{ChangeStatus, Miss, Outcome, WriteResult};
use gmail_roles_core::{Failure, Reason, Result};
use gmail_roles_google::mcp::{KeptReplies, Person, Question, StoppedCall};
use gmail_roles_mailbox::{Depth, Message, Search};
use gmail_roles_storage::journal::LabelChange;

use crate::{KeyUse, Session};

/// How many of the newest messages are looked through for one from outside.
const CANDIDATES: usize = 10;

/// A command that a form has stopped. It is for the owner's eyes alone.
pub struct HeldUp {
    pub question: Question,
    pub call: StoppedCall,
    pub kept: KeptReplies,
    /// What is left of its plan, if it had got as far as writing.
    pub unfinished: Option<(Plan, Option<KeyUse>)>,
}

/// One of the three tools that read mail, each of which Google asks about apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadingTool {
    Search,
    Thread,
    Message,
}

impl Session<'_> {
    /// Has this person answer Google's forms. Never under a grant: a form can quote hidden mail.
    pub fn ask(&self, person: Arc<dyn Person>) {
        if self.held().is_none() {
            self.connection.approvals().ask(person);
        }
    }

    /// Gives the owner's choice to the question that stopped an earlier run, if it is asked again.
    pub async fn resume(
        &self,
        question: Question,
        choice: String,
        kept: KeptReplies,
    ) -> Result<()> {
        self.connection.approvals().resume(question, choice);
        self.start_from(kept).await
    }

    /// Lets these replies stand in where Google asks about the same calls again.
    pub async fn start_from(&self, kept: KeptReplies) -> Result<()> {
        let kept = kept.unless_outdated(self.view().activity().await?);
        self.connection.approvals().start_from(kept);
        Ok(())
    }

    /// Makes the one read that a form had stopped. Only [`Self::kept_replies`] has its reply.
    pub async fn read_again(&self, call: &StoppedCall) -> Result<()> {
        self.connection.read_again(call).await
    }

    /// If a form is what made the command fail or fall short.
    pub fn held_up(&self, failure: Option<&Failure>) -> Option<HeldUp> {
        failure.filter(|failure| failure.is_due_to(&Reason::Approval))?;
        let (question, call) = self.connection.approvals().unanswered()?;
        Some(HeldUp {
            question,
            call,
            kept: self.kept_replies(),
            unfinished: self.unfinished.take(),
        })
    }

    /// What the reads that the owner has allowed came back with.
    pub fn kept_replies(&self) -> KeptReplies {
        self.connection.approvals().kept()
    }

    /// Reads a mail from outside with each tool, so that Google asks what it wants to ask. Returns
    /// false if the newest mail holds none, which leaves all but the search untried.
    pub async fn try_reading_tools(&self, tried: &dyn Fn(ReadingTool)) -> Result<bool> {
        let (view, search) =
            (self.view(), Search { query: "-in:sent".into(), ..Search::default() });
        let own = view.profile().await?.email_address.to_lowercase();
        let found = view.ids(&search, None, CANDIDATES).await?.ids;
        tried(ReadingTool::Search);
        for found in found {
            if view
                .message(&found.id, Depth::Headers)
                .await?
                .is_some_and(|it| is_from_outside(&it, &own))
            {
                view.refresh();
                view.thread(&found.thread_id, Depth::Headers).await?;
                tried(ReadingTool::Thread);
                view.refresh();
                view.message(&found.id, Depth::Headers).await?;
                tried(ReadingTool::Message);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_from_outside(message: &Message, own: &str) -> bool {
    message.payload.addresses("From").iter().any(|from| !from.is_inside(own))
}

/// The part of a plan that its outcome leaves undone. A message may have got half of its change.
pub(crate) fn remainder(
    plan: &Plan,
    outcome: &Result<Outcome<WriteResult>>,
    changes: &[LabelChange],
) -> Plan {
    let mut plan = plan.clone();
    if let Plan::Modify(ModifyPlan::Relabel(relabel)) | Plan::Delete(DeletePlan::Bin(relabel)) =
        &mut plan
        && let Ok(Outcome { result: WriteResult::Bulk(changed), .. }) = outcome
    {
        let failed = changed.exceptions.iter().filter(|it| it.status == Miss::Failed);
        let failed: HashSet<_> = failed.map(|exception| &exception.id).collect();
        relabel.selection.targets.retain(|target| failed.contains(&target.id));
        relabel.selection.missing.clear();
        let made = changes.iter().filter(|it| it.status == ChangeStatus::Done);
        for change in made.filter(|it| failed.contains(&it.id)) {
            let half_done = relabel.selection.targets.iter_mut().filter(|it| it.id == change.id);
            half_done.for_each(|target| target.held.retain(|it| !change.removed.contains(it)));
        }
    }
    plan
}
