//! Gmail's search: which messages a query and a list of labels select.

mod syntax;
mod term;

use std::cell::LazyCell;

use term::Term;

use crate::mailbox::{LabelId, Mailbox, Message};
use crate::wire::Answer;

enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    Term(Term),
}

impl Query {
    fn holds(&self, test: &impl Fn(&Term) -> bool) -> bool {
        match self {
            Self::All(queries) => queries.iter().all(|query| query.holds(test)),
            Self::Any(queries) => queries.iter().any(|query| query.holds(test)),
            Self::Not(query) => !query.holds(test),
            Self::Term(term) => test(term),
        }
    }

    fn asks_for(&self, place: LabelId) -> bool {
        match self {
            Self::All(queries) | Self::Any(queries) => {
                queries.iter().any(|query| query.asks_for(place))
            }
            Self::Not(_) => false,
            Self::Term(term) => {
                matches!(term, Term::Anywhere)
                    || matches!(term, Term::Label(ids) if ids.contains(&place))
            }
        }
    }
}

pub(crate) struct Filter {
    query: Query,
    labels: Vec<LabelId>,
    hidden: Vec<LabelId>,
}

impl Filter {
    pub(crate) fn new(
        mailbox: &Mailbox,
        query: &str,
        labels: Vec<LabelId>,
        spam_and_trash: bool,
    ) -> Answer<Self> {
        let query = syntax::parse(query, mailbox)?;
        let mut hidden = vec![LabelId::SPAM, LabelId::TRASH];
        hidden
            .retain(|place| !spam_and_trash && !labels.contains(place) && !query.asks_for(*place));
        Ok(Self { query, labels, hidden })
    }

    pub(crate) fn accepts(&self, message: &Message) -> bool {
        let summary = LazyCell::new(|| message.content.summary());
        self.labels.iter().all(|label| message.has(*label))
            && !self.hidden.iter().any(|label| message.has(*label))
            && self.query.holds(&|term| term.matches(message, || &summary))
    }
}
