//! Sessions against the emulator's OAuth server.

use gmail_roles_core::{Exit, Role};
use gmail_roles_emulator::{Emulator, FaultKind, Options};

use crate::Home;

#[tokio::test]
async fn each_role_takes_only_a_credential_of_its_own_scope() {
    let emulator = Emulator::start(Options::empty()).unwrap();
    for role in Role::ALL {
        for held in Role::ALL {
            let outcome = Home::with(role, &emulator.credential(&[held.scope()])).token().await;
            let reason = outcome.err().map(|failure| failure.reason);
            assert_eq!(
                reason,
                (held != role).then_some(gmail_roles_core::Reason::ScopeMismatch),
                "{role}, {held}"
            );
        }
    }
    assert!(emulator.requests().iter().all(|request| request.method == "token"));
}

#[tokio::test]
async fn a_dead_login_names_its_command_and_keeps_its_file() {
    let emulator = Emulator::start(Options::empty()).unwrap();
    let home = Home::with(Role::Admin, &emulator.credential(&[Role::Admin.scope()]));
    let before = home.read();
    emulator.inject(FaultKind::DeadRefreshToken);
    let failure = home.token().await.unwrap_err();
    assert_eq!((failure.exit, failure.reason.as_str()), (Exit::Credential, "credential"));
    assert!(failure.message.contains("`gmail-roles login --role admin --account work`"));
    emulator.clear_faults();
    home.token().await.unwrap();
    assert_eq!(home.read(), before);
}
