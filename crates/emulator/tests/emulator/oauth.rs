//! Consent, tokens, scopes and service accounts.

use std::collections::HashMap;
use std::process::Command;

use base64::Engine;
use gmail_roles_emulator::{
    CLIENT_ID, CLIENT_SECRET, Consent, FaultKind, SCOPE_ADMIN, SCOPE_MODIFY, SCOPE_READONLY,
};
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use serde_json::json;

use crate::client::{API, Gmail, LETTER, Response, encode, form, text};

const REDIRECT: &str = "http://127.0.0.1:9/done";
/// The example of RFC 7636, appendix B.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

fn consent_page(gmail: &Gmail, redirect: &str, extra: &str) -> Response {
    let query =
        form(&[("client_id", CLIENT_ID), ("redirect_uri", redirect), ("scope", SCOPE_READONLY)]);
    let pkce = format!("code_challenge={CHALLENGE}&code_challenge_method=S256");
    gmail.anonymous(
        "GET",
        &format!("/o/oauth2/v2/auth?{query}&response_type=code&state=s&{pkce}{extra}"),
        "",
    )
}

fn consent(gmail: &Gmail, extra: &str) -> HashMap<String, String> {
    let page = consent_page(gmail, REDIRECT, extra);
    url::Url::parse(page.header("location").unwrap()).unwrap().query_pairs().into_owned().collect()
}

fn token(gmail: &Gmail, pairs: &[(&str, &str)]) -> Response {
    gmail.anonymous(
        "POST",
        "/token",
        &form(&[pairs, &[("client_id", CLIENT_ID), ("client_secret", CLIENT_SECRET)]].concat()),
    )
}

fn exchange(gmail: &Gmail, code: &str, verifier: &str) -> Response {
    token(
        gmail,
        &[
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", REDIRECT),
            ("code_verifier", verifier),
        ],
    )
}

fn refresh(gmail: &Gmail, refresh_token: &str) -> Response {
    token(gmail, &[("grant_type", "refresh_token"), ("refresh_token", refresh_token)])
}

#[test]
fn a_code_works_once_and_only_with_its_verifier() {
    let gmail = Gmail::empty();
    assert_eq!(consent_page(&gmail, "http://example.org/", "").status, 400);
    assert_eq!(
        exchange(&gmail, &consent(&gmail, "")["code"], CHALLENGE).error(),
        "400 Invalid code verifier."
    );
    let answer = consent(&gmail, "");
    assert_eq!(answer["state"], "s");
    let tokens = exchange(&gmail, &answer["code"], VERIFIER).ok();
    assert_eq!(exchange(&gmail, &answer["code"], VERIFIER).error(), "400 Malformed auth code.");
    assert_eq!(refresh(&gmail, text(&tokens["refresh_token"])).ok()["scope"], SCOPE_READONLY);
}

#[test]
fn the_user_may_deny_or_grant_otherwise_and_earlier_grants_merge_only_on_request() {
    let gmail = Gmail::empty();
    gmail.emulator.refresh_token(&[SCOPE_ADMIN]);
    let granted =
        |extra| exchange(&gmail, &consent(&gmail, extra)["code"], VERIFIER).ok()["scope"].clone();
    assert_eq!(granted(""), SCOPE_READONLY);
    assert_eq!(granted("&include_granted_scopes=true"), format!("{SCOPE_READONLY} {SCOPE_ADMIN}"));
    gmail.emulator.set_consent(Consent::Grant(vec![SCOPE_MODIFY.into()]));
    assert_eq!(granted(""), SCOPE_MODIFY);
    gmail.emulator.set_consent(Consent::Deny);
    let denied = consent(&gmail, "");
    assert_eq!((denied["error"].as_str(), denied.get("code")), ("access_denied", None));
}

#[test]
fn revoking_one_token_ends_them_all() {
    let gmail = Gmail::empty();
    let [one, other] =
        [SCOPE_READONLY, SCOPE_MODIFY].map(|scope| gmail.emulator.refresh_token(&[scope]));
    assert_eq!(gmail.request("POST", "/tokeninfo", "", b"").ok()["scope"], SCOPE_ADMIN);
    gmail.anonymous("POST", "/revoke", &form(&[("token", &one)])).ok();
    assert_eq!(refresh(&gmail, &other).error(), "400 Token has been expired or revoked.");
    assert_eq!(refresh(&gmail, "unknown").error(), "400 Bad Request");
    assert_eq!(gmail.get("profile").status, 401);
    assert_eq!(gmail.request("POST", "/tokeninfo", "", b"").error(), "400 Invalid Value");
}

#[test]
fn a_refresh_needs_the_client_secret_and_a_live_token() {
    let gmail = Gmail::empty();
    let live = gmail.emulator.refresh_token(&[SCOPE_READONLY]);
    let body = form(&[
        ("grant_type", "refresh_token"),
        ("refresh_token", &live),
        ("client_id", CLIENT_ID),
    ]);
    assert_eq!(gmail.anonymous("POST", "/token", &body).error(), "400 client_secret is missing.");
    gmail.emulator.inject(FaultKind::DeadRefreshToken);
    assert_eq!(refresh(&gmail, &live).json()["error"], "invalid_grant");
    gmail.emulator.clear_faults();
    refresh(&gmail, &live).ok();
    let requests = gmail.emulator.requests();
    assert_eq!(
        (requests[2].method, &requests[2].scopes[..]),
        ("token", &[SCOPE_READONLY.to_owned()][..])
    );
}

#[test]
fn a_narrow_scope_is_refused_in_googles_words() {
    let mut gmail = Gmail::empty();
    assert_eq!(
        gmail.anonymous("GET", &format!("{API}profile"), "").json()["error"]["errors"][0]["reason"],
        "required"
    );
    gmail.token = gmail.emulator.access_token(&[SCOPE_READONLY]);
    let refused = gmail.send(LETTER);
    assert_eq!(refused.error(), "403 Request had insufficient authentication scopes.");
    assert_eq!(refused.json()["error"]["details"][0]["reason"], "ACCESS_TOKEN_SCOPE_INSUFFICIENT");
    assert!(gmail.emulator.sent().is_empty());
    gmail.token = gmail
        .emulator
        .access_token(&[SCOPE_MODIFY, "https://www.googleapis.com/auth/gmail.metadata"]);
    gmail.send(LETTER).ok();
    assert_eq!(
        gmail.get("messages?q=x").error(),
        "403 Metadata scope does not support 'q' parameter"
    );
}

#[test]
fn a_service_account_gets_only_its_delegated_scopes() {
    let made = Command::new("openssl")
        .args(["genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048"])
        .output();
    let pem = String::from_utf8(made.expect("openssl is installed").stdout).unwrap();
    let der: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    let key =
        RsaKeyPair::from_pkcs8(&base64::engine::general_purpose::STANDARD.decode(der).unwrap())
            .unwrap();
    let mut gmail = Gmail::empty();
    gmail.emulator.register_service_account("robot@example.com", &pem, &[SCOPE_READONLY]).unwrap();
    let ask = |scope: &str, subject: Option<&str>, signs: bool| {
        let now = jiff::Timestamp::now().as_second();
        let claims = json!({"iss": "robot@example.com", "sub": subject, "scope": scope, "iat": now, "exp": now + 3600,
                            "aud": "https://oauth2.googleapis.com/token"});
        let signed = format!("{}.{}", encode(r#"{"alg":"RS256"}"#), encode(claims.to_string()));
        let mut signature = [0; 256];
        if signs {
            key.sign(
                &RSA_PKCS1_SHA256,
                &ring::rand::SystemRandom::new(),
                signed.as_bytes(),
                &mut signature,
            )
            .unwrap();
        }
        let assertion = format!("{signed}.{}", encode(signature));
        token(
            &gmail,
            &[
                ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
                ("assertion", &assertion),
            ],
        )
    };
    let me = Some("me@example.com");
    assert_eq!(ask(SCOPE_ADMIN, me, true).json()["error"], "unauthorized_client");
    assert_eq!(ask(SCOPE_READONLY, me, false).error(), "400 Invalid JWT Signature.");
    let [delegated, nobody] = [me, None].map(|subject| ask(SCOPE_READONLY, subject, true).ok());
    assert_eq!(delegated.get("scope"), None);
    for (reply, status) in [(delegated, 200), (nobody, 400)] {
        gmail.token = text(&reply["access_token"]).into();
        assert_eq!(gmail.get("profile").status, status);
    }
}
