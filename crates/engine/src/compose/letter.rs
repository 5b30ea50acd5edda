//! A message while it is being written, with all that its writer must be told.

use gmail_roles_core::command::Compose;
use gmail_roles_core::plan::{Handover, Origin, Outgoing};
use gmail_roles_core::{Blob, Failure, Result, Route, ThreadId};
use gmail_roles_mailbox::{SendAs, View};
use gmail_roles_mime::{Draft, Kept, parse_addresses};

use super::{Delivery, body, handover, links, outgoing, recipients, sender};

pub(super) struct Letter<'a> {
    pub(super) compose: &'a Compose,
    pub(super) delivery: Delivery,
    pub(super) draft: Draft,
    /// Set on the MCP route.
    pub(super) handover: Option<Handover>,
    pub(super) warnings: Vec<String>,
    mailbox: Option<String>,
}

impl<'a> Letter<'a> {
    /// All that the options say. It needs no call, so bad input fails first.
    pub(super) fn new(compose: &'a Compose, delivery: Delivery, route: Route) -> Result<Self> {
        let mut letter = Self::headed(Draft::default(), compose, delivery)?;
        let (text, page) = (compose.body.clone(), compose.html().map(str::to_owned));
        body::write(&mut letter.draft, text, page, compose, &mut letter.warnings);
        body::place_images(&mut letter.draft);
        if delivery == (Delivery::Draft { plain: false }) {
            letter.draft.add_html_twin();
        }
        letter.handover = handover::of(route, &letter.draft, compose)?;
        Ok(letter)
    }

    /// A stored draft with the changes that the options name. A new body replaces only its own words.
    pub(super) fn revised(
        draft: Draft,
        compose: &'a Compose,
        plain: bool,
        route: Route,
        senders: &[SendAs],
    ) -> Result<Self> {
        let has_body = compose.body.is_some() || compose.html().is_some();
        if compose.markdown && !has_body {
            return Err(Failure::usage(
                "--markdown says how to read a new body. Give one with --body or --body-file.",
            ));
        }
        let known: Vec<_> = senders.iter().map(|sender| sender.signature.as_str()).collect();
        // It is the stored subject that tells whether this is a reply or a forward.
        let kept = has_body.then(|| Kept::of(&draft, &known));
        let mut letter = Self::headed(draft, compose, Delivery::Draft { plain })?;
        letter.handover = handover::of(route, &Draft::default(), compose)?;
        let sender = letter.keep_sender(senders)?;
        let signature = compose.signature.then_some(sender.signature.as_str());
        if let Some(kept) = kept {
            letter.rewrite(kept, signature);
        } else if let Some(signature) = signature {
            let warning = letter.draft.replace_signature(signature, &known);
            letter.warnings.extend(warning.map(str::to_owned));
        }
        if has_body || !compose.files.is_empty() {
            body::place_images(&mut letter.draft);
        }
        Ok(letter)
    }

    fn rewrite(&mut self, mut kept: Kept, signature: Option<&str>) {
        let (mut text, mut page) =
            (self.compose.body.clone(), self.compose.html().map(str::to_owned));
        kept.sign(signature.unwrap_or_default());
        kept.take_copies_from(&mut text, &mut page);
        body::write(&mut self.draft, text, page, self.compose, &mut self.warnings);
        self.draft.add_html_twin();
        self.warnings.extend(kept.put_below(&mut self.draft).into_iter().map(str::to_owned));
    }

    /// Sets the recipients, the subject and the files that the options name.
    fn headed(mut draft: Draft, compose: &'a Compose, delivery: Delivery) -> Result<Self> {
        if compose.markdown && compose.html().is_some() {
            return Err(Failure::usage("--markdown makes the HTML, so give only one of the two."));
        }
        let mut warnings = Vec::new();
        recipients::set_named(&mut draft, compose, &mut warnings)?;
        if let Some(subject) = &compose.subject {
            if subject.contains(|c: char| c.is_control() && c != '\t') {
                return Err(Failure::usage(
                    "The subject holds a line break or control character. Give it as one line.",
                ));
            }
            draft.subject.clone_from(subject);
        }
        body::attach(&mut draft, compose);
        Ok(Self { compose, delivery, draft, handover: None, warnings, mailbox: None })
    }

    /// Sets the sender, who is `preferred` unless the options name one, and adds the signature.
    pub(super) fn sign(&mut self, senders: &[SendAs], preferred: Option<&SendAs>) -> Result<()> {
        let sender = self.set_sender(senders, preferred)?;
        if self.compose.signature {
            self.draft.sign(&sender.signature);
        }
        Ok(())
    }

    fn set_sender<'s>(
        &mut self,
        senders: &'s [SendAs],
        preferred: Option<&'s SendAs>,
    ) -> Result<&'s SendAs> {
        handover::sending_as(self, senders)?;
        let sender = sender::choose(self.compose, senders, preferred)?;
        let mut from = sender.address();
        from.name =
            sender::given_name(self.compose).filter(|_| self.handover.is_none()).or(from.name);
        self.draft.from = Some(from);
        self.draft.reply_to = parse_addresses(&sender.reply_to_address).unwrap_or_default();
        self.mailbox = sender::primary(senders).map(|primary| primary.send_as_email.clone());
        Ok(sender)
    }

    /// A draft keeps its sender, and gains a name if it has none.
    fn keep_sender<'s>(&mut self, senders: &'s [SendAs]) -> Result<&'s SendAs> {
        let (mut from, reply_to) = (self.draft.from.clone(), self.draft.reply_to.clone());
        let current =
            from.as_ref().and_then(|from| senders.iter().find(|it| from.is(&it.send_as_email)));
        let sender = self.set_sender(senders, current)?;
        if self.compose.from.is_none() && current.is_some() || self.handover.is_some() {
            if let Some((from, current)) = from.as_mut().zip(current) {
                from.name = from.name.take().or(current.address().name);
            }
            (self.draft.from, self.draft.reply_to) = (from, reply_to);
        }
        Ok(sender)
    }

    pub(super) fn build(
        mut self,
        thread: Option<ThreadId>,
        origin: Origin,
        view: &dyn View,
    ) -> Result<Outgoing> {
        let is_empty_twin =
            self.draft.has_only_a_twin() && self.draft.plain_form().trim().is_empty();
        if self.delivery == (Delivery::Draft { plain: true }) || is_empty_twin {
            body::drop_html(&mut self.draft, &mut self.warnings);
        }
        handover::finish(&mut self, &origin);
        Ok(Outgoing {
            handover: self.handover,
            warnings: self.warnings,
            names_sender: sender::given_name(self.compose).is_some(),
            mailbox: self.mailbox,
            links: view.limits_links().then(|| links::written_in(self.compose)),
            ..outgoing(Blob(self.draft.build()?), thread, origin)?
        })
    }
}
