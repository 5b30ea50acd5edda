//! Sending a notice, a question or a task.

use gmail_roles_core::command::{Letter, TalkCommand};
use gmail_roles_core::grant::FullName;
use gmail_roles_core::result::{InboxKind, InboxState, Posted};
use gmail_roles_core::{Failure, LimitKind, Name, Result};
use gmail_roles_policy::{Grant, Right};

use crate::ledger::{HeldBy, Item, Ledger, new_id};
use crate::service::Caller;
use crate::service::caller::Agent;
use crate::service::context::Context;
use crate::service::granting::NewGrant;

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
pub(crate) fn letter(command: &TalkCommand) -> Option<(&Letter, Right, InboxKind)> {
    match command {
        TalkCommand::AgentNotify(letter) => Some((letter, Right::Notify, InboxKind::Notify)),
        TalkCommand::AgentConsult(letter) => Some((letter, Right::Consult, InboxKind::Consult)),
        TalkCommand::AgentDelegate(delegation) => {
            Some((&delegation.letter, Right::Delegate, InboxKind::Task))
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

/// Who sends a message, and by what right.
pub(crate) struct Dispatch<'a> {
    /// Who speaks, and gets the answer.
    pub(crate) sender: &'a Grant,
    /// The grant that the sender acts under. What is hidden from it stays hidden from a task.
    pub(crate) acting: &'a Grant,
    /// A task runs under a child of this one.
    pub(crate) authority: &'a Caller,
    pub(crate) reach: &'a Reach<'a>,
}

pub(crate) async fn approach(
    context: &Context<'_>,
    Agent { holder, acting }: &Agent,
    command: &TalkCommand,
) -> Result<Posted> {
    let reach = |ledger: &Ledger, right, name: &FullName| {
        Ok(ledger.reached(holder, right, name)?.or(ledger.reached(acting, right, name)?))
    };
    let authority = &Caller::holder(acting.clone());
    let dispatch = Dispatch { sender: holder, acting, authority, reach: &reach };
    deliver(context, &dispatch, command, |_, _| Ok(())).await
}

/// `also` runs in the same transaction.
pub(crate) async fn deliver(
    context: &Context<'_>,
    dispatch: &Dispatch<'_>,
    command: &TalkCommand,
    also: impl FnOnce(&Ledger, &Posted) -> Result<()>,
) -> Result<Posted> {
    let (Letter { name, text }, right, kind) =
        letter(command).ok_or_else(|| Failure::usage("That command reaches no agent."))?;
    context.about(None, name.as_str());
    check_text(text)?;
    context.ledger.with(|ledger| receiver(ledger, dispatch, right, name))?;
    let mut task = None;
    if let TalkCommand::AgentDelegate(asked) = command {
        let (issuer, account) = (dispatch.authority, dispatch.acting.account.clone());
        task = Some(NewGrant::look_up(context, issuer, account, asked.role, &asked.limits).await?);
    }
    context.ledger.amend(|ledger| {
        let sender = ledger.usable(dispatch.sender)?;
        let receiver = receiver(ledger, dispatch, right, name)?;
        check_room(ledger, &sender, &receiver, kind)?;
        let id = new_id(if kind == InboxKind::Task { "task" } else { "msg" })?;
        let mut task_grant = None;
        if let Some(task) = task {
            let name: Name = id.parse().map_err(Failure::internal)?;
            let grant = task.enter(context, ledger, &name, &HeldBy::Task)?;
            ledger.inherit_hidden_sublabels(&grant, &dispatch.acting.id)?;
            task_grant = Some(grant.id);
        }
        ledger.post(&Item {
            id: id.clone(),
            kind,
            sender: sender.identity().to_owned(),
            receiver: receiver.id,
            state: if kind == InboxKind::Notify { InboxState::Told } else { InboxState::Open },
            seen: false,
            answers: None,
            task_grant,
            text: text.clone(),
        })?;
        context.about(Some(&id), name.as_str());
        let posted = Posted { id };
        also(ledger, &posted).map(|()| posted)
    })
}

fn check_room(ledger: &Ledger, sender: &Grant, receiver: &Grant, kind: InboxKind) -> Result<()> {
    let waiting = ledger.backlog(&receiver.id)?;
    let own = waiting.iter().filter(|from| *from == sender.identity_lineage()).count();
    // The branch starts at the sender's first ancestor that is not also the receiver's.
    let lineage = sender.identity_lineage();
    let mut ancestors = lineage.match_indices('/').map(|(end, _)| &lineage[..=end]);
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
    if kind != InboxKind::Notify
        && let due @ MAX_ANSWERS_DUE.. = ledger.answers_due(sender.identity())?
    {
        let message = format!("{due} answers are unread or to come. Take them with `agent-inbox`.");
        return Err(Failure::too_many(due, message));
    }
    Ok(())
}

/// No right, no such agent and no consent all get the same answer.
fn receiver(
    ledger: &Ledger,
    dispatch: &Dispatch<'_>,
    right: Right,
    name: &FullName,
) -> Result<Grant> {
    if let Some(receiver) = (dispatch.reach)(ledger, right, name)? {
        let consenting = ledger.reached(&receiver, Right::AcceptTasks, &dispatch.sender.name)?;
        if right != Right::Delegate
            || consenting.is_some_and(|giver| giver.id == dispatch.sender.identity())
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
        LimitKind::Right,
        format!("'{name}' cannot be reached that way: {needs} and a live agent of that full name."),
    ))
}
