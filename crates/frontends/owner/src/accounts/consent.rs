//! Asking the user for one role's scope, with PKCE and `state`.

use std::future::pending;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use gmail_roles_core::text::printable;
use gmail_roles_core::{Environment, Failure, Result, Route};
use gmail_roles_google::auth::{Issuer, Slot, TokenReply};
use gmail_roles_storage::random_hex;
use ring::digest::{SHA256, digest};
use tokio::time::{sleep, timeout};

use crate::accounts::args::LoginArgs;
use crate::accounts::client::OAuthClient;
use crate::accounts::console_steps::{self, AUDIENCE};
use crate::accounts::identity;
use crate::accounts::listener::Listener;
use crate::accounts::paste::Paste;
use crate::accounts::redirect::{Answer, answer};
use crate::accounts::report::Prompter;
use crate::browser;

/// How long the listener gets once nothing more can be pasted.
const GRACE: Duration = Duration::from_secs(5);
const MAX_PASTES: usize = 5;

/// One listener and one standard input serve all the roles of a login.
pub(crate) struct Consent<'a> {
    client: &'a OAuthClient,
    args: &'a LoginArgs,
    prompter: Prompter,
    listener: Listener,
    paste: &'a mut Paste,
    route: Route,
}

impl<'a> Consent<'a> {
    pub(crate) async fn prepare(
        client: &'a OAuthClient,
        args: &'a LoginArgs,
        route: Route,
        prompter: Prompter,
        paste: &'a mut Paste,
    ) -> Result<Self> {
        let listener = Listener::bind(&client.redirect_uris, args.port).await?;
        if client.is_web && !client.redirect_uris.contains(&listener.redirect_uri) {
            prompter.say(&format!(
                "This is a Web client, so Google will refuse it unless {} is registered as its \
                 redirect URI. A \"Desktop app\" client needs no registration.",
                listener.redirect_uri
            ));
        }
        Ok(Self { client, args, prompter, listener, paste, route })
    }

    /// `mailbox` preselects the Google account.
    pub(crate) async fn obtain(
        &mut self,
        issuer: Issuer<'_>,
        mailbox: Option<&str>,
    ) -> Result<TokenReply> {
        let (state, verifier) = (random_hex(16)?, random_hex(32)?);
        let url = self.url(issuer.slot, &state, &verifier, mailbox);
        self.prompter.say(&format!("To log in role {}, open this page:", issuer.slot.role));
        self.prompter.show_url(&url);
        let code = self.code(&url, &state, &issuer.slot.environment).await.map_err(|cause| {
            let login = issuer.slot.command("login");
            Failure::credential(format!("{cause} Nothing was stored. Run `{login}` again."))
        })?;
        let form = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("code_verifier", &verifier),
            ("redirect_uri", &self.listener.redirect_uri),
            ("client_id", &self.client.id),
            ("client_secret", &self.client.secret),
        ];
        issuer.redeem(&form).await
    }

    /// Never sends `include_granted_scopes`, which would merge the roles' scopes into one token.
    fn url(&self, slot: &Slot, state: &str, verifier: &str, mailbox: Option<&str>) -> String {
        let scope = match self.route {
            Route::Mcp => format!("{} {}", slot.role.scope(), identity::SCOPES),
            Route::Rest => slot.role.scope().to_owned(),
        };
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([
                ("client_id", self.client.id.as_str()),
                ("redirect_uri", &self.listener.redirect_uri),
                ("response_type", "code"),
                ("scope", &scope),
                ("state", state),
                ("code_challenge", &challenge(verifier)),
                ("code_challenge_method", "S256"),
                // Without these two, a Web client gets no refresh token.
                ("access_type", "offline"),
                ("prompt", "consent"),
            ])
            .extend_pairs(mailbox.map(|mailbox| ("login_hint", mailbox)))
            .finish();
        format!("{}?{query}", self.client.endpoints.consent_uri())
    }

    async fn code(
        &mut self,
        url: &str,
        state: &str,
        environment: &Environment,
    ) -> Result<String, String> {
        let Self { args, prompter, listener, paste, .. } = self;
        let by_hand = async {
            if !args.no_browser && browser::open(url, environment).await {
                return pending().await;
            }
            let pasted = pasted_answer(paste, state, *prompter).await;
            match (&pasted, args.port) {
                (Ok(_), _) => {}
                // Whoever chose a port is forwarding it, and needs no standard input.
                (Err(_), Some(_)) => pending().await,
                (Err(_), None) => sleep(GRACE).await,
            }
            pasted
        };
        let either = async {
            tokio::select! {
                answer = listener.answer(state) => Ok(answer),
                answer = by_hand => answer,
            }
        };
        // When Google turns a user away it never redirects, so silence is all that we see.
        let late = |_| {
            format!(
                "No consent came within {:?}; --wait allows longer. If the browser said \"Access \
                 blocked\", the app is probably in Testing and you are not a test user: add your \
                 address at {} first. A client of Personal mode admits only the account that made \
                 it, and a Workspace administrator can block any client. If the browser is on \
                 another machine, add --no-browser.",
                args.wait,
                console_steps::url(AUDIENCE)
            )
        };
        match timeout(args.wait, either).await.map_err(late)?? {
            Answer::Code(code) => Ok(code),
            Answer::Denied(error) => Err(format!(
                "Access was not granted ({}). An app in Testing admits only its test users.",
                printable(&error)
            )),
        }
    }
}

async fn pasted_answer(
    paste: &mut Paste,
    state: &str,
    prompter: Prompter,
) -> Result<Answer, String> {
    prompter.say(
        "Any machine's browser will do. If it ends on a page that does not load, paste that \
         page's whole address here:",
    );
    let mut misses = 0;
    while misses < MAX_PASTES
        && let Some(line) = paste.line().await
    {
        if let Some(answer) = answer(&line, state) {
            return Ok(answer);
        }
        if !line.trim().is_empty() {
            misses += 1;
            prompter.say("That is not this login's redirect. Paste the address with its ?state=");
        }
    }
    Err(if misses == 0 {
        "Standard input ended before a redirect URL was pasted. To wait for a forwarded \
         redirect instead, give --port."
    } else {
        "What was pasted is not this login's redirect URL: its state or code is wrong or missing."
    }
    .to_owned())
}

fn challenge(verifier: &str) -> String {
    URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_challenge_matches_the_example_of_rfc_7636() {
        assert_eq!(
            super::challenge("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"),
            "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
        );
    }
}
