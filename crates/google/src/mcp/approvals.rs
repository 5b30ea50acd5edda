//! Google's approval forms. Only a [`Person`] answers one; without an answer the command stops.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use gmail_roles_core::{Failure, Form, Reason, Result};
use gmail_roles_storage::digest;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::Tool;
use super::errors::declined;
use super::wire::Returned;

/// Someone who is shown a form and makes the choice.
#[async_trait(?Send)]
pub trait Person: Send + Sync {
    /// `None` leaves the form unanswered.
    async fn choose(&self, form: &Form) -> Result<Option<String>>;
}

/// A form, with a digest of the call that it is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub form: Form,
    call: String,
}

/// The call that a form has stopped.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoppedCall {
    pub(super) tool: String,
    pub(super) arguments: Value,
}

impl StoppedCall {
    fn digest(&self) -> String {
        digest(format!("{} {}", self.tool, self.arguments).as_bytes())
    }
}

/// What the reads that the owner has allowed once came back with, by their calls. A command that
/// meets several forms is run again for each, and Google would ask the earlier ones again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KeptReplies {
    by_call: BTreeMap<String, Returned>,
    /// When the first could be fetched, and a digest of the labels' counts just before.
    since: Timestamp,
    activity: String,
}

/// Counts can cancel out, so replies also age.
const KEPT_FOR: SignedDuration = SignedDuration::from_mins(15);

impl KeptReplies {
    /// Their labels decide what a grant sees, so they serve only while no label's count has moved.
    #[must_use]
    pub fn unless_outdated(self, activity: String) -> Self {
        match self.is_young() && self.activity == activity && !self.by_call.is_empty() {
            true => self,
            false => Self { by_call: BTreeMap::new(), since: Timestamp::now(), activity },
        }
    }

    pub fn is_young(&self) -> bool {
        (SignedDuration::ZERO..KEPT_FOR).contains(&Timestamp::now().duration_since(self.since))
    }
}

/// One command's dealings with forms.
#[derive(Default)]
pub struct Approvals {
    answerer: RefCell<Answerer>,
    kept: RefCell<KeptReplies>,
    unanswered: RefCell<Option<(Question, StoppedCall)>>,
    declined: RefCell<Option<Failure>>,
    /// Whether calls go one at a time, so that each run of a command meets the same form first.
    in_order: Cell<bool>,
    /// The tools that have come back without a form. Until then, one call finds out for all.
    unasked: RefCell<HashSet<&'static str>>,
    turns: RefCell<HashMap<&'static str, Arc<Mutex<()>>>>,
    /// A person gets one form at a time.
    attention: Rc<Mutex<()>>,
}

#[derive(Clone, Default)]
enum Answerer {
    #[default]
    Nobody,
    Present(Arc<dyn Person>),
    /// The owner's choice for this question, to be given once.
    Decided(Box<Question>, String),
}

impl Approvals {
    /// Has this person answer each form.
    pub fn ask(&self, person: Arc<dyn Person>) {
        self.answerer.replace(Answerer::Present(person));
    }

    /// Goes on with a command that a form stopped. `choice` is given to that form and to no other.
    pub fn resume(&self, question: Question, choice: String) {
        self.answerer.replace(Answerer::Decided(Box::new(question), choice));
        self.in_order.set(true);
    }

    pub fn start_from(&self, kept: KeptReplies) {
        self.kept.replace(kept);
    }

    /// The form that stopped the command.
    pub fn unanswered(&self) -> Option<(Question, StoppedCall)> {
        self.unanswered.borrow().clone()
    }

    pub fn kept(&self) -> KeptReplies {
        self.kept.borrow().clone()
    }

    /// After a form that was left open or declined, further calls would only spend quota.
    pub(super) fn check(&self) -> Result<()> {
        match (&*self.declined.borrow(), &*self.unanswered.borrow()) {
            (Some(declined), _) => Err(declined.clone()),
            (None, Some(_)) => Err(unanswered()),
            (None, None) => Ok(()),
        }
    }

    /// Waits until a call of this tool may start. The guard lasts for the whole call.
    pub(super) async fn turn(&self, tool: Tool) -> Option<OwnedMutexGuard<()>> {
        let is_free = || !self.in_order.get() && self.unasked.borrow().contains(tool.name);
        if is_free() {
            return None;
        }
        let queue = if self.in_order.get() { "" } else { tool.name };
        let queue = self.turns.borrow_mut().entry(queue).or_default().clone();
        Some(queue.lock_owned().await).filter(|_| !is_free())
    }

    pub(super) fn note_unasked(&self, tool: Tool) {
        self.unasked.borrow_mut().insert(tool.name);
    }

    pub(super) fn note_declined(&self, failure: &Failure) {
        self.declined.replace(Some(failure.clone()));
    }

    pub(super) fn keep(&self, call: &StoppedCall, returned: &Returned) {
        self.kept.borrow_mut().by_call.insert(call.digest(), returned.clone());
    }

    pub(super) fn kept_for(&self, call: &StoppedCall) -> Option<Returned> {
        self.kept.borrow().by_call.get(&call.digest()).cloned()
    }

    /// The person's choice. Without one it fails, and the form is left for whoever can find one.
    pub(super) async fn choose(&self, form: Form, call: StoppedCall) -> Result<String> {
        let _attention = self.attention.lock().await;
        self.check()?;
        let question = Question { form, call: call.digest() };
        let answerer = self.answerer.borrow().clone();
        let choice = match answerer {
            Answerer::Present(person) => person.choose(&question.form).await,
            Answerer::Decided(shown, choice) if *shown == question => {
                self.answerer.take();
                Ok(Some(choice))
            }
            Answerer::Decided(..) | Answerer::Nobody => Ok(None),
        };
        let offered = |choice: Option<String>| {
            let choice = question.form.choice(&choice.ok_or_else(unanswered)?)?;
            // To pass a no on is to make the call again, and Google may have stopped asking.
            Form::allows(choice).then(|| choice.to_owned()).ok_or_else(declined)
        };
        choice.and_then(offered).inspect_err(|failure| match failure.details.declined {
            true => self.note_declined(failure),
            false => drop(self.unanswered.replace(Some((question, call)))),
        })
    }
}

/// The failure of a command that a form has stopped.
pub fn unanswered() -> Failure {
    Failure::new(
        Reason::Approval,
        "Google wants the mailbox's owner to approve this, and only a person may answer its form.",
    )
}
