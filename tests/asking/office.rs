//! An owner and agents, whose commands are written as for a shell.

use serde_json::Value;

use crate::support::{
    ADMIN, Call, Emulator, Fault, FaultKind, OWNER, Options, READONLY, Run, World, letter,
};

pub(crate) const SEND: &str = "send --to lena@example.org --subject Hello --body 'It is ready.'";

pub(crate) struct Office {
    pub(crate) world: World,
    /// From Lena, in the inbox.
    pub(crate) invoice: String,
    /// In the inbox, with the label Private.
    pub(crate) diagnosis: String,
}

/// The holder of a grant, or the owner.
pub(crate) struct Party<'a> {
    world: &'a World,
    handle: Option<String>,
    pub(crate) id: String,
}

impl Office {
    pub(crate) fn new() -> Self {
        let world = World::direct(Options::empty());
        let deliver = |mail, labels: &[&str]| world.gmail.deliver(mail, labels);
        let invoice = deliver(letter("lena@example.org", "Invoice", "Please pay 40."), &["INBOX"]);
        let diagnosis =
            deliver(letter("doctor@example.net", "Diagnosis", "A cold."), &["INBOX", "Private"]);
        world.gmail.create_label("Bills");
        Self { world, invoice, diagnosis }
    }

    pub(crate) fn gmail(&self) -> &Emulator {
        &self.world.gmail
    }

    pub(crate) fn owner(&self) -> Party<'_> {
        Party { world: &self.world, handle: None, id: String::new() }
    }

    /// The owner's grant: a name, a role and limits.
    pub(crate) fn hire(&self, terms: &str) -> Party<'_> {
        self.owner().hire(terms)
    }

    #[track_caller]
    pub(crate) fn unchanged<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.gmail().snapshot();
        let outcome = work();
        assert_eq!(self.gmail().snapshot(), before);
        outcome
    }

    pub(crate) fn hold(&self, kind: FaultKind, method: &str, times: u64) {
        self.gmail().inject(Fault::new(kind).method(method).times(times));
    }

    /// Makes every request so many hours older.
    pub(crate) fn age_requests(&self, hours: i64) {
        self.world.kill_broker();
        let ledger = rusqlite::Connection::open(self.world.home.join("ledger.sqlite")).unwrap();
        ledger.execute("UPDATE requests SET made_at = made_at - ?", [hours * 3_600_000]).unwrap();
    }
}

impl<'a> Party<'a> {
    pub(crate) fn call(&self, executable: &str, line: &str) -> Call {
        let words = shlex::split(line).unwrap();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        self.world.socket();
        match &self.handle {
            Some(handle) => self.world.holder(handle, executable, &words),
            None => self.world.program(executable, &words),
        }
    }

    /// With the widest executable, so that only the grant can refuse.
    pub(crate) fn run(&self, line: &str) -> Run {
        self.call(ADMIN.executable, line).run()
    }

    pub(crate) fn readonly(&self, line: &str) -> Run {
        self.call(READONLY.executable, line).run()
    }

    pub(crate) fn manage(&self, line: &str) -> Run {
        self.call(OWNER, &format!("--json {line}")).run()
    }

    pub(crate) fn try_hire(&self, terms: &str) -> Run {
        let (name, rest) = terms.split_once(' ').unwrap();
        self.manage(&format!("grant --to {name} --role {rest}"))
    }

    #[track_caller]
    pub(crate) fn hire(&self, terms: &str) -> Party<'a> {
        let grant = &self.try_hire(terms).ok()["grant"];
        Party { world: self.world, handle: Some(text(&grant["handle"])), id: text(&grant["id"]) }
    }

    pub(crate) fn try_ask(&self, command: &str) -> Run {
        self.readonly(&format!("request --reason 'It is needed.' -- {command}"))
    }

    /// Returns the request's id.
    #[track_caller]
    pub(crate) fn ask(&self, command: &str) -> String {
        text(&self.try_ask(command).ok()["request"])
    }

    #[track_caller]
    pub(crate) fn status(&self, id: &str) -> Value {
        self.readonly(&format!("request-status {id}")).ok()
    }

    #[track_caller]
    pub(crate) fn queue(&self) -> Vec<Value> {
        self.manage("requests").ok()["requests"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub(crate) fn plan(&self, id: &str) -> Value {
        self.queue().iter().find(|request| request["id"] == id).unwrap()["plan"].clone()
    }

    pub(crate) fn approve(&self, id: &str) -> Run {
        self.manage(&format!("approve {id}"))
    }

    /// Returns the id of the notice, question or task.
    #[track_caller]
    pub(crate) fn post(&self, line: &str) -> String {
        text(&self.run(line).ok()["id"])
    }

    #[track_caller]
    pub(crate) fn inbox(&self) -> Vec<Value> {
        self.run("agent-inbox").ok()["items"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub(crate) fn left(&self, cap: &str) -> Value {
        self.run("whoami").ok()["grant"]["caps"][cap].clone()
    }
}

#[track_caller]
pub(crate) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).to_owned()
}

/// The error of a grant's refusal for this limit.
#[track_caller]
pub(crate) fn refused(run: &Run, limit: &str) -> Value {
    let error = run.fails(6, "grant");
    assert_eq!(error["limit"], limit, "{run:?}");
    error
}

/// Two failures that differ only in the name or id that was given.
#[track_caller]
pub(crate) fn assert_alike((one, name): (&Run, &str), (other, other_name): (&Run, &str)) {
    assert_ne!(one.code, Some(0), "{one:?}");
    assert_eq!(
        (one.code, one.stderr.replace(name, "X")),
        (other.code, other.stderr.replace(other_name, "X"))
    );
}
