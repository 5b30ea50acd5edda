//! The fields of a query or a form.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use gmail_roles_core::{Failure, Result};

/// One that was left empty counts as not given.
#[derive(Clone, Default)]
pub(super) struct Fields(BTreeMap<String, String>);

impl Fields {
    pub(super) fn parse(encoded: &[u8]) -> Self {
        form_urlencoded::parse(encoded)
            .fold(Self::default(), |all, (name, value)| all.with(&name, value.trim()))
    }

    pub(super) fn with(mut self, name: &str, value: &str) -> Self {
        match value {
            "" => self.0.remove(name),
            _ => self.0.insert(name.to_owned(), value.to_owned()),
        };
        self
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn get<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let wrong = |rule: T::Err| {
            let rule = rule.to_string();
            Failure::usage(format!("The field '{name}' is wrong: {}.", rule.trim_end_matches('.')))
        };
        self.text(name).map(str::parse).transpose().map_err(wrong)
    }

    pub(super) fn required<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.get(name)?.ok_or_else(|| {
            Failure::usage(format!("The field '{name}' is missing. Reload the page."))
        })
    }

    /// The path with these as its query.
    pub(super) fn at(&self, path: &str) -> String {
        format!(
            "{path}?{}",
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish()
        )
    }
}

/// A path with one field.
pub(super) fn address(path: &str, name: &str, value: &str) -> String {
    Fields::default().with(name, value).at(path)
}
