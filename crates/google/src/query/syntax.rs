//! Reading a query. As in Gmail, `OR` binds tighter than the space between terms.

use gmail_roles_core::{Failure, Result};

use super::{Node, Term};

const MAX_DEPTH: usize = 50;

pub(super) fn parse(text: &str) -> Result<Node> {
    Reader(text).group(None, None, 0).map(Node::All).map_err(|flaw| {
        Failure::usage(format!("The query cannot be read for certain: {flaw}. Correct it."))
    })
}

/// The text that is left.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    /// What stands before `close`. Inside `from:(a b)`, `operator` is `from`.
    fn group(
        &mut self,
        close: Option<char>,
        operator: Option<&str>,
        depth: usize,
    ) -> Result<Vec<Node>, &'static str> {
        let (mut choices, mut after_or) = (Vec::<Vec<Node>>::new(), false);
        loop {
            self.0 = self.0.trim_start();
            let is_over = close.map_or(self.0.is_empty(), |close| self.skip(close));
            let word = if is_over { "" } else { self.word() };
            if (after_or && is_over)
                || matches!(word, "OR" | "|") && (after_or || choices.is_empty())
            {
                return Err("OR needs a term on each side");
            } else if is_over && close.is_some() && choices.is_empty() {
                return Err("a pair of brackets is empty");
            } else if is_over {
                return Ok(choices.into_iter().map(Node::Any).collect());
            } else if matches!(word, "OR" | "|" | "AND") {
                (self.0, after_or) = (&self.0[word.len()..], after_or || word != "AND");
                continue;
            }
            let node = self.node(operator, depth)?;
            match choices.last_mut().filter(|_| std::mem::take(&mut after_or)) {
                Some(earlier) => earlier.push(node),
                None => choices.push(vec![node]),
            }
        }
    }

    fn node(&mut self, operator: Option<&str>, depth: usize) -> Result<Node, &'static str> {
        if depth > MAX_DEPTH {
            return Err("it is nested more than 50 deep");
        } else if self.0.is_empty() || self.0.starts_with([')', '}']) {
            return Err("its brackets do not pair up");
        } else if self.word() != "-" && self.skip('-')
            || self.0.starts_with(['-']) && self.opens_at(1) && self.skip('-')
        {
            return Ok(Node::Not(Box::new(self.node(operator, depth + 1)?)));
        } else if self.skip('(') {
            return self.group(Some(')'), operator, depth + 1).map(Node::All);
        } else if self.skip('{') {
            return self.group(Some('}'), operator, depth + 1).map(Node::Any);
        } else if self.skip('"') {
            let (phrase, rest) = self.0.split_once('"').ok_or("a quote is not closed")?;
            self.0 = rest;
            return Ok(Term::node(operator, phrase));
        }
        let word = self.word();
        self.0 = &self.0[word.len()..];
        match word.split_once(':').filter(|_| operator.is_none()) {
            Some((name, "")) if self.opens_at(0) => self.node(Some(name), depth + 1),
            Some((name, value)) => Ok(Term::node(Some(name), value)),
            None => Ok(Term::node(operator, word)),
        }
    }

    fn word(&self) -> &'a str {
        self.0.split(|c: char| c.is_whitespace() || "(){}\"".contains(c)).next().unwrap_or_default()
    }

    fn opens_at(&self, index: usize) -> bool {
        self.0.get(index..).is_some_and(|rest| rest.starts_with(['(', '{', '"']))
    }

    fn skip(&mut self, mark: char) -> bool {
        self.0.strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }
}
