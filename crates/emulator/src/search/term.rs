//! One search operator with its value, and whether a message meets it.

use jiff::civil::Date;

use super::Query;
use crate::mailbox::{LabelId, Mailbox, Message};
use crate::mime::{People, Summary, words};
use crate::world::{now, pacific};

const OPERATORS: &str = "from to cc bcc deliveredto subject label in is has filename category list after before \
    newer older older_than newer_than larger smaller size rfc822msgid";
const DAY: i64 = 86_400_000;

pub(super) enum Term {
    Anywhere,
    /// Any of these, so none matches nothing.
    Label(Vec<LabelId>),
    UserLabel,
    Attachment,
    From(Who),
    To(Who),
    Cc(Who),
    Bcc(Who),
    Text(String),
    Subject(String),
    List(String),
    Filename(String),
    MessageId(String),
    NotBefore(i64),
    Before(i64),
    Larger(usize),
    Smaller(usize),
}

pub(super) enum Who {
    Address(String),
    Words(String),
}

impl Who {
    fn new(value: &str, own: &str) -> Self {
        let value = value.trim_matches(['<', '>']);
        match value.split_once('@') {
            _ if value == "me" => Self::Address(own.into()),
            Some((local, domain))
                if !local.is_empty() && domain.contains('.') && !value.contains(['*', ' ']) =>
            {
                Self::Address(value.into())
            }
            _ => Self::Words(words(value)),
        }
    }

    fn among(&self, people: &People) -> bool {
        match self {
            Self::Address(address) => people.addresses.contains(address),
            Self::Words(words) => people.words.contains(words),
        }
    }
}

impl Term {
    pub(super) fn is_operator(name: &str) -> bool {
        OPERATORS.split(' ').any(|operator| operator.eq_ignore_ascii_case(name))
    }

    pub(super) fn query(operator: &str, value: &str, mailbox: &Mailbox) -> Query {
        // A value of punctuation alone matches every message.
        if !value.contains(char::is_alphanumeric) && operator != "label" || value.is_empty() {
            return Query::All(Vec::new());
        }
        let lower = value.to_lowercase();
        let not = |term| Query::Not(Box::new(Query::Term(term)));
        match (operator, lower.as_str()) {
            ("is" | "label", "read") => not(Self::Label(vec![LabelId::UNREAD])),
            ("is", "unstarred") => not(label("starred", mailbox)),
            ("has", "nouserlabels") => not(Self::UserLabel),
            ("in", "archive") => {
                not(Self::Label(vec![LabelId::INBOX, LabelId::DRAFT, LabelId::SENT]))
            }
            ("category", "primary") => not(Self::Label(
                ["social", "promotions", "updates", "forums"]
                    .iter()
                    .filter_map(|name| mailbox.labels.find(&format!("category_{name}")))
                    .collect(),
            )),
            ("rfc822msgid", _) => {
                Query::Term(Self::MessageId(value.trim_matches(['<', '>']).into()))
            }
            // What Gmail cannot read as an operator it looks for as text.
            _ => Query::Term(
                Self::new(operator, &lower, mailbox)
                    .unwrap_or_else(|| Self::Text(words(&format!("{operator} {value}")))),
            ),
        }
    }

    fn new(operator: &str, value: &str, mailbox: &Mailbox) -> Option<Self> {
        let who = || Who::new(value, &mailbox.email);
        Some(match (operator, value) {
            ("from", _) => Self::From(who()),
            ("to" | "deliveredto", _) => Self::To(who()),
            ("cc", _) => Self::Cc(who()),
            ("bcc", _) => Self::Bcc(who()),
            ("subject", _) => Self::Subject(words(value)),
            ("list", _) => Self::List(words(value)),
            ("filename", _) => Self::Filename(words(value)),
            ("has", "attachment") => Self::Attachment,
            ("has", "userlabels") => Self::UserLabel,
            ("in", "anywhere") => Self::Anywhere,
            ("label" | "in" | "is", _) => label(value, mailbox),
            ("category", _) => label(&format!("category_{value}"), mailbox),
            ("after" | "newer", _) => Self::NotBefore(seconds(value).or_else(|| midnight(value))?),
            // With seconds, `before:` is inclusive too.
            ("before" | "older", _) => {
                Self::Before(seconds(value).map(|at| at + 1000).or_else(|| midnight(value))?)
            }
            ("newer_than", _) => Self::NotBefore(now() - age(value)?),
            ("older_than", _) => Self::Before(now() - age(value)?),
            ("larger" | "size", _) => Self::Larger(size(value)?),
            ("smaller", _) => Self::Smaller(size(value)?),
            _ => return None,
        })
    }

    pub(super) fn matches<'a>(&self, message: &Message, summary: impl Fn() -> &'a Summary) -> bool {
        let recipients = || [&summary().to, &summary().cc, &summary().bcc];
        let in_subject = |wanted| words(&summary().subject).contains(wanted);
        let in_filenames =
            |wanted| summary().filenames.iter().any(|name| words(name).contains(wanted));
        match self {
            Self::Anywhere => true,
            Self::Label(labels) => labels.iter().any(|label| message.has(*label)),
            Self::UserLabel => message.labels.iter().any(|label| !label.is_system()),
            Self::Attachment => !summary().filenames.is_empty(),
            Self::From(who) => who.among(&summary().from),
            Self::To(who) => recipients().iter().any(|people| who.among(people)),
            Self::Cc(who) => who.among(&summary().cc),
            Self::Bcc(who) => who.among(&summary().bcc),
            Self::Text(wanted) => {
                summary().body.contains(wanted)
                    || summary().from.words.contains(wanted)
                    || recipients().iter().any(|people| people.words.contains(wanted))
                    || in_subject(wanted)
                    || in_filenames(wanted)
            }
            Self::Subject(wanted) => in_subject(wanted),
            Self::List(wanted) => words(&summary().list_id).contains(wanted),
            Self::Filename(wanted) => in_filenames(wanted),
            Self::MessageId(id) => summary().message_id == *id,
            Self::NotBefore(time) => message.date >= *time,
            Self::Before(time) => message.date < *time,
            Self::Larger(size) => message.raw().len() > *size,
            Self::Smaller(size) => message.raw().len() < *size,
        }
    }
}

/// A query takes names, not ids, with `-` for a space or a slash.
fn label(name: &str, mailbox: &Mailbox) -> Term {
    let dashed = |name: &str| name.to_lowercase().replace([' ', '/'], "-");
    let wanted = dashed(match name {
        "drafts" => "draft",
        "chats" => "chat",
        other => other,
    });
    Term::Label(
        mailbox
            .labels
            .iter()
            .filter(|(_, label)| dashed(&label.name) == wanted)
            .map(|(id, _)| id)
            .collect(),
    )
}

fn seconds(value: &str) -> Option<i64> {
    value.parse::<i64>().ok().map(|seconds| seconds.clamp(0, 1 << 40) * 1000)
}

/// `2026/12/01` or `12/01/2026` means midnight Pacific time.
fn midnight(value: &str) -> Option<i64> {
    let numbers: Vec<i16> =
        value.split(['/', '-']).map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let ([year @ (1000..), month, day] | [month, day, year]) = numbers[..] else { return None };
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(date.to_zoned_datetime(pacific()).ok()?.timestamp().as_millisecond())
}

fn amount(value: &str) -> Option<(u32, &str)> {
    let (number, unit) =
        value.split_at(value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len()));
    Some((number.parse().ok()?, unit))
}

fn age(value: &str) -> Option<i64> {
    let (count, unit) = amount(value)?;
    let units = [("h", DAY / 24), ("d", DAY), ("m", 30 * DAY), ("y", 365 * DAY)];
    units.iter().find(|(name, _)| *name == unit)?.1.checked_mul(count.into())
}

fn size(value: &str) -> Option<usize> {
    let (count, unit) = amount(value)?;
    let shift = ["", "k", "m"].iter().position(|name| *name == unit.trim_end_matches('b'))?;
    (count as usize).checked_mul(1 << (10 * shift))
}
