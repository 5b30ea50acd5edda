//! What each kind of token reply leads to.

use std::time::Duration;

use gmail_roles_core::{Exit, Role};
use serde_json::{Value, json};

use crate::script::{Reply, Script, good_but};
use crate::token_of;

#[tokio::test]
async fn a_refresh_names_no_scope_and_ignores_the_files_token_uri() {
    let (script, home) = Script::start([]).await;
    assert_eq!(home.token().await.unwrap(), "token-1");
    let form = "grant_type=refresh_token&refresh_token=refresh-hunter2&client_id=id\
                &client_secret=secret-hunter2";
    assert_eq!(script.requests(), [format!("/token {form}")]);
}

#[tokio::test]
async fn a_reply_without_scope_is_judged_by_tokeninfo() {
    for (info, passes) in [
        (json!({"scope": Role::Readonly.scope()}), true),
        (json!({"scope": Role::Admin.scope()}), false),
        (json!({}), false),
    ] {
        let replies = [good_but(&json!({"scope": null})), Reply::Json(200, info)];
        let (script, home) = Script::start(replies).await;
        let outcome = home.token().await.map_err(|failure| failure.reason);
        assert_eq!(
            outcome,
            if passes { Ok("a".into()) } else { Err(gmail_roles_core::Reason::ScopeMismatch) }
        );
        assert_eq!(script.requests()[1], "/tokeninfo ");
        assert_eq!(home.slot.token_cache().exists(), passes);
    }
}

#[tokio::test]
async fn a_credential_that_widens_later_is_refused_then() {
    let wide = json!({"scope": format!("{} {}", Role::Readonly.scope(), Role::Admin.scope())});
    let (_, home) = Script::start([good_but(&json!({"expires_in": 0})), good_but(&wide)]).await;
    let session = home.open().unwrap();
    assert_eq!(token_of(&session).await.unwrap(), "a");
    assert_eq!(token_of(&session).await.unwrap_err().reason.as_str(), "scope_mismatch");
}

#[tokio::test]
async fn passing_trouble_gets_three_tries() {
    let troubles = [
        Reply::Json(503, json!({"error": "invalid_grant"})),
        Reply::Json(429, Value::Null),
        Reply::Json(400, json!({"error": "temporarily_unavailable"})),
        Reply::Json(200, json!({})),
        good_but(&json!({"access_token": "a\r\nX-Injected: 1"})),
        Reply::Drop,
    ];
    let checks = troubles.map(async |trouble| {
        let (script, home) = Script::start(vec![trouble; 5]).await;
        assert_eq!(home.token().await.unwrap_err().exit, Exit::Unavailable);
        assert_eq!(script.requests().len(), 3);
        assert_eq!(home.token().await.unwrap(), "token-6");
    });
    futures_util::future::join_all(checks).await;
}

#[tokio::test]
async fn a_silent_server_is_given_up_on() {
    let (_, home) = Script::start(vec![Reply::Silence; 3]).await;
    let failure = home.open().unwrap().token(Duration::from_millis(200)).await.unwrap_err();
    assert_eq!(failure.exit, Exit::Unavailable);
}

#[tokio::test]
async fn a_refusal_is_not_retried_and_is_safe_to_show() {
    let said = "\u{1b}[2Jrefresh-hunter2 of secret-hunter2";
    for (error, remedy) in [("invalid_grant", "7 days"), ("invalid_client", "--client FILE")] {
        let refusal = Reply::Json(400, json!({"error": error, "error_description": said}));
        let (script, home) = Script::start([refusal]).await;
        let failure = home.token().await.unwrap_err();
        assert_eq!((failure.exit, script.requests().len()), (Exit::Credential, 1));
        let message = failure.message;
        assert!(message.contains(error) && message.contains(remedy), "{message}");
        assert!(!message.contains("hunter2") && !message.contains('\u{1b}'), "{message}");
    }
}

#[tokio::test]
async fn a_rotated_refresh_token_is_stored_and_costs_no_second_refresh() {
    let (script, home) = Script::start([good_but(&json!({"refresh_token": "new"}))]).await;
    let opened_before = home.open().unwrap();
    assert_eq!(home.token().await.unwrap(), "a");
    assert_eq!(serde_json::from_slice::<Value>(&home.read()).unwrap(), script.credential("new"));
    assert_eq!(token_of(&opened_before).await.unwrap(), "a");
    assert_eq!(home.token().await.unwrap(), "a");
    assert_eq!(script.requests().len(), 1);
}

#[tokio::test]
async fn a_rotation_undoes_neither_a_logout_nor_a_new_login() {
    let (script, home) = Script::start(vec![good_but(&json!({"refresh_token": "new"})); 2]).await;
    let (first, second) = (home.open().unwrap(), home.open().unwrap());
    std::fs::remove_file(home.slot.path()).unwrap();
    token_of(&first).await.unwrap();
    assert!(home.slot.is_empty() && !home.slot.token_cache().exists());
    let newer = script.credential("newer").to_string();
    home.write(&newer);
    token_of(&second).await.unwrap();
    assert_eq!(home.read(), newer.as_bytes());
}
