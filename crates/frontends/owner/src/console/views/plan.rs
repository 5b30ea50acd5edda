//! A request as the mail or change that it would be. Each kind is taken apart whole, so a new field
//! does not compile until it is shown.

use gmail_roles_core::result::{
    Attachment, BulkProposal, DraftContent, Heading, MailPreview, MailProposal, Proposal, Row,
    SenderCount, ShownPlan,
};
use gmail_roles_core::{Address, Word};
use maud::{Markup, Render, html};

use super::deeds::to_do;
use super::entry::message;
use super::text::{Line, block, capitalised, counted, number, person, time};
use super::{fact, warnings};
use crate::render::{self, PlanText};

/// Further ones are folded away.
const SENDERS_IN_VIEW: usize = 8;

pub(super) struct Plan<'a> {
    pub(super) plan: &'a ShownPlan,
    /// Where the account's is not known, everyone counts as outside.
    pub(super) own_address: Option<&'a str>,
}

pub(super) fn title(ShownPlan { command, proposal, .. }: &ShownPlan) -> String {
    match proposal {
        Proposal::Bulk(bulk) => capitalised(&to_do(command, Some(bulk.count))),
        Proposal::Typed { unmasks, .. } if !unmasks.is_empty() => {
            "Read masked codes and links".to_owned()
        }
        _ => capitalised(&to_do(command, None)),
    }
}

impl Render for Plan<'_> {
    fn render(&self) -> Markup {
        let body = match &self.plan.proposal {
            Proposal::Mail(mail) => self.mail(mail),
            Proposal::Bulk(change) => bulk(change),
            Proposal::DeletedDraft { destroys: Some(draft), .. } => {
                self.lost_draft("The draft that it destroys", draft)
            }
            Proposal::Typed { unmasks, arguments, .. } if !unmasks.is_empty() => html! {
                (messages("The agent would learn the secrets of", unmasks))
                dl { (fact("Arguments", [Line(arguments.join(" "))])) }
            },
            Proposal::Typed { arguments, .. } => {
                html! { (as_at_the_terminal(self.plan)) (self.named_messages(arguments)) }
            }
            _ => as_at_the_terminal(self.plan),
        };
        let is_for_good = self.plan.command.parse().is_ok_and(Word::deletes_for_good);
        html! { (body) @if is_for_good { p.notice.bad { "Nothing can undo this." } } }
    }
}

impl Plan<'_> {
    fn mail(&self, mail: &MailProposal) -> Markup {
        let MailProposal {
            preview,
            reply_to,
            body,
            html_body,
            html_source,
            hidden_chars,
            truncated,
            replaces,
        } = mail;
        let MailPreview { heading, thread_id: _, draft_id: _, attachments, size, warnings: notes } =
            preview;
        let Heading { from, to, cc, bcc, subject } = heading;
        html! {
            dl {
                (self.recipients([("To", to), ("Cc", cc), ("Bcc", bcc), ("Reply-To", reply_to)]))
                (fact("From", from.iter().map(person)))
                (fact("Subject", [html! { @if subject.is_empty() { span.quiet { "none" } } @else { strong { (Line(subject)) } } }]))
                (fact("Files", attachments.iter().map(file)))
            }
            @if let Some(body) = body { (block("The mail", body)) }
            @if let Some(body) = html_body { (block("Its HTML form, which most recipients see", body)) }
            @if let Some(source) = html_source {
                details { summary { "It has HTML. Show the source" } (block("HTML source", source)) }
            }
            (warnings(notes))
            @if *hidden_chars > 0 {
                p.notice.warn { "It holds " (counted(*hidden_chars, "character")) " that a reader would not see." }
            }
            @if *truncated {
                p.notice.warn { "At " (counted(*size, "byte")) " it is too long to be shown whole, so more would leave than you see." }
            }
            @if let Some(draft) = replaces { (self.lost_draft("The draft that it overwrites", draft)) }
        }
    }

    /// Nothing is read before approval, so only Gmail can show what these are.
    fn named_messages(&self, arguments: &[String]) -> Markup {
        let words = arguments.iter().flat_map(|argument| argument.split(['=', ',']));
        let mut ids = words
            .filter(|word| word.len() == 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .peekable();
        html! { @if ids.peek().is_some() { dl { (fact("Messages", ids.map(|id| message(id, self.own_address)))) } } }
    }

    fn lost_draft(&self, title: &str, draft: &DraftContent) -> Markup {
        let DraftContent { to, cc, bcc, subject, body, truncated, attachments } = draft;
        html! {
            h3 { (title) }
            dl {
                (self.recipients([("To", to), ("Cc", cc), ("Bcc", bcc)]))
                (fact("Subject", [Line(subject)]))
                (fact("Files", attachments.iter().map(file)))
            }
            (block(if *truncated { "The start of its text" } else { "Its text" }, body))
        }
    }

    fn recipients<const N: usize>(&self, headers: [(&str, &Vec<Address>); N]) -> Markup {
        let marked = |it: &Address| {
            let is_inside = self.own_address.is_some_and(|own| it.is_inside(own));
            html! { @if !is_inside { span.tag.warn { "outside" } " " } (person(it)) }
        };
        html! { @for (title, addresses) in headers { (fact(title, addresses.iter().map(marked))) } }
    }
}

fn file(Attachment { filename, mime_type, size, .. }: &Attachment) -> Markup {
    html! {
        (Line(filename)) " "
        span.quiet { (Line(mime_type)) @if let Some(size) = size { ", " (number(*size)) " bytes" } }
    }
}

fn bulk(
    BulkProposal { count, add_labels, remove_labels, by_sender, sampled, sample, exceptions }: &BulkProposal,
) -> Markup {
    let sender = |SenderCount { email, count }: &SenderCount| {
        html! { span.email { (render::email(email)) } " " span.quiet { "× " (count) } }
    };
    let senders =
        sampled.map_or("From".to_owned(), |sampled| format!("From, of {sampled} picked at random"));
    let by_sender = by_sender.as_deref().unwrap_or_default();
    let (first, others) = by_sender.split_at(by_sender.len().min(SENDERS_IN_VIEW));
    let folded = (!others.is_empty()).then(|| {
        html! { details { summary { (counted(others.len(), "other sender")) } @for it in others { div { (sender(it)) } } } }
    });
    let sample = sample.as_deref().unwrap_or_default();
    html! {
        dl {
            (fact(&senders, first.iter().map(sender).chain(folded)))
            (fact("Adds", add_labels.iter().map(Line)))
            (fact("Removes", remove_labels.iter().map(Line)))
            (fact("Not found", (!exceptions.is_empty()).then(|| counted(exceptions.len(), "id"))))
        }
        (messages(if sample.len() < *count { "Such as" } else { "The messages" }, sample))
    }
}

fn messages(title: &str, rows: &[Row]) -> Markup {
    html! {
        @if !rows.is_empty() {
            figure.words {
                figcaption { (title) }
                ul.messages {
                    @for Row { date, from, subject, .. } in rows {
                        li {
                            span.email { (render::email(from.as_ref().map_or("", |from| &from.email))) }
                            (Line(subject)) span.quiet { (time(date)) }
                        }
                    }
                }
            }
        }
    }
}

/// For the kinds that are a few plain facts.
fn as_at_the_terminal(plan: &ShownPlan) -> Markup {
    let PlanText { facts, texts, .. } = PlanText::of(plan);
    let facts = facts
        .iter()
        .filter_map(|fact| fact.split_once(": "))
        .filter(|(title, _)| !["command", "in all"].contains(title));
    html! {
        dl { @for (title, value) in facts { (fact(&capitalised(title), [Line(value)])) } }
        @for (title, text) in texts { (block(&capitalised(title), text)) }
    }
}
