//! Reads Gmail's JSON payload, however deep the sender nested it.

use std::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::MAX_PART_DEPTH;
use crate::part::{Part, UNREAD};

pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn value<'de, A, T>(map: &mut A) -> Result<T, A::Error>
where
    A: MapAccess<'de>,
    T: Deserialize<'de> + Default,
{
    map.next_value().map(Option::unwrap_or_default)
}

impl<'de> Deserialize<'de> for Part {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        PartAt(0).deserialize(deserializer)
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Field {
    PartId,
    MimeType,
    Filename,
    Headers,
    Body,
    Parts,
    #[serde(other)]
    Other,
}

/// A part at this depth.
struct PartAt(usize);

impl<'de> DeserializeSeed<'de> for PartAt {
    type Value = Part;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Part, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for PartAt {
    type Value = Part;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a message part")
    }

    fn visit_unit<E>(self) -> Result<Part, E> {
        Ok(Part::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Part, A::Error> {
        let mut part = Part::default();
        while let Some(field) = map.next_key()? {
            match field {
                Field::PartId => part.part_id = value(&mut map)?,
                Field::MimeType => part.mime_type = value(&mut map)?,
                Field::Filename => part.filename = value(&mut map)?,
                Field::Headers => part.headers = value(&mut map)?,
                Field::Body => part.body = value(&mut map)?,
                Field::Parts => part.parts = map.next_value_seed(PartsAt(self.0 + 1))?,
                Field::Other => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(part)
    }
}

/// A list of parts at this depth.
struct PartsAt(usize);

impl<'de> DeserializeSeed<'de> for PartsAt {
    type Value = Vec<Part>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Part>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for PartsAt {
    type Value = Vec<Part>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of message parts")
    }

    fn visit_unit<E>(self) -> Result<Vec<Part>, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Part>, A::Error> {
        let mut parts = Vec::new();
        if self.0 > MAX_PART_DEPTH {
            // Skipping a value takes no recursion, and so is free of serde_json's depth limit.
            while list.next_element::<IgnoredAny>()?.is_some() {
                parts = vec![Part { mime_type: UNREAD.to_owned(), ..Part::default() }];
            }
            return Ok(parts);
        }
        while let Some(part) = list.next_element_seed(PartAt(self.0))? {
            parts.push(part);
        }
        Ok(parts)
    }
}
