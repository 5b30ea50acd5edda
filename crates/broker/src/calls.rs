//! Every call, from who made it to its entry in the journal.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use gmail_roles_core::command::{Command, ManageCommand, Operations, Options, TalkCommand};
use gmail_roles_core::result::Reply;
use gmail_roles_core::wire::Call;
use gmail_roles_core::{Failure, Name, Result, Role, Word};
use gmail_roles_engine::{Guard, Sink, Unguarded};
use gmail_roles_google::rest::Stop;
use gmail_roles_storage::journal::{Actor, Detail, Status};
use gmail_roles_undo::{Standpoint, Undoer};

use crate::broker::Broker;
use crate::checker::UndoChecker;
use crate::grant::Grant;
use crate::{agents, asking, granting, mail};

/// One call.
pub(crate) struct Context<'a> {
    pub(crate) broker: &'a Arc<Broker>,
    pub(crate) sink: &'a dyn Sink,
    pub(crate) stop: &'a Stop,
    /// What its entry in the journal will say.
    pub(crate) note: RefCell<Note>,
    /// Set when it has written an entry itself.
    pub(crate) journalled: Cell<bool>,
}

#[derive(Default)]
pub(crate) struct Note {
    pub(crate) actor: Option<Actor>,
    pub(crate) count: usize,
    pub(crate) detail: Detail,
}

/// An agent, and the grant that it acts under: its own, or a task's.
pub(crate) struct Agent {
    pub(crate) holder: Grant,
    pub(crate) acting: Grant,
}

/// `caller` is `None` for the owner.
pub(crate) async fn answer(
    broker: &Arc<Broker>,
    caller: Option<Grant>,
    call: Call,
    sink: &dyn Sink,
    stop: &Stop,
) -> Result<Reply> {
    let note = Note { actor: caller.as_ref().map(Grant::actor), ..Note::default() };
    let context =
        Context { broker, sink, stop, note: RefCell::new(note), journalled: Cell::new(false) };
    let command = command_name(&call);
    let outcome = context.route(caller, call).await;
    let Note { actor, count, mut detail } = context.note.into_inner();
    if let (Some(actor), Some(command), false) = (actor, command, context.journalled.get()) {
        let failure = outcome.as_ref().map_or_else(Some, |reply| reply.shortfall.as_ref());
        detail.reason = failure.map(|failure| failure.reason.to_string());
        detail.nothing_changed = command.parse().is_ok_and(Word::is_write);
        broker.note(&actor, command, Status::of(failure), count, &detail);
    }
    outcome
}

fn command_name(call: &Call) -> Option<&'static str> {
    Some(match call {
        Call::Run { command, .. } => command.word().name(),
        Call::Whoami { .. } => Word::Whoami.name(),
        Call::Refused { word } => word.name(),
        Call::Lease { .. } => "run",
        Call::Renew { .. } => return None,
        Call::Manage(command) => match command {
            ManageCommand::Grant(_) => "grant",
            ManageCommand::Grants => "grants",
            ManageCommand::Revoke { .. } => "revoke",
            ManageCommand::Graph { .. } => "graph",
            ManageCommand::Log(_) => "log",
            ManageCommand::Undo(_) => "undo",
            ManageCommand::Requests { .. } => "requests",
            ManageCommand::Approve { .. } => "approve",
            ManageCommand::Deny { .. } => "deny",
        },
    })
}

impl Context<'_> {
    /// Says what the call was about, and with whom.
    pub(crate) fn about(&self, id: Option<&str>, peer: &str) {
        let detail = &mut self.note.borrow_mut().detail;
        (detail.id, detail.peer) = (id.map(str::to_owned), Some(peer.to_owned()));
    }

    /// The owner's calls are journalled only where they decide on an agent's request.
    pub(crate) fn note_even_for_owner(&self, account: &Name) {
        self.note.borrow_mut().actor.get_or_insert_with(|| Actor {
            account: account.clone(),
            role: Role::Admin,
            grant: None,
        });
    }

    async fn route(&self, caller: Option<Grant>, call: Call) -> Result<Reply> {
        // It may have waited for its turn since it was identified.
        let caller = caller
            .map(|grant| self.broker.ledger(|ledger| ledger.live_grant(&grant.id)))
            .transpose()?;
        match call {
            Call::Run { command, options } => {
                self.run(&self.agent(caller, &options)?, *command, &options).await
            }
            Call::Whoami { options } => agents::whoami(self, &self.agent(caller, &options)?),
            Call::Refused { .. } => Err(Failure::new(
                gmail_roles_core::Exit::Refused,
                "role",
                "The executable refused it.",
            )),
            Call::Lease { to, offer } => granting::lease(self, caller.as_ref(), to, &offer).await,
            Call::Renew { grant } => granting::renew(self, caller.as_ref(), &grant),
            Call::Manage(command) => self.manage(caller.as_ref(), command).await,
        }
    }

    fn agent(&self, caller: Option<Grant>, options: &Options) -> Result<Agent> {
        let holder = caller
            .ok_or_else(|| Failure::usage("Mail commands reach the broker only under a grant."))?;
        let acting = match &options.task {
            Some(task) => agents::task_grant(self, &holder, task)?,
            None => holder.clone(),
        };
        acting.check_account(options.account.as_ref())?;
        Ok(Agent { holder, acting })
    }

    async fn run(&self, agent: &Agent, command: Command, options: &Options) -> Result<Reply> {
        let command = match command {
            Command::Talk(command) => command,
            Command::Mail(command) => {
                self.note.borrow_mut().actor = Some(agent.acting.actor());
                return mail::run(self, &agent.acting, &command, options).await;
            }
        };
        match command {
            TalkCommand::Request { reason, command } => {
                asking::request(self, agent, reason, &command, options).await
            }
            TalkCommand::RequestStatus { id, wait } => {
                asking::status(self, &agent.holder, &id, wait).await
            }
            TalkCommand::AgentNotify(_)
            | TalkCommand::AgentConsult(_)
            | TalkCommand::AgentDelegate(_) => agents::approach(self, agent, &command).await,
            TalkCommand::AgentInbox { wait } => agents::inbox(self, &agent.holder, wait).await,
            TalkCommand::AgentAccept { id } => agents::accept(self, &agent.holder, &id),
            TalkCommand::AgentAnswer { id, text } => {
                agents::close(self, &agent.holder, &id, Some(&text))
            }
            TalkCommand::AgentDecline { id } => agents::close(self, &agent.holder, &id, None),
        }
    }

    async fn manage(&self, caller: Option<&Grant>, command: ManageCommand) -> Result<Reply> {
        let state = &self.broker.state;
        match command {
            ManageCommand::Grant(args) => {
                granting::grant(self, caller, &args.to, &args.offer).await
            }
            ManageCommand::Grants => granting::tree(self, caller),
            ManageCommand::Revoke { grant, all } => {
                granting::revoke(self, caller, grant.as_deref(), all)
            }
            ManageCommand::Graph { grant } => granting::export(self, caller, &grant),
            ManageCommand::Requests { wait, .. } => asking::pending(self, caller, wait).await,
            ManageCommand::Approve { id } => asking::approve(self, caller, &id).await,
            ManageCommand::Deny { id, reason } => asking::deny(self, caller, &id, reason),
            ManageCommand::Log(args) => {
                gmail_roles_undo::log(state, &args, &self.standpoint(caller, &args.operations)?)
            }
            ManageCommand::Undo(args) => {
                let checker = caller.map(|holder| UndoChecker { context: self, holder });
                let undoer = Undoer {
                    state,
                    handlers: self.broker.handlers,
                    from: self.standpoint(caller, &args.operations)?,
                    widest_role: caller.map_or(Role::Admin, |holder| holder.limits().role),
                    guard: checker.as_ref().map_or(&Unguarded as &dyn Guard, |checker| checker),
                    sink: self.sink,
                    stop: self.stop.clone(),
                };
                let reply = gmail_roles_undo::undo(&args, &undoer).await?;
                self.journalled.set(reply.text("op").is_some());
                Ok(reply)
            }
        }
    }

    fn standpoint(&self, caller: Option<&Grant>, which: &Operations) -> Result<Standpoint> {
        let named = which
            .grant
            .as_ref()
            .map(|given| self.broker.ledger(|ledger| ledger.find(given)))
            .transpose()?;
        Ok(Standpoint {
            holder: caller.map(Grant::reference),
            lineage: named.flatten().map(|grant| grant.lineage),
        })
    }
}
