//! A JSON object whose keys are unique.

use super::Json;
use crate::refusal::Result;
use crate::text::quoted;

pub(crate) struct Object<'a> {
    whole: Json<'a>,
    /// Sorted by key.
    members: Vec<(String, Json<'a>)>,
}

impl<'a> Object<'a> {
    pub(super) fn new(whole: Json<'a>, mut members: Vec<(String, Json<'a>)>) -> Result<Self> {
        members.sort_by(|(a, _), (b, _)| a.cmp(b));
        if let Some([_, (key, again)]) = members.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(again.refuse(format!("the key {} is repeated; keep one", quoted(key))));
        }
        Ok(Self { whole, members })
    }

    pub(crate) fn only(self, keys: &[&str]) -> Result<Self> {
        match self.members.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            Some((key, value)) => Err(value.refuse(format!(
                "unknown key {}; the keys here are {}",
                quoted(key),
                keys.join(", ")
            ))),
            None => Ok(self),
        }
    }

    pub(crate) fn members(&self) -> &[(String, Json<'a>)] {
        &self.members
    }

    pub(crate) fn get(&self, key: &str) -> Option<Json<'a>> {
        self.members.iter().find(|(name, _)| name == key).map(|(_, value)| *value)
    }

    pub(crate) fn required(&self, key: &str) -> Result<Json<'a>> {
        self.get(key).ok_or_else(|| self.whole.refuse(format!("the key \"{key}\" is missing")))
    }

    pub(crate) fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(Json<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Like [`Self::optional`], where `null` means absent too.
    pub(crate) fn nullable<T>(
        &self,
        key: &str,
        read: impl FnOnce(Json<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).and_then(Json::unless_null).map(read).transpose()
    }

    /// The items of an array that may be absent.
    pub(crate) fn items(&self, key: &str) -> Result<Vec<Json<'a>>> {
        Ok(self.optional(key, Json::array)?.unwrap_or_default())
    }

    pub(crate) fn each<T, C: FromIterator<T>>(
        &self,
        key: &str,
        read: impl FnMut(Json<'a>) -> Result<T>,
    ) -> Result<C> {
        self.items(key)?.into_iter().map(read).collect()
    }
}
