//! The terms that a message's labels, date and addresses can answer.

use gmail_roles_core::{Address, Label, LabelId};
use jiff::civil::Date;
use jiff::{Span, Timestamp};

use super::{Node, Words};
use crate::Message;
use crate::mcp::pacific;

const HOUR_MS: i64 = 3_600_000;
/// Gmail reads these after `label:` as a state of its own, and not as a name.
const STATES: [&str; 9] =
    ["all", "archive", "chat", "chats", "muted", "personal", "scheduled", "snoozed", "outbox"];

#[derive(Debug)]
pub(super) enum Term {
    Anywhere,
    System(LabelId),
    /// A user's label, as [`dashed`] writes its name.
    Named(String),
    AnyUserLabel,
    /// In these headers; `None` is the mailbox itself.
    Address(&'static [&'static str], Option<String>),
    /// Surely from the later of these times on, and surely not before the earlier.
    Since(i64, i64),
    Words(Words),
    /// All else that only Gmail can judge.
    Other,
}

/// What a term means in this mailbox.
pub struct Surroundings<'a> {
    /// With their dashed names.
    labels: Vec<(String, LabelId)>,
    /// The mailbox's own address first.
    addresses: &'a [String],
}

impl<'a> Surroundings<'a> {
    pub fn new(labels: Vec<Label>, addresses: &'a [String]) -> Self {
        Self { labels: labels.into_iter().map(|it| (dashed(&it.name), it.id)).collect(), addresses }
    }

    fn named<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s LabelId> {
        self.labels.iter().filter(move |(dashed, _)| dashed == name).map(|(_, id)| id)
    }
}

impl Term {
    pub(super) fn node(operator: Option<&str>, value: &str) -> Node {
        let (operator, value) = (operator.unwrap_or_default().to_lowercase(), value.to_lowercase());
        let system = |id: &str| id.to_uppercase().parse().map_or(Self::Other, Self::System);
        let (term, holds) = match (operator.as_str(), value.as_str()) {
            ("in", "anywhere") => (Self::Anywhere, true),
            ("is" | "label", "read") => (system("unread"), false),
            ("is", "unstarred") => (system("starred"), false),
            ("in" | "is" | "label", "draft" | "drafts") => (system("draft"), true),
            (
                "in" | "is" | "label",
                "inbox" | "sent" | "trash" | "spam" | "unread" | "starred" | "important",
            ) => (system(&value), true),
            ("category", "social" | "promotions" | "updates" | "forums") => {
                (system(&format!("category_{value}")), true)
            }
            ("label", name) if is_plain_name(name) => (Self::Named(dashed(name)), true),
            ("has", "userlabels" | "nouserlabels") => (Self::AnyUserLabel, value == "userlabels"),
            ("from", _) => (address(&["From"], &value), true),
            ("to", _) => (address(&["To", "Cc", "Bcc"], &value), true),
            ("cc", _) => (address(&["Cc"], &value), true),
            ("bcc", _) => (address(&["Bcc"], &value), true),
            ("after" | "newer", _) => (since_date(&value, 0).unwrap_or(Self::Other), true),
            // In seconds, `before:` is inclusive too.
            ("before" | "older", _) => (since_date(&value, 1).unwrap_or(Self::Other), false),
            ("newer_than" | "older_than", _) => {
                (since_age(&value).unwrap_or(Self::Other), operator == "newer_than")
            }
            _ => (Self::Other, true),
        };
        if let (Self::Other, Some(words)) = (&term, Words::of(&operator, &value)) {
            return Node::Term(Self::Words(words));
        }
        if holds { Node::Term(term) } else { Node::Not(Box::new(Node::Term(term))) }
    }

    pub(super) fn sole_label(&self, surroundings: &Surroundings<'_>) -> Option<LabelId> {
        match self {
            Self::System(label) => Some(label.clone()),
            Self::Named(name) => match surroundings.named(name).collect::<Vec<_>>()[..] {
                [label] => Some(label.clone()),
                _ => None,
            },
            Self::Anywhere
            | Self::AnyUserLabel
            | Self::Address(..)
            | Self::Since(..)
            | Self::Words(_)
            | Self::Other => None,
        }
    }

    pub(super) fn matches(
        &self,
        message: &Message,
        surroundings: &Surroundings<'_>,
    ) -> Option<bool> {
        match self {
            Self::Anywhere => Some(true),
            Self::System(label) => Some(message.has(label)),
            Self::Named(name) => Some(surroundings.named(name).any(|label| message.has(label))),
            Self::AnyUserLabel => Some(message.label_ids.iter().any(|it| !it.is_system())),
            Self::Since(earlier, later) => {
                let time = message.internal_date;
                (!(*earlier..*later).contains(&time)).then_some(time >= *later)
            }
            Self::Address(headers, wanted) => {
                let named: Vec<_> =
                    headers.iter().flat_map(|name| message.payload.addresses(name)).collect();
                let Some(wanted) = wanted else {
                    // Gmail's "me" may take in aliases, also those that we were not told of.
                    let (own, aliases) = surroundings.addresses.split_first()?;
                    let is_alias = aliases.iter().any(|alias| among(&named, alias) != Some(false))
                        || *headers == ["From"] && message.has(&LabelId::sent());
                    return among(&named, own).filter(|found| *found || !is_alias);
                };
                among(&named, wanted)
            }
            Self::Words(_) | Self::Other => None,
        }
    }
}

/// Gmail matches words, so it may also find an address inside a longer one, or in a name.
fn among(named: &[Address], wanted: &str) -> Option<bool> {
    if named.iter().any(|address| address.is(wanted)) {
        return Some(true);
    }
    let wanted = wanted.to_lowercase();
    (!named.iter().any(|address| address.to_string().to_lowercase().contains(&wanted)))
        .then_some(false)
}

fn address(headers: &'static [&'static str], value: &str) -> Term {
    let is_plain = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._+-'".contains(c))
    };
    match value.split_once('@') {
        _ if value == "me" => Term::Address(headers, None),
        Some((local, domain)) if is_plain(local) && is_plain(domain) && domain.contains('.') => {
            Term::Address(headers, Some(value.to_owned()))
        }
        _ => Term::Other,
    }
}

/// Whether `label:` with this name finds something else than the user's label of that name.
pub(crate) fn is_state(name: &str) -> bool {
    STATES.contains(&name.to_lowercase().as_str())
        || !matches!(
            Term::node(Some("label"), name),
            Node::Term(Term::Named(_) | Term::Words(_) | Term::Other)
        )
}

fn is_plain_name(name: &str) -> bool {
    name.contains(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || " -_./".contains(c))
        && !STATES.contains(&name)
}

/// Gmail writes these characters of a label's name as dashes.
fn dashed(name: &str) -> String {
    name.to_lowercase().replace([' ', '/', '&', '(', ')', '{', '}', '|', '"'], "-")
}

/// Seconds since the epoch, with `slack` added, or a day that starts at midnight in California.
fn since_date(value: &str, slack: i64) -> Option<Term> {
    let numbers: Vec<i64> =
        value.split(['/', '-']).map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let time = match numbers[..] {
        [seconds] => seconds.checked_add(slack)?.checked_mul(1_000)?,
        [year @ (1970..), month, day] => {
            let date =
                Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
            pacific().to_timestamp(date.ok()?.at(0, 0, 0, 0)).ok()?.as_millisecond()
        }
        _ => return None,
    };
    Some(Term::Since(time, time))
}

/// A month or a year may be one of the calendar, or 30 or 365 days.
fn since_age(value: &str) -> Option<Term> {
    let (count, unit) = value.split_at_checked(value.len().checked_sub(1)?)?;
    let count = i64::from(count.parse::<u16>().ok()?);
    let (hours, span) = match unit {
        "h" => (count, None),
        "d" => (count * 24, None),
        "m" => (count * 24 * 30, Some(Span::new().try_months(count).ok()?)),
        "y" => (count * 24 * 365, Some(Span::new().try_years(count).ok()?)),
        _ => return None,
    };
    let now = Timestamp::now();
    let by_days = now.as_millisecond() - hours * HOUR_MS;
    let by_calendar = match span {
        Some(span) => {
            let then = pacific().to_datetime(now).checked_sub(span).ok()?;
            pacific().to_timestamp(then).ok()?.as_millisecond()
        }
        None => by_days,
    };
    Some(Term::Since(by_days.min(by_calendar), by_days.max(by_calendar)))
}
