//! Reads a query. Like Gmail it forgives stray quotes and brackets, and `OR` binds tighter than AND.

use super::{Query, Term};
use crate::errors;
use crate::mailbox::Mailbox;
use crate::wire::Answer;

const MAX_DEPTH: usize = 100;

pub(super) fn parse(text: &str, mailbox: &Mailbox) -> Answer<Query> {
    Ok(Query::All(Parser { rest: text, mailbox }.sequence(None, "", 0)?))
}

struct Parser<'a> {
    rest: &'a str,
    mailbox: &'a Mailbox,
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "(){}\"".contains(c)
}

impl<'a> Parser<'a> {
    /// The items up to `close`. Inside `from:(a b)`, `operator` is `from`.
    fn sequence(
        &mut self,
        close: Option<char>,
        operator: &str,
        depth: usize,
    ) -> Answer<Vec<Query>> {
        let mut items: Vec<Vec<Query>> = Vec::new();
        let mut after_or = false;
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || close.is_some_and(|close| self.eat(close)) {
                return Ok(items.into_iter().map(Query::Any).collect());
            }
            if self.keyword("OR") || self.keyword("|") {
                after_or = true;
            } else if !(self.keyword("AND") || self.eat(')') || self.eat('}')) {
                let item = self.item(operator, depth)?;
                match items.last_mut().filter(|_| after_or) {
                    Some(choices) => choices.push(item),
                    None => items.push(vec![item]),
                }
                after_or = false;
            }
        }
    }

    fn item(&mut self, operator: &str, depth: usize) -> Answer<Query> {
        if depth > MAX_DEPTH {
            return Err(errors::invalid("Invalid query"));
        }
        if self
            .rest
            .strip_prefix('-')
            .is_some_and(|rest| rest.starts_with(|c: char| !c.is_whitespace()))
        {
            self.eat('-');
            return Ok(Query::Not(Box::new(self.item(operator, depth + 1)?)));
        }
        if self.eat('(') {
            return Ok(Query::All(self.sequence(Some(')'), operator, depth + 1)?));
        }
        if self.eat('{') {
            return Ok(Query::Any(self.sequence(Some('}'), operator, depth + 1)?));
        }
        if self.eat('"') {
            let (phrase, rest) = self.rest.split_once('"').unwrap_or((self.rest, ""));
            self.rest = rest;
            return Ok(Term::query(operator, phrase, self.mailbox));
        }
        let word = self.word();
        if let Some((name, _)) =
            word.split_once(':').filter(|(name, _)| operator.is_empty() && Term::is_operator(name))
        {
            self.rest = &self.rest[name.len() + 1..];
            let name = name.to_ascii_lowercase();
            if self.rest.starts_with(['(', '{', '"']) {
                return self.item(&name, depth + 1);
            }
            return Ok(self.take_word(&name));
        }
        Ok(self.take_word(operator))
    }

    fn word(&self) -> &'a str {
        self.rest.split(ends_word).next().unwrap_or_default()
    }

    fn take_word(&mut self, operator: &str) -> Query {
        let word = self.word();
        self.rest = &self.rest[word.len()..];
        Term::query(operator, word, self.mailbox)
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let found = self.word() == keyword;
        if found {
            self.rest = &self.rest[keyword.len()..];
        }
        found
    }

    fn eat(&mut self, c: char) -> bool {
        self.rest.strip_prefix(c).map(|rest| self.rest = rest).is_some()
    }
}
