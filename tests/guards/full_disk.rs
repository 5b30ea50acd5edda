//! Grants end even when the broker can write no byte.

use std::io::{BufRead, BufReader};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

use crate::common::{broker_after, gives_nothing};
use crate::office::Office;
use crate::stopping::Staff;
use crate::support::{ADMIN, OWNER, Running};

/// A broker whose disk can be filled. A limit on file size binds root too.
struct Broker {
    process: Running,
    socket: String,
}

impl Broker {
    fn start(office: &Office) -> Self {
        let (process, socket) = broker_after(office, "trap '' XFSZ");
        Self { process, socket }
    }

    fn set_full(&mut self, full: bool) {
        let usual = getrlimit(Resource::Fsize);
        self.limit(
            Resource::Fsize,
            if full { Rlimit { current: Some(0), ..usual } } else { usual },
        );
    }

    /// Gives the limit as it was.
    fn limit(&mut self, resource: Resource, limit: Rlimit) -> Rlimit {
        prlimit(Some(Pid::from_child(self.process.child())), resource, limit).unwrap()
    }
}

/// A socket whose first client is joined to this connection.
fn relay_to(office: &Office, broker: UnixStream) -> String {
    let path = office.work.join("relay.sock");
    let listener = UnixListener::bind(&path).unwrap();
    let pump = |mut from: &UnixStream, mut to: &UnixStream| {
        let _ = std::io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Write);
    };
    std::thread::spawn(move || {
        let (client, _) = listener.accept().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| pump(&client, &broker));
            pump(&broker, &client);
        });
    });
    path.to_str().unwrap().to_owned()
}

#[test]
fn a_revocation_on_a_full_disk_holds_at_once() {
    let office = Office::new();
    let staff = Staff::of(&office);
    let mut broker = Broker::start(&office);
    broker.set_full(true);
    assert_eq!(office.manage("revoke agent").ok()["durable"], true);
    gives_nothing(&staff.child.call_at(&broker.socket, ADMIN.executable, "count").run());
    broker.set_full(false);
    staff.assert_only_the_bystander_is_approved();
    staff.assert_revoked(&broker.socket);
    assert_eq!(office.live_grants(), ["bystander"]);
}

#[test]
fn a_revocation_on_a_full_disk_outlasts_the_broker() {
    let office = Office::new();
    let staff = Staff::of(&office);
    let mut broker = Broker::start(&office);
    broker.set_full(true);
    assert_eq!(office.manage("revoke agent").ok()["durable"], true);
    drop(broker);
    staff.assert_revoked(&office.socket());
    staff.assert_only_the_bystander_is_approved();
}

#[test]
fn revoking_all_on_a_full_disk_spares_later_grants() {
    let office = Office::new();
    let agents = ["one", "other"].map(|name| office.agent(name, ""));
    let mut broker = Broker::start(&office);
    broker.set_full(true);
    assert_eq!(office.manage("revoke --all").ok()["durable"], true);
    drop(broker);
    agents.iter().for_each(|agent| drop(agent.refused("count", "revoked")));
    let later = office.agent("one", "");
    office.restart();
    later.ok("count");
}

#[test]
fn a_revocation_that_leaves_no_trace_holds_and_says_that_it_is_not_durable() {
    let office = Office::new();
    let staff = Staff::of(&office);
    let mut broker = Broker::start(&office);
    // Not even root makes a file without a descriptor to spare. The broker could not accept a call
    // either, so this one is accepted first, as the call after it shows.
    let accepted = UnixStream::connect(&broker.socket).unwrap();
    office.manage("grants").ok();
    let relay = relay_to(&office, accepted);
    broker.set_full(true);
    let descriptors =
        broker.limit(Resource::Nofile, Rlimit { current: Some(0), ..getrlimit(Resource::Nofile) });
    let revoking = staff.agent.call_at(&relay, OWNER, "--json revoke agent/child").run();
    assert_eq!(revoking.partial().0["durable"], false);

    broker.limit(Resource::Nofile, descriptors);
    broker.set_full(false);
    let count = staff.child.call_at(&broker.socket, ADMIN.executable, "count").run();
    assert_eq!(count.fails(6, "grant")["limit"], "revoked");
    staff.assert_only_the_bystander_is_approved();
}

#[test]
fn a_run_that_ends_on_a_full_disk_ends_its_grant() {
    let office = Office::new();
    let mut broker = Broker::start(&office);
    office.program("mkfifo", &["gate"]).run().text();
    let line = "run --no-sandbox --role readonly -- sh -c 'printenv GMAIL_ROLES_GRANT; cat gate'";
    let (mut running, mut handle) = (office.command(OWNER, line).spawn(), String::new());
    BufReader::new(running.child().stdout.as_mut().unwrap()).read_line(&mut handle).unwrap();
    let (agent, socket) = (office.with_handle(handle.trim()), broker.socket.clone());
    let count = || agent.call_at(&socket, ADMIN.executable, "count").run();
    count().ok();
    broker.set_full(true);
    office.file("gate", "");
    assert_eq!(running.wait().code, Some(0));
    broker.set_full(false);
    count().fails(6, "grant");
    assert_eq!(office.live_grants(), [""; 0]);
}
