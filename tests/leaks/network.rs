//! `run --allow-host`, against servers on loopback that the tests start.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::office::{Office, column};
use crate::setting::files_with;
use crate::support::{OWNER, Run};

/// `client HOW HOST:PORT` prints the last status that it got. HOW is `get`, `tunnel` or `direct`.
const CLIENT: &str = r#"use IO::Socket::INET;
    my ($how, $to) = @ARGV;
    my ($proxy) = $ENV{$how eq "get" ? "http_proxy" : "HTTPS_PROXY"} =~ m{//(.*)};
    my $socket = IO::Socket::INET->new($how eq "direct" ? $to : $proxy) or print("unreachable\n"), exit;
    sub ask {
        print $socket "$_[0] HTTP/1.1\r\nHost: other.test\r\n\r\n";
        my $status = (split " ", <$socket>)[1];
        1 while <$socket> =~ /\S/;
        $status
    }
    my $status = $how eq "tunnel" ? ask("CONNECT $to") : 200;
    print $status == 200 ? ask($how eq "get" ? "GET http://$to/a" : "GET /a") : $status, "\n";"#;

/// Answers each request with 204.
struct Server {
    port: u16,
    heads: Arc<Mutex<Vec<String>>>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), heads: Arc::default() };
        let heads = server.heads.clone();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let lines = BufReader::new(&client).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                heads.lock().unwrap().push(head.join(", "));
                let _ = client.write_all(b"HTTP/1.1 204 No Content\r\n\r\n");
            }
        });
        server
    }

    fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    fn heads(&self) -> Vec<String> {
        self.heads.lock().unwrap().clone()
    }
}

impl Office {
    fn confined(&self, options: &str, script: &str) -> Run {
        self.file("client", CLIENT);
        // With all drafts it hides nothing, so no route has a warning for it.
        let mut call = self.command(
            OWNER,
            &format!("run --role readonly --to agent --all-drafts {options} -- sh -c"),
        );
        call.command.arg(script);
        call.env("NO_PROXY", "*").run()
    }
}

#[test]
fn only_the_named_host_and_port_is_reached_and_only_through_the_proxy() {
    let (office, model, other) = (Office::new(), Server::start(), Server::start());
    let (allowed, denied) = (model.address(), other.address());
    let script = format!(
        "for to in {allowed} {denied}; do for how in get tunnel direct; do perl client $how $to; done; done
         echo ${{NO_PROXY-unset}}; gmail-readonly count > /dev/null"
    );
    let run = office.confined(&format!("--allow-host {allowed}"), &script);
    assert_eq!(run.text(), "204\n204\nunreachable\n403\n403\nunreachable\nunset\n");
    let plain = format!("GET /a HTTP/1.1, Host: {allowed}, Connection: close");
    assert_eq!(model.heads(), [&plain, "GET /a HTTP/1.1, Host: other.test"]);
    assert!(other.heads().is_empty());

    let mut log = office.manage("log --grant agent --command connect").ok();
    assert_eq!(column(&log["entries"], "host"), [denied.as_str(); 2]);
    let entry = log["entries"][0].take();
    assert!(entry["status"] == "refused" && entry["limit"] == "host", "{entry}");
    office.manage("forget --account default").ok();
    assert_eq!(files_with(&office.home, &denied), [""; 0]);
}

#[test]
fn a_name_that_leads_to_this_machine_is_refused() {
    let (office, server) = (Office::new(), Server::start());
    let (name, address) = (format!("localhost:{}", server.port), server.address());
    let script =
        format!("perl client get {name}; perl client tunnel {name}; perl client get {address}");
    let run = office.confined(&format!("--allow-host {name} --allow-host {address}"), &script);
    assert_eq!((run.text(), server.heads().len()), ("403\n403\n204\n", 1));
}

#[test]
fn a_run_inside_reaches_only_what_both_allow() {
    let (office, servers) = (Office::new(), [(); 3].map(|()| Server::start()));
    let [both, outer, inner] = servers.each_ref().map(Server::address);
    let script = format!(
        "gmail-roles run --role readonly --allow-host {both} --allow-host {inner} -- \
         sh -c 'for to in {both} {outer} {inner}; do perl client get $to; done'"
    );
    let run =
        office.confined(&format!("--depth 1 --allow-host {both} --allow-host {outer}"), &script);
    assert_eq!(run.text(), "204\n403\n403\n");
    assert_eq!(servers.map(|server| server.heads().len()), [1, 0, 0]);
}

#[test]
fn a_mistyped_host_or_a_missing_sandbox_runs_nothing() {
    let office = Office::new();
    for options in ["'*'", "https://a.test", "a.test --no-network", "a.test --no-sandbox"] {
        let run = office.confined(&format!("--allow-host {options}"), "echo ran");
        assert!(run.code != Some(0) && run.stderr.contains("--allow-host"), "{run:?}");
        assert_eq!(run.stdout, "");
    }
    assert_eq!(office.confined("--allow-host a.test", "echo ran").text(), "ran\n");
}

#[test]
fn the_executable_that_starts_the_command_is_never_writable() {
    let run = Office::new().confined(&format!("--allow-write {OWNER}"), "echo ran");
    assert!(
        run.code == Some(125) && run.stderr.contains("an executable of gmail-roles"),
        "{run:?}"
    );
}
