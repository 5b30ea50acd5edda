//! Sockets, processes, the network, the terminal and the environment.

use std::fs::{self, Permissions};
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::Path;

use crate::{NESTED, for_each_user};

const CONNECT: &str = r#"perl -MIO::Socket::UNIX -e "IO::Socket::UNIX->new(shift) or exit 1""#;

fn listen(path: &Path) -> UnixListener {
    let listener = UnixListener::bind(path).unwrap();
    fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
    listener
}

#[test]
fn the_brokers_socket_is_the_only_one_and_cannot_be_replaced() {
    for_each_user(|machine| {
        let _listeners =
            ["home/state/socket/s", "other/s", "home/s"].map(|s| listen(&machine.path(s)));
        let others = ["$ROOT/other/s", "$HOME/s"].map(|socket| format!("{CONNECT} {socket}"));
        machine.outside(&others.join("\n"));
        let broker = format!("{CONNECT} $GMAIL_ROLES_SOCKET");
        machine.assert_only(
            "--no-network --",
            &[&broker, &format!("{NESTED} {broker}")],
            &[
                &others[0],
                &others[1],
                "rm $GMAIL_ROLES_SOCKET",
                "mv $(dirname $GMAIL_ROLES_SOCKET) /tmp/x",
            ],
        );
    });
}

#[test]
fn the_socket_works_after_the_broker_restarts() {
    for_each_user(|machine| {
        let socket = machine.path("home/state/socket/s");
        let before = listen(&socket);
        let script =
            format!("exec $RUN -- sh -c 'echo ready; read go; {CONNECT} $GMAIL_ROLES_SOCKET'");
        let mut running = machine.start(&script);
        drop(before);
        fs::remove_file(&socket).unwrap();
        let _after = listen(&socket);
        writeln!(running.child.stdin.as_ref().unwrap()).unwrap();
        assert_eq!(running.finish().0, Some(0));
    });
}

#[test]
fn loopback_is_reachable_only_with_the_network_on() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let connect =
        format!("perl -MIO::Socket::INET -e 'IO::Socket::INET->new(q({address})) or exit 1'");
    for_each_user(|machine| {
        machine.assert_only("--", &[&connect], &[]);
        machine.assert_only("--no-network --", &["true"], &[&connect]);
    });
}

#[test]
fn other_processes_cannot_be_seen_or_signalled() {
    for_each_user(|machine| {
        let other = machine.start("echo ready; read stop");
        let (signal, look) =
            (format!("kill -0 {}", other.child.id()), format!("ls /proc/{}", other.child.id()));
        machine.outside(&format!("{signal}; {look}"));
        machine.assert_only("--", &["kill -0 $$"], &[&signal, &look]);
    });
}

#[test]
fn a_nested_command_cannot_read_its_parents_handle() {
    for_each_user(|machine| {
        let script = format!(
            r#"echo "$GMAIL_ROLES_GRANT" > handle; search="grep -qsFf handle /proc/[0-9]*/environ"
            sh -c "$search" && echo own; {NESTED} sh -c "$search || echo hidden""#
        );
        assert_eq!(machine.outside(&format!("$RUN -- sh -c '{script}'")), "own\nhidden");
    });
}

#[test]
fn the_handle_is_in_the_environment_and_in_no_arguments() {
    for_each_user(|machine| {
        for flags in ["", "--no-sandbox"] {
            let mut running = machine.start(&format!(
                "export API_KEY=kept GMAIL_ROLES_HOME=x GMAIL_ROLES_ACCOUNT=x GMAIL_ROLES_GRANT=wider
                 exec $RUN {flags} -- sh -c 'echo ready; read stop; env; ls ${{PATH%%:*}}'"
            ));
            let handle = format!("handle-of-{}", running.child.id());
            for arguments in arguments_below(running.child.id()) {
                assert!(!arguments.contains(&handle), "{arguments}");
            }
            let printed = running.finish().1;
            for line in ["API_KEY=kept", "confine", &format!("GMAIL_ROLES_GRANT={handle}")] {
                assert!(printed.iter().any(|printed| printed == line), "{line}: {printed:?}");
            }
            assert_eq!(printed.iter().filter(|line| line.starts_with("GMAIL_ROLES_")).count(), 2);
        }
    });
}

fn arguments_below(pid: u32) -> Vec<String> {
    let mut arguments = vec![fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap()];
    for thread in fs::read_dir(format!("/proc/{pid}/task")).unwrap() {
        let children = fs::read_to_string(thread.unwrap().path().join("children")).unwrap();
        arguments
            .extend(children.split_whitespace().flat_map(|c| arguments_below(c.parse().unwrap())));
    }
    arguments
}

#[test]
fn the_command_has_no_controlling_terminal_to_type_into() {
    for_each_user(|machine| {
        machine.outside(
            "echo 'test -t 0 && (: </dev/tty) 2>/dev/null && echo controls || echo not' > probe",
        );
        let probe = |flags| {
            machine.outside(&format!(r#"script -qec "$RUN {flags} -- sh probe" /dev/null"#))
        };
        assert_eq!((probe("--no-sandbox"), probe("")), ("controls".into(), "not".into()));
    });
}
