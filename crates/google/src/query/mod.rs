//! Reading a query ourselves. Google's MCP server says only which threads match, and a grant's
//! search must not tell of words that are kept from it.
//!
//! A verdict is true, false or unknown. It is true only where Gmail would surely match too.

mod syntax;
mod term;
mod words;

use gmail_roles_core::{LabelId, Result};

pub use self::term::Surroundings;
use self::term::Term;
pub(crate) use self::term::is_state;
pub use self::words::{Place, Words};
use crate::Message;

/// A query in Gmail's syntax.
#[derive(Debug)]
pub struct Query(Node);

#[derive(Debug)]
enum Node {
    All(Vec<Node>),
    Any(Vec<Node>),
    Not(Box<Node>),
    Term(Term),
}

impl Query {
    /// Refuses what Gmail would read in a way that we could only guess.
    pub fn parse(text: &str) -> Result<Self> {
        syntax::parse(text).map(Self)
    }

    /// Whether we can judge every term, and so tell which messages match.
    pub fn is_exact(&self) -> bool {
        !self.0.has(&|term| matches!(term, Term::Words(_) | Term::Other))
    }

    /// Whether it looks for mail with this label of Gmail's, if only as one of several.
    pub fn asks_for(&self, label: &LabelId) -> bool {
        self.0.asks_for(label, true)
    }

    pub(crate) fn names_a_label(&self) -> bool {
        self.0.has(&|term| matches!(term, Term::Named(_)))
    }

    /// The labels that it asks for, if it asks for nothing else.
    pub(crate) fn only_labels(&self, surroundings: &Surroundings<'_>) -> Option<Vec<LabelId>> {
        let label = |node: &Node| match node {
            Node::Term(term) => term.sole_label(surroundings),
            Node::All(_) | Node::Any(_) | Node::Not(_) => None,
        };
        self.0.conditions().into_iter().map(label).collect()
    }

    pub(crate) fn matches(
        &self,
        message: &Message,
        surroundings: &Surroundings<'_>,
    ) -> Option<bool> {
        self.0.judge(&|term| term.matches(message, surroundings))
    }

    /// Whether it may match, where `holds` tells whether the message has some words.
    pub fn may_match(
        &self,
        message: &Message,
        surroundings: &Surroundings<'_>,
        holds: impl Fn(&Words) -> bool,
    ) -> bool {
        let judge = |term: &Term| match term {
            Term::Words(words) => Some(holds(words)),
            term => term.matches(message, surroundings),
        };
        self.0.judge(&judge) != Some(false)
    }

    /// All that Google would look for as words, negated or not.
    pub fn words(&self) -> Vec<&Words> {
        self.0.words()
    }
}

impl Node {
    fn has(&self, test: &impl Fn(&Term) -> bool) -> bool {
        match self {
            Self::All(nodes) | Self::Any(nodes) => nodes.iter().any(|node| node.has(test)),
            Self::Not(node) => node.has(test),
            Self::Term(term) => test(term),
        }
    }

    fn words(&self) -> Vec<&Words> {
        match self {
            Self::All(nodes) | Self::Any(nodes) => nodes.iter().flat_map(Self::words).collect(),
            Self::Not(node) => node.words(),
            Self::Term(Term::Words(words)) => vec![words],
            Self::Term(_) => Vec::new(),
        }
    }

    fn asks_for(&self, label: &LabelId, holds: bool) -> bool {
        match self {
            Self::All(nodes) | Self::Any(nodes) => nodes.iter().any(|it| it.asks_for(label, holds)),
            Self::Not(node) => node.asks_for(label, !holds),
            Self::Term(term) => holds && matches!(term, Term::System(it) if it == label),
        }
    }

    /// The parts that must all hold.
    fn conditions(&self) -> Vec<&Self> {
        match self {
            Self::All(nodes) => nodes.iter().flat_map(Self::conditions).collect(),
            Self::Any(nodes) if nodes.len() == 1 => {
                nodes.iter().flat_map(Self::conditions).collect()
            }
            Self::Any(_) | Self::Not(_) | Self::Term(_) => vec![self],
        }
    }

    fn judge(&self, test: &impl Fn(&Term) -> Option<bool>) -> Option<bool> {
        let decided_by = |nodes: &[Self], decisive: bool| {
            let verdicts: Vec<_> = nodes.iter().map(|node| node.judge(test)).collect();
            match verdicts.contains(&Some(decisive)) {
                true => Some(decisive),
                false => (!verdicts.contains(&None)).then_some(!decisive),
            }
        };
        match self {
            Self::All(nodes) => decided_by(nodes, false),
            Self::Any(nodes) => decided_by(nodes, true),
            Self::Not(node) => node.judge(test).map(|holds| !holds),
            Self::Term(term) => test(term),
        }
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::Label;
    use serde_json::json;

    use super::*;

    fn verdict(query: &str) -> Option<bool> {
        let headers = json!([
            {"name": "From", "value": "Jim <jim.bob@example.org>"},
            {"name": "Cc", "value": "me@example.com"},
        ]);
        // Midnight in California, 2026-12-01.
        let message = json!({
            "id": "a", "threadId": "a", "labelIds": ["INBOX", "Label_1"],
            "internalDate": "1796112000000", "payload": {"headers": headers},
        });
        let labels = vec![Label { id: "Label_1".parse().unwrap(), name: "R&D/Board Prep".into() }];
        let own = ["me@example.com".to_owned()];
        Query::parse(query)
            .unwrap()
            .matches(&serde_json::from_value(message).unwrap(), &Surroundings::new(labels, &own))
    }

    #[test]
    fn labels_dates_and_whole_addresses_are_judged() {
        for query in [
            "",
            "IN:Inbox is:read -is:starred",
            "label:r-d-board-prep",
            "from:(x@example.org OR JIM.BOB@example.org)",
            "to:me {is:unread has:userlabels}",
            "after:2026/12/01 before:2026/12/02 before:1796112000",
            "is:unread OR in:inbox label:\"r-d/board prep\"",
        ] {
            assert_eq!(verdict(query), Some(true), "{query}");
            assert!(Query::parse(query).unwrap().is_exact(), "{query}");
        }
        for query in ["is:unread", "label:r-d", "-in:inbox", "before:2026/12/01", "bcc:me"] {
            assert_eq!(verdict(query), Some(false), "{query}");
        }
    }

    #[test]
    fn words_are_unknown_and_decide_nothing_that_the_rest_does_not() {
        for query in
            ["invoice", "-invoice", "from:jim", "subject:(in:inbox)", "\"is:unread\"", "is:muted"]
        {
            assert_eq!(verdict(query), None, "{query}");
            assert!(!Query::parse(query).unwrap().is_exact(), "{query}");
        }
        assert_eq!(verdict("invoice is:unread"), Some(false));
        assert_eq!(verdict("invoice OR in:inbox"), Some(true));
    }

    #[test]
    fn what_gmail_might_read_as_text_counts_as_words() {
        let in_text = |query: &str| {
            let query = Query::parse(query).unwrap();
            let words = query.words().into_iter().filter(|words| words.place.is_text());
            words.map(|words| words.text.clone()).collect::<Vec<_>>().join(",")
        };
        let plain = "from:jim to:a@b.example has:attachment larger:10M is:muted label:a after:5";
        assert_eq!(in_text(plain), "");
        assert_eq!(in_text("a -{b subject:(c)} \"d e\""), "a,b,c,d e");
        assert_eq!(in_text("is:463820 after:1-2 from:a,4 x:y"), "is 463820,after 1-2,from a,4,x y");
    }

    #[test]
    fn an_address_inside_another_is_neither_a_match_nor_a_miss() {
        assert_eq!(verdict("from:bob@example.org"), None);
        assert_eq!(verdict("-from:bob@example.org"), None);
    }

    #[test]
    fn a_query_that_is_left_open_is_refused() {
        let deep = "(".repeat(200) + "a" + &")".repeat(200);
        for query in ["(a", "a)", "{a)", "\"a", "OR a", "a OR", "a OR OR b", "()", &deep] {
            assert!(Query::parse(query).is_err(), "{query}");
        }
    }
}
