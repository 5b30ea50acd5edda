//! One principal's use of one mailbox, and the path of a mail command through it.

use std::cell::RefCell;
use std::rc::Rc;

use gmail_roles_core::command::{ListCommand, MailCommand, Options, is_unset};
use gmail_roles_core::plan::Plan;
use gmail_roles_core::result::{Committed, DryRun, MailDone, MailResult, Outcome};
use gmail_roles_core::{Failure, LimitKind, Result, Route};
use gmail_roles_google::{Connection, Stop};
use gmail_roles_mailbox::{Mailbox, View};
use gmail_roles_storage::digest;
use gmail_roles_storage::journal::{Actor, CallRecord, Journal, pause};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::grant_view::GrantView;
use crate::operation::Operation;
use crate::preview::{foresee_conflict, preview};
use crate::{Gate, HeldGrant, Output, Purpose, Sink};

/// The only door to a mailbox. [`Gate::open`] makes one.
pub struct Session<'a> {
    pub(crate) gate: &'a Gate,
    pub(crate) purpose: Purpose,
    pub(crate) opened: Timestamp,
    pub(crate) connection: Rc<Connection>,
    /// All of it. No handler gets this before it holds a permit.
    pub(crate) mailbox: Rc<Mailbox>,
    pub(crate) actor: Actor,
    pub(crate) access: Access,
    /// The call's entry in the journal. Under a grant there always is one.
    pub(crate) record: Option<&'a CallRecord<'a>>,
    /// What is left of a write that one of Google's forms has stopped.
    pub(crate) unfinished: RefCell<Option<(Plan, Option<KeyUse>)>>,
}

/// An idempotency key, with a digest of the inputs that it is tied to.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeyUse {
    pub(crate) key: String,
    pub(crate) inputs: String,
    /// For a request: the key scope of the asker's grant, whose key it is whoever approves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) asker: Option<String>,
}

impl KeyUse {
    /// `asker` is given for a requested command.
    pub fn new(key: &str, command: &MailCommand, asker: Option<&str>) -> Self {
        let (key, inputs) = (key.to_owned(), digest(&key_inputs(command)));
        Self { key, inputs, asker: asker.map(str::to_owned) }
    }
}

/// A session's principal, with what it sees.
pub(crate) enum Access {
    Owner,
    Role,
    Grant(Box<GrantView>),
}

impl<'a> Session<'a> {
    /// Puts what it does in this entry, whoever its principal is.
    #[must_use]
    pub fn on_record(self, record: &'a CallRecord<'a>) -> Self {
        Self { record: Some(record), ..self }
    }

    /// For the owner's approval of work that runs on a grant's budget.
    pub fn go_first(&self) {
        self.connection.go_first();
    }

    /// Runs the command that the session was opened for. Its items go to `sink`.
    pub async fn run(
        &self,
        command: &MailCommand,
        options: &Options,
        sink: &dyn Sink,
    ) -> Result<Outcome<MailResult>> {
        self.check_purpose(Purpose::Command(command.word()))?;
        let output = Output::new(self, sink);
        let outcome = match command {
            MailCommand::List(command) => {
                self.check_unmasking(command)?;
                let read = self.gate.handlers.read.read(command, self.view(), &output);
                self.stop().unless_requested(read).await.map(|it| it.map(MailDone::Read))
            }
            MailCommand::Modify(_) | MailCommand::Send(_) | MailCommand::Delete(_) => {
                if options.dry_run {
                    let shown = self.stop().unless_requested(self.dry_run(command, &output)).await;
                    shown.map(|shown| Outcome::whole(MailDone::DryRun(Box::new(shown))))
                } else {
                    let written =
                        self.write(command, options.idempotency_key.as_deref(), sink).await;
                    written.map(|it| it.map(|committed| MailDone::Write(Box::new(committed))))
                }
            }
        };
        output.finish(command.word(), outcome)
    }

    async fn dry_run(&self, command: &MailCommand, output: &Output<'_>) -> Result<DryRun> {
        let plan = self.gate.handlers.plan(command, self.view()).await?;
        self.check(&plan).await?;
        foresee_conflict(&plan, self.view()).await?;
        let preview = preview(&plan, self.view(), output.sample_size()).await?;
        output.dry_run(&plan, preview)
    }

    async fn write(
        &self,
        command: &MailCommand,
        key: Option<&str>,
        sink: &dyn Sink,
    ) -> Result<Outcome<Committed>> {
        // A replay changes nothing, so it is given even during a pause.
        if key.is_none() {
            self.may_write()?;
        }
        let journal = Journal::open_for_writing(&self.gate.state)?;
        let mut operation = Operation::new(self, &journal, command.word().name(), sink);
        if let Some(key) = key {
            if let Some(first) = operation.claim(KeyUse::new(key, command, None)).await? {
                return Ok(Outcome::whole(first));
            }
            self.may_write()?;
        }
        let plan =
            self.stop().unless_requested(self.gate.handlers.plan(command, self.view())).await?;
        let checked = self.stop().unless_requested(self.check(&plan)).await?;
        operation.commit_alone(&checked).await
    }

    /// The plan of a write, for a request. It is neither checked nor paid for.
    pub async fn plan(&self, command: &MailCommand) -> Result<Plan> {
        self.route().check(command.word())?;
        let plan = self.gate.handlers.plan(command, self.view()).await?;
        crate::route::check(self.route(), &plan).map(|()| plan)
    }

    /// Returns whether it is a `read --unmask`, which only a principal that masks nothing may run.
    pub(crate) fn check_unmasking(&self, command: &ListCommand) -> Result<bool> {
        let unmasks = matches!(command, ListCommand::Read(args) if args.unmask);
        match self.grant_view().filter(|view| unmasks && view.visibility().masks) {
            Some(view) => Err(view
                .held
                .grant
                .refusal(LimitKind::Secret, "masks secrets, and cannot lift that itself.")),
            None => Ok(unmasks),
        }
    }

    pub fn route(&self) -> Route {
        self.connection.route()
    }

    /// The mailbox's own address, as Gmail gives it.
    pub async fn address(&self) -> Result<String> {
        Ok(self.view().profile().await?.email_address)
    }

    /// The mailbox as the principal sees it.
    pub(crate) fn view(&self) -> &dyn View {
        match &self.access {
            Access::Owner | Access::Role => &*self.mailbox,
            Access::Grant(view) => &**view,
        }
    }

    /// The view that limits the principal, unless it holds a credential itself.
    pub(crate) fn grant_view(&self) -> Option<&GrantView> {
        match &self.access {
            Access::Owner | Access::Role => None,
            Access::Grant(view) => Some(view),
        }
    }

    /// The grant that limits the principal, unless it holds a credential itself.
    pub(crate) fn held(&self) -> Option<&HeldGrant> {
        self.grant_view().map(|view| &view.held)
    }

    pub(crate) fn stop(&self) -> &Stop {
        self.connection.stop()
    }

    /// The principal was checked for one purpose, and the session serves no other.
    pub(crate) fn check_purpose(&self, purpose: Purpose) -> Result<()> {
        match purpose == self.purpose {
            true => Ok(()),
            false => Err(Failure::internal("The session was opened for another command.")),
        }
    }

    /// Whether the principal may write at all just now.
    pub(crate) fn may_write(&self) -> Result<()> {
        self.stop().check()?;
        match (&self.access, self.purpose) {
            // This is what a pause makes time for.
            (Access::Owner, Purpose::Undo) => Ok(()),
            _ => pause::check(&self.gate.state).and_then(|()| self.check_grant()),
        }
    }

    /// Refuses if the grant has ended, been paused or been narrowed since the call began.
    pub(crate) fn check_grant(&self) -> Result<()> {
        self.held().map_or(Ok(()), |held| held.updated(self.purpose).map(drop))
    }
}

/// What an idempotency key is tied to. Unset options are left out, so that a key still replays
/// after a release has added one.
fn key_inputs(command: &MailCommand) -> Vec<u8> {
    fn prune(value: &mut Value) {
        if let Value::Object(fields) = value {
            fields.retain(|_, field| !is_unset(field));
            fields.values_mut().for_each(prune);
            fields.sort_keys();
        }
    }
    let mut value = serde_json::to_value(command).unwrap_or_default();
    prune(&mut value);
    value.to_string().into_bytes()
}
