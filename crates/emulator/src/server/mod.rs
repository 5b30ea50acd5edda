//! The HTTP side: HTTP/1.1 and HTTP/2 without TLS, gzip, and the ways in which a reply can fail.

mod admission;
mod batch;
mod control;
mod pipeline;

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, Version, request};
use axum::response::{IntoResponse, Response};
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{StreamExt, stream};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use crate::errors;
use crate::wire::{Call, Outcome, Reply};
use crate::world::World;

/// Above the largest upload that Gmail takes.
const MAX_BODY_BYTES: usize = 160 * 1024 * 1024;
/// Time for the first half of a cut-off body to leave, or for a file descriptor to come free.
const PAUSE: Duration = Duration::from_millis(20);

#[derive(Clone)]
struct Connection {
    world: Arc<World>,
    hang_up: Arc<Notify>,
}

pub(crate) async fn serve(listener: std::net::TcpListener, world: Arc<World>) -> io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(converse(stream, world.clone()))),
            Err(_) => tokio::time::sleep(PAUSE).await,
        }
    }
}

async fn converse(stream: TcpStream, world: Arc<World>) {
    let _ = stream.set_nodelay(true);
    let hang_up = Arc::new(Notify::new());
    let router =
        Router::new().fallback(handle).with_state(Connection { world, hang_up: hang_up.clone() });
    let builder = auto::Builder::new(TokioExecutor::new());
    tokio::select! {
        _ = builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)) => {}
        () = hang_up.notified() => {}
    }
}

async fn handle(State(connection): State<Connection>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, MAX_BODY_BYTES).await else {
        return whole(errors::too_large(MAX_BODY_BYTES));
    };
    let headers = head.headers.iter();
    let headers = headers.map(|(name, value)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
    let call = Call::new(head.method.as_str(), target, headers.collect(), body);
    if call.path.starts_with("/emulator/") {
        return whole(control::answer(connection.world, call).await);
    }
    if lacks_length(&head) {
        return whole(pipeline::refuse_unframed(&connection.world, &call));
    }
    let gzip = ["accept-encoding", "user-agent"]
        .iter()
        .all(|name| call.header(name).is_some_and(|text| text.contains("gzip")));
    let encode = |reply| if gzip { compressed(reply) } else { reply };
    // In a task of its own the work goes on when the client hangs up, as it does at Google.
    match tokio::spawn(pipeline::answer(connection.world, call)).await {
        Ok(Outcome::Reply(reply)) => whole(encode(reply)),
        Ok(Outcome::CutOff(reply)) if !reply.body.is_empty() => cut_off(encode(reply)),
        Ok(Outcome::Drop | Outcome::CutOff(_)) => {
            connection.hang_up.notify_one();
            std::future::pending().await
        }
        Ok(Outcome::Silence) => std::future::pending().await,
        Err(_) => whole(errors::server_error(500)),
    }
}

/// Google's front end refuses an HTTP/1.1 POST that states no length, even without a body.
fn lacks_length(head: &request::Parts) -> bool {
    head.version < Version::HTTP_2
        && matches!(head.method.as_str(), "POST" | "PUT")
        && !["content-length", "transfer-encoding"]
            .iter()
            .any(|name| head.headers.contains_key(*name))
}

fn compressed(reply: Reply) -> Reply {
    if reply.body.is_empty() {
        return reply;
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    match encoder.write_all(&reply.body).and_then(|()| encoder.finish()) {
        Ok(body) => Reply { body: body.into(), ..reply }.with("Content-Encoding", "gzip"),
        Err(_) => reply,
    }
}

fn whole(reply: Reply) -> Response {
    respond(&reply, reply.body.clone().into())
}

fn cut_off(reply: Reply) -> Response {
    let length = reply.body.len();
    let half = stream::iter([Ok(reply.body.slice(..length / 2))]);
    let broken = stream::once(async {
        tokio::time::sleep(PAUSE).await;
        Err(io::Error::from(io::ErrorKind::ConnectionAborted))
    });
    respond(
        &reply.with("Content-Length", length.to_string()),
        Body::from_stream(half.chain(broken)),
    )
}

fn respond(reply: &Reply, body: Body) -> Response {
    let start = Response::builder().status(reply.status);
    let response =
        reply.headers.iter().fold(start, |response, (name, value)| response.header(*name, value));
    response.body(body).unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}
