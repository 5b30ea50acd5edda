//! `--link-host`: the hosts that a grant's own words may link to or load from. A link can carry
//! what the agent has read to whoever runs its host, even in mail to the owner.

use gmail_roles_core::grant::{HostPattern, LimitArgs};
use gmail_roles_core::plan::{Effect, LinkTarget, MailEffect};
use gmail_roles_core::{Failure, LimitKind, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::facts::{Verdict, require};
use crate::limit::{Description, Excesses, Limit, listed};
use crate::{Asked, Facts, Visibility};

/// `None` sets no limit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LinkHost(Option<Vec<HostPattern>>);

impl LinkHost {
    fn covers(&self, host: &str) -> bool {
        self.0.as_ref().is_none_or(|hosts| hosts.iter().any(|pattern| pattern.covers(host)))
    }

    fn as_options(&self) -> Vec<HostPattern> {
        match &self.0 {
            Some(hosts) if hosts.is_empty() => vec![HostPattern::none()],
            hosts => hosts.clone().unwrap_or_default(),
        }
    }

    fn allowed(&self) -> String {
        match self.0.as_ref().filter(|hosts| !hosts.is_empty()) {
            Some(hosts) => format!("links only to {}", listed(hosts)),
            None => "writes no links".to_owned(),
        }
    }

    fn judge_link(&self, link: &LinkTarget) -> Verdict {
        match link {
            LinkTarget::Host(host) => require(self.covers(host), LimitKind::Link, || {
                format!("may not link to {host}: it {}. Take the link out.", self.allowed())
            }),
            LinkTarget::Unclear(what) => require(false, LimitKind::Link, || {
                format!(
                    "may not write {what}, which could lead anywhere: it {}. Take that out.",
                    self.allowed()
                )
            }),
        }
    }
}

impl Limit for LinkHost {
    #[cfg(test)]
    const EXAMPLES: &[&str] = &[
        "--link-host *.example.org",
        "--link-host docs.example.org --link-host example.net",
        "--link-host none",
        "--link-host any",
    ];

    fn asked(asked: &Asked<'_>) -> Result<Self> {
        let named = &asked.args.link_host;
        if named.iter().all(HostPattern::is_any) {
            return Ok(Self(None));
        }
        if named.iter().any(HostPattern::is_any) {
            return Err(Failure::usage(
                "--link-host any would lift the other --link-host. Leave out one of them.",
            ));
        }
        Ok(Self(Some(named.iter().filter(|it| it.names_hosts()).cloned().collect())))
    }

    fn narrow(&mut self, parent: &Self, asked: &Asked<'_>, excesses: &mut Excesses) {
        if asked.args.link_host.is_empty() {
            self.clone_from(parent);
        } else if !self.lies_within(parent) {
            excesses.wider(LimitKind::Link, format!("it {}", parent.allowed()));
        }
    }

    fn lies_within(&self, other: &Self) -> bool {
        let is_covered = |pattern: &HostPattern| other.covers(pattern.as_str());
        other.0.is_none() || self.0.as_ref().is_some_and(|hosts| hosts.iter().all(is_covered))
    }

    fn judge(&self, effect: Effect<'_>, facts: &Facts) -> Verdict {
        // An undo gives a draft back the words that it had.
        if self.0.is_none() || facts.undoing {
            return Ok(());
        }
        match effect {
            Effect::Mail(MailEffect::Write(mail)) => {
                require(mail.links.is_some(), LimitKind::Link, || {
                    "got its --link-host after this mail was written. Write it again.".to_owned()
                })?;
                mail.links.iter().flatten().try_for_each(|link| self.judge_link(link))
            }
            Effect::Mail(
                MailEffect::To(_)
                | MailEffect::From(_)
                | MailEffect::Forward(_)
                | MailEffect::Send(_),
            )
            | Effect::Label(_)
            | Effect::Messages(..)
            | Effect::Draft(_) => Ok(()),
        }
    }

    fn restrict(&self, visibility: &mut Visibility) {
        visibility.limits_links |= self.0.is_some();
    }

    fn bind_task(&self, task: &mut LimitArgs) {
        if task.link_host.is_empty() {
            task.link_host = self.as_options();
        }
    }

    fn describe(&self) -> Description {
        Description {
            field: Some(("link_host", json!(self.as_options()))),
            words: self.0.is_some().then(|| self.allowed()),
            resources: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use gmail_roles_core::LimitKind;

    use crate::testing::{owners, refusal, send};

    #[test]
    fn mail_whose_links_nobody_has_looked_for_is_refused() {
        let plan = send("ann@example.org");
        assert_eq!(refusal(&owners("--link-host example.org"), &plan), Some(LimitKind::Link));
        assert_eq!(refusal(&owners("--link-host any"), &plan), None);
    }
}
