//! State folders from earlier: frozen copies of today's formats, and one that a release makes.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::office::{Office, SEND};
use crate::setting::files_with;
use crate::support::{Run, column};

fn without_a_ledger() -> Office {
    let office = Office::new();
    office.kill_broker();
    for file in ["ledger.sqlite", "ledger.sqlite-wal", "ledger.sqlite-shm"] {
        let _ = std::fs::remove_file(office.home.join(file));
    }
    office
}

#[test]
fn a_format_3_ledger_and_a_format_2_journal_open_whole() {
    let office = without_a_ledger();
    let as_if_written_now = [
        "UPDATE requests SET made_at = unixepoch() * 1000;
         UPDATE spends SET second = unixepoch(), latest = unixepoch()",
        "UPDATE keys SET time = unixepoch() * 1000; UPDATE operations SET time = unixepoch() * 1000",
    ];
    let files =
        [("ledger", include_str!("ledger-3.sql")), ("journal", include_str!("journal-2.sql"))];
    for ((name, dump), update) in files.into_iter().zip(as_if_written_now) {
        let file = Connection::open(office.home.join(format!("{name}.sqlite"))).unwrap();
        file.execute_batch(&format!("{dump} PRAGMA journal_mode = WAL; {update}")).unwrap();
    }
    let bot = office.with_handle("bot");
    assert_eq!([bot.left("read"), bot.left("send")], [48, 2]);
    office.with_handle("resting").run("count").fails(6, "paused");
    let policy =
        "retention = '3650d'\n[grants.bot]\nrole = 'admin'\ncommands = 'list,read,send,archive'
                  hide_label = 'STARRED'\ncap = ['send=3/week', 'read=50']\ndepth = 1";
    let applied = office.try_apply(policy, "").ok();
    assert_eq!(
        (&applied["grants"][0]["status"], &applied["changes"]),
        (&json!("unchanged"), &json!([]))
    );

    assert_eq!(office.log("op-1")[0]["ids"].as_array().unwrap().len(), 2);
    assert_eq!(office.log("op-3")[0]["limit"], "command");
    assert_eq!(office.last_entry("--grant bot --command draft")["approved_by"], "owner");
    assert_eq!(
        bot.ok("send --to ann@example.org --subject Digest --idempotency-key one")["replayed"],
        true
    );
    office.manage(&format!("approve {}", office.manage("requests").ok()["requests"][0]["id"])).ok();
    assert_eq!(
        bot.ok("send --to bob@example.org --subject Later --idempotency-key two")["replayed"],
        true
    );
    assert_eq!(office.gmail.sent().len(), 1);
}

#[test]
fn a_format_4_ledger_keeps_its_presets_limits_and_its_watch() {
    let office = without_a_ledger();
    let ticket =
        office.gmail.deliver("From: ann@example.org\r\n\r\nYour code is 463917.", &["INBOX"]);
    let file = Connection::open(office.home.join("ledger.sqlite")).unwrap();
    let dump = concat!(include_str!("ledger-3.sql"), include_str!("ledger-4.sql"));
    file.execute_batch(&format!(
        "{dump} PRAGMA journal_mode = WAL; UPDATE watched SET time = unixepoch();
         UPDATE watched SET message = '{ticket}', thread = '{ticket}' WHERE state = 'waiting';
         UPDATE watches SET place = json_set(place, '$.began', unixepoch() * 1000)"
    ))
    .unwrap();
    let books = office.with_handle("books");
    assert!(!books.ok(&format!("read {ticket}")).to_string().contains("463917"));
    let grant = books.ok("whoami")["grant"].take();
    assert_eq!(
        [&grant["recipient"], &grant["hide_address"], &grant["link_host"]],
        [&json!(["me", "known"]), &json!(["*@bank.example"]), &json!(["mail.google.com"])]
    );
    assert_eq!(grant["max_age"], "90d");
    assert_eq!(office.manage("status").ok()["given_up"].as_array().unwrap().len(), 2);
    office.manage("watch desk --no-network --once -- true").ok();
    assert!(column(&json!(office.log("--command watch")), "id").contains(&ticket));
}

#[test]
fn a_format_3_journal_opens_whole() {
    let office = without_a_ledger();
    let dump = concat!(include_str!("journal-2.sql"), include_str!("journal-3.sql"));
    Connection::open(office.home.join("journal.sqlite")).unwrap().execute_batch(dump).unwrap();
    assert_eq!(office.log("op-1")[0]["ids"].as_array().unwrap().len(), 2);
    assert_eq!(office.log("op-3")[0]["limit"], "command");
}

#[test]
#[ignore = "needs the executables of a release in GMAIL_ROLES_TEST_RELEASE"]
fn a_released_state_folder_opens_whole_and_takes_what_is_new() {
    let release = PathBuf::from(std::env::var_os("GMAIL_ROLES_TEST_RELEASE").unwrap());
    let office = without_a_ledger();
    let old = |name: &str, line: &str| office.command(release.join(name).to_str().unwrap(), line);
    let (mut broker, mut ready) = (old("gmail-roles", "serve").spawn(), String::new());
    BufReader::new(broker.child().stdout.as_mut().unwrap()).read_line(&mut ready).unwrap();
    let socket = ready.parse::<Value>().unwrap()["socket"].as_str().unwrap().to_owned();
    let under = |handle: &Value, name: &str, line: &str| -> Run {
        old(name, line)
            .env("GMAIL_ROLES_GRANT", handle.as_str().unwrap())
            .env("GMAIL_ROLES_SOCKET", &socket)
            .run()
    };
    let grant =
        "--json grant --role admin --to manager --depth 1 --hide-label Private --cap send=6";
    let manager = old("gmail-roles", grant).run().ok()["grant"]["handle"].take();
    let grant = "--json grant --role admin --to helper --commands read,send,archive --cap send=3 --may-notify manager";
    let helper = under(&manager, "gmail-roles", grant).ok()["grant"]["handle"].take();
    let keyed = "send --to zq-old@example.org --subject Zq-old --idempotency-key one";
    let sent = under(&helper, "gmail-admin", keyed).ok()["id"].take();
    for line in ["read $TICKET", "archive $BILL", "agent-notify manager Hello"] {
        under(&helper, "gmail-admin", line).ok();
    }
    let request =
        under(&helper, "gmail-admin", "request --reason Old -- trash $TRAP").ok()["request"].take();
    old("gmail-admin", "draft-update $DRAFT --subject Changed").run().ok();
    let entries = old("gmail-roles", "--json log").run().ok()["entries"].take();
    // Killed, so that the write-ahead logs hold part of it.
    drop(broker);
    let formats = || {
        ["journal", "ledger"].map(|name| {
            let file = Connection::open_with_flags(
                office.home.join(format!("{name}.sqlite")),
                rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY,
            );
            file.unwrap()
                .pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
                .unwrap()
        })
    };
    assert_eq!(formats(), [1, 1]);

    office.socket();
    assert_eq!(json!(office.log("")), entries);
    assert_eq!(formats(), [3, 4]);
    let [manager, helper] = [&manager, &helper].map(|it| office.with_handle(it.as_str().unwrap()));
    assert_eq!([manager.left("send"), helper.left("send")], [3, 2]);
    helper.finds_nothing("read $SECRET");
    assert_eq!(office.unchanged_by(|| helper.ok(keyed))["id"], sent);
    assert_eq!(column(&manager.ok("agent-inbox")["items"], "text"), ["Hello"]);
    manager.manage(&format!("approve {request}")).ok();
    assert_eq!(
        office.last_entry("--grant manager/helper --command trash")["approved_by"],
        "manager"
    );
    assert_eq!(column(&json!(office.log(&format!("--message {sent}"))), "command"), ["send"]);
    assert_eq!(column(&json!(office.log("--message $BILL")), "command"), ["archive"]);
    assert_eq!(office.manage("undo --since 1h").ok()["counts"]["restored"], 3);

    office.run_as("manager/helper", SEND).ok();
    office.holder_of(&office.manage("rotate manager/helper").ok()).ok(SEND);
    office.run_as("manager/helper", SEND).fails(6, "grant");
    office.standing("").ok(SEND);
    office.manage("forget --account default").ok();
    assert_eq!(files_with(&office.home, "zq-old"), [""; 0]);
}
