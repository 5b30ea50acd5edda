//! The work of each tool.

mod consent;
mod drafts;
mod filters;
mod labels;
mod page;
mod read;
mod relabel;
mod render;
mod search;
mod send;

pub(super) use labels::PRESETS;
use serde_json::Value;

use super::arguments::Arguments;
use super::form::{self, Form};
use super::stop::{Done, Stop};
use super::{Request, State, Switch};
use crate::errors;
use crate::faults::{Effects, FaultKind};
use crate::mailbox::{Id, LabelId, Mailbox, Message};
use crate::world::World;

/// What a tool may know of its call.
struct Context<'a> {
    world: &'a World,
    request: &'a Request,
    tool: &'static str,
    arguments: Arguments<'a>,
    effects: Effects,
    state: &'a mut State,
    /// The owner has said yes to this very call.
    approved: bool,
}

pub(super) fn call(world: &World, request: &Request, effects: Effects) -> Done<Value> {
    let tool = request.tool().filter(|tool| tool.is_served(request.self_only));
    let tool = tool.ok_or_else(|| Stop::unknown_tool(request.tool_name()))?;
    let arguments = &request.params()["arguments"];
    if !arguments.is_object() && !arguments.is_null() {
        return Err(Stop::rpc(-32602, "Invalid params: arguments must be an object"));
    }
    let arguments = Arguments::check(tool.arguments, arguments)?;
    if effects.failure == Some(FaultKind::OddForm) {
        return Err(Stop::Question(form::odd()));
    }
    let mailbox = &mut *world.mailbox.lock();
    let state = &mut *world.mcp.lock();
    let approved = state.approvals.redeem(request, state.switches)?;
    let mut context =
        Context { world, request, tool: tool.name, arguments, effects, state, approved };
    if effects.failure == Some(FaultKind::Ask) && !approved {
        let wish = [format!("use {}", tool.name), format!("{} verwenden", tool.name)];
        let form = Form::doing(wish, !relabel::trashes(&context));
        return Err(context.ask(form));
    }
    dispatch(&mut context, mailbox)
}

fn dispatch(context: &mut Context, mailbox: &mut Mailbox) -> Done<Value> {
    match context.tool {
        "search_threads" => search::threads(context, mailbox),
        "get_thread" => read::thread(context, mailbox),
        "get_message" => read::message(context, mailbox),
        "list_drafts" => drafts::list(context, mailbox),
        "get_draft" => drafts::get(context, mailbox),
        "create_draft" => drafts::create(context, mailbox),
        "update_draft" => drafts::update(context, mailbox),
        "send_message" => send::message(context, mailbox),
        "reply" => send::reply(context, mailbox),
        "forward" => send::forward(context, mailbox),
        "list_labels" => Ok(labels::list(mailbox)),
        "create_label" => labels::create(context, mailbox),
        "update_label" => labels::update(context, mailbox),
        "list_filters" => filters::list(context),
        "create_filter" => filters::create(context, mailbox),
        "update_message_labels" => relabel::update(context, mailbox),
        "label_message" | "label_thread" => relabel::add(context, mailbox),
        "unlabel_message" | "unlabel_thread" => relabel::remove(context, mailbox),
        // The ten tools for Trash and Spam.
        _ => relabel::displace(context, mailbox),
    }
}

impl Context<'_> {
    fn on(&self, switch: Switch) -> bool {
        self.state.switches.on(switch)
    }

    fn id(&self, name: &str) -> Done<Id> {
        Ok(Id::parse(self.arguments.text(name).unwrap_or_default())?)
    }

    /// The message that an argument names, which must be no draft.
    fn message<'m>(&self, mailbox: &'m Mailbox, name: &str) -> Done<&'m Message> {
        let message = mailbox.get(self.id(name)?)?;
        if message.has(LabelId::DRAFT) {
            return Err(Stop::invalid("This tool does not support draft messages."));
        }
        Ok(message)
    }

    /// The same, if its content is to be used.
    fn readable<'m>(&self, mailbox: &'m Mailbox, name: &str) -> Done<&'m Message> {
        let message = self.message(mailbox, name)?;
        if self.state.bars(message) { Err(Stop::no_permission()) } else { Ok(message) }
    }

    /// The messages of the thread that an argument names, oldest first and without drafts.
    fn members<'m>(&self, mailbox: &'m Mailbox, name: &str) -> Done<Vec<&'m Message>> {
        let mut members = mailbox.thread(self.id(name)?)?;
        members.retain(|message| !message.has(LabelId::DRAFT));
        if members.is_empty() { Err(errors::not_found().into()) } else { Ok(members) }
    }
}
