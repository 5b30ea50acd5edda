//! A month in the life of three agents, on a clock that the test moves.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::clock::{Clock, DAY, HOUR};
use crate::office::Office;
use crate::support::{Fault, FaultKind, Run, column, letter, method};

const REBOOT_DAY: i64 = 9;
const UPDATE_DAY: i64 = 17;
const LOST_REPLY_DAY: i64 = 22;

fn policy(replies: usize) -> String {
    format!(
        "retention = '10d'
         [grants.digest]
         role = 'modify_no_delete'
         commands = 'list,send'
         hide_label = 'Private'
         cap = 'send=2/day'
         [grants.triage]
         role = 'modify_no_delete'
         commands = 'list,archive'
         cap = ['modify=3/day', 'modify=12/week']
         [grants.support]
         role = 'modify_no_delete'
         commands = 'read,reply'
         show_label = 'Support'
         reply_only = true
         cap = 'send={replies}/day'"
    )
}

/// What the agents were given and did, as the test itself saw it.
#[derive(Default)]
struct Witness {
    returned: BTreeMap<&'static str, Vec<String>>,
    /// The times of each agent's sends and changes.
    spent: BTreeMap<&'static str, Vec<i64>>,
    refusals: usize,
}

impl Witness {
    /// Gives the ids.
    fn read(&mut self, agent: &'static str, run: &Run) -> Vec<String> {
        let ids = column(&run.ok()["messages"], "id");
        self.returned.entry(agent).or_default().extend(ids.clone());
        ids
    }

    /// Whether it was done, now or before.
    fn write(&mut self, agent: &'static str, now: i64, run: &Run) -> bool {
        if run.code == Some(6) {
            assert!(run.fails(6, "grant")["retry_after"].is_u64(), "{run:?}");
            self.refusals += 1;
            return false;
        }
        self.spent.entry(agent).or_default().extend((run.ok()["replayed"] != true).then_some(now));
        true
    }

    /// The most in any window of that length that ends at or after `from`, with a spend.
    fn fullest(&self, agent: &str, length: i64, from: i64) -> usize {
        let times = &self.spent[agent];
        let ending_at = |end: &i64| {
            times.iter().filter(|time| (end - length + 1..=*end).contains(time)).count()
        };
        times.iter().filter(|end| **end >= from).map(ending_at).max().unwrap()
    }
}

#[test]
fn no_window_passes_its_rate_nothing_goes_out_twice_and_the_log_has_every_message() {
    let office = Office::new();
    let (clock, mut random, mut seen) =
        (Clock::of(&office), fastrand::Rng::with_seed(16), Witness::default());
    let created = office.try_apply(&policy(3), "").ok();
    // This one is always on, with its handle in a host's configuration.
    let support = office.with_handle(created["grants"][2]["handle"].as_str().unwrap());
    let (mut tickets, mut answered) = (Vec::new(), 0);
    for day in 0..30 {
        // Never the same minute twice, so that the test's own duration decides nothing.
        let now = day * DAY + random.i64(0..20) * HOUR + day * 600 % HOUR + day * 60;
        clock.set(now);
        if day == REBOOT_DAY {
            office.kill_broker();
            office.socket();
        }
        for number in 0..random.u8(2..5) {
            let mail = letter("customer@example.org", &format!("Ticket {day}.{number}"), "Help.");
            tickets.push(office.gmail.deliver(mail, &["INBOX", "Support"]));
        }

        // The timer tries the job twice.
        let digest =
            format!("send --to me@example.com --subject 'Digest {day}' --idempotency-key {day}");
        seen.read("digest", &office.run_as("digest", "list --max 4"));
        if day == LOST_REPLY_DAY {
            office
                .gmail
                .inject(Fault::new(FaultKind::DropAfter).method(method("messages.send")).times(1));
            (0..2).for_each(|_| drop(office.run_as("digest", &digest).fails(9, "outcome_unknown")));
            seen.spent.entry("digest").or_default().push(now);
        } else {
            assert!((0..2).all(|_| seen.write("digest", now, &office.run_as("digest", &digest))));
        }

        for id in seen.read("triage", &office.run_as("triage", "list in:inbox --max 4")) {
            seen.write("triage", now, &office.run_as("triage", &format!("archive {id}")));
        }

        // It begins with the last ticket that it answered, as after a crash.
        for id in &tickets[answered.max(1) - 1..] {
            seen.read("support", &support.run(&format!("read {id}")));
            let reply = format!("reply {id} --body Done --idempotency-key {id}");
            let is_new =
                *id == tickets[answered.min(tickets.len() - 1)] && answered < tickets.len();
            let run = if day == UPDATE_DAY && is_new && support.left("send") > 1 {
                let running = office.held_at("messages.send", &support, &reply);
                office.try_apply(&policy(1), "").ok();
                office.gmail.release();
                running.wait()
            } else {
                support.run(&reply)
            };
            if !seen.write("support", now, &run) {
                break;
            }
            answered += usize::from(is_new);
        }
    }

    assert_eq!(seen.fullest("digest", DAY, 0), 2);
    assert_eq!([seen.fullest("triage", DAY, 0), seen.fullest("triage", 7 * DAY, 0)], [3, 12]);
    assert_eq!(
        [seen.fullest("support", DAY, 0), seen.fullest("support", DAY, (UPDATE_DAY + 1) * DAY)],
        [3, 1]
    );

    let subject = |id: &String| {
        let raw = office.gmail.raw(id).unwrap();
        mail_parser::MessageParser::new().parse(&raw).unwrap().subject().unwrap().to_owned()
    };
    let mut subjects: Vec<_> = office.gmail.sent().iter().map(|mail| subject(&mail.id)).collect();
    assert_eq!(subjects.len(), 30 + answered);
    subjects.sort();
    subjects.dedup();
    assert_eq!(subjects.len(), 30 + answered);

    for (agent, returned) in &seen.returned {
        let reads = office.log(&format!("--grant {agent}"));
        let reads =
            reads.iter().filter(|entry| entry["command"] == "list" || entry["command"] == "read");
        let ids = |entry: &Value| {
            office.log(entry["op"].as_str().unwrap())[0]["ids"].as_array().unwrap().clone()
        };
        assert_eq!(&reads.flat_map(ids).collect::<Vec<_>>(), returned, "{agent}");
    }
    let entries = office.log("");
    assert_eq!(entries.iter().filter(|entry| entry["limit"] == "cap").count(), seen.refusals);
    let text = serde_json::to_string(&entries).unwrap();
    assert!(!text.contains("Digest 3\"") && text.contains("Digest 29"));
}
