//! Tokens for a service account that acts for a Workspace user, through yup-oauth2.

use std::time::Duration;

use gmail_roles_core::{Failure, Result};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use yup_oauth2::{CustomHyperClientBuilder, Error, ServiceAccountAuthenticator, ServiceAccountKey};

use crate::auth::cache::now;
use crate::auth::issuer::{Issuer, TokenReply, refusal};
use crate::auth::retry::{Setback, persevere};

/// yup-oauth2 drops the reply's `scope`, so the scope check will ask tokeninfo.
pub(crate) async fn token(
    issuer: &Issuer<'_>,
    client_email: &str,
    private_key: &str,
    subject: &str,
) -> Result<TokenReply> {
    let token_uri = issuer.endpoints.token_uri();
    let key = ServiceAccountKey {
        key_type: None,
        project_id: None,
        private_key_id: None,
        private_key: private_key.to_owned(),
        client_email: client_email.to_owned(),
        client_id: None,
        auth_uri: None,
        token_uri: token_uri.to_owned(),
        auth_provider_x509_cert_url: None,
        client_x509_cert_url: None,
    };
    let import = format!("`{} --import KEY --subject ADDRESS`", issuer.slot.command("login"));
    let connector = crate::net::Connector::new(issuer.endpoints, &issuer.slot.environment)?;
    let client = Client::builder(TokioExecutor::new()).build(connector);
    let authenticator =
        ServiceAccountAuthenticator::with_client(key, CustomHyperClientBuilder::from(client))
            .subject(subject)
            .build()
            .await
            .map_err(|_| {
                Failure::credential(format!(
                    "The service account's private_key is not an RSA key in PEM form. \
                     The mailbox's owner must download a new key and run {import}."
                ))
            })?;
    let scopes = [issuer.slot.role.scope()];
    let explain = |said: &str| {
        Failure::credential(format!(
            "Google refused the service account ({said}). The Workspace administrator must \
             delegate {} to it, its key must be live, and its subject a user of the domain. \
             To change key or subject, run {import}.",
            scopes[0]
        ))
    };
    persevere(token_uri, || async {
        let asking = authenticator.force_refreshed_token(&scopes);
        match within(issuer.silence, asking).await? {
            Ok(token) => {
                let seconds = token.expiration_time().map(|end| {
                    u64::try_from(end.unix_timestamp()).unwrap_or(0).saturating_sub(now())
                });
                TokenReply::new(token.token(), seconds)
            }
            Err(Error::AuthError(error)) => {
                let description = error.error_description.unwrap_or_default();
                Err(refusal(error.error.as_str(), &description, explain))
            }
            Err(error @ (Error::HttpError(_) | Error::HttpClientError(_))) => {
                Err(Setback::Passing(crate::net::root_cause(&error)))
            }
            Err(_) => Err(Setback::Passing("the reply held no usable token".into())),
        }
    })
    .await
}

/// yup-oauth2's own timeout does nothing with a custom client.
async fn within<T>(silence: Duration, work: impl Future<Output = T>) -> Result<T, Setback> {
    let silent = |_| Setback::Passing(crate::net::Fault::Silent.to_string());
    tokio::time::timeout(silence, work).await.map_err(silent)
}
