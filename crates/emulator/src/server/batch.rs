//! HTTP batches: many calls in one `multipart/mixed` request.

use std::sync::Arc;

use axum::http::StatusCode;
use futures_util::future::join_all;

use super::admission::Arrival;
use super::pipeline;
use crate::errors;
use crate::mime::{Head, split_multipart};
use crate::wire::{Answer, Call, Outcome, Pairs, Reply, lookup};
use crate::world::{World, random_text};

const MAX_PARTS: usize = 100;

pub(super) async fn answer(world: &Arc<World>, outer: &Call) -> Answer<Outcome> {
    let (ids, calls): (Vec<_>, Vec<_>) = parts(outer)?.into_iter().unzip();
    // All parts arrive at once, so that each counts against the cap. They run last first, as
    // Google promises no order.
    let arrivals: Vec<_> = calls.into_iter().map(|call| Arrival::new(world, call)).collect();
    let outcomes =
        join_all(arrivals.into_iter().rev().map(|arrival| pipeline::single(world, arrival))).await;
    let boundary = format!("batch_{}", random_text(32));
    let mut body = Vec::new();
    let mut cut = false;
    for (id, outcome) in ids.into_iter().zip(outcomes.into_iter().rev()) {
        cut |= matches!(outcome, Outcome::CutOff(_));
        let (Outcome::Reply(reply) | Outcome::CutOff(reply)) = outcome else { return Ok(outcome) };
        body.extend(part_head(&boundary, id, &reply).bytes());
        body.extend_from_slice(&reply.body);
    }
    body.extend(format!("\r\n--{boundary}--\r\n").bytes());
    let reply = Reply::typed(200, &format!("multipart/mixed; boundary={boundary}"), body);
    Ok(if cut { Outcome::CutOff(reply) } else { Outcome::Reply(reply) })
}

/// Each inner call, with its `Content-ID`.
fn parts(outer: &Call) -> Answer<Vec<(Option<String>, Call)>> {
    let content_type =
        format!("Content-Type: {}", outer.header("content-type").unwrap_or_default());
    let head = Head::split(content_type.as_bytes()).0;
    let mixed = head.mime_type().is_some_and(|name| name == "multipart/mixed");
    let boundary = head.parameter("content-type", "boundary").filter(|_| mixed);
    let pieces =
        boundary.map(|boundary| split_multipart(&outer.body, &boundary)).unwrap_or_default();
    if pieces.len() > MAX_PARTS {
        let count = pieces.len();
        return Err(errors::invalid(&format!(
            "Inner request count exceeds the limit. Received: {count}, Limit: {MAX_PARTS}"
        )));
    }
    let parts: Option<Vec<_>> = pieces.into_iter().map(|piece| part(outer, piece)).collect();
    parts
        .filter(|parts| !parts.is_empty())
        .ok_or_else(|| errors::invalid("Failed to parse batch request."))
}

fn part(outer: &Call, piece: &[u8]) -> Option<(Option<String>, Call)> {
    let (wrapper, request) = Head::split(piece);
    wrapper.mime_type().filter(|name| name == "application/http")?;
    let request = request.trim_ascii_start();
    let (line, rest) =
        request.split_at(memchr::memchr(b'\n', request).map_or(request.len(), |at| at + 1));
    let mut words = str::from_utf8(line).ok()?.split_whitespace();
    let (verb, target) = (words.next()?, words.next().filter(|target| target.starts_with('/'))?);
    let (head, body) = Head::split(rest);
    let mut headers: Pairs =
        head.0.iter().map(|field| (field.name.into(), field.unfolded())).collect();
    headers.extend(outer.headers.iter().filter(|(name, _)| !name.starts_with("content-")).cloned());
    let mut call =
        Call { batched: true, ..Call::new(verb, target, headers, outer.body.slice_ref(body)) };
    let inherited: Pairs =
        outer.query.iter().filter(|(key, _)| lookup(&call.query, key).is_none()).cloned().collect();
    call.query.extend(inherited);
    let id = wrapper.0.iter().find(|field| field.is("content-id")).map(|field| field.unfolded());
    Some((id, call))
}

fn part_head(boundary: &str, id: Option<String>, reply: &Reply) -> String {
    let mut head = format!("\r\n--{boundary}\r\nContent-Type: application/http\r\n");
    if let Some(id) = id {
        head += &format!("Content-ID: <response-{}>\r\n", id.trim_matches(['<', '>']));
    }
    let reason =
        StatusCode::from_u16(reply.status).ok().and_then(|status| status.canonical_reason());
    head += &format!("\r\nHTTP/1.1 {} {}\r\n", reply.status, reason.unwrap_or("Unknown"));
    for (name, value) in &reply.headers {
        head += &format!("{name}: {value}\r\n");
    }
    head + "Vary: Origin\r\n\r\n"
}
