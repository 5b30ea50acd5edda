//! A call waits for nothing but its own work.

use std::collections::BTreeSet;
use std::time::Duration;

use ring::digest::{SHA256, digest};

use crate::common::ends;
use crate::office::{Office, SEND, column};
use crate::support::{ADMIN, Call, Fault, FaultKind};

#[test]
fn two_messages_of_one_thread_are_read_however_long_the_hidden_list_is() {
    let office = Office::new();
    let ids = [office.fill("$TICKET"), office.follow_up()];
    let agent = office.agent("agent", "--hide-label Private");
    // With twelve slow pages, the thread is fetched for one message while the list is still being
    // read for the other, so that two verdicts on it meet.
    (1..12).for_each(|_| drop(office.receive(&["Private"])));
    office.gmail.inject(Fault::new(FaultKind::PageSize(1)).method("messages.list"));
    office.gmail.set_latency(Duration::from_millis(20));
    let reading = agent.call(ADMIN.executable, &format!("read {}", ids.join(" "))).spawn();
    assert_eq!(column(&ends("the read ends", reading).ok()["messages"], "id"), ids);
}

fn keyed(office: &Office, key: &str) -> Call {
    office.command(ADMIN.executable, &format!("{SEND} --timeout 600 --idempotency-key {key}"))
}

#[test]
fn a_key_does_not_wait_for_another_whose_digest_starts_alike() {
    let office = Office::generated(0);
    let start = |key: &str| digest(&SHA256, format!("default\n\n{key}").as_bytes()).as_ref()[0];
    let alike = (0..).map(|n| format!("key-{n}")).find(|key| start(key) == start("first")).unwrap();
    office.gmail.inject(Fault::new(FaultKind::HoldBefore).method("messages.send"));
    let first = keyed(&office, "first").spawn();
    office.gmail.wait_until_held(1).unwrap();
    let repeat = keyed(&office, "first").spawn();
    ends("the other key's mail goes out", keyed(&office, &alike).spawn()).ok();
    office.gmail.release();
    assert_eq!(first.wait().ok()["id"], repeat.wait().ok()["id"]);
    assert_eq!(office.gmail.sent().len(), 2);
}

#[test]
fn keys_leave_no_lock_files() {
    let office = Office::generated(0);
    let agent = office.agent("agent", "--recipient customer@example.org");
    let locks = || -> BTreeSet<_> {
        let files = office.home.join("locks").read_dir().into_iter().flatten();
        files.map(|file| file.unwrap().file_name()).collect()
    };
    office.command(ADMIN.executable, SEND).run().ok();
    agent.ok(SEND);
    let before = locks();
    keyed(&office, "sent").run().ok();
    assert_eq!(keyed(&office, "sent").run().ok()["replayed"], true);
    agent.ok(&format!("{SEND} --idempotency-key granted"));
    agent.refused(
        "send --to outsider@example.net --subject x --idempotency-key refused",
        "recipient",
    );
    assert_eq!(locks(), before);
}
