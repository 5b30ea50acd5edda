//! Who may use the console. A confined agent can reach loopback, so neither an address nor a cookie
//! proves anything: the link's key is exchanged, once, for a secret that travels in a header.

use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};

use gmail_roles_core::Result;
use gmail_roles_storage::{digest, random_hex};
use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};
use url::{Host, Url};

const SECRET_HEADER: &str = "x-console-secret";
const SECRET_BYTES: usize = 32;

/// The value of `--origin`, as a browser writes it.
#[derive(Clone, Debug)]
pub(crate) struct TunnelOrigin(String);

impl FromStr for TunnelOrigin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text.trim()).ok().filter(Url::has_host);
        let url = url.ok_or("give an address such as https://desk.example.net")?;
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let origin = url.origin().ascii_serialization();
        match url.scheme() {
            scheme if scheme != "https" && !(scheme == "http" && is_loopback) => {
                Err("it must start with https://, or the network could read the secret")
            }
            _ if url.as_str() != format!("{origin}/") => {
                Err("give only a scheme, a host and a port")
            }
            _ => Ok(Self(origin)),
        }
    }
}

pub(super) struct Access {
    origins: Vec<String>,
    hosts: Vec<String>,
    key: String,
    key_is_used: AtomicBool,
    secret: String,
}

impl Access {
    /// With the link. Its key is in the fragment, which a browser sends to nobody.
    pub(super) fn new(port: u16, tunnel: Option<TunnelOrigin>) -> Result<(Self, String)> {
        let own = format!("http://127.0.0.1:{port}");
        let own = own.strip_suffix(":80").unwrap_or(&own).to_owned();
        // A tunnel may name us as it reaches us.
        let by_name = tunnel.as_ref().map(|_| format!("localhost:{port}"));
        let origins: Vec<_> = tunnel.map(|it| it.0).into_iter().chain([own]).collect();
        let hosts =
            origins.iter().filter_map(|origin| Some(origin.split_once("://")?.1.to_owned()));
        let (key, secret) = (random_hex(SECRET_BYTES)?, random_hex(SECRET_BYTES)?);
        let link = format!("{}/#key={key}", origins[0]);
        let hosts = hosts.chain(by_name).collect();
        Ok((Self { origins, hosts, key, key_is_used: AtomicBool::new(false), secret }, link))
    }

    /// False for another site's page, and for one whose name has been pointed at loopback.
    pub(super) fn is_addressed_to_us(&self, headers: &HeaderMap) -> bool {
        let all_among = |name, known: &[String]| {
            let is_known =
                |value: &[u8]| known.iter().any(|it| value.eq_ignore_ascii_case(it.as_bytes()));
            headers.get_all(name).iter().all(|value| is_known(value.as_bytes()))
        };
        headers.contains_key(HOST)
            && all_among(HOST, &self.hosts)
            && all_among(ORIGIN, &self.origins)
    }

    /// The secret, for the first who shows the link's key.
    pub(super) fn exchange_key(&self, headers: &HeaderMap) -> Option<&str> {
        let is_first = || !self.key_is_used.swap(true, Ordering::SeqCst);
        (shows(headers, &self.key) && is_first()).then_some(&self.secret)
    }

    pub(super) fn is_owner(&self, headers: &HeaderMap) -> bool {
        shows(headers, &self.secret)
    }
}

/// By digests, so that the time taken tells nothing.
fn shows(headers: &HeaderMap, secret: &str) -> bool {
    headers
        .get(SECRET_HEADER)
        .is_some_and(|given| digest(given.as_bytes()) == digest(secret.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_https_or_loopback_and_has_no_path() {
        let parsed = |text: &str| text.parse::<TunnelOrigin>().map(|it| it.0).ok();
        assert_eq!(parsed("HTTPS://Desk.Example.net:443/").unwrap(), "https://desk.example.net");
        assert_eq!(parsed("http://localhost:9000").unwrap(), "http://localhost:9000");
        for wrong in [
            "desk.example.net",
            "http://desk.example.net",
            "https://a.example/x",
            "https://me@a.example",
            "*",
        ] {
            assert_eq!(parsed(wrong), None, "{wrong}");
        }
    }
}
