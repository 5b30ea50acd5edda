//! What an action crate provides, and where its results go.

use async_trait::async_trait;
use gmail_roles_core::command::{
    DeleteCommand, ListCommand, MailCommand, ModifyCommand, SendCommand,
};
use gmail_roles_core::plan::{DeletePlan, ModifyPlan, Plan, SendPlan};
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::FileName;
use gmail_roles_core::{Blob, Failure, Result};
use gmail_roles_mailbox::View;
use serde_json::Value;

use crate::Permit;

/// Takes a command's items as they come. Only a sink touches the caller's files.
#[async_trait(?Send)]
pub trait Sink {
    async fn item(&self, item: Value) -> Result<()>;

    /// Which of these files are not there yet.
    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>>;

    /// Saves and reports a file; without content, reports one that was not wanted.
    async fn file(&self, name: FileName, content: Option<Blob>) -> Result<()>;

    fn progress(&self, done: usize, total: usize);
}

impl dyn Sink + '_ {
    pub async fn emit(&self, item: impl serde::Serialize) -> Result<()> {
        self.item(serde_json::to_value(item).unwrap_or_default()).await
    }
}

#[async_trait(?Send)]
pub trait Reader: Sync {
    async fn read(&self, command: &ListCommand, view: &dyn View, sink: &dyn Sink) -> Result<Reply>;
}

#[async_trait(?Send)]
pub trait Writer<Command, Plan>: Sync {
    /// Only reads.
    async fn plan(&self, command: &Command, view: &dyn View) -> Result<Plan>;

    /// Makes exactly the plan, and reports what Gmail confirmed.
    async fn commit(&self, plan: &Plan, permit: &Permit<'_>) -> Result<Reply>;
}

#[derive(Clone, Copy)]
pub struct Handlers {
    pub list: &'static dyn Reader,
    pub modify: Option<&'static dyn Writer<ModifyCommand, ModifyPlan>>,
    pub send: Option<&'static dyn Writer<SendCommand, SendPlan>>,
    pub delete: Option<&'static dyn Writer<DeleteCommand, DeletePlan>>,
}

impl Handlers {
    /// `None` for a command that only reads.
    pub async fn plan(&self, command: &MailCommand, view: &dyn View) -> Result<Option<Plan>> {
        Ok(Some(match command {
            MailCommand::List(_) => return Ok(None),
            MailCommand::Modify(command) => {
                Plan::Modify(held(self.modify)?.plan(command, view).await?)
            }
            MailCommand::Send(command) => Plan::Send(held(self.send)?.plan(command, view).await?),
            MailCommand::Delete(command) => {
                Plan::Delete(held(self.delete)?.plan(command, view).await?)
            }
        }))
    }

    pub(crate) async fn commit(&self, plan: &Plan, permit: &Permit<'_>) -> Result<Reply> {
        match plan {
            Plan::Modify(plan) => held(self.modify)?.commit(plan, permit).await,
            Plan::Send(plan) => held(self.send)?.commit(plan, permit).await,
            Plan::Delete(plan) => held(self.delete)?.commit(plan, permit).await,
        }
    }
}

fn held<T>(handler: Option<T>) -> Result<T> {
    handler.ok_or_else(|| Failure::internal("This executable holds no code for that action."))
}
