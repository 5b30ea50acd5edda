//! Service accounts with domain-wide delegation, which sign a JWT for each token.

use anyhow::{Context, Result};
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RsaKeyPair, UnparsedPublicKey};
use serde_json::Value;

use super::{Authority, error, invalid_grant, split_scopes};
use crate::wire::{Answer, from_base64};
use crate::world::now;

const GOOGLE_AUDIENCE: &str = "https://oauth2.googleapis.com/token";
const MAX_LIFETIME_SECONDS: i64 = 3600;
const CLOCK_SKEW_SECONDS: i64 = 300;

pub(super) struct ServiceAccount {
    public_key: Vec<u8>,
    delegated: Vec<String>,
}

impl Authority {
    pub(crate) fn register(
        &mut self,
        client_email: &str,
        private_key: &str,
        delegated: Vec<String>,
    ) -> Result<()> {
        let base64: String =
            private_key.lines().map(str::trim).filter(|line| !line.starts_with("-----")).collect();
        let key = from_base64(&base64).and_then(|der| RsaKeyPair::from_pkcs8(&der).ok());
        let key =
            key.context("The private key is not an RSA key of 2048 bits or more in PKCS #8 PEM.")?;
        let public_key = key.public().as_ref().to_vec();
        self.service_accounts.insert(client_email.into(), ServiceAccount { public_key, delegated });
        Ok(())
    }

    /// Gives the scopes, and whether the token stands for the mailbox.
    pub(super) fn check_assertion(
        &self,
        assertion: &str,
        root: &str,
        email: &str,
    ) -> Answer<(Vec<String>, bool)> {
        let (signed, claims, signature) =
            decode(assertion).ok_or_else(|| error(400, "invalid_request", "Bad Request"))?;
        let account = claims["iss"].as_str().and_then(|issuer| self.service_accounts.get(issuer));
        let account = account.ok_or_else(|| invalid_grant("Invalid grant: account not found"))?;
        UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, &account.public_key)
            .verify(signed.as_bytes(), &signature)
            .map_err(|_| invalid_grant("Invalid JWT Signature."))?;
        if claims["aud"] != GOOGLE_AUDIENCE && claims["aud"] != format!("{root}token") {
            return Err(invalid_grant("Invalid JWT: Failed audience check."));
        }
        let [issued, expires] = ["iat", "exp"].map(|claim| claims[claim].as_i64().unwrap_or(0));
        let time = now() / 1000;
        if expires <= time
            || issued > time + CLOCK_SKEW_SECONDS
            || expires.saturating_sub(issued) > MAX_LIFETIME_SECONDS
        {
            return Err(invalid_grant(
                "Invalid JWT: Token must be a short-lived token (60 minutes) and in a reasonable timeframe.",
            ));
        }
        let scopes = split_scopes(claims["scope"].as_str().unwrap_or_default());
        let Some(subject) = claims["sub"].as_str() else { return Ok((scopes, false)) };
        if !subject.eq_ignore_ascii_case(email) {
            return Err(invalid_grant("Invalid email or User ID"));
        }
        if scopes.is_empty() || !scopes.iter().all(|scope| account.delegated.contains(scope)) {
            let description = "Client is unauthorized to retrieve access tokens using this method, \
                or client not authorized for any of the scopes requested.";
            return Err(error(401, "unauthorized_client", description));
        }
        Ok((scopes, true))
    }
}

/// The signed text, the claims and the signature.
fn decode(assertion: &str) -> Option<(&str, Value, Vec<u8>)> {
    let (signed, signature) = assertion.rsplit_once('.')?;
    let claims = serde_json::from_slice(&from_base64(signed.split_once('.')?.1)?).ok()?;
    Some((signed, claims, from_base64(signature)?))
}
