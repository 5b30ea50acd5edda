//! One token among many tasks and processes. Separate sessions share only files, as processes do.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use gmail_roles_core::{Exit, Role};
use gmail_roles_google::auth::Slot;
use gmail_roles_storage::{lock_file, write_private};
use secrecy::ExposeSecret;

use crate::script::{Reply, Script};
use crate::{PATIENT, token_of};

#[tokio::test(flavor = "multi_thread")]
async fn many_tasks_of_many_sessions_refresh_once() {
    let (script, home) = Script::start([]).await;
    let sessions: Vec<_> = (0..8).map(|_| Arc::new(home.open().unwrap())).collect();
    let tasks = sessions.iter().cycle().take(40).cloned();
    let tasks = tasks.map(|session| tokio::spawn(async move { token_of(&session).await }));
    for token in join_all(tasks).await {
        assert_eq!(token.unwrap().unwrap(), "token-1");
    }
    assert_eq!(script.requests().len(), 1);
    assert_eq!(home.slot.token_cache().metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn tasks_that_wait_on_a_failing_refresh_share_its_failure() {
    let (script, home) = Script::start(vec![Reply::Drop; 3]).await;
    let session = home.open().unwrap();
    for outcome in join_all((0..20).map(|_| token_of(&session))).await {
        assert_eq!(outcome.unwrap_err().exit, Exit::Unavailable);
    }
    assert_eq!(script.requests().len(), 3);
    assert_eq!(token_of(&session).await.unwrap(), "token-4");
}

#[tokio::test]
async fn a_rejected_token_is_replaced_once_for_everyone() {
    let (script, home) = Script::start([]).await;
    let (one, other) = (home.open().unwrap(), home.open().unwrap());
    let old = one.token(PATIENT).await.unwrap();
    assert_eq!(token_of(&other).await.unwrap(), old.expose_secret());
    for session in [&one, &one, &other] {
        session.reject(&old).await;
        assert_eq!(token_of(session).await.unwrap(), "token-2");
    }
    assert_eq!(script.requests().len(), 2);
}

#[tokio::test]
async fn a_stuck_lock_holder_neither_hangs_us_nor_brings_a_rejected_token_back() {
    let (_, home) = Script::start([]).await;
    let session = home.open().unwrap();
    let old = session.token(PATIENT).await.unwrap();
    let _stuck = lock_file(&home.slot.state.lock("token.work.readonly")).unwrap().unwrap();
    session.reject(&old).await;
    assert!(home.slot.token_cache().exists());
    let new = session.token(Duration::from_secs(1)).await.unwrap();
    assert_ne!(new.expose_secret(), old.expose_secret());
}

#[tokio::test]
async fn a_damaged_expired_or_newer_cache_is_ignored() {
    let (script, home) = Script::start([]).await;
    home.token().await.unwrap();
    let good = fs::read_to_string(home.slot.token_cache()).unwrap();
    for content in [
        good[..20].to_owned(),
        good.replace("\"version\":1", "\"version\":2"),
        good.replace("\"renew_at\":", "\"renew_at\":1,\"was\":"),
        good.replace("token-1", "a\\nb"),
    ] {
        fs::write(home.slot.token_cache(), &content).unwrap();
        let next = format!("token-{}", script.requests().len() + 1);
        assert_eq!(home.token().await.unwrap(), next, "{content}");
    }
}

#[tokio::test]
async fn a_cached_token_serves_no_other_credential_or_role() {
    let (script, mut home) = Script::start([]).await;
    assert_eq!(home.token().await.unwrap(), "token-1");
    home.write(script.credential("another").to_string());
    assert_eq!(home.token().await.unwrap(), "token-2");

    let admin = Slot { role: Role::Admin, ..home.slot.clone() };
    fs::copy(home.slot.path(), admin.path()).unwrap();
    fs::copy(home.slot.token_cache(), admin.token_cache()).unwrap();
    home.slot = admin;
    assert_eq!(home.token().await.unwrap_err().reason.as_str(), "scope_mismatch");
}

#[tokio::test]
async fn an_unwritable_cache_costs_only_a_refresh_for_each_session() {
    let (_, home) = Script::start([]).await;
    for folder in ["cache", "locks"] {
        write_private(&home.slot.state.path().join(folder), b"a file in the way").unwrap();
    }
    let session = home.open().unwrap();
    assert_eq!(token_of(&session).await.unwrap(), "token-1");
    assert_eq!(token_of(&session).await.unwrap(), "token-1");
    assert_eq!(home.token().await.unwrap(), "token-2");
}
