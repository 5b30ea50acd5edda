//! A strict cursor over JSON text. Values stay slices of the text until they are asked for, so
//! numbers keep their digits, and every refusal can name its line, column and path.

mod document;
mod object;

use std::fmt;

pub(crate) use document::{Document, MAX_BYTES, SyntaxFault};
pub(crate) use object::Object;
use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::number::Number;
use crate::refusal::{Refusal, Result};
use crate::text::{clipped, quoted};

const MAX_NESTING: usize = 128;
const MAX_ENTRIES: usize = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Object,
    Array,
    String,
    Number,
    Boolean,
    Null,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Object => "an object",
            Self::Array => "an array",
            Self::String => "a string",
            Self::Number => "a number",
            Self::Boolean => "true or false",
            Self::Null => "null",
        }
    }
}

/// What is wrong somewhere inside a value.
pub(crate) enum TreeFault {
    RepeatedKey(Refusal),
    Unreadable(Refusal),
}

impl From<TreeFault> for Refusal {
    fn from(fault: TreeFault) -> Self {
        let (TreeFault::RepeatedKey(refusal) | TreeFault::Unreadable(refusal)) = fault;
        refusal
    }
}

/// One value of a document whose syntax has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    document: &'a Document<'a>,
    source: &'a str,
}

impl<'a> Json<'a> {
    pub(crate) fn source(self) -> &'a str {
        self.source
    }

    pub(crate) fn line(self) -> usize {
        self.document.line(self.offset())
    }

    pub(crate) fn kind(self) -> Kind {
        match self.source.as_bytes().first() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b'"') => Kind::String,
            Some(b't' | b'f') => Kind::Boolean,
            Some(b'n') => Kind::Null,
            _ => Kind::Number,
        }
    }

    pub(crate) fn refuse(self, cause: impl Into<String>) -> Refusal {
        let position = self.document.position(self.offset());
        match self.path().trim_start_matches('.') {
            "" => Refusal::new(cause).at(position),
            path => Refusal::new(cause).at(format_args!("{position} ({path})")),
        }
    }

    pub(crate) fn unless_null(self) -> Option<Self> {
        (self.kind() != Kind::Null).then_some(self)
    }

    pub(crate) fn boolean(self) -> Result<bool> {
        self.require(Kind::Boolean).map(|()| self.source == "true")
    }

    pub(crate) fn string(self) -> Result<String> {
        self.require(Kind::String)?;
        serde_json::from_str(self.source)
            .map_err(|_| self.refuse("the string holds half of a surrogate pair"))
    }

    /// A string that is not empty.
    pub(crate) fn name(self) -> Result<String> {
        let name = self.string()?;
        if name.is_empty() { Err(self.refuse("the string must not be empty")) } else { Ok(name) }
    }

    pub(crate) fn one_of(self, words: &[&'static str]) -> Result<&'static str> {
        let given = self.string()?;
        words.iter().copied().find(|word| *word == given).ok_or_else(|| {
            let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
            self.refuse(format!("expected {}, found {}", words.join(" or "), quoted(&given)))
        })
    }

    pub(crate) fn number(self) -> Result<Number> {
        self.require(Kind::Number)?;
        Number::parse(self.source).map_err(|cause| self.refuse(cause))
    }

    /// A whole number of `least` or more. One too large to hold becomes the largest that fits.
    pub(crate) fn count(self, least: usize) -> Result<usize> {
        self.require(Kind::Number)?;
        let digits = self.source.bytes().all(|byte| byte.is_ascii_digit());
        match self.source.parse().unwrap_or(usize::MAX) {
            count if digits && count >= least => Ok(count),
            _ => Err(self.refuse(format!("expected a whole number, {least} or more"))),
        }
    }

    pub(crate) fn array(self) -> Result<Vec<Self>> {
        self.require(Kind::Array)?;
        Ok(self.entries()?.into_iter().map(|(_, value)| value).collect())
    }

    pub(crate) fn non_empty_array(self) -> Result<Vec<Self>> {
        let items = self.array()?;
        if items.is_empty() { Err(self.refuse("the array must not be empty")) } else { Ok(items) }
    }

    /// An object with any keys, each at most once.
    pub(crate) fn open_object(self) -> Result<Object<'a>> {
        self.require(Kind::Object)?;
        Object::new(self, self.entries()?)
    }

    /// An object with no other keys than these.
    pub(crate) fn object(self, keys: &[&str]) -> Result<Object<'a>> {
        self.open_object()?.only(keys)
    }

    /// Checks the nesting and the keys all the way down, for formats of which parts go unread.
    pub(crate) fn check_tree(self) -> Result<(), TreeFault> {
        let mut pending = vec![(self, 1)];
        while let Some((value, depth)) = pending.pop() {
            if !matches!(value.kind(), Kind::Object | Kind::Array) {
                continue;
            }
            if depth > MAX_NESTING {
                let cause = format!("values nest more than {MAX_NESTING} deep");
                let position = self.document.position(value.offset());
                return Err(TreeFault::Unreadable(Refusal::new(cause).at(position)));
            }
            let entries = value.entries().map_err(TreeFault::Unreadable)?;
            pending.extend(entries.iter().rev().map(|(_, entry)| (*entry, depth + 1)));
            if value.kind() == Kind::Object {
                Object::new(value, entries).map_err(TreeFault::RepeatedKey)?;
            }
        }
        Ok(())
    }

    fn require(self, kind: Kind) -> Result<()> {
        if self.kind() == kind {
            return Ok(());
        }
        Err(self.refuse(format!("expected {}, found {}", kind.name(), self.kind().name())))
    }

    fn offset(self) -> usize {
        self.document.offset_of(self.source)
    }

    /// The members of an object, or the items of an array under empty keys.
    fn entries(self) -> Result<Vec<(String, Self)>> {
        let entries =
            serde_json::Deserializer::from_str(self.source).deserialize_any(Entries(self));
        entries.map_err(|error| {
            if error.is_data() {
                self.refuse(format!("there are more than {MAX_ENTRIES} entries"))
            } else {
                self.refuse("a key holds half of a surrogate pair")
            }
        })
    }

    /// Found by descending from the top, so that reading good input pays nothing for paths.
    fn path(self) -> String {
        let mut path = String::new();
        let mut outer = self.document.root();
        while outer.offset() < self.offset() {
            let entries = outer.entries().unwrap_or_default();
            let Some(index) = entries.iter().rposition(|(_, v)| v.offset() <= self.offset()) else {
                break;
            };
            let (key, inner) = &entries[index];
            path += &match outer.kind() {
                Kind::Array => format!("[{index}]"),
                _ => format!(".{}", clipped(key)),
            };
            outer = *inner;
        }
        path
    }
}

struct Entries<'a>(Json<'a>);

impl<'a> Entries<'a> {
    fn collect<E: Error>(
        self,
        mut next: impl FnMut() -> Result<Option<(String, &'a RawValue)>, E>,
    ) -> Result<Vec<(String, Json<'a>)>, E> {
        let mut entries = Vec::new();
        while let Some((key, value)) = next()? {
            if entries.len() == MAX_ENTRIES {
                return Err(E::custom("too many entries"));
            }
            entries.push((key, Json { source: value.get(), ..self.0 }));
        }
        Ok(entries)
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Vec<(String, Json<'a>)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        self.collect(|| map.next_entry())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        self.collect(|| Ok(items.next_element()?.map(|item| (String::new(), item))))
    }
}
