//! Large made-up mailboxes. A message is only its number until somebody reads it.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::pdf;
use crate::mailbox::{Content, Mailbox};
use crate::mime::{People, Person, Summary, format_date, snippet, words};
use crate::world::now;

const MAX_MESSAGES: usize = 5_000_000;
const MILLIS_APART: i64 = 5 * 60 * 1000;

const GIVEN_NAMES: [&str; 11] =
    ["Ada", "Bruno", "Chloe", "Dev", "Elif", "Farid", "Greta", "Hugo", "Imani", "Jonas", "Keiko"];
const FAMILY_NAMES: [&str; 7] =
    ["Okafor", "Lindqvist", "Moreau", "Tanaka", "Silva", "Novak", "Haddad"];
const TOPICS: [&str; 9] = [
    "Budget review",
    "Release plan",
    "Interview notes",
    "Office move",
    "Customer feedback",
    "Contract renewal",
    "Travel dates",
    "Design question",
    "Incident report",
];
const SENTENCES: [&str; 13] = [
    "I've gone through the latest numbers and they look better than we feared.",
    "Could you take a look before Thursday and tell me what is missing?",
    "The supplier has confirmed the new dates, but not yet the price.",
    "We agreed to keep the scope as it is and to revisit it next quarter.",
    "Two of the open points need a decision from your side.",
    "The draft is in the shared folder, with my comments in the margin.",
    "Nothing here is urgent, so next week is fine.",
    "Legal asked for one more change to the second paragraph.",
    "I would rather talk this through than write another long mail.",
    "The trial ran over the weekend without any errors.",
    "Please forward this to anyone I have forgotten.",
    "Research & development will join us for the second half.",
    "If I don't hear back, I will go ahead as proposed.",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Personal,
    /// Answers the message before it.
    Reply,
    Newsletter,
    Receipt,
}

pub(crate) struct Generated {
    number: usize,
    owner: Arc<str>,
}

pub(super) fn fill(mailbox: &mut Mailbox, count: usize) -> Result<()> {
    ensure!(count <= MAX_MESSAGES, "At most {MAX_MESSAGES} messages can be generated.");
    let mut labels = |names: &[&str]| {
        names.iter().map(|name| mailbox.labels.find_or_add(name)).collect::<Vec<_>>()
    };
    let personal = labels(&["CATEGORY_PERSONAL", "INBOX"]);
    let newsletter = labels(&["Newsletters", "CATEGORY_PROMOTIONS", "INBOX"]);
    let receipt = labels(&["Bills", "CATEGORY_UPDATES", "INBOX"]);
    let unread = labels(&["UNREAD"]);
    let start = now() - count as i64 * MILLIS_APART;
    let mut thread = None;
    for number in 0..count {
        let message = Generated { number, owner: mailbox.email.clone() };
        let kind = message.kind();
        let own = match kind {
            Kind::Personal | Kind::Reply => &personal,
            Kind::Newsletter => &newsletter,
            Kind::Receipt => &receipt,
        };
        let labels = if number % 3 == 0 { [&unread[..], own].concat() } else { own.clone() };
        let joins = thread.filter(|_| kind == Kind::Reply);
        let id = mailbox.add(
            Content::Generated(message),
            labels,
            start + number as i64 * MILLIS_APART,
            joins,
        );
        thread = joins.or(Some(id));
        if number % 1000 == 0 {
            mailbox.history.expire();
        }
    }
    Ok(())
}

fn message_id(number: usize) -> String {
    format!("generated-{number}@example.net")
}

impl Generated {
    fn kind(&self) -> Kind {
        match self.number % 10 {
            1 | 2 => Kind::Reply,
            4 | 7 => Kind::Newsletter,
            9 => Kind::Receipt,
            _ => Kind::Personal,
        }
    }

    fn sender(&self) -> Person {
        let (name, address) = match self.kind() {
            Kind::Newsletter => ("Field Notes".into(), "digest@news.example.org".into()),
            Kind::Receipt => ("Corner Shop".into(), "receipts@shop.example.net".into()),
            Kind::Personal | Kind::Reply => {
                let given = GIVEN_NAMES[self.number % GIVEN_NAMES.len()];
                let family = FAMILY_NAMES[self.number % FAMILY_NAMES.len()];
                (
                    format!("{given} {family}"),
                    format!("{given}.{family}@example.org").to_lowercase(),
                )
            }
        };
        Person { name, address }
    }

    fn subject(&self) -> String {
        let topic = |number: usize| format!("{} {number}", TOPICS[number % TOPICS.len()]);
        match self.kind() {
            Kind::Personal => topic(self.number),
            Kind::Reply => format!("Re: {}", topic(self.number / 10 * 10)),
            Kind::Newsletter => format!("Field Notes, issue {}", self.number),
            Kind::Receipt => format!("Your receipt for order {}", self.number),
        }
    }

    fn text(&self) -> String {
        let mut dice = fastrand::Rng::with_seed(self.number as u64);
        let lines: Vec<_> = (0..dice.u32(3..9)).filter_map(|_| dice.choice(SENTENCES)).collect();
        format!("Hello,\n\n{}\n\n{}\n", lines.join("\n"), self.sender().name)
    }

    fn parent(&self) -> Option<String> {
        (self.kind() == Kind::Reply).then(|| message_id(self.number - 1))
    }

    fn list_id(&self) -> Option<&'static str> {
        (self.kind() == Kind::Newsletter).then_some("<digest.news.example.org>")
    }

    fn filename(&self) -> Option<String> {
        (self.kind() == Kind::Receipt).then(|| format!("receipt-{}.pdf", self.number))
    }

    pub(crate) fn snippet(&self) -> String {
        snippet(&self.text())
    }

    /// What parsing [`Self::raw`] would give, at a fraction of the cost.
    pub(crate) fn summary(&self) -> Summary {
        let text = self.text();
        Summary {
            from: People::of(&[self.sender()]),
            to: People::of(&[Person { name: String::new(), address: self.owner.to_string() }]),
            subject: self.subject(),
            list_id: self.list_id().unwrap_or_default().into(),
            message_id: message_id(self.number),
            ancestors: [self.parent(), self.parent()].into_iter().flatten().collect(),
            filenames: self.filename().into_iter().collect(),
            snippet: snippet(&text),
            body: words(&text),
            ..Summary::default()
        }
    }

    pub(crate) fn raw(&self, date: i64) -> String {
        let (Person { name, address }, owner, subject) =
            (self.sender(), &self.owner, self.subject());
        let (date, id) = (format_date(date), message_id(self.number));
        let mut raw = format!(
            "Delivered-To: {owner}\nReceived: from mail.example.net by mx.example.com with ESMTPS;\n {date}\n\
             From: {name} <{address}>\nTo: {owner}\nSubject: {subject}\nDate: {date}\nMessage-ID: <{id}>\n\
             MIME-Version: 1.0\n"
        );
        if let Some(parent) = self.parent() {
            raw += &format!("In-Reply-To: <{parent}>\nReferences: <{parent}>\n");
        }
        if let Some(list) = self.list_id() {
            raw += &format!(
                "List-Id: {list}\nList-Unsubscribe: <https://news.example.org/unsubscribe>\n"
            );
        }
        raw += &match self.filename() {
            Some(filename) => pdf::with_attachment(&self.text(), &filename, &subject),
            None => format!("Content-Type: text/plain; charset=UTF-8\n\n{}", self.text()),
        };
        raw.replace('\n', "\r\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_summary_equals_the_parsed_one() {
        for number in 0..40 {
            let message = Generated { number, owner: "me@example.com".into() };
            assert_eq!(message.summary(), Summary::of(message.raw(0).as_bytes()));
        }
    }
}
