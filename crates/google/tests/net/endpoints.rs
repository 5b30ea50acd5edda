//! Which URLs may stand in for Google. Nothing here opens a connection.

use gmail_roles_core::Exit;
use gmail_roles_google::net::Endpoints;

const LOOPBACK: &str = "http://127.0.0.1:4000/token";

#[test]
fn the_default_is_google_over_https() {
    let google = Endpoints::google();
    assert_eq!(google.api_root(), "https://gmail.googleapis.com/");
    assert_eq!(google.token_uri(), "https://oauth2.googleapis.com/token");
    assert_eq!(google.tokeninfo_uri(), "https://oauth2.googleapis.com/tokeninfo");
    assert_eq!(google.consent_uri(), "https://accounts.google.com/o/oauth2/v2/auth");
    assert!(!google.is_emulator());
}

#[test]
fn loopback_is_accepted_and_normalised() {
    for (given, root) in [
        ("http://127.0.0.1:4000", "http://127.0.0.1:4000/"),
        ("HTTP://LocalHost:4000/prefix", "http://localhost:4000/prefix/"),
        ("https://[::1]:4000/a/", "https://[::1]:4000/a/"),
        ("http://127.1:4000/", "http://127.0.0.1:4000/"),
        ("http://127.0.0.1:4000\\@example.com/", "http://127.0.0.1:4000/@example.com/"),
    ] {
        let endpoints = Endpoints::emulator(given, "http://127.0.0.1:1/oauth2/token").unwrap();
        assert_eq!(endpoints.api_root(), root);
        assert_eq!(endpoints.consent_uri(), format!("{root}o/oauth2/v2/auth"));
        assert_eq!(endpoints.tokeninfo_uri(), "http://127.0.0.1:1/oauth2/tokeninfo");
        assert!(endpoints.is_emulator());
    }
}

#[test]
fn anything_else_is_refused_in_every_field() {
    for url in [
        "",
        "127.0.0.1:4000",
        "http://example.com/",
        "http://127.0.0.1.example.com/",
        "http://localhost.example.com/",
        "http://127.0.0.1@example.com/",
        "http://127.0.0.1:80@example.com/",
        "http://example.com\\@127.0.0.1/",
        "http://example.com#@127.0.0.1/",
        "http://user@127.0.0.1/",
        "http://0.0.0.0/",
        "http://192.0.2.1/",
        "http://[::]/",
        "http://[::ffff:192.0.2.1]/",
        "http://127.0.0.1/?a=",
        "http://127.0.0.1/#",
        "ftp://127.0.0.1/",
        &format!("http://127.0.0.1/{}", "a".repeat(70_000)),
    ] {
        let consent = Endpoints::emulator(LOOPBACK, LOOPBACK).unwrap().with_consent_uri(url);
        for outcome in
            [Endpoints::emulator(url, LOOPBACK), Endpoints::emulator(LOOPBACK, url), consent]
        {
            assert_eq!(outcome.unwrap_err().exit, Exit::Credential, "{url}");
        }
    }
}
