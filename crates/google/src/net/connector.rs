//! The pooled client, and how it opens a connection: TCP, a proxy's tunnel, TLS.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use gmail_roles_core::{Environment, Result};
use http_body_util::combinators::BoxBody;
use hyper::Uri;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tower_service::Service;

use crate::net::endpoints::{Endpoints, is_loopback};
use crate::net::proxy;
use crate::net::tls::Roots;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const PING_AFTER: Duration = Duration::from_secs(30);

type BoxError = Box<dyn std::error::Error + Send + Sync>;
type Connecting<T> = Pin<Box<dyn Future<Output = Result<T, BoxError>> + Send>>;
/// A way to the server. It has TLS of its own when it leads through an `https://` proxy.
type Link = MaybeHttpsStream<TokioIo<TcpStream>>;

/// The client that `google_gmail1::Gmail::new` takes. It follows no redirect.
pub type HttpClient = Client<Connector, BoxBody<Bytes, hyper::Error>>;

/// `environment` may name a proxy, and the certificates to trust.
pub fn client(endpoints: &Endpoints, environment: &Environment) -> Result<HttpClient> {
    Ok(Client::builder(TokioExecutor::new())
        .timer(TokioTimer::new())
        .pool_timer(TokioTimer::new())
        // Without pings, every retry would reuse a shared connection that has silently died.
        .http2_keep_alive_interval(PING_AFTER)
        .build(Connector::new(endpoints, environment)?))
}

/// An emulator's connector reaches only loopback, and Google's speaks only HTTPS.
#[derive(Clone)]
pub struct Connector(Reach, Roots);

impl Connector {
    pub(crate) fn new(endpoints: &Endpoints, environment: &Environment) -> Result<Self> {
        let roots = Roots::named_in(environment);
        if endpoints.is_emulator() {
            return Ok(Self(Reach::Loopback, roots));
        }
        Ok(Self(Reach::Https(Arc::new(proxy::named_in(environment)?)), roots))
    }
}

#[derive(Clone)]
enum Reach {
    Loopback,
    Https(Arc<Matcher>),
}

impl Reach {
    fn proxy(&self, server: &Uri) -> Result<Option<Intercept>, &'static str> {
        match self {
            Self::Loopback if server.host().is_some_and(is_loopback) => Ok(None),
            Self::Loopback => Err("an emulator's credential reaches only loopback"),
            Self::Https(proxies) if is_https(server) => Ok(proxies.intercept(server)),
            Self::Https(_) => Err("a Google credential is sent only over HTTPS"),
        }
    }
}

impl Service<Uri> for Connector {
    type Response = MaybeHttpsStream<Link>;
    type Error = BoxError;
    type Future = Connecting<Self::Response>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, server: Uri) -> Self::Future {
        let hop = self.0.proxy(&server).map(|proxy| Hop(proxy, self.1));
        Box::pin(async move {
            let connecting = connect(hop?, server);
            tokio::time::timeout(CONNECT_TIMEOUT, connecting)
                .await
                .map_err(|_| format!("no connection within {CONNECT_TIMEOUT:?}"))?
        })
    }
}

async fn connect(mut hop: Hop, server: Uri) -> Result<MaybeHttpsStream<Link>, BoxError> {
    if is_https(&server) {
        let config = hop.1.config(&[b"h2", b"http/1.1"])?;
        HttpsConnector::from((hop, config)).call(server).await
    } else {
        Ok(MaybeHttpsStream::Http(hop.call(server).await?))
    }
}

/// Through this proxy, or direct.
#[derive(Clone)]
struct Hop(Option<Intercept>, Roots);

impl Service<Uri> for Hop {
    type Response = Link;
    type Error = BoxError;
    type Future = Connecting<Link>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, server: Uri) -> Self::Future {
        match self.0.clone() {
            Some(proxy) => Box::pin(tunnel(proxy, self.1, server)),
            None => Box::pin(async { Ok(MaybeHttpsStream::Http(tcp().call(server).await?)) }),
        }
    }
}

async fn tunnel(proxy: Intercept, roots: Roots, server: Uri) -> Result<Link, BoxError> {
    let to_proxy = HttpsConnector::from((tcp(), roots.config(&[])?));
    let mut tunnel = Tunnel::new(proxy.uri().clone(), to_proxy);
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    let blame = |error| format!("HTTPS_PROXY: {}", crate::net::fetch::root_cause(&error)).into();
    tunnel.call(server).await.map_err(blame)
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp
}

fn is_https(server: &Uri) -> bool {
    server.scheme_str() == Some("https")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(reach: &Reach, server: &'static str) -> bool {
        reach.proxy(&Uri::from_static(server)).is_ok()
    }

    #[test]
    fn an_emulator_client_has_no_route_off_the_machine() {
        assert!(admits(&Reach::Loopback, "http://127.0.0.1:4000/"));
        assert!(admits(&Reach::Loopback, "http://[::1]:4000/"));
        assert!(!admits(&Reach::Loopback, "https://gmail.googleapis.com/"));
    }

    #[test]
    fn a_google_client_has_no_route_without_tls() {
        let reach = Reach::Https(Arc::new(Matcher::builder().build()));
        assert!(admits(&reach, "https://gmail.googleapis.com/"));
        assert!(!admits(&reach, "http://gmail.googleapis.com/"));
    }
}
