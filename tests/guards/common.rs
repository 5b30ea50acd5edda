//! What the topics share beyond the office.

use std::io::{BufRead, BufReader, Write};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::office::{Agent, Office, SECRET, column};
use crate::support::{Call, OWNER, Run, Running, eventually, letter};
use crate::wire::Line;

impl Office {
    /// A message in a thread of its own, with just these labels.
    pub(crate) fn receive(&self, labels: &[&str]) -> String {
        self.gmail.deliver(letter("someone@example.net", "News", "Some text."), labels)
    }

    /// A later message in the thread of `$TICKET`, with no label.
    pub(crate) fn follow_up(&self) -> String {
        let raw = format!(
            "From: boss@example.org\r\nTo: me@example.com\r\nSubject: Re: Broken lamp\r\n\
             In-Reply-To: <ticket@example.org>\r\nReferences: <ticket@example.org>\r\n\r\nThis is {SECRET}."
        );
        self.gmail.deliver(raw, &[])
    }

    pub(crate) fn relabel(&self, message: &str, add: &[&str], remove: &[&str]) {
        self.gmail.relabel(&self.fill(message), add, remove).unwrap();
    }

    pub(crate) fn label_id(&self, name: &str) -> String {
        self.gmail.label_id(name).unwrap()
    }

    pub(crate) fn restart(&self) {
        self.kill_broker();
        self.socket();
    }

    pub(crate) fn database(&self, file: &str) -> Connection {
        Connection::open(self.home.join(file)).unwrap()
    }

    /// Ends the broker and overwrites a database. Returns what the file held.
    pub(crate) fn damage(&self, file: &str) -> Vec<u8> {
        self.kill_broker();
        self.database(file).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        let sound = std::fs::read(self.home.join(file)).unwrap();
        std::fs::write(self.home.join(file), "not a database".repeat(500)).unwrap();
        sound
    }

    /// The `warnings` of an owner's grant with these limits.
    #[track_caller]
    pub(crate) fn warnings(&self, name: &str, limits: &str) -> Vec<String> {
        let granted = self.manage(&format!("grant --role admin --to {name} {limits}")).ok();
        serde_json::from_value(granted["warnings"].clone()).unwrap()
    }
}

impl Agent<'_> {
    #[track_caller]
    pub(crate) fn sees(&self, message: &str) {
        self.ok(&format!("read {message}"));
    }

    #[track_caller]
    pub(crate) fn misses(&self, message: &str) {
        self.finds_nothing(&format!("read {message}"));
    }

    #[track_caller]
    pub(crate) fn label_names(&self) -> Vec<String> {
        column(&self.ok("labels")["labels"], "name")
    }

    pub(crate) fn try_request(&self, command: &str) -> Run {
        self.run(&format!("request --reason Needed -- {command}"))
    }

    /// Gives the request's id.
    #[track_caller]
    pub(crate) fn request(&self, command: &str) -> String {
        text(&self.try_request(command).ok()["request"])
    }

    /// Through any socket. Unlike `call`, it does not start the office's broker.
    pub(crate) fn call_at(&self, socket: &str, executable: &str, line: &str) -> Call {
        let call = self.office.command(executable, line);
        call.env("GMAIL_ROLES_GRANT", &self.handle).env("GMAIL_ROLES_SOCKET", socket)
    }

    /// A call on the socket, of which nothing has been read yet.
    pub(crate) fn dial(&self, line: &str) -> Line {
        Line::open(&self.office.socket(), &self.bytes_of(line)).unwrap()
    }

    /// All that a call is told, but for beats and progress. It wants every file that is offered.
    pub(crate) fn frames(&self, line: &str) -> Vec<Value> {
        let (Line(stream), mut frames) = (self.dial(line), Vec::new());
        for frame in BufReader::new(&stream).lines() {
            let frame: Value = serde_json::from_str(&frame.unwrap()).unwrap();
            if let Some(offer) = frame["offer"].as_array() {
                writeln!(&stream, "{}", json!(vec![true; offer.len()])).unwrap();
            }
            let is_last = frame.get("done").is_some();
            if frame != "beat" && frame.get("progress").is_none() {
                frames.push(frame);
            }
            if is_last {
                return frames;
            }
        }
        panic!("the broker hung up on `{line}` after {frames:?}")
    }
}

/// Puts a broker in the office's place that a shell has prepared with `prelude`, and gives its
/// socket. While it runs, holders reach it with `call_at`.
pub(crate) fn broker_after(office: &Office, prelude: &str) -> (Running, String) {
    office.kill_broker();
    let script = format!("{prelude}; exec \"$0\" serve");
    let (mut broker, mut ready) =
        (office.program("sh", &["-c", &script, OWNER]).spawn(), String::new());
    BufReader::new(broker.child().stdout.as_mut().unwrap()).read_line(&mut ready).unwrap();
    (broker, text(&serde_json::from_str::<Value>(&ready).unwrap()["socket"]))
}

#[track_caller]
pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

/// One request's plan, out of the answer to `requests`.
#[track_caller]
pub(crate) fn plan(requests: &Run, id: &str) -> Value {
    let listed = requests.ok()["requests"].take();
    listed.as_array().unwrap().iter().find(|request| request["id"] == id).unwrap()["plan"].clone()
}

/// Waits for a command with little output that might never end.
#[track_caller]
pub(crate) fn ends(what: &str, mut running: Running) -> Run {
    eventually(what, || running.child().try_wait().unwrap().is_some());
    running.wait()
}

#[track_caller]
pub(crate) fn gives_nothing(run: &Run) {
    assert!(run.code.is_some_and(|code| code != 0) && run.stdout.is_empty(), "{run:?}");
}

#[track_caller]
pub(crate) fn never_says(run: &Run, word: &str) {
    assert!(!run.stdout.contains(word) && !run.stderr.contains(word), "{word:?} in {run:?}");
}
