//! The limits that leave an agent nothing to leak, or nobody to leak it to.

#![allow(clippy::disallowed_methods, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code, reason = "the suite of grants uses the rest")]
#[path = "../grants/office.rs"]
mod office;

#[allow(dead_code, reason = "the suite of standing grants uses the rest")]
#[path = "../standing/setting.rs"]
mod setting;

mod age;
mod conversations;
mod hidden_addresses;
mod links;
mod masking;
#[cfg(target_os = "linux")]
mod network;
mod presets;
mod recipients;
mod routing;
#[cfg(target_os = "linux")]
mod watching;

use std::time::{Duration, SystemTime};

impl office::Office {
    /// Delivers a message of the thread `topic` to the inbox, as of so many hours ago.
    fn arrive(&self, topic: &str, headers: &str, body: &str, hours_ago: u64) -> String {
        let root = format!("<{topic}@example.org>");
        let ids = match self.gmail.search(&format!("in:anywhere rfc822msgid:{root}")).unwrap()[..] {
            [] => format!("Message-ID: {root}"),
            _ => format!(
                "Message-ID: <{}@example.org>\r\nIn-Reply-To: {root}\r\nReferences: {root}",
                fastrand::u64(..)
            ),
        };
        let raw = format!("{headers}\r\nSubject: {topic}\r\n{ids}\r\n\r\n{body}\r\n");
        self.gmail.deliver_at(
            raw,
            &["INBOX"],
            SystemTime::now() - Duration::from_secs(hours_ago * 3_600),
        )
    }
}
