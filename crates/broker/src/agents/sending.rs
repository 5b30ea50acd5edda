//! Sending a notice, a question or a task.

use gmail_roles_core::command::{Letter, TalkCommand};
use gmail_roles_core::grant::FullName;
use gmail_roles_core::result::{Posted, Reply};
use gmail_roles_core::{Failure, Limit, Name, Result};

use crate::calls::{Agent, Context};
use crate::grant::{Grant, Right};
use crate::granting::Application;
use crate::ledger::{Item, ItemKind, ItemState, Ledger, Tenure, new_id};

const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_WAITING_FROM_ONE_SENDER: usize = 50;
/// Else an agent could fill an inbox, and shut others out of it, through children of its own.
const MAX_WAITING_FROM_ONE_BRANCH: usize = 200;
const MAX_WAITING: usize = 1_000;
const MAX_ANSWERS_DUE: usize = 1_000;

pub(crate) fn check_text(text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Failure::too_large(format!(
            "The text is {} bytes, and {MAX_TEXT_BYTES} is the most. Shorten it.",
            text.len()
        )));
    }
    if text.trim().is_empty() {
        Err(Failure::usage("The text is empty. Say what you mean."))
    } else {
        Ok(())
    }
}

/// The three ways to approach another agent.
pub(crate) fn letter(command: &TalkCommand) -> Option<(&Letter, Right, ItemKind)> {
    match command {
        TalkCommand::AgentNotify(letter) => Some((letter, Right::Notify, ItemKind::Notify)),
        TalkCommand::AgentConsult(letter) => Some((letter, Right::Consult, ItemKind::Consult)),
        TalkCommand::AgentDelegate(delegation) => {
            Some((&delegation.letter, Right::Delegate, ItemKind::Task))
        }
        TalkCommand::Request { .. }
        | TalkCommand::RequestStatus { .. }
        | TalkCommand::AgentInbox { .. }
        | TalkCommand::AgentAccept { .. }
        | TalkCommand::AgentAnswer { .. }
        | TalkCommand::AgentDecline { .. } => None,
    }
}

/// Finds the receiver, if there is a right to reach it.
type Reach<'a> = dyn Fn(&Ledger, Right, &FullName) -> Result<Option<Grant>> + 'a;

/// On what footing a message goes out.
pub(crate) struct Footing<'a> {
    /// Who speaks, and gets the answer.
    pub(crate) sender: &'a Grant,
    pub(crate) account: &'a Name,
    /// A task runs under a child of this grant; without one the owner gives it.
    pub(crate) authority: Option<&'a Grant>,
    pub(crate) reach: &'a Reach<'a>,
}

pub(crate) async fn approach(
    context: &Context<'_>,
    agent: &Agent,
    command: &TalkCommand,
) -> Result<Reply> {
    let reach = |ledger: &Ledger, right, name: &FullName| {
        Ok(ledger.reached(&agent.holder.id, right, name)?.or(ledger.reached(
            &agent.acting.id,
            right,
            name,
        )?))
    };
    let footing = Footing {
        sender: &agent.holder,
        account: &agent.acting.account,
        authority: Some(&agent.acting),
        reach: &reach,
    };
    deliver(context, &footing, command, |_, _| Ok(())).await
}

/// `also` runs in the same transaction.
pub(crate) async fn deliver(
    context: &Context<'_>,
    footing: &Footing<'_>,
    command: &TalkCommand,
    also: impl FnOnce(&Ledger, &Reply) -> Result<()>,
) -> Result<Reply> {
    let (Letter { name, text }, right, kind) =
        letter(command).ok_or_else(|| Failure::usage("That command reaches no agent."))?;
    context.about(None, name.as_str());
    check_text(text)?;
    context.broker.ledger(|ledger| receiver(ledger, footing, right, name))?;
    let application = match command {
        TalkCommand::AgentDelegate(task) => Some(
            Application::new(
                context,
                footing.authority,
                footing.account.clone(),
                task.role,
                &task.limits,
            )
            .await?,
        ),
        _ => None,
    };
    context.broker.amend(|ledger| {
        let sender = ledger.live_grant(&footing.sender.id)?;
        let receiver = receiver(ledger, footing, right, name)?;
        check_room(ledger, &sender, &receiver, kind)?;
        let (sender, receiver) = (sender.id, receiver.id);
        let id = new_id(if kind == ItemKind::Task { "task" } else { "msg" })?;
        let task_name: Name = id.parse().map_err(Failure::internal)?;
        let task = application.map(|application| {
            application.enter(context, ledger, footing.authority, &task_name, &Tenure::Task)
        });
        let task_grant = task.transpose()?.map(|grant| grant.id);
        let state = if kind == ItemKind::Notify { ItemState::Told } else { ItemState::Open };
        ledger.post(&Item {
            id: id.clone(),
            kind,
            sender,
            receiver,
            state,
            seen: false,
            answers: None,
            task_grant,
            text: text.clone(),
        })?;
        context.about(Some(&id), name.as_str());
        let reply = Reply::of(Posted { id });
        also(ledger, &reply).map(|()| reply)
    })
}

fn check_room(ledger: &Ledger, sender: &Grant, receiver: &Grant, kind: ItemKind) -> Result<()> {
    let waiting = ledger.backlog(&receiver.id)?;
    let own = waiting.iter().filter(|from| **from == sender.lineage).count();
    // The branch starts at the sender's first ancestor that is not also the receiver's.
    let mut ancestors = sender.lineage.match_indices('/').map(|(end, _)| &sender.lineage[..=end]);
    let from_branch = ancestors
        .find(|ancestor| !receiver.lineage.starts_with(ancestor))
        .map_or(0, |branch| waiting.iter().filter(|from| from.starts_with(branch)).count());
    if own >= MAX_WAITING_FROM_ONE_SENDER
        || from_branch >= MAX_WAITING_FROM_ONE_BRANCH
        || waiting.len() >= MAX_WAITING
    {
        let message = format!(
            "Too much waits for '{}': at most {MAX_WAITING_FROM_ONE_SENDER} items from one agent, \
             {MAX_WAITING_FROM_ONE_BRANCH} from its branch and {MAX_WAITING} in all. Wait until it has read or answered.",
            receiver.name
        );
        return Err(Failure::too_many(own, message));
    }
    if kind != ItemKind::Notify
        && let due @ MAX_ANSWERS_DUE.. = ledger.answers_due(&sender.id)?
    {
        let message = format!("{due} answers are unread or to come. Take them with `agent-inbox`.");
        return Err(Failure::too_many(due, message));
    }
    Ok(())
}

/// No right, no such agent and no consent all get the same answer.
fn receiver(
    ledger: &Ledger,
    footing: &Footing<'_>,
    right: Right,
    name: &FullName,
) -> Result<Grant> {
    if let Some(receiver) = (footing.reach)(ledger, right, name)? {
        let consenting = ledger.reached(&receiver.id, Right::AcceptTasks, &footing.sender.name)?;
        if right != Right::Delegate || consenting.is_some_and(|giver| giver.id == footing.sender.id)
        {
            return Ok(receiver);
        }
    }
    let needs = match right {
        Right::Notify => "a notice needs --may-notify",
        Right::Consult => "a question needs --may-consult",
        Right::Delegate | Right::AcceptTasks => {
            "a task needs --may-delegate, and the receiver's --accept-tasks-from,"
        }
    };
    Err(Failure::grant(
        Limit::Right,
        format!("'{name}' cannot be reached that way: {needs} and a live agent of that full name."),
    ))
}
