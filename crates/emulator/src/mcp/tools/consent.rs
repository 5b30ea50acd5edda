//! Whether a call goes ahead, asks the owner, or is blocked by the administrator.

use super::Context;
use crate::mailbox::{Message, distinct};
use crate::mcp::approval::Saved;
use crate::mcp::form::{Form, Words};
use crate::mcp::stop::{Done, Stop};
use crate::mcp::{Rule, Switch};

impl Context<'_> {
    pub(super) fn ask(&mut self, form: Form) -> Stop {
        self.state.approvals.ask(self.request, form)
    }

    fn allowed(&self, what: Saved) -> bool {
        self.approved || self.state.approvals.covers(self.tool, what)
    }

    /// The administrator's rule for reading a message, less what the owner has allowed.
    pub(super) fn read_rule(&self, message: &Message) -> Rule {
        let sender = message.sender();
        match self.state.rules.reading(&self.world.email, &sender) {
            Rule::Ask if self.allowed(Saved::Message(message.id)) => Rule::Allow,
            Rule::Ask if self.allowed(Saved::Sender(sender)) => Rule::Allow,
            rule => rule,
        }
    }

    /// One form covers all that a call would show.
    pub(super) fn may_read(&mut self, messages: &[&Message]) -> Done<()> {
        let mut unapproved = Vec::new();
        for message in messages {
            match self.read_rule(message) {
                Rule::Allow => {}
                Rule::Ask => unapproved.push(*message),
                Rule::Block => return Err(Stop::blocked()),
            }
        }
        let Some((first, others)) = unapproved.split_first() else { return Ok(()) };
        Err(self.ask(Form::reading(&self.world.email, first, others)))
    }

    pub(super) fn may_send(&mut self, subject: &str, recipients: &[String]) -> Done<()> {
        let own = &self.world.email;
        let recipients = distinct(recipients.iter().map(|address| address.to_lowercase()));
        let rule = |address: &String| self.state.rules.sending(own, address);
        if recipients.iter().any(|address| rule(address) == Rule::Block) {
            return Err(Stop::blocked());
        }
        let exempt = self.on(Switch::SelfSendUnasked) && recipients == [own.as_str()];
        let asks = |address: &String| {
            rule(address) == Rule::Ask && !self.allowed(Saved::Recipient(address.clone()))
        };
        if exempt || !recipients.iter().any(asks) {
            return Ok(());
        }
        Err(self.ask(Form::sending(subject, &recipients)))
    }

    /// Without `offers_always`, no saved choice counts either.
    pub(super) fn may_do(&mut self, wish: Words<String>, offers_always: bool) -> Done<()> {
        if self.approved || offers_always && self.allowed(Saved::Tool) {
            return Ok(());
        }
        Err(self.ask(Form::doing(wish, offers_always)))
    }
}
