//! One of the two mailboxes, and its owner.

use std::time::{Duration, SystemTime};

use fastrand::Rng;
use serde_json::Value;

use super::names::Names;
use crate::office::Office;

/// Both mailboxes have these labels, and use them on hidden mail too.
pub(super) const LABELS: [&str; 6] =
    ["Support", "Support/Open", "Bills", "Travel", "Case", "Private"];
pub(super) const WORDS: [&str; 4] = ["lamp", "invoice", "holiday", "meeting"];
pub(super) const SENDERS: [&str; 3] = ["ann@example.org", "bob@example.org", "shop@example.net"];
/// Only hidden mail holds these.
pub(super) const SECRETS: [&str; 3] = ["divorce", "biopsy", "merger"];

/// The limits that decide what may differ.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub(super) hides: bool,
    pub(super) shows: Option<&'static str>,
    pub(super) all_drafts: bool,
}

struct Thread {
    /// The Message-ID and the subject of its first message.
    root: String,
    subject: String,
    id: String,
}

pub(super) struct Mailbox {
    office: Office,
    sight: Sight,
    pub(super) names: Names,
    /// Gives the same numbers in both mailboxes.
    alike: Rng,
    apart: Rng,
    start: SystemTime,
    /// The minute after `start` at which mail arrives, so that its order is the same on both sides.
    turn: u64,
    /// The ids of `LABELS`, which a grant may rename.
    labels: Vec<String>,
    visible: Vec<Thread>,
    hidden: Vec<Thread>,
    /// Hidden messages that may be deleted without uncovering a thread or emptying a label.
    spare_mail: Vec<String>,
    drafts: Vec<String>,
    /// The labels that only this side has.
    own_labels: Vec<String>,
}

pub(super) fn pick<T: Clone>(rng: &mut Rng, among: &[T]) -> T {
    among[rng.usize(..among.len())].clone()
}

fn compose(rng: &mut Rng, words: &[&str], answers: Option<&Thread>) -> (Thread, String) {
    let root = format!("<{}@example.org>", rng.u64(..));
    let subject = answers.map_or_else(
        || format!("About the {}", pick(rng, words)),
        |thread| format!("Re: {}", thread.subject),
    );
    let from = if rng.u8(..3) == 0 {
        format!("{}@example.net", pick(rng, words))
    } else {
        pick(rng, &SENDERS).to_owned()
    };
    let mut raw = format!(
        "From: {from}\r\nTo: me@example.com\r\nSubject: {subject}\r\nMessage-ID: {root}\r\n"
    );
    if let Some(Thread { root, .. }) = answers {
        raw += &format!("In-Reply-To: {root}\r\nReferences: {root}\r\n");
    }
    let (text, file) =
        (format!("The {} and the {}.", pick(rng, words), pick(rng, words)), pick(rng, words));
    raw += &match rng.bool() {
        true => format!("\r\n{text}\r\n"),
        false => format!(
            "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\n{text}\r\n--b\r\nContent-Type: application/pdf\r\n\
             Content-Disposition: attachment; filename={file}.pdf\r\n\r\n{text}\r\n--b--\r\n"
        ),
    };
    (Thread { root, subject, id: String::new() }, raw)
}

impl Mailbox {
    pub(super) fn new(seed: u64, side: u64, sight: Sight, terms: &str) -> Self {
        let office = Office::generated(0);
        let gmail = &office.gmail;
        gmail.snapshot().labels.keys().for_each(|id| gmail.delete_label(id).unwrap());
        // Ids of one length sort alike as text and as numbers.
        (0..100).for_each(|_| gmail.delete_label(&gmail.create_label("Spent")).unwrap());
        let labels = LABELS.map(|name| gmail.create_label(name)).to_vec();
        // A label that nothing bears is listed, and one that only hidden mail bears is not. So that
        // this tells nothing, hidden mail bears each on both sides.
        let start = SystemTime::now() - Duration::from_secs(3 * 86_400);
        let unshown = if sight.hides { &LABELS[..] } else { &LABELS[2..] };
        let unshown =
            [unshown, if sight.shows == Some("Support") { &LABELS[1..2] } else { &[] }].concat();
        gmail.deliver_at("Subject: Filed everywhere\r\n\r\nText.", &unshown, start);
        let mut mailbox = Self {
            office,
            sight,
            names: Names::default(),
            alike: Rng::with_seed(seed),
            apart: Rng::with_seed(!(seed * 2 + side)),
            start,
            turn: 0,
            labels,
            visible: Vec::new(),
            hidden: Vec::new(),
            spare_mail: Vec::new(),
            drafts: Vec::new(),
            own_labels: Vec::new(),
        };
        mailbox.labels.iter().for_each(|id| drop(mailbox.names.add("label", id)));
        for _ in 0..14 {
            mailbox.receive_visible();
            mailbox.change_hidden();
        }
        let granted = mailbox.office.manage(&format!("grant --role admin --to top {terms}")).ok();
        mailbox.names.add("handle", granted["grant"]["handle"].as_str().unwrap());
        mailbox
    }

    /// The frames of a call. `caller` and `line` hold names in place of ids, and so does the answer.
    pub(super) fn answer(&mut self, caller: &str, line: &str) -> Value {
        let agent = self.office.with_handle(&self.names.fill(caller));
        let mut frames = agent.frames(&self.names.fill(line)).into();
        self.names.normalise(&mut frames);
        frames
    }

    pub(super) fn owner_acts(&mut self) {
        self.visible.retain(|thread| self.office.gmail.labels_of(&thread.id).is_some());
        match self.alike.u8(..6) {
            0 if self.visible.len() > 4 => self.withdraw_a_thread(),
            0..4 => self.receive_visible(),
            _ => {}
        }
        self.change_hidden();
    }

    /// Leaves out the labels that a grant has deleted.
    fn existing<'a>(&self, labels: &'a [String]) -> Vec<&'a str> {
        let exists = |label: &&str| self.office.gmail.label_id(label).is_some();
        labels.iter().map(String::as_str).filter(exists).collect()
    }

    fn deliver(&self, raw: &str, labels: &[String], second: u64) -> String {
        let time = self.start + Duration::from_secs(self.turn * 60 + second);
        self.office.gmail.deliver_at(raw, &self.existing(labels), time)
    }

    /// Labels that neither show nor hide.
    fn neutral(labels: &[String], rng: &mut Rng) -> Vec<String> {
        let mut chosen =
            vec![pick(rng, &["INBOX", "INBOX", "INBOX", "INBOX", "STARRED", "TRASH"]).to_owned()];
        chosen.extend(
            ["UNREAD", &labels[2], &labels[3]]
                .into_iter()
                .filter(|_| rng.bool())
                .map(str::to_owned),
        );
        chosen
    }

    fn receive_visible(&mut self) {
        self.turn += 1;
        let rng = &mut self.alike;
        let answers = (!self.visible.is_empty() && rng.u8(..3) == 0)
            .then(|| &self.visible[rng.usize(..self.visible.len())]);
        let (thread, raw) = compose(rng, &WORDS, answers);
        let mut labels = Self::neutral(&self.labels, rng);
        let below = self.sight.shows != Some("Support") && rng.bool();
        labels.push(self.labels[usize::from(below)].clone());
        let id = self.deliver(&raw, &labels, 0);
        self.names.add("mail", &id);
        if answers.is_none() {
            self.visible.push(Thread { id, ..thread });
        }
    }

    /// The same thread leaves the grant's view on both sides, and goes on differently.
    fn withdraw_a_thread(&mut self) {
        let thread = self.visible.swap_remove(self.alike.usize(..self.visible.len()));
        let (_, raw) = compose(&mut self.apart, &SECRETS, Some(&thread));
        if self.sight.hides {
            self.deliver(&raw, &self.labels[5..], 1);
        } else {
            let now = self.office.gmail.snapshot().messages;
            for (id, state) in now.iter().filter(|(_, state)| state.thread_id == thread.id) {
                let mut shown = self.existing(&self.labels[..2]);
                shown.extend(
                    state
                        .labels
                        .iter()
                        .map(String::as_str)
                        .filter(|name| name.starts_with("Support/")),
                );
                self.office.relabel(id, &[], &shown);
            }
            self.deliver(&raw, &[], 1);
        }
        self.hidden.push(thread);
    }

    /// Names one hidden thing of each kind. Where this side made none, the name stands for an id
    /// that nothing has.
    fn change_hidden(&mut self) {
        self.turn += 1;
        let counts = [self.hidden.len(), self.drafts.len(), self.own_labels.len()];
        for _ in 0..self.apart.u8(..5) {
            match self.apart.u8(..8) {
                _ if self.hidden.is_empty() => self.start_hidden_thread(),
                0..3 => self.start_hidden_thread(),
                3 => self.continue_hidden_thread(),
                4 | 5 => self.save_draft(),
                _ => self.tidy(),
            }
        }
        let turn = self.turn;
        let absent = [
            format!("{:016x}", 1 << 60 | turn),
            format!("r{}", 1 << 60 | turn),
            format!("Label_{}", 9000 + turn),
        ];
        let made = [
            self.hidden.get(counts[0]).map(|thread| &thread.id),
            self.drafts.get(counts[1]),
            self.own_labels.get(counts[2]),
        ];
        for ((kind, made), absent) in
            ["unseen-mail", "unseen-draft", "unseen-label"].into_iter().zip(made).zip(&absent)
        {
            self.names.add(kind, made.unwrap_or(absent));
        }
    }

    /// Nothing guesses such a name in full, which would confirm it.
    fn new_label(&mut self, parent: &str) -> String {
        let name = format!("{parent}{}-{}", pick(&mut self.apart, &SECRETS), self.apart.u32(..));
        let id = self.office.gmail.create_label(&name);
        self.own_labels.push(id.clone());
        id
    }

    fn start_hidden_thread(&mut self) {
        let (thread, raw) = compose(&mut self.apart, &[&WORDS[..], &SECRETS].concat(), None);
        let mut labels = Self::neutral(&self.labels, &mut self.apart);
        if self.sight.hides && (self.sight.shows.is_none() || self.apart.bool()) {
            let below = self.apart.bool();
            let hiding = if below { self.new_label("Private/") } else { self.labels[5].clone() };
            labels.extend([hiding, pick(&mut self.apart, &self.labels[..2])]);
            if self.apart.bool() {
                labels.push(self.new_label("Support/"));
            }
        } else if self.sight.shows == Some("Support") && self.apart.bool() {
            labels.push(self.labels[1].clone());
        }
        if self.apart.bool() {
            let parent = pick(&mut self.apart, &["", "Case/", "Bills/"]);
            labels.push(self.new_label(parent));
        }
        let second = self.apart.u64(..60);
        let id = self.deliver(&raw, &labels, second);
        self.hidden.push(Thread { id, ..thread });
    }

    fn continue_hidden_thread(&mut self) {
        let thread = &self.hidden[self.apart.usize(..self.hidden.len())];
        let (_, raw) = compose(&mut self.apart, &[&WORDS[..], &SECRETS].concat(), Some(thread));
        let labels = Self::neutral(&self.labels, &mut self.apart);
        self.spare_mail.push(self.deliver(&raw, &labels, 59));
    }

    fn save_draft(&mut self) {
        let threads =
            if self.sight.all_drafts || self.apart.bool() { &self.hidden } else { &self.visible };
        let thread = &threads[self.apart.usize(..threads.len())];
        let (_, raw) = compose(&mut self.apart, &[&WORDS[..], &SECRETS].concat(), Some(thread));
        self.drafts.push(self.office.gmail.create_draft(raw).unwrap());
    }

    fn tidy(&mut self) {
        let (gmail, rng) = (&self.office.gmail, &mut self.apart);
        match rng.u8(..4) {
            0 if !self.spare_mail.is_empty() => {
                gmail.delete(&self.spare_mail.swap_remove(0)).unwrap()
            }
            1 if !self.own_labels.is_empty() => {
                let id = pick(rng, &self.own_labels);
                gmail.rename_label(&id, &format!("{}x", gmail.snapshot().labels[&id])).unwrap();
            }
            2 if !self.drafts.is_empty() && !self.sight.all_drafts => {
                gmail.edit_draft(&pick(rng, &self.drafts), compose(rng, &SECRETS, None).1).unwrap();
            }
            _ => {
                let thread = &self.hidden[rng.usize(..self.hidden.len())];
                // A thread may hold the grant's own mail, which it sees, but starts with none.
                gmail.relabel(&thread.id, &["STARRED"], &["UNREAD"]).unwrap();
            }
        }
    }
}
