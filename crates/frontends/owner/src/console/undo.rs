//! Undo: a dry run first, and then the real one. Either can meet one of Google's forms.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use gmail_roles_cli::output::block_on;
use gmail_roles_core::command::{ManageCommand, Operations, UndoArgs};
use gmail_roles_core::{Form, Result};
use gmail_roles_google::mcp::Person;
use gmail_roles_storage::digest;
use maud::Markup;
use serde_json::json;

use super::backend::Backend;
use super::fields::Fields;
use super::views::undo as view;
use crate::context::Context;
use crate::manage::manage;

pub(super) fn preview(backend: &Backend, fields: &Fields) -> Result<Markup> {
    undo(backend, fields.clone().with("dry_run", "true").with("choice", ""))
}

pub(super) fn run(backend: &Backend, fields: &Fields) -> Result<Markup> {
    undo(backend, fields.clone())
}

fn undo(backend: &Backend, fields: Fields) -> Result<Markup> {
    let (op, grant, since) = (fields.get("op")?, fields.get("agent")?, fields.get("from")?);
    let args = UndoArgs {
        // Activity shows every grant that has borne the name.
        earlier: grant.is_some(),
        operations: Operations { op, grant, since, ..Operations::default() },
        force: fields.text("force").is_some(),
        dry_run: fields.text("dry_run").is_some(),
        query: None,
        timeout: None,
    };
    let answer = fields.get("form")?.zip(fields.get("choice")?);
    let owner = Arc::new(AtThePage { answer: Mutex::new(answer), unanswered: Mutex::default() });
    let context = Context { owner: Some(owner.clone()), ..backend.context.clone() };
    let outcome = block_on(manage(ManageCommand::Undo(args), &context, &backend.stop));
    let fields = fields.with("form", "").with("choice", "");
    match owner.unanswered.lock().unwrap_or_else(PoisonError::into_inner).take() {
        Some(form) => Ok(view::form(&form, &fields.with("form", &fingerprint(&form)))),
        None => view::report(backend, &outcome?, fields.with("dry_run", "")),
    }
}

/// The owner, who cannot be waited for. An undo is safe to repeat, so it stops at a form, and runs
/// again with the owner's choice.
struct AtThePage {
    /// The fingerprint of the form that was shown, and the choice. It answers that form, once.
    answer: Mutex<Option<(String, String)>>,
    unanswered: Mutex<Option<Form>>,
}

#[async_trait(?Send)]
impl Person for AtThePage {
    async fn choose(&self, form: &Form) -> Result<Option<String>> {
        let mut answer = self.answer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, choice)) = answer.take_if(|(shown, _)| *shown == fingerprint(form)) {
            return Ok(Some(form.choice(&choice)?.to_owned()));
        }
        self.unanswered.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(form.clone());
        Ok(None)
    }
}

fn fingerprint(form: &Form) -> String {
    digest(json!(form).to_string().as_bytes())
}
