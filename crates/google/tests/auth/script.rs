//! An OAuth server that gives scripted replies in order, then good ones.

use std::collections::VecDeque;
use std::future::pending;
use std::sync::{Arc, Mutex};

use gmail_roles_core::Role;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::Home;

#[derive(Clone)]
pub(crate) enum Reply {
    Json(u16, Value),
    Drop,
    Silence,
}

/// A good readonly token, but for these fields.
pub(crate) fn good_but(fields: &Value) -> Reply {
    let mut reply =
        json!({"access_token": "a", "expires_in": 3599, "scope": Role::Readonly.scope()});
    reply.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    Reply::Json(200, reply)
}

#[derive(Clone)]
pub(crate) struct Script {
    url: String,
    replies: Arc<Mutex<VecDeque<Reply>>>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Script {
    /// The server, and a readonly credential for it.
    pub(crate) async fn start(replies: impl IntoIterator<Item = Reply>) -> (Self, Home) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let script = Self {
            url: format!("http://{}/", listener.local_addr().unwrap()),
            replies: Arc::new(Mutex::new(replies.into_iter().collect())),
            requests: Arc::default(),
        };
        let server = script.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let server = server.clone();
                let service = service_fn(move |request| server.clone().answer(request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        let home = Home::with(Role::Readonly, &script.credential("refresh-hunter2"));
        (script, home)
    }

    pub(crate) fn credential(&self, refresh_token: &str) -> Value {
        json!({
            "client_id": "id", "client_secret": "secret-hunter2", "refresh_token": refresh_token,
            "token_uri": format!("{}ignored", self.url),
            "emulator": {"api_root": self.url, "token_uri": format!("{}token", self.url)},
        })
    }

    /// Each as its path and body.
    pub(crate) fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    async fn answer(self, request: Request<Incoming>) -> Result<Response<String>, &'static str> {
        let (head, body) = request.into_parts();
        let body = body.collect().await.unwrap().to_bytes();
        let seen = format!("{} {}", head.uri, String::from_utf8_lossy(&body));
        self.requests.lock().unwrap().push(seen);
        let numbered = json!({"access_token": format!("token-{}", self.requests().len())});
        let reply = self.replies.lock().unwrap().pop_front();
        match reply.unwrap_or_else(|| good_but(&numbered)) {
            Reply::Json(status, body) => {
                Ok(Response::builder().status(status).body(body.to_string()).unwrap())
            }
            Reply::Drop => Err("dropped"),
            Reply::Silence => pending().await,
        }
    }
}
