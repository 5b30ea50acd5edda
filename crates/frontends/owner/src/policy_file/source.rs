//! TOML's keys and values, each with its line.

use gmail_roles_core::text::{did_you_mean, printable};
use gmail_roles_core::{Failure, Result};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The text of a file.
#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub(super) &'a str);

/// A key with its value.
pub(super) struct Field<'a> {
    /// As it was written, in lower case.
    pub(super) name: String,
    /// The same with `_` for `-`.
    pub(super) key: String,
    pub(super) line: usize,
    value: &'a Spanned<DeValue<'a>>,
    source: Source<'a>,
}

/// A text, a number or a boolean, as it would be typed on a command line.
pub(super) struct Scalar {
    pub(super) text: String,
    pub(super) line: usize,
}

impl<'a> Source<'a> {
    pub(super) fn line(self, offset: usize) -> usize {
        self.0.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
    }

    /// In the file's order.
    pub(super) fn fields(self, table: &'a DeTable<'a>) -> Result<Vec<Field<'a>>> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut fields: Vec<Field<'a>> = Vec::new();
        for (key, value) in entries {
            let (name, line) = (key.get_ref().to_lowercase(), self.line(key.span().start));
            let field = Field { key: name.replace('-', "_"), name, line, value, source: self };
            if let Some(first) = fields.iter().find(|other| other.name == field.name) {
                return Err(field.twice(first));
            }
            fields.push(field);
        }
        Ok(fields)
    }
}

impl<'a> Field<'a> {
    pub(super) fn fault(&self, message: &str) -> Failure {
        Failure::usage(printable(message)).at_line(self.line)
    }

    pub(super) fn twice(&self, first: &Self) -> Failure {
        self.fault(&format!(
            "`{:.80}` is on line {} already. Keep one of them.",
            self.name, first.line
        ))
    }

    pub(super) fn unknown(&self, keys: &[&str]) -> Failure {
        let hint = match did_you_mean(&self.key, keys.iter().copied()) {
            none if none.is_empty() => format!(" The keys here are {}.", keys.join(", ")),
            hint => hint,
        };
        self.fault(&format!("There is no key `{:.80}`.{hint}", self.name))
    }

    /// `remedy` is for a value that is no table.
    pub(super) fn table(&self, remedy: &str) -> Result<Vec<Field<'a>>> {
        match self.value.get_ref() {
            DeValue::Table(table) => self.source.fields(table),
            _ => Err(self.fault(remedy)),
        }
    }

    /// A single value serves as a list of one.
    pub(super) fn values(&self) -> Result<Vec<Scalar>> {
        match self.value.get_ref() {
            DeValue::Array(values) => values.iter().map(|value| self.scalar(value)).collect(),
            _ => self.scalar(self.value).map(|one| vec![one]),
        }
    }

    pub(super) fn one(&self) -> Result<Scalar> {
        let one = <[Scalar; 1]>::try_from(self.values()?).map(|[one]| one);
        one.map_err(|_| self.fault(&format!("`{}` takes one value.", self.key)))
    }

    fn scalar(&self, value: &Spanned<DeValue<'_>>) -> Result<Scalar> {
        let text = match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            // No key takes these, and each says best what it does take.
            DeValue::Float(_) | DeValue::Datetime(_) => {
                self.source.0.get(value.span()).unwrap_or_default().to_owned()
            }
            DeValue::Array(_) | DeValue::Table(_) => {
                return Err(self.fault(&format!(
                    "`{}` takes no table and no list of lists. Write its value in quotes.",
                    self.key
                )));
            }
        };
        Ok(Scalar { text, line: self.source.line(value.span().start) })
    }
}
