//! Resumable uploads: a session gathers chunks, and the last one makes the call that opened it.

use std::collections::HashMap;

use super::Route;
use super::input::check_media_type;
use crate::errors;
use crate::wire::{Answer, Call, Reply};
use crate::world::random_text;

#[derive(Default)]
pub(crate) struct Uploads(HashMap<String, Session>);

struct Session {
    opening: Call,
    limit: usize,
    total: Option<usize>,
    received: Vec<u8>,
    /// Kept, so that asking again after a lost reply does not send twice.
    result: Option<Reply>,
}

pub(crate) enum Progress {
    Reply(Reply),
    Complete(Box<Call>),
}

impl Uploads {
    pub(crate) fn open(&mut self, call: &Call, route: &Route, root: &str) -> Answer<Reply> {
        check_media_type(call.header("x-upload-content-type").unwrap_or_default())?;
        let limit = route.method.media_limit().unwrap_or_default();
        let total = call.header("x-upload-content-length").and_then(|length| length.parse().ok());
        if total.is_some_and(|total| total > limit) {
            return Err(errors::too_large(limit));
        }
        let id = random_text(64);
        let location = format!(
            "{root}{}?uploadType=resumable&upload_id={id}",
            call.path.trim_start_matches('/')
        );
        self.0.insert(
            id,
            Session { opening: call.clone(), limit, total, received: Vec::new(), result: None },
        );
        Ok(Reply::empty(200).with("Location", location))
    }

    /// Whether the chunk, or the question of how much has arrived, ends its upload.
    pub(crate) fn would_complete(&self, call: &Call) -> bool {
        let Some(session) = call.param("upload_id").and_then(|id| self.0.get(id)) else {
            return false;
        };
        let Ok((start, total)) = session.place(call) else { return false };
        session.result.is_none()
            && total == Some(session.received.len().max(start + call.body.len()))
    }

    pub(crate) fn receive(&mut self, call: &Call) -> Answer<Progress> {
        let id = call.param("upload_id").unwrap_or_default();
        let session = self.0.get_mut(id).ok_or_else(errors::no_such_url)?;
        if let Some(result) = &session.result {
            return Ok(Progress::Reply(result.clone()));
        }
        let (start, total) = session.place(call)?;
        let repeated = session.received.len() - start;
        session.received.extend_from_slice(call.body.get(repeated..).unwrap_or_default());
        session.total = total;
        if total == Some(session.received.len()) {
            let resumed = Some((id.to_owned(), session.received.clone().into()));
            return Ok(Progress::Complete(Box::new(Call { resumed, ..session.opening.clone() })));
        }
        Ok(Progress::Reply(match session.received.len().checked_sub(1) {
            Some(last) => Reply::empty(308).with("Range", format!("bytes=0-{last}")),
            None => Reply::empty(308),
        }))
    }

    pub(crate) fn finish(&mut self, id: &str, result: &Reply) {
        if let Some(session) = self.0.get_mut(id) {
            session.received = Vec::new();
            session.result = Some(result.clone());
        }
    }
}

impl Session {
    /// Where a chunk starts, and the size of the whole if that is known by now.
    fn place(&self, call: &Call) -> Answer<(usize, Option<usize>)> {
        let length = call.body.len();
        let placed = match call.header("content-range") {
            Some(range) => content_range(range, length),
            None => Some((0, Some(length))),
        };
        let (start, total) =
            placed.ok_or_else(|| errors::bad_request("Failed to parse Content-Range header."))?;
        let total = total.or(self.total);
        if start > self.received.len() || total.is_some_and(|total| start + length > total) {
            return Err(errors::bad_request(
                "The chunk does not follow the bytes uploaded so far.",
            ));
        }
        if total.unwrap_or(start + length) > self.limit {
            return Err(errors::too_large(self.limit));
        }
        Ok((start, total))
    }
}

/// Reads `bytes 0-99/1000`, where either side of the slash may be `*`.
fn content_range(header: &str, length: usize) -> Option<(usize, Option<usize>)> {
    let (range, total) = header.strip_prefix("bytes ")?.split_once('/')?;
    let total = if total == "*" { None } else { Some(total.parse().ok()?) };
    if range == "*" {
        return (length == 0).then_some((0, total));
    }
    let (first, last) = range.split_once('-')?;
    let (first, last) = (first.parse::<usize>().ok()?, last.parse::<usize>().ok()?);
    (last.checked_sub(first)? == length.checked_sub(1)?).then_some((first, total))
}
