//! Exit 8 means that nothing changed, and `refused` that a limit refused.

use std::io::{BufRead, BufReader};
use std::os::unix::net::UnixListener;

use crate::common::never_says;
use crate::office::{Office, column};
use crate::support::{ADMIN, Fault, FaultKind, OWNER};

/// Each with its executable.
const CHANGING: [(&str, &str); 13] = [
    (ADMIN.executable, "archive $BILL"),
    (ADMIN.executable, "agent-delegate helper Look --role readonly"),
    (ADMIN.executable, "agent-notify helper Hello"),
    (ADMIN.executable, "agent-consult helper Why"),
    (ADMIN.executable, "agent-answer task-5f0c2a9e41d7 Because"),
    (ADMIN.executable, "agent-decline task-5f0c2a9e41d7"),
    (ADMIN.executable, "agent-accept task-5f0c2a9e41d7"),
    (ADMIN.executable, "request --reason Needed -- count"),
    (OWNER, "--json grant --role readonly --to child"),
    (OWNER, "--json revoke agent/child"),
    (OWNER, "--json approve req-5f0c2a9e41d7"),
    (OWNER, "--json deny req-5f0c2a9e41d7"),
    (OWNER, "--json undo --since 1h"),
];
const HARMLESS: [(&str, &str); 9] = [
    (ADMIN.executable, "list"),
    (ADMIN.executable, "read $TICKET"),
    (ADMIN.executable, "archive $BILL --dry-run"),
    (ADMIN.executable, "request-status req-5f0c2a9e41d7"),
    (ADMIN.executable, "whoami"),
    (OWNER, "--json undo --since 1h --dry-run"),
    (OWNER, "--json grants"),
    (OWNER, "--json requests"),
    (OWNER, "--json log"),
];

/// The calls that do not end with this exit at the socket, with what they end with.
fn exits_other_than(
    exit: i32,
    office: &Office,
    socket: &str,
    calls: &[(&str, &str)],
) -> Vec<String> {
    let agent = office.with_handle("any");
    let runs = calls
        .iter()
        .map(|(executable, line)| (line, agent.call_at(socket, executable, line).run()));
    runs.filter(|(_, run)| run.code != Some(exit))
        .map(|(line, run)| format!("{line}: {:?}", run.code))
        .collect()
}

#[test]
fn a_change_that_the_broker_took_before_it_went_away_has_an_unknown_outcome() {
    let office = Office::new();
    let path = office.work.join("stand-in.sock");
    let socket = path.to_str().unwrap();
    assert_eq!(exits_other_than(8, &office, socket, &CHANGING), [""; 0], "with nobody listening");

    let listener = UnixListener::bind(socket).unwrap();
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            // The hello and the call.
            BufReader::new(client).lines().take(2).for_each(drop);
        }
    });
    assert_eq!(exits_other_than(8, &office, socket, &HARMLESS), [""; 0]);
    assert_eq!(exits_other_than(9, &office, socket, &CHANGING), [""; 0]);
}

#[test]
fn an_outage_during_a_holders_undo_is_a_failure() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1 --hide-label Private");
    manager.child("child", "").ok("archive $BILL");
    // Either would tell whether the thread is hidden.
    for method in ["messages.list", "threads.get"] {
        office.gmail.inject(Fault::new(FaultKind::ServerErrorBefore(503)).method(method).always());
    }
    let run = office.unchanged_by(|| manager.manage("undo --since 1h"));
    assert!(matches!(run.code, Some(8 | 3)), "{run:?}");
    never_says(&run, "\"refused\"");
    office.gmail.clear_faults();
    assert_eq!(manager.manage("undo --since 1h").ok()["counts"]["restored"], 1);
}

#[test]
fn a_renaming_that_a_holder_may_not_undo_is_refused() {
    let office = Office::new();
    let manager = office.agent("manager", "--depth 1");
    let child = manager.child("child", "");
    let [guarded, free] = ["Bills Paid", "Lawsuit Case"]
        .map(|names| child.ok(&format!("label-rename {names}"))["op"].take());
    office.agent("guarded", "--hide-label Paid");
    assert_eq!(manager.manage(&format!("undo {free}")).ok()["counts"]["restored"], 1);
    let undone = office.unchanged_by(|| manager.manage(&format!("undo {guarded}")).ok());
    assert_eq!(column(&undone["exceptions"], "status"), ["refused"]);
    assert_eq!(office.manage(&format!("undo {guarded}")).ok()["counts"]["restored"], 1);
}
