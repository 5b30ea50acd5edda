//! Running a parsed command, with the credential or through the broker.

use std::cell::Cell;
use std::sync::Arc;

use async_trait::async_trait;
use gmail_roles_core::command::{Command, MailCommand, Options};
use gmail_roles_core::result::{Item, Reply, map_failure};
use gmail_roles_core::wire::{Call, FileName};
use gmail_roles_core::{Blob, Failure, Reason, Result};
use gmail_roles_engine::{Gate, Principal, Purpose, Sink};
use gmail_roles_google::Stop;
use gmail_roles_google::mcp::Person;
use gmail_roles_storage::StateFolder;
use serde_json::{Value, json};

use crate::Executable;
use crate::broker::{Broker, Receiver};
use crate::files::{Files, OutFolder, Reach};
use crate::output::{Items, block_on, only_the_first};

/// Who is there to answer Google's approval forms.
#[derive(Clone)]
pub(crate) enum Attendant {
    Nobody,
    /// The user of an MCP host.
    Host(Arc<dyn Person>),
    /// The owner, as whom the command then runs.
    Owner(Arc<dyn Person>),
}

impl Executable {
    /// `stop` is made once the inputs are loaded: until then a signal may simply end the process.
    pub(crate) fn perform(
        &self,
        mut command: Box<Command>,
        options: Options,
        reach: Option<Reach>,
        attendant: Attendant,
        items: &dyn Items,
        stop: impl FnOnce() -> Stop,
    ) -> Result<Reply> {
        let folder = Files::new(reach, &self.environment).load(&mut command)?;
        block_on(self.execute(command, options, folder.as_ref(), attendant, items, &stop()))
    }

    async fn execute(
        &self,
        command: Box<Command>,
        mut options: Options,
        folder: Option<&OutFolder>,
        attendant: Attendant,
        items: &dyn Items,
        stop: &Stop,
    ) -> Result<Reply> {
        let sink = Delivery { folder, items, count: Cell::new(0) };
        let outcome = match (Broker::of_holder(&self.environment)?, &*command) {
            (Some(broker), _) => {
                options.account = self.environment.named_account(options.account)?;
                let silence = options.silence();
                broker.call(&Call::Run { command, options }, silence, &sink, stop).await
            }
            (None, Command::Mail(command)) if options.task.is_none() => {
                self.run_directly(command, &options, attendant, &sink, stop).await
            }
            (None, _) => Err(Failure::usage(
                "Requests, tasks and messages between agents exist only under a grant, and you hold none. \
                 Ask whoever gave you this task.",
            )),
        };
        match (outcome, sink.count.get()) {
            (Err(cause), count @ 1..) => {
                let shortfall = only_the_first(count, cause);
                Ok(Reply {
                    shortfall: Some(shortfall),
                    ..Reply::default().with("exceptions", [(); 0])
                })
            }
            (outcome, _) => outcome,
        }
    }

    async fn run_directly(
        &self,
        command: &MailCommand,
        options: &Options,
        attendant: Attendant,
        sink: &dyn Sink,
        stop: &Stop,
    ) -> Result<Reply> {
        let gate =
            Gate::new(StateFolder::locate(&self.environment)?, self.handlers, &self.environment);
        let (account, purpose) =
            (self.environment.account(options.account.clone())?, Purpose::Command(command.word()));
        let (principal, person) = match attendant {
            Attendant::Nobody => (Principal::Role(self.role), None),
            Attendant::Host(person) => (Principal::Role(self.role), Some(person)),
            Attendant::Owner(person) => (Principal::Owner, Some(person)),
        };
        let session = gate.open(principal, &account, purpose, options, stop)?;
        person.into_iter().for_each(|person| session.ask(person));
        // The owner who runs it again may have another account in their environment.
        let located = |failure: Failure| match failure.is_due_to(&Reason::Approval) {
            true => failure.with("account", &account),
            false => failure,
        };
        map_failure(session.run(command, options, sink).await, located).map(Reply::from)
    }
}

/// Saves the files and passes on the items.
struct Delivery<'a> {
    folder: Option<&'a OutFolder>,
    items: &'a dyn Items,
    count: Cell<usize>,
}

impl Delivery<'_> {
    fn folder(&self) -> Result<&OutFolder> {
        self.folder.ok_or_else(|| Failure::internal("A file came for a command that has no --out."))
    }
}

impl Receiver for Delivery<'_> {
    fn item(&self, item: Value) -> Result<()> {
        self.count.set(self.count.get() + 1);
        self.items.push(item)
    }

    fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        files.iter().map(|name| self.folder()?.lacks(name)).collect()
    }

    fn file(&self, name: FileName, content: Option<Blob>) -> Result<()> {
        Receiver::item(self, json!(self.folder()?.save(name, content.as_deref())?))
    }

    fn progress(&self, done: usize, total: usize) {
        self.items.progress(done, total);
    }
}

/// A session of this process delivers just as a broker does.
#[async_trait(?Send)]
impl Sink for Delivery<'_> {
    async fn item(&self, item: Item) -> Result<()> {
        Receiver::item(self, json!(item))
    }

    async fn wanted(&self, files: &[FileName]) -> Result<Vec<bool>> {
        Receiver::wanted(self, files)
    }

    async fn file(&self, name: FileName, content: Option<Blob>) -> Result<()> {
        Receiver::file(self, name, content)
    }

    fn progress(&self, done: usize, total: usize) {
        Receiver::progress(self, done, total);
    }
}
