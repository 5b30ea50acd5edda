//! The hosts that a sandbox may reach, and the addresses that a name must not lead to.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;

use url::{Host, Url};

const HTTPS_PORT: u16 = 443;

/// A host with its port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub(super) host: Host,
    pub(super) port: u16,
}

impl Destination {
    pub(super) fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default()? })
    }
}

impl FromStr for Destination {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const RULE: &str = "give one host name or address, with a port if that is not 443: \
                            api.example.com, 127.0.0.1:11434 or [::1]:8080";
        let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((name, port)) => (name, port.parse().ok().filter(|port| *port > 0).ok_or(RULE)?),
            None => (text, HTTPS_PORT),
        };
        let host = Host::parse(name).map_err(|_| RULE)?;
        let is_label = |label: &str| {
            !label.is_empty()
                && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let is_plain = match &host {
            Host::Domain(domain) => domain.len() <= 253 && domain.split('.').all(is_label),
            // A URL also takes `443` and `0x7f.1` for addresses.
            Host::Ipv4(address) => address.to_string() == name,
            Host::Ipv6(_) => true,
        };
        is_plain.then_some(Self { host, port }).ok_or(RULE)
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// Whether it lies on the internet, and not on this machine or in its own networks.
pub(super) fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => match carried(address) {
            Some(inner) => is_public_v4(inner),
            None => address.segments()[0] & 0xe000 == 0x2000,
        },
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // This network, a carrier's or a VPN's, the protocols' own, for tests, multicast and beyond.
    let is_special = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
    );
    !(is_special || address.is_loopback() || address.is_private() || address.is_link_local())
}

/// The IPv4 address that NAT64 or 6to4 would deliver to.
fn carried(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Some((u32::from(high) << 16 | u32::from(low)).into())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_on_the_internet_are_public() {
        let is_public = |text: &str| is_public(text.parse().unwrap());
        let inner = "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.0.1 \
                     100.64.0.1 192.0.0.8 198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd00::1 \
                     ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:c0a8:101::";
        for text in inner.split(' ') {
            assert!(!is_public(text), "{text}");
        }
        let outer =
            "203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107";
        for text in outer.split(' ') {
            assert!(is_public(text), "{text}");
        }
    }

    #[test]
    fn a_host_is_one_name_or_address_with_a_port() {
        let read = |text: &str| text.parse::<Destination>().map(|it| it.to_string());
        assert_eq!(read("API.Example.com").unwrap(), "api.example.com:443");
        assert_eq!(read("bücher.example:80").unwrap(), "xn--bcher-kva.example:80");
        assert_eq!(read("[::1]").unwrap(), "[::1]:443");
        let mistyped = "* *.example.com https://example.com example.com/ example.com: example.com:0 \
                        example.com:70000 a.com,b.com u@example.com .example.com 443 0x7f.1 ::1 10.0.0.0/8";
        for text in mistyped.split(' ').chain([""]) {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
