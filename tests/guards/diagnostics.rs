//! `broker.log` tells what the broker did, and can be shown to a stranger.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::common::{broker_after, text};
use crate::office::{Office, SECRET, everything, word_of};
use crate::support::{ADMIN, Fault, FaultKind, OWNER, ROLES, eventually};

/// Each with its exit. Whatever the agent makes up holds the word `quince`.
const DAY: [(&str, i32); 17] = [
    ("list from:customer@example.org", 0),
    ("count 'quince OR lamp'", 0),
    ("read $TICKET", 0),
    ("thread $TICKET", 0),
    ("attachment $TICKET --out files", 0),
    ("labels", 0),
    ("draft-read $DRAFT", 0),
    ("label-create Quince", 0),
    ("modify $BILL --add-label Quince --remove-label Bills", 0),
    ("send --to quince@example.org --subject Quince --body Quince --idempotency-key quince", 0),
    ("reply $TICKET --body Quince", 0),
    ("agent-notify peer Quince", 0),
    ("forward $TICKET --to quince@example.net", 6),
    ("label-rename Private Quinces", 6),
    ("list --label Quinces", 5),
    ("archive --query 'quince OR lamp' --max 0", 2),
    ("request --reason Quince -- forward $TICKET --to quince@example.net --body Quince", 0),
];
/// `ya29.` starts an access token.
const PRIVATE: [&str; 12] = [
    "quince",
    "lamp",
    "flickers",
    SECRET,
    "@example",
    "%40example",
    "scan.pdf",
    "Bills",
    "Private",
    "Lawsuit",
    "ya29.",
    "Bearer",
];

#[test]
fn the_log_has_a_line_for_each_call_and_nothing_private() {
    for level in ["unset GMAIL_ROLES_LOG", "export GMAIL_ROLES_LOG=debug"] {
        let office = Office::new();
        let (_broker, socket) = broker_after(&office, level);
        let peer = office.agent("peer", "");
        let limits = "--hide-label Private --recipient '*@example.org' --may-notify peer --depth 1";
        let granted =
            office.manage(&format!("grant --role admin --to agent {} {limits}", everything())).ok();
        let (agent, id) = (office.holder_of(&granted), text(&granted["grant"]["id"]));
        let exits = |line: &str, exit| {
            let run = agent.call_at(&socket, ADMIN.executable, line).run();
            assert_eq!(run.code, Some(exit), "{run:?}");
        };
        DAY.iter().for_each(|(line, exit)| exits(line, *exit));
        let request = office.manage("requests").ok()["requests"][0]["id"].take();
        office.manage(&format!("approve {request}")).ok();
        peer.call_at(&socket, ADMIN.executable, "agent-inbox").run().ok();
        let child = office.holder_of(
            &agent.call_at(&socket, OWNER, "--json grant --role readonly --to child").run().ok(),
        );
        let stranger = office.with_handle("grh1_quince");
        stranger.call_at(&socket, ADMIN.executable, "count").run().fails(4, "credential");
        // A failed call to Gmail is apt to be logged with its URL, which holds the query.
        office.gmail.inject(Fault::new(FaultKind::DropBefore).method("messages.list"));
        office.gmail.expire_access_tokens();
        exits("count quince", 0);
        office.gmail.inject(Fault::new(FaultKind::DropAfter).method("messages.send"));
        exits("send --to quince@example.org --subject Quince", 9);
        office.gmail.inject(Fault::new(FaultKind::DomainPolicy).always());
        exits("export quince --out mail", 6);

        let path = office.home.join("broker.log");
        assert_eq!(fs::metadata(&path).expect("broker.log").permissions().mode() & 0o777, 0o600);
        let has_line = |word: &str| {
            let log = fs::read_to_string(&path).unwrap();
            log.lines().any(|line| line.contains(word) && line.contains(&id))
        };
        eventually("the last call is logged", || has_line("export"));
        for word in DAY.map(|(line, _)| word_of(line)) {
            assert!(has_line(word), "no line for {word}");
        }
        let mut secrets = vec![agent.handle, peer.handle, child.handle];
        secrets
            .push(fs::read_to_string(office.home.join("owner.secret")).unwrap().trim().to_owned());
        for role in ROLES {
            let credential: Value =
                serde_json::from_slice(&fs::read(office.credential(role)).unwrap()).unwrap();
            secrets
                .extend(["refresh_token", "client_secret"].map(|field| text(&credential[field])));
        }
        let log = fs::read_to_string(&path).unwrap().to_lowercase();
        for word in secrets.iter().map(String::as_str).chain(PRIVATE) {
            assert!(!log.contains(&word.to_lowercase()), "{word:?} in {log}");
        }
    }
}
