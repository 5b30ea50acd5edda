//! The console over plain HTTP. `tests/browser` has its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use gmail_roles_core::Form;
use rusqlite::Connection;
use rustix::process::Signal;
use serde_json::Value;

use crate::forms::asking;
use crate::office::{Office, SEND};
use crate::support::{Call, OWNER, Running, eventually};

struct Console {
    process: Running,
    address: String,
    key: String,
    secret: String,
}

impl Console {
    /// Its link is not used yet.
    fn start(call: Call) -> Self {
        let (mut process, mut line) = (call.spawn(), String::new());
        BufReader::new(process.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let url = line.parse::<Value>().unwrap()["url"].as_str().unwrap().to_owned();
        let (address, key) = url.split_once("://").unwrap().1.split_once("/#key=").unwrap();
        Self { process, address: address.to_owned(), key: key.to_owned(), secret: String::new() }
    }

    fn open(office: &Office) -> Self {
        let console = Self::start(office.command(OWNER, "--json console --no-browser"));
        Self { secret: console.use_link().1, ..console }
    }

    fn use_link(&self) -> (u16, String) {
        self.send(
            "POST /api/open",
            &format!("Host: {}\r\nX-Console-Secret: {}", self.address, self.key),
            "",
        )
    }

    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), String::new());
        let length = body.len();
        write!(stream, "{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn ask(&self, line: &str, body: &str) -> (u16, String) {
        self.send(
            line,
            &format!("Host: {}\r\nX-Console-Secret: {}", self.address, self.secret),
            body,
        )
    }

    /// The fields that approve the first request as it is now.
    fn first_request(&self) -> String {
        let page = self.ask("GET /api/waiting", "").1;
        format!(
            "id=req-{}&shown={}",
            after(&page, "id=\"req-")[0],
            after(&page, "data-shown=\"")[0]
        )
    }

    /// The numbers of the entries on all pages.
    fn activity(&self, query: &str) -> Vec<u32> {
        let (mut all, mut before) = (Vec::new(), String::new());
        loop {
            let page = self.ask(&format!("GET /api/activity?{query}&before={before}"), "").1;
            all.extend(after(&page, "Details of op-").iter().map(|op| op.parse::<u32>().unwrap()));
            match all.last().filter(|_| page.contains(">Older<")) {
                Some(last) => before = format!("op-{last}"),
                None => return all,
            }
        }
    }
}

/// The rest of each attribute that starts so.
fn after<'a>(page: &'a str, start: &str) -> Vec<&'a str> {
    page.split(start).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn the_link_works_once_and_the_secret_only_from_the_consoles_own_address() {
    let office = Office::new();
    office.standing("commands = 'list'").request(SEND);
    let console = Console::open(&office);
    assert_eq!(console.use_link().0, 401);
    let (Console { address, key, secret, .. }, approval) = (&console, console.first_request());
    let other = Console::open(&office).secret;
    for (headers, status) in [
        (format!("Host: {address}"), 401),
        (format!("Host: {address}\r\nCookie: secret={secret}"), 401),
        (format!("Host: {address}\r\nX-Console-Secret: {key}"), 401),
        (format!("Host: {address}\r\nX-Console-Secret: {other}"), 401),
        (format!("Host: rebound.example\r\nX-Console-Secret: {secret}"), 403),
        (format!("Host: {address}\r\nOrigin: null\r\nX-Console-Secret: {secret}"), 403),
        (
            format!("Host: {address}\r\nOrigin: http://127.0.0.1:1\r\nX-Console-Secret: {secret}"),
            403,
        ),
    ] {
        assert_eq!(console.send("GET /api/waiting", &headers, "").0, status);
        assert_eq!(
            office.unchanged_by(|| console.send("POST /api/approve", &headers, &approval)).0,
            status
        );
    }
    assert_eq!(
        office.unchanged_by(|| console.ask(&format!("GET /api/approve?{approval}"), "")).0,
        404
    );
    // Nor do idle connections keep the owner out.
    let _idle: Vec<_> = (0..300).map(|_| TcpStream::connect(address).unwrap()).collect();
    assert_eq!(console.ask("POST /api/approve", &approval).0, 200);
    assert_eq!(office.gmail.sent().len(), 1);
}

#[test]
fn a_tunnels_origin_is_served_beside_the_port() {
    let office = Office::new();
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let line =
        format!("--json console --port {} --origin https://Desk.example.net/", address.port());
    let console = Console::start(office.command(OWNER, &line));
    assert_eq!(console.address, "desk.example.net");
    let console = Console { address: address.to_string(), ..console };
    let from = |origin| {
        let headers = format!(
            "Host: desk.example.net\r\nOrigin: {origin}\r\nX-Console-Secret: {}",
            console.key
        );
        console.send("POST /api/open", &headers, "").0
    };
    assert_eq!([from("http://desk.example.net"), from("https://desk.example.net")], [403, 200]);
    office.command(OWNER, &line).run().fails(2, "usage");
    office.manage("console --origin http://desk.example.net").fails(2, "usage");
    office.manage("demo --no-browser").fails(2, "usage");
    office.standing("").manage("console").fails(6, "grant");
}

#[test]
fn the_browser_gets_the_link_in_a_private_file_that_goes_with_the_console() {
    let office = Office::new();
    let browser = "sh -c 'echo $0 > new; mv new opened'";
    let mut console =
        Console::start(office.command(OWNER, "--json console").env("BROWSER", browser));
    eventually("the browser has run", || office.work.join("opened").exists());
    let argument = std::fs::read_to_string(office.work.join("opened")).unwrap();
    let file = std::path::Path::new(argument.trim().strip_prefix("file://").unwrap());
    assert!(std::fs::read_to_string(file).unwrap().contains(&console.key));
    assert_eq!(
        (file.parent(), file.metadata().unwrap().permissions().mode() & 0o777),
        (Some(&*office.home), 0o600)
    );
    console.process.signal(Signal::INT);
    assert_eq!((console.process.wait().code, file.exists()), (Some(0), false));
}

#[test]
fn no_approval_answers_a_form_that_the_owner_has_not_seen() {
    let office = asking();
    let manager = office.agent("manager", "--depth 1");
    let id = manager.child("bot", "--commands list").request("send --to ann@example.org --body Hi");
    let console = Console::open(&office);
    let without_the_form = console.first_request();
    manager.call(OWNER, &format!("approve {id}")).spawn().wait();
    let with_the_form = console.first_request();

    let (status, said) =
        office.unchanged_by(|| console.ask("POST /api/approve", &without_the_form));
    assert!(status == 409 && said.contains("has changed since it was shown"), "{said}");
    // The console's listing does not count for someone at a terminal.
    office.unchanged_by(|| office.unattended(&format!("--json approve {id}"))).fails(6, "approval");
    assert!(office.gmail.answers().is_empty());
    assert_eq!(console.ask("POST /api/approve", &with_the_form).0, 200);
    assert_eq!(office.gmail.sent().len(), 1);
}

#[test]
fn an_agent_cannot_pass_its_reason_off_as_ours() {
    let office = Office::new();
    let agent = office.standing("commands = 'list'");
    for reason in [Form::REASON, Form::REASON_OF_LOOK_UP] {
        agent.run(&format!("request --reason \"{reason}\" -- {SEND}")).fails(2, "usage");
    }
    agent.request(SEND);
    assert_eq!(office.manage("status").ok()["waiting"], 1);
}

#[test]
fn the_pages_of_every_filter_hold_each_of_its_entries_once() {
    let office = Office::new();
    office.log("");
    let journal = Connection::open(office.home.join("journal.sqlite")).unwrap();
    let mut random = fastrand::Rng::with_seed(18);
    journal.execute_batch("BEGIN").unwrap();
    for minute in 0..700 {
        let mut name = || {
            random
                .choice([None, Some("a"), Some("a/x"), Some("a/y"), Some("a-b"), Some("ab")])
                .unwrap()
        };
        let (grant, asker) = (name(), name().filter(|_| minute % 5 == 0));
        let command =
            random.choice(["read", "list", "archive", "trash", "send", "draft-send", "request"]);
        let sql = "INSERT INTO operations (time, account, role, grant_name, asker_name, command, status, count, detail)
                   VALUES (? * 60000, 'default', 'admin', ?, ?, ?, ?, 1, '{}')";
        journal
            .execute(sql, (minute, grant, asker, command, random.choice(["ok", "ok", "refused"])))
            .unwrap();
    }
    journal.execute_batch("INSERT INTO messages SELECT op, 0, 'abc', 'read' FROM operations WHERE op % 3 = 0; COMMIT").unwrap();
    let console = Console::open(&office);
    let agents = [
        ("", "true"),
        ("agent=a", "grant_name IN ('a', 'a/x', 'a/y') OR asker_name IN ('a', 'a/x', 'a/y')"),
    ];
    let kinds = [
        ("", "true"),
        ("kind=read", "command IN ('read', 'list') AND status = 'ok'"),
        ("kind=changed", "command IN ('archive', 'trash') AND status = 'ok'"),
        ("kind=sent", "command LIKE '%send' AND status = 'ok'"),
        ("kind=refused", "status = 'refused'"),
    ];
    let others = [
        ("", "true"),
        ("message=abc", "op % 3 = 0"),
        ("from=1970-01-01T01:00&until=1970-01-01T09:00", "time >= 3600000 AND time < 32400000"),
    ];
    for (agent, kind) in agents.iter().flat_map(|agent| kinds.map(|kind| (agent, kind))) {
        for other in others {
            let sql = format!(
                "SELECT op FROM operations WHERE ({}) AND {} AND {} ORDER BY op DESC",
                agent.1, kind.1, other.1
            );
            let mut statement = journal.prepare(&sql).unwrap();
            let expected: Vec<u32> =
                statement.query_map([], |row| row.get(0)).unwrap().flatten().collect();
            assert!(!expected.is_empty());
            assert_eq!(console.activity(&[agent.0, kind.0, other.0].join("&")), expected, "{sql}");
        }
    }
}
