//! Requests as an approver sees them. The asker's text is behind a margin or in quotes, so it
//! cannot pass itself off as ours.

use gmail_roles_cli::output::localise;
use gmail_roles_cli::output::text::summary;
use gmail_roles_core::result::{
    Decision, Decisions, PendingRequest, PendingRequests, Reply, Undecided,
};
use gmail_roles_core::{Details, Form, Result};
use serde::Deserialize;
use serde_json::Value;

use super::margin::{block, line};
use super::notes;
use super::plan::PlanText;

pub(crate) fn in_local_time(reply: &Reply) -> Result<PendingRequests> {
    let mut reply = reply.clone();
    reply.fields.values_mut().for_each(localise);
    reply.parse()
}

pub(super) fn queue(PendingRequests { requests, warnings, .. }: PendingRequests) -> String {
    let listed: String = requests.iter().map(|each| request(each) + "\n").collect();
    let last = match requests[..] {
        [] => "No request is waiting for you.\n",
        _ if requests.iter().any(|request| request.google.is_some()) => {
            "Decide with `gmail-roles approve ID [--choice C]` or `deny ID`. The choice is ALLOW_ONCE unless you name one.\n"
        }
        _ => "Decide with `gmail-roles approve ID` or `deny ID`.\n",
    };
    listed + &notes(&warnings) + last
}

/// What will happen comes last, and to whom last of all, so that a long text cannot scroll it away.
pub(crate) fn request(
    PendingRequest { id, from, under, account, reason, plan, google, .. }: &PendingRequest,
) -> String {
    let under = under.as_ref().map(|task| format!(", under the task {task}")).unwrap_or_default();
    let mut shown = line(&format!("{id} from {from}{under}, on the account {account}"));
    let plan = PlanText::of(plan);
    for (title, text) in [("its reason", reason.as_str())].iter().chain(&plan.texts) {
        shown += &(line(&format!("{title} (untrusted):")) + &block(text));
    }
    shown.extend(google.as_ref().map(form));
    shown += &line(&format!("what approving {id} does:"));
    shown + &plan.facts.iter().map(|fact| line(&format!("  {fact}"))).collect::<String>()
}

/// Google's words quote mail, so they are behind the margin too.
pub(crate) fn form(Form { message, question, choices, choice_names }: &Form) -> String {
    let choices = (1..).zip(choices).zip(choice_names);
    let choices =
        choices.map(|((number, choice), name)| line(&format!("  {number}. {choice}: {name}")));
    line("Google asks (it may quote untrusted mail):")
        + &block(message)
        + &block(question)
        + &choices.collect::<String>()
}

pub(crate) fn decision(reply: &Reply) -> Result<String> {
    reply.parse().map(decided)
}

fn decided(Decision { request, state, result, .. }: Decision) -> String {
    let result = result.as_ref().and_then(Value::as_object).map(summary).unwrap_or_default();
    format!("Request {request} is {state}.\n{}", block(&result))
}

pub(super) fn decisions(Decisions { decisions, exceptions }: Decisions) -> String {
    decisions.into_iter().map(decided).chain(exceptions.iter().map(undecided)).collect()
}

fn undecided(Undecided { id, message, details, .. }: &Undecided) -> String {
    line(&format!("{id}: {message}")) + &forms_in(details)
}

/// Each form that a failure brings. The next `approve` answers it, so the owner must have seen it.
pub(crate) fn forms_in(details: &Details) -> String {
    let field = |name| details.printed.get(name);
    let own = field("google").and_then(|it| Form::deserialize(it).ok());
    let others = field("exceptions").and_then(|it| Vec::<Undecided>::deserialize(it).ok());
    own.iter().map(form).chain(others.iter().flatten().map(undecided)).collect()
}
