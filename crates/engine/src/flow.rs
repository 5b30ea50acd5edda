//! Running one command.

use std::cell::Cell;
use std::rc::Rc;

use gmail_roles_core::command::{MailCommand, Options};
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::Reply;
use gmail_roles_core::{Failure, Result};
use gmail_roles_google::rest::Gmail;
use gmail_roles_mailbox::View;
use gmail_roles_storage::StateFolder;
use gmail_roles_storage::journal::{Actor, Claim, Journal, pause};

use crate::{Guard, Handlers, Operation, Sink, preview};

pub struct Engine<'a> {
    pub handlers: Handlers,
    pub state: &'a StateFolder,
    pub actor: Actor,
    pub gmail: Rc<Gmail>,
    pub view: &'a dyn View,
    pub guard: &'a dyn Guard,
    pub sink: &'a dyn Sink,
    /// False only for the owner's undo, which is what a pause makes time for.
    pub obeys_pause: bool,
    /// Set once the command has an entry in the journal.
    pub journalled: Cell<bool>,
}

impl Engine<'_> {
    pub async fn run(&self, command: &MailCommand, options: &Options) -> Result<Reply> {
        let stop = self.gmail.stop();
        match command {
            MailCommand::List(command) => {
                stop.unless_requested(self.handlers.list.read(command, self.view, self.sink)).await
            }
            _ if options.dry_run => stop.unless_requested(self.rehearse(command)).await,
            _ => self.write(command, options.idempotency_key.as_deref()).await,
        }
    }

    pub(crate) fn may_write(&self) -> Result<()> {
        self.gmail.stop().check()?;
        if self.obeys_pause {
            pause::check(self.state)?;
        }
        self.guard.proceed()
    }

    async fn plan(&self, command: &MailCommand) -> Result<Plan> {
        let plan = self.handlers.plan(command, self.view).await?;
        plan.ok_or_else(|| Failure::internal("A command that reads has no plan."))
    }

    async fn rehearse(&self, command: &MailCommand) -> Result<Reply> {
        let plan = self.plan(command).await?;
        self.guard.check(&plan).await?;
        Ok(preview(&plan, self.view).await?.with("dry_run", true))
    }

    async fn write(&self, command: &MailCommand, key: Option<&str>) -> Result<Reply> {
        let stop = self.gmail.stop();
        // A replay changes nothing, so it is given even during a pause.
        if key.is_none() {
            self.may_write()?;
        }
        let journal = Journal::open_for_writing(self.state)?;
        let mut operation = Operation::new(self, &journal, command.word().name());
        if let Some(key) = key {
            match stop.unless_requested(journal.claim(&self.actor, key, &inputs(command))).await? {
                Claim::Replay(reply) => return Ok(reply),
                Claim::Fresh(key) => operation.key = Some(key),
            }
            self.may_write()?;
        }
        let plan = stop.unless_requested(self.plan(command)).await?;
        let outcome = operation.commit(&plan).await;
        operation.finish(outcome)
    }
}

/// What an idempotency key is tied to. Unset options are left out, so that a key still replays
/// after a release has added one.
fn inputs(command: &MailCommand) -> Vec<u8> {
    use serde_json::Value;
    fn prune(value: &mut Value) {
        if let Value::Object(fields) = value {
            fields.retain(|_, field| {
                !(field.is_null() || *field == false || field.as_array().is_some_and(Vec::is_empty))
            });
            fields.values_mut().for_each(prune);
            fields.sort_keys();
        }
    }
    let mut value = serde_json::to_value(command).unwrap_or_default();
    prune(&mut value);
    value.to_string().into_bytes()
}
