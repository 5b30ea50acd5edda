//! The asker's side: `request` and `request-status`.

use gmail_roles_core::command::{Command, Inputs, ListCommand, MailCommand, Options, TalkCommand};
use gmail_roles_core::grammar::parse_requested;
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::plan::{Outgoing, Plan};
use gmail_roles_core::result::{Reply, RequestStatus, Requested};
use gmail_roles_core::{Blob, Failure, Result, Seconds, Word};
use gmail_roles_engine::preview;
use gmail_roles_mail::{Draft, Part, PartBody, content};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Work, find};
use crate::agents::{check_text, letter};
use crate::calls::{Agent, Context};
use crate::grant::{Grant, Limits};
use crate::ledger::{Ledger, Request, RequestState, new_id};
use crate::mail::Desk;
use crate::narrow::NarrowView;

const MAX_COMMAND_BYTES: usize = 256 << 10;
const MAX_OPEN_FOR_ONE_AGENT: usize = 20;
/// Else an agent could flood an approver through children of its own.
const MAX_OPEN_IN_A_TREE: usize = 200;
const MAX_SHOWN_CHARS: usize = 300_000;

pub(crate) async fn request(
    context: &Context<'_>,
    agent: &Agent,
    reason: String,
    arguments: &[String],
    options: &Options,
) -> Result<Reply> {
    check_text(&reason)?;
    if arguments.iter().map(|argument| argument.len() + 1).sum::<usize>() > MAX_COMMAND_BYTES {
        return Err(Failure::too_large(format!(
            "A requested command is at most {MAX_COMMAND_BYTES} bytes. Save a draft and request `draft-send`."
        )));
    }
    let (command, inner) = parse_requested(arguments)?;
    if inner.dry_run || inner.task.is_some() {
        return Err(Failure::usage(
            "The requested command takes no --dry-run, and --task goes before the `--`.",
        ));
    }
    let (grant, word) = (&agent.acting, command.word());
    grant.check_account(inner.account.as_ref())?;
    context.broker.ledger(|ledger| check_room(ledger, agent))?;
    let (work, shown) = match command {
        Command::Mail(command) => {
            context
                .stop
                .unless_requested(plan_mail(context, grant, command, arguments, options))
                .await?
        }
        Command::Talk(command) => plan_talk(grant, command)?,
    };
    let shown = Value::Object(
        [("command".to_owned(), json!(word))].into_iter().chain(shown.fields).collect(),
    );
    let request = Request {
        id: new_id("req")?,
        grant: grant.id.clone(),
        asker: agent.holder.id.clone(),
        lineage: grant.lineage.clone(),
        owner_only: word.deletes_for_good()
            || grant.limits().owner_approves
            || agent.holder.limits().owner_approves,
        made_at: Timestamp::now(),
        state: RequestState::Pending,
        word,
        reason,
        result: Value::Null,
    };
    context.broker.amend(|ledger| {
        ledger.live_grant(&grant.id)?;
        check_room(ledger, agent)?;
        ledger.add_request(&request, &shown, &work)
    })?;
    context.about(Some(&request.id), word.name());
    Ok(Reply::of(Requested { request: request.id }).with("state", request.state.name()))
}

fn check_room(ledger: &Ledger, agent: &Agent) -> Result<()> {
    let open = ledger.requests_in(RequestState::Pending)?;
    let root = agent.acting.lineage.split_inclusive('/').next().unwrap_or_default();
    let own = open.iter().filter(|request| request.asker == agent.holder.id).count();
    if own < MAX_OPEN_FOR_ONE_AGENT
        && open.iter().filter(|request| request.lineage.starts_with(root)).count()
            < MAX_OPEN_IN_A_TREE
    {
        return Ok(());
    }
    let message = format!(
        "Too many requests are open: at most {MAX_OPEN_FOR_ONE_AGENT} for one agent and {MAX_OPEN_IN_A_TREE} for its whole tree. \
         Wait for a decision with `request-status ID --wait 600`."
    );
    Err(Failure::too_many(own, message))
}

/// Plans in the asker's view, so that a hidden id stays absent.
async fn plan_mail(
    context: &Context<'_>,
    grant: &Grant,
    mut command: MailCommand,
    arguments: &[String],
    options: &Options,
) -> Result<(Work, Reply)> {
    let names_a_file = match command.inputs() {
        Inputs::Ids(ids) => ids.iter().any(|id| id.as_str() == "-"),
        Inputs::Compose(compose) => compose.names_a_file(),
        Inputs::Folder(_) => true,
        Inputs::None => false,
    };
    if names_a_file {
        return Err(Failure::usage(
            "A request can name no file and no standard input. Give text with --body and ids as arguments, or save a draft and request `draft-send`.",
        ));
    }
    let desk = Desk::open(context, &grant.account, Some(grant), Word::List, options)?;
    let view = NarrowView::new(context.broker, &desk.mailbox, grant, None);
    match (context.broker.handlers.plan(&command, &view).await?, command) {
        (Some(plan), _) => {
            let shown = with_body(preview(&plan, &view).await?, &plan);
            Ok((Work::Write(Box::new(plan)), shown))
        }
        (None, MailCommand::List(ListCommand::Changes(args))) if args.wait.is_some() => {
            Err(Failure::usage("An approver cannot wait for you. Leave out --wait."))
        }
        (None, MailCommand::List(command)) => Ok((
            Work::Read(Box::new(command)),
            Reply::default().with("arguments", arguments.get(1..)),
        )),
        (None, _) => Err(Failure::internal("A write has no plan.")),
    }
}

/// Recipients see either form of the body, so the approver is shown both where they differ.
fn with_body(shown: Reply, plan: &Plan) -> Reply {
    let Some(Outgoing { raw, .. }) = plan.mail() else { return shown };
    let Draft { text, html, .. } = Draft::parse(raw);
    let html = html.map(|html| {
        let body = PartBody {
            size: html.len() as u64,
            data: Some(Blob(html.into_bytes())),
            attachment_id: None,
        };
        content(&Part { mime_type: "text/html".into(), body, ..Part::default() })
    });
    let text = text
        .or_else(|| html.as_ref().map(|html| html.body.clone()))
        .unwrap_or_default()
        .replace("\r\n", "\n");
    let other = html
        .as_ref()
        .map(|html| &html.body)
        .filter(|html| !html.split_whitespace().eq(text.split_whitespace()));
    let bounded = |text: &String| text.chars().take(MAX_SHOWN_CHARS).collect::<String>();
    let truncated = [Some(&text), other]
        .into_iter()
        .flatten()
        .any(|text| text.chars().count() > MAX_SHOWN_CHARS);
    shown
        .with("body", bounded(&text))
        .with("html_body", other.map(bounded))
        .with("hidden_chars", html.as_ref().map_or(0, |html| html.hidden_chars))
        .with("truncated", truncated)
}

/// Whether the receiver exists is not looked at until approval, so that asking does not tell.
fn plan_talk(grant: &Grant, mut command: TalkCommand) -> Result<(Work, Reply)> {
    let (letter, ..) = letter(&command).ok_or_else(|| {
        Failure::usage("Only mail commands, notices, questions and tasks can be requested.")
    })?;
    check_text(&letter.text)?;
    let mut shown = Reply::default().with("agent", &letter.name).with("text", &letter.text);
    if let TalkCommand::AgentDelegate(task) = &mut command {
        keep_within(grant.limits(), &mut task.limits);
        let mut limits = Reply::of(&task.limits).fields;
        limits.retain(|_, value| {
            !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
        });
        shown = shown.with("role", task.role).with("limits", limits);
    }
    Ok((Work::Talk(command), shown))
}

/// The task will be the approver's child, yet its answer goes to the asker. So what the asker
/// leaves unnamed is the asker's own limit, not the approver's wider one.
fn keep_within(asker: &Limits, task: &mut LimitArgs) {
    task.hide_label.extend(asker.hide.iter().map(|label| label.id.to_string()));
    if task.show_label.is_empty() {
        task.show_label.extend(asker.show.iter().map(|label| label.id.to_string()));
    }
    if task.write_label.is_empty() {
        task.write_label.clone_from(&asker.write);
    }
    if task.recipient.is_empty() {
        task.recipient.clone_from(&asker.recipients);
    }
    task.reply_only |= asker.reply_only;
}

pub(crate) async fn status(
    context: &Context<'_>,
    holder: &Grant,
    id: &str,
    wait: Option<Seconds>,
) -> Result<Reply> {
    let look = |ledger: &Ledger| {
        ledger.live_grant(&holder.id)?;
        let request = find(ledger, id, |request| request.asker == holder.id)?;
        let is_settled = !matches!(request.state, RequestState::Pending | RequestState::Running);
        Ok((request, is_settled))
    };
    let Request { id, state, result, word, .. } =
        context.broker.wait_for(wait, context.stop, look).await?;
    context.about(Some(&id), word.name());
    Ok(Reply::of(RequestStatus {
        request: id,
        state: state.name().to_owned(),
        result: Some(result).filter(|result| !result.is_null()),
    }))
}
