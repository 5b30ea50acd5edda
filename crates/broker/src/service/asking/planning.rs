//! From a requested command to what approval will run, and to what the approver is shown of it.
//! Both are made in the asker's view, so that what is hidden stays absent.

use gmail_roles_core::command::{Delegation, Inputs, MailCommand, Options, TalkCommand};
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::result::Proposal;
use gmail_roles_core::{Failure, Reason, Result, no_such_label};
use gmail_roles_engine::{Purpose, SealedProposal, Session};
use gmail_roles_policy::Grant;
use serde_json::json;

use super::{LookUp, Work};
use crate::service::Caller;
use crate::service::agents::{check_text, letter};
use crate::service::context::Context;
use crate::service::granting::NewGrant;

/// How the id of a user's label starts.
const LABEL_ID_PREFIX: &str = "Label_";

pub(super) async fn plan_mail(
    context: &Context<'_>,
    grant: &Grant,
    mut command: MailCommand,
    arguments: &[String],
    options: &Options,
) -> Result<(Work, SealedProposal)> {
    let names_a_file = match command.inputs() {
        Inputs::Ids(ids) => ids.iter().any(|id| id.as_str() == "-"),
        Inputs::Compose(compose) => compose.names_a_file(),
        Inputs::Folder(_) => true,
        Inputs::None => false,
    };
    if names_a_file {
        return Err(Failure::usage(
            "A request can name no file and no standard input. Give text with --body, ids as arguments, and --attach before the `--`.",
        ));
    }
    let asker = Caller::holder(grant.clone());
    let session = context.open(&asker, &grant.account, Purpose::LookUp, options)?;
    let shown = json!({"command": command.word(), "options": command});
    let planning = Box::pin(plan(&session, grant, command, arguments));
    LookUp::new(context, &asker, &session).run(&shown, planning).await
}

async fn plan(
    session: &Session<'_>,
    grant: &Grant,
    command: MailCommand,
    arguments: &[String],
) -> Result<(Work, SealedProposal)> {
    let word = command.word();
    let arguments = arguments.iter().skip(1).cloned().collect();
    if let MailCommand::List(command) = command {
        let proposal = session.propose_read(&command, arguments).await?;
        return Ok((Work::Read(Box::new(command)), proposal));
    }
    match session.plan(&command).await {
        Ok(plan) => {
            let proposal = session.propose(word, &plan).await?;
            Ok((Work::Write(Box::new(plan)), proposal))
        }
        // Else `--max 0` would be a search for a grant that has none.
        Err(failure) if failure.reason == Reason::TooMany && !grant.policy.may_search() => {
            let fails = Some(failure.message.clone());
            let proposal = Proposal::Typed { arguments, fails, unmasks: Vec::new() };
            Ok((Work::Fail(failure), SealedProposal::of(word, proposal)))
        }
        Err(failure) => Err(match failure.details.instead {
            Some(word) => Failure::usage(format!("That label means deleting. Request `{word}`.")),
            None => failure,
        }),
    }
}

/// Whether the receiver exists is not looked at until approval, so that asking does not tell.
pub(super) async fn plan_talk(
    context: &Context<'_>,
    grant: &Grant,
    mut command: TalkCommand,
) -> Result<(Work, SealedProposal)> {
    let (letter, ..) = letter(&command).ok_or_else(|| {
        Failure::usage("Only mail commands, notices, questions and tasks can be requested.")
    })?;
    check_text(&letter.text)?;
    let (agent, text) = (letter.name.clone(), letter.text.clone());
    let (mut role, mut limits) = (None, None);
    if let TalkCommand::AgentDelegate(task) = &mut command {
        (role, limits) = (Some(task.role), Some(Box::new(bind(context, grant, task).await?)));
    }
    let proposal = SealedProposal::of(command.word(), Proposal::Talk { agent, text, role, limits });
    Ok((Work::Talk(command), proposal))
}

/// Keeps a task within the asker's limits. The task gets its labels by id, so that a renaming changes
/// nothing; the approver gets the returned options, which name them.
async fn bind(context: &Context<'_>, grant: &Grant, task: &mut Delegation) -> Result<LimitArgs> {
    grant.policy.bind_task(&mut task.limits);
    let (given, asker) = (task.limits.clone(), Caller::holder(grant.clone()));
    let new = NewGrant::look_up(context, &asker, grant.account.clone(), task.role, &given).await?;
    // The approver could find a label by an id that the asker cannot, and the task would name it.
    if let Some(id) = new.unmade_labels().find(|name| name.starts_with(LABEL_ID_PREFIX)) {
        return Err(no_such_label(id));
    }
    let (asked, mut named) = (new.asked(), given.clone());
    for (by_id, by_name) in task.limits.show_label.iter_mut().zip(&mut named.show_label) {
        let (label, subtree) = asked.shown_label(by_name)?;
        let below = if subtree { "/*" } else { "" };
        (*by_id, *by_name) = (format!("{}{below}", label.id), format!("{}{below}", label.name));
    }
    for (by_id, by_name) in task.limits.hide_label.iter_mut().zip(&mut named.hide_label) {
        let label = asked.hidden_label(by_name)?;
        (*by_id, *by_name) = (label.id.to_string(), label.name);
    }
    Ok(named)
}
