//! The loopback server to which the browser is redirected.

use std::convert::Infallible;
use std::future::ready;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Mutex;
use std::time::Duration;

use gmail_roles_core::{Failure, Result};
use hyper::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use url::{Host, Url};

use crate::accounts::redirect::{Answer, answer};

/// Browsers open spare connections and leave them idle.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(30);
const PAUSE_AFTER_ACCEPT_ERROR: Duration = Duration::from_millis(100);

pub(crate) struct Listener {
    socket: TcpListener,
    pub(crate) redirect_uri: String,
}

impl Listener {
    /// Uses a registered loopback URI that names a port, since a Web client allows no other.
    pub(crate) async fn bind(registered: &[String], port: Option<u16>) -> Result<Self> {
        let registered = registered
            .iter()
            .filter_map(|uri| Some((uri, loopback_address(uri)?)))
            .find(|(_, address)| port.is_none_or(|port| port == address.1));
        let any = (Ipv4Addr::LOCALHOST.into(), port.unwrap_or(0));
        let address = registered.map_or(any, |(_, address)| address);
        let unusable = |error| {
            Failure::usage(format!(
                "Cannot listen on loopback port {} for Google's redirect: {error}. Free that \
                 port, or choose another with --port.",
                address.1
            ))
        };
        let socket = TcpListener::bind(address).await.map_err(unusable)?;
        let redirect_uri = match registered {
            Some((uri, _)) => uri.clone(),
            None => format!("http://{}/", socket.local_addr().map_err(unusable)?),
        };
        Ok(Self { socket, redirect_uri })
    }

    /// Serves requests until one bears `state`.
    pub(crate) async fn answer(&self, state: &str) -> Answer {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.socket.accept() => match accepted {
                    Ok((stream, _)) => drop(connections.spawn(serve(stream, state.to_owned()))),
                    Err(_) => sleep(PAUSE_AFTER_ACCEPT_ERROR).await,
                },
                Some(served) = connections.join_next() => {
                    if let Ok(Some(answer)) = served {
                        return answer;
                    }
                }
            }
        }
    }
}

fn loopback_address(uri: &str) -> Option<(IpAddr, u16)> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "http")?;
    let address: IpAddr = match url.host()? {
        Host::Domain("localhost") => Ipv4Addr::LOCALHOST.into(),
        Host::Domain(_) => return None,
        Host::Ipv4(address) => address.into(),
        Host::Ipv6(address) => address.into(),
    };
    address.is_loopback().then_some((address, url.port()?))
}

/// Returns only once the page is written, so that the browser gets it before the listener closes.
async fn serve(stream: TcpStream, state: String) -> Option<Answer> {
    let received = Mutex::new(None);
    let service = service_fn(|request| {
        let answer = answer(request.uri().query().unwrap_or_default(), &state);
        let page = page(answer.as_ref());
        if let Ok(mut received) = received.lock() {
            *received = answer;
        }
        ready(Ok::<_, Infallible>(page))
    });
    let serving =
        http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service);
    let _ = timeout(CONNECTION_LIFETIME, serving).await;
    received.into_inner().ok()?
}

fn page(answer: Option<&Answer>) -> Response<String> {
    let (status, text) = match answer {
        Some(Answer::Code(_)) => (StatusCode::OK, "Close this tab and return to the terminal."),
        Some(Answer::Denied(_)) => (StatusCode::OK, "Access was not granted. Close this tab."),
        None => (StatusCode::BAD_REQUEST, "This is not the login that is waiting."),
    };
    let mut page = Response::new(format!("gmail-roles: {text}\n"));
    *page.status_mut() = status;
    page.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    page.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_uri_with_a_port_is_listened_on() {
        let localhost = Some((Ipv4Addr::LOCALHOST.into(), 8080));
        assert_eq!(loopback_address("http://localhost:8080/callback"), localhost);
        for uri in ["http://localhost", "http://0.0.0.0:8080", "http://a.test:8080", "urn:x:oob"] {
            assert_eq!(loopback_address(uri), None, "{uri}");
        }
    }
}
