//! Undo: a dry run first, and then the real one. Each runs on a thread of its own, so that it can wait
//! at one of Google's forms until the page brings the owner's choice.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use gmail_roles_cli::output::block_on;
use gmail_roles_core::command::{Operations, UndoArgs};
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Failure, Form, Result};
use gmail_roles_google::mcp::Person;
use gmail_roles_storage::random_hex;
use jiff::Timestamp;
use maud::Markup;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::backend::Backend;
use super::fields::Fields;
use super::views::undo as view;
use crate::context::Context;
use crate::manage::undo_as_owner;

const TIME_TO_ANSWER: Duration = Duration::from_secs(600);

/// The one undo that waits at a form. Another takes its place, and so leaves that form unanswered.
#[derive(Default)]
pub(super) struct AtForm(Mutex<Option<Waiting>>);

struct Waiting {
    /// Names this showing of the form, so that a choice answers no other.
    token: String,
    form: Form,
    answer: oneshot::Sender<String>,
    steps: Receiver<Step>,
    which: Fields,
}

enum Step {
    Asks(Form, oneshot::Sender<String>),
    Ends(Result<Reply>),
}

struct AtThePage(Sender<Step>);

#[async_trait(?Send)]
impl Person for AtThePage {
    async fn choose(&self, form: &Form) -> Result<Option<String>> {
        let (answer, choice) = oneshot::channel();
        // If nobody listens any more, `answer` is dropped, and so there is no choice.
        let _ = self.0.send(Step::Asks(form.clone(), answer));
        Ok(timeout(TIME_TO_ANSWER, choice).await.ok().and_then(Result::ok))
    }
}

/// The undo that follows leaves out what is done after this moment.
pub(super) fn preview(backend: &Backend, fields: &Fields) -> Result<Markup> {
    start(backend, fields.clone().with("previewed", &Timestamp::now().to_string()), true)
}

pub(super) fn run(backend: &Backend, fields: &Fields) -> Result<Markup> {
    start(backend, fields.clone(), false)
}

fn start(backend: &Backend, which: Fields, dry_run: bool) -> Result<Markup> {
    let (op, grant, since) = (which.get("op")?, which.get("agent")?, which.get("from")?);
    let args = UndoArgs {
        // Activity shows every grant that has borne the name.
        earlier: grant.is_some(),
        operations: Operations { op, grant, since, ..Operations::default() },
        force: which.text("force").is_some(),
        dry_run,
        query: None,
        timeout: None,
    };
    let (until, stop, (tell, steps)) =
        (which.required("previewed")?, backend.stop.clone(), channel());
    let context =
        Context { owner: Some(Arc::new(AtThePage(tell.clone()))), ..backend.context.clone() };
    tokio::task::spawn_blocking(move || {
        let _ = tell.send(Step::Ends(block_on(undo_as_owner(&args, Some(until), &context, &stop))));
    });
    next_step(backend, steps, which)
}

pub(super) fn answer(backend: &Backend, fields: &Fields) -> Result<Markup> {
    let given: String = fields.required("choice")?;
    let is_meant = |waiting: &mut Waiting| Some(waiting.token.as_str()) == fields.text("token");
    let waiting = backend.undo.0.lock().unwrap_or_else(PoisonError::into_inner).take_if(is_meant);
    let lapsed =
        || Failure::usage("That form has lapsed, so it was not answered. Start the undo again.");
    let Waiting { form, answer, steps, which, .. } = waiting.ok_or_else(lapsed)?;
    answer.send(form.choice(&given)?.to_owned()).map_err(|_| lapsed())?;
    next_step(backend, steps, which)
}

fn next_step(backend: &Backend, steps: Receiver<Step>, which: Fields) -> Result<Markup> {
    match steps.recv().map_err(|_| Failure::internal("The undo failed. Run it again to finish."))? {
        Step::Ends(outcome) => view::report(backend, &outcome?, &which),
        Step::Asks(form, answer) => {
            let token = random_hex(16)?;
            let shown = view::form(&form, &token);
            *backend.undo.0.lock().unwrap_or_else(PoisonError::into_inner) =
                Some(Waiting { token, form, answer, steps, which });
            Ok(shown)
        }
    }
}
