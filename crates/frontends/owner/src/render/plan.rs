//! A request's plan as text. Each kind is taken apart whole, so a new field does not compile until
//! it is shown.

use std::fmt::Display;

use gmail_roles_cli::output::text::inline;
use gmail_roles_core::command::is_unset;
use gmail_roles_core::grant::LimitArgs;
use gmail_roles_core::result::{
    Attachment, BulkProposal, DraftContent, Heading, MailPreview, MailProposal, Proposal, Reply,
    Row, ShownPlan,
};
use gmail_roles_core::{Address, Word};
use serde_json::Value;

#[derive(Default)]
pub(crate) struct PlanText<'a> {
    /// Others' words, each with its title.
    pub(crate) texts: Vec<(&'static str, &'a str)>,
    /// What would happen, a line each.
    pub(crate) facts: Vec<String>,
    /// How many messages or recipients it reaches.
    reach: String,
}

impl<'a> PlanText<'a> {
    pub(crate) fn of(ShownPlan { command, proposal, withheld }: &'a ShownPlan) -> Self {
        let mut text = Self::default();
        text.add("command", [command]);
        match proposal {
            Proposal::Bulk(bulk) => text.bulk(bulk),
            Proposal::Mail(mail) => text.mail(mail),
            Proposal::NewLabel { name, warnings } => {
                text.add("name", [quoted(name)]);
                text.add("warning", warnings);
            }
            Proposal::RenamedLabel { label, name, sub_labels, warnings } => {
                text.add("label", [quoted(&label.name)]);
                text.add("name", [quoted(name)]);
                let moves = sub_labels
                    .iter()
                    .map(|sub| format!("{} to {}", quoted(&sub.label.name), quoted(&sub.name)));
                text.add("sub-label", moves);
                text.add("warning", warnings);
            }
            Proposal::DeletedLabel { label, messages } => {
                text.add("label", [quoted(&label.name)]);
                text.add("messages that lose it", messages);
            }
            Proposal::DeletedDraft { draft_id, subject, destroys } => {
                text.add("draft id", [draft_id]);
                match destroys {
                    Some(draft) => text.lost_draft("destroys", "the draft that it destroys", draft),
                    None => text.add("subject", [quoted(subject)]),
                }
            }
            Proposal::Typed { arguments, fails, unmasks } => {
                let words: Vec<_> = arguments.iter().map(|word| quoted(word)).collect();
                text.add("arguments", (!words.is_empty()).then(|| words.join(" ")));
                text.add("gives away the secrets of", unmasks.iter().map(message));
                text.add("fails", fails.as_deref().map(quoted));
            }
            Proposal::Talk { agent, text: words, role, limits } => {
                text.texts.push(("text", words));
                text.add("agent", [agent]);
                text.add("role", role);
                limits.iter().for_each(|limits| text.limits(limits));
            }
            Proposal::Unseen {} => {}
        }
        text.add(
            "warning",
            withheld.then_some("your grant may not read its mail, so that is left out"),
        );
        let is_for_good = command.parse().is_ok_and(Word::deletes_for_good);
        let for_good = if is_for_good { "; nothing can undo it" } else { "" };
        text.add("in all", [format!("{command}{}{for_good}", text.reach)]);
        text
    }

    fn add(&mut self, title: &str, values: impl IntoIterator<Item = impl Display>) {
        self.facts.extend(values.into_iter().map(|value| format!("{title}: {value}")));
    }

    fn bulk(&mut self, bulk: &BulkProposal) {
        let BulkProposal {
            count,
            add_labels,
            remove_labels,
            by_sender,
            sampled,
            sample,
            exceptions,
        } = bulk;
        self.add("add labels", add_labels.iter().map(|name| quoted(name)));
        self.add("remove labels", remove_labels.iter().map(|name| quoted(name)));
        self.add("such as", sample.iter().flatten().map(message));
        let of =
            sampled.map(|sampled| format!(" of {sampled} picked at random")).unwrap_or_default();
        let senders = by_sender.iter().flatten();
        self.add("sender", senders.map(|it| format!("{}{of} from {}", it.count, email(&it.email))));
        self.add("ids that name no message", (!exceptions.is_empty()).then_some(exceptions.len()));
        self.reach = format!(", on {}", counted(*count, "message"));
    }

    fn mail(&mut self, mail: &'a MailProposal) {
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
        let MailPreview { heading, thread_id: _, attachments, size, draft_id, warnings } = preview;
        let Heading { from, to, cc, bcc, subject } = heading;
        replaces
            .iter()
            .for_each(|draft| self.lost_draft("overwrites", "the draft that it overwrites", draft));
        self.texts.extend(body.as_deref().map(|body| ("body", body)));
        self.texts.extend(
            html_body
                .as_deref()
                .map(|body| ("HTML form of the body, which most recipients see", body)),
        );
        self.add("from", from.iter().map(address));
        self.add("subject", [quoted(subject)]);
        self.add("attachment", attachments.iter().map(attachment));
        self.add("size", [format!("{size} bytes")]);
        self.add("draft id", draft_id);
        for (title, addresses) in [("reply to", reply_to), ("to", to), ("cc", cc), ("bcc", bcc)] {
            self.add(title, addresses.iter().map(address));
        }
        self.add("warning", warnings);
        // Each way in which more would leave than was shown.
        let hidden = format!("it holds {hidden_chars} characters that a reader would not see");
        self.add(
            "warning",
            html_source.as_ref().map(|_| "it has HTML, whose source `requests --json` shows"),
        );
        self.add("warning", (*hidden_chars > 0).then_some(hidden));
        self.add("warning", truncated.then_some("it is too long to be shown whole"));
        if let recipients @ 1.. = to.len() + cc.len() + bcc.len() {
            self.reach = format!(", to {}", counted(recipients, "recipient"));
        }
    }

    fn lost_draft(&mut self, verb: &str, title: &'static str, draft: &'a DraftContent) {
        let DraftContent { to, cc, bcc, subject, body, truncated, attachments } = draft;
        self.texts.push((title, body));
        self.add(&format!("{verb} the draft"), [quoted(subject)]);
        self.add(&format!("{verb} its recipient"), to.iter().chain(cc).chain(bcc).map(address));
        self.add(&format!("{verb} its attachment"), attachments.iter().map(attachment));
        self.add("warning", truncated.then(|| format!("{title} is too long to be shown whole")));
    }

    /// By the names of their options, so that a new limit shows by itself.
    fn limits(&mut self, limits: &LimitArgs) {
        for (name, value) in Reply::of(limits).fields.iter().filter(|(_, value)| !is_unset(value)) {
            let entries =
                value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
            let title = name.replace('_', " ");
            match name.as_str() {
                "commands" => self.add(&title, [inline(value)]),
                "max_age" => self.add(&title, &limits.max_age),
                "cap" => self.add(&title, &limits.cap),
                "expires" => self.add(&title, entries.map(|time| format!("after {time} seconds"))),
                _ => self.add(
                    &title,
                    entries
                        .map(|entry: &Value| entry.as_str().map_or_else(|| inline(entry), quoted)),
                ),
            }
        }
        self.add("any limit not listed", ["as for a grant that you make"]);
    }
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn message(Row { date, from, subject, .. }: &Row) -> String {
    let from = from.as_ref().map_or("", |from| &from.email);
    format!("{date:.10}, {}, {}", email(from), quoted(subject))
}

fn attachment(file: &Attachment) -> String {
    let size = file.size.map_or("size unknown".to_owned(), |size| format!("{size} bytes"));
    format!("{size}, {}, of type {}", quoted(&file.filename), quoted(&file.mime_type))
}

/// The address comes first and the name in quotes, because a name can look like an address.
fn address(address: &Address) -> String {
    match &address.name {
        Some(name) => format!("{}, named {}", email(&address.email), quoted(name)),
        None => email(&address.email),
    }
}

/// All but ASCII is escaped, because letters of other scripts can look like it.
pub(crate) fn email(email: &str) -> String {
    let plain =
        |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_unicode().to_string() };
    if email.is_empty() { "-".to_owned() } else { email.chars().map(plain).collect() }
}
