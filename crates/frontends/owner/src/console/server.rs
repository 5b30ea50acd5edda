//! HTTP: connections, the page's files, and the headers of every answer.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use gmail_roles_core::{Exit, Failure, Result};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::RwLock;
use tokio::task::JoinHandle;

use super::access::Access;
use super::backend::Backend;
use super::fields::Fields;
use super::routes::{self, Content};
use super::views;

/// Beyond that the oldest is dropped, so that idle connections cannot lock the owner out.
const MAX_CONNECTIONS: usize = 128;
const MAX_BODY_BYTES: usize = 256 << 10;
const PAUSE_AFTER_ACCEPT_ERROR: Duration = Duration::from_millis(100);

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const TEXT: &str = "text/plain; charset=utf-8";

/// They hold no data, so they need no secret.
const FILES: [(&str, &str, &str); 7] = [
    ("/", HTML, include_str!("page/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/api.js", SCRIPT, include_str!("page/api.js")),
    ("/dialog.js", SCRIPT, include_str!("page/dialog.js")),
    ("/waiting.js", SCRIPT, include_str!("page/waiting.js")),
];

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

struct Server {
    access: Access,
    backend: Backend,
    /// Shared by the calls that are under way.
    work: Arc<RwLock<()>>,
}

/// Returns once it is told to stop, and what was under way has ended.
pub(super) async fn serve(listener: TcpListener, access: Access, backend: Backend) {
    let server = Arc::new(Server { access, backend, work: Arc::default() });
    let mut connections = VecDeque::<JoinHandle<()>>::new();
    let accept = || async { Ok(listener.accept().await) };
    while let Ok(accepted) = server.backend.stop.unless_requested(accept()).await {
        connections.retain(|connection| !connection.is_finished());
        if connections.len() >= MAX_CONNECTIONS {
            connections.pop_front().iter().for_each(JoinHandle::abort);
        }
        match accepted {
            Ok((stream, _)) => {
                connections.push_back(tokio::spawn(converse(stream, server.clone())))
            }
            Err(_) => tokio::time::sleep(PAUSE_AFTER_ACCEPT_ERROR).await,
        }
    }
    drop(server.work.write().await);
}

async fn converse(stream: TcpStream, server: Arc<Server>) {
    let service = service_fn(|request| {
        let server = server.clone();
        async { Ok::<_, Infallible>(server.answer(request).await) }
    });
    // A browser that goes away is no fault of ours.
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

impl Server {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response<String> {
        let (headers, path) = (request.headers(), request.uri().path());
        if !self.access.is_addressed_to_us(headers) {
            let why = "The console answers only its own page, at the address that it printed.\n";
            return response(StatusCode::FORBIDDEN, TEXT, why);
        }
        if let Some((_, kind, content)) = FILES.iter().find(|(name, ..)| *name == path) {
            return response(StatusCode::OK, kind, *content);
        }
        if path == "/api/open"
            && let Some(secret) = self.access.exchange_key(headers)
        {
            return response(StatusCode::OK, TEXT, secret);
        }
        if !self.access.is_owner(headers) {
            let why = "Run `gmail-roles console` for a new link.\n";
            return response(StatusCode::UNAUTHORIZED, TEXT, why);
        }
        match self.for_owner(request).await {
            Ok(Content::Html(markup)) => response(StatusCode::OK, HTML, markup),
            Ok(Content::Json(value)) => {
                response(StatusCode::OK, "application/json", value.to_string())
            }
            Err(failure) => response(status_of(&failure), HTML, views::failure(&failure)),
        }
    }

    /// On a thread of its own, so that it ends in good order even if its connection does not.
    async fn for_owner(self: Arc<Self>, request: Request<Incoming>) -> Result<Content> {
        let (head, body) = request.into_parts();
        let body = Limited::new(body, MAX_BODY_BYTES).collect().await.map_err(|_| {
            Failure::too_large("What was typed is too long, or did not arrive. Nothing was done.")
        })?;
        let fields = match head.method {
            Method::POST => Fields::parse(&body.to_bytes()),
            _ => Fields::parse(head.uri.query().unwrap_or_default().as_bytes()),
        };
        let under_way = self.work.clone().read_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            let _under_way = under_way;
            routes::answer(&self.backend, head.method.as_str(), head.uri.path(), &fields)
        });
        work.await
            .map_err(|_| Failure::internal("The console failed. Activity shows what was done."))?
    }
}

fn status_of(failure: &Failure) -> StatusCode {
    match failure.exit {
        Exit::NotFound => StatusCode::NOT_FOUND,
        Exit::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::CONFLICT,
    }
}

fn response(status: StatusCode, kind: &'static str, body: impl Into<String>) -> Response<String> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
