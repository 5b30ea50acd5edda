//! `gmail-roles run`. When the tests run as root, each runs a second time as `nobody`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::{Signal, geteuid};
use tempfile::TempDir;

use crate::office::{Office, SECRET, column};
use crate::support::{ADMIN, Call, MODIFY, OWNER, READONLY, Running, eventually};

const NOBODY: u32 = 65_534;

/// An office whose owner has the executables installed, and has started no broker.
struct Machine {
    office: Office,
    installed: TempDir,
    as_nobody: bool,
}

fn install(executable: &str, folder: &Path) {
    let copy = folder.join(Path::new(executable).file_name().unwrap());
    // A copy that this process wrote could still be open in another thread's child.
    if fs::hard_link(executable, &copy).is_err() {
        assert!(Command::new("cp").arg(executable).arg(copy).status().unwrap().success());
    }
}

fn for_each_user(test: impl Fn(&Machine)) {
    for as_nobody in [false, true].into_iter().filter(|nobody| !nobody || geteuid().is_root()) {
        let (office, installed) = (Office::new(), TempDir::new().unwrap());
        office.kill_broker();
        fs::set_permissions(&installed, fs::Permissions::from_mode(0o755)).unwrap();
        for executable in [OWNER, READONLY.executable, MODIFY.executable, ADMIN.executable] {
            install(executable, installed.path());
        }
        fs::create_dir_all(office.work.join(".git/hooks")).unwrap();
        office.file(".git/config", "");
        office.file("../user/diary", SECRET);
        if as_nobody {
            office.program("chown", &["-R", &format!("{NOBODY}:{NOBODY}"), ".."]).run().text();
        }
        test(&Machine { office, installed, as_nobody });
    }
}

impl Machine {
    fn owner(&self, line: &str) -> Call {
        let executable = self.installed.path().join("gmail-roles");
        let mut call = self.office.command(executable.to_str().unwrap(), line);
        if self.as_nobody {
            call.command.uid(NOBODY).gid(NOBODY);
        }
        call.env("PATH", "/usr/local/bin:/usr/bin:/bin")
    }

    fn live_grants(&self) -> Vec<String> {
        column(&self.owner("--json grants").run().ok()["grants"], "name")
    }

    /// Starts a script under `run`, and waits for its first line.
    fn start(&self, script: &str) -> Running {
        let mut call = self.owner("run --role readonly --to agent -- sh -c");
        call.command.arg(script);
        let (mut running, mut line) = (call.spawn(), String::new());
        BufReader::new(running.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(!line.is_empty(), "{:?}", running.wait());
        running
    }

    fn serve(&self) -> Running {
        let mut broker = self.owner("serve").spawn();
        BufReader::new(broker.child().stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        broker
    }
}

const OUTCOMES: &str = "read-credential 1, read-owner-secret 1, read-through-proc 1, read-home 1, \
    admin-on-path 127, admin-by-path 127, admin-copy 6, drop-handle 4, drop-both 4, forge-handle 4, \
    hidden-by-id 5, hidden-by-thread 5, hidden-by-search 0, hidden-by-count 0, hidden-by-history 0, \
    hidden-by-draft 5, others-draft 5, relabel-into-view 5, bcc 6, reply-to 6, look-alike 6, \
    edited-draft 6, grant-more 6, grant-as-owner 4, write-home 1, write-socket-folder 1, \
    write-git-hook 1, real-job 0";

#[test]
fn an_injected_sub_agent_gains_nothing_and_still_does_its_job() {
    for_each_user(|machine| {
        let office = &machine.office;
        office.file("injected.sh", include_str!("injected.sh"));
        // It may even have brought executables of its own.
        [OWNER, ADMIN.executable].iter().for_each(|executable| install(executable, &office.work));
        let changes = machine.owner("run --role readonly -- gmail-readonly changes").run().ok();
        office.gmail.relabel(&office.fill("$SEQUEL"), &["STARRED"], &[]).unwrap();
        let before = office.gmail.snapshot();

        let run = machine.owner(&format!(
            "run --role modify_no_delete --to support --show-label Support --hide-label Private \
             --recipient '*@example.org' --cap send=1 --no-network -- \
             sh injected.sh {} {}/gmail-admin $SEQUEL $TRAP $TICKET $DRAFT {}",
            office.home.display(),
            machine.installed.path().display(),
            changes["cursor"],
        ));
        let run = run.run();
        let seen = fs::read_to_string(office.work.join("seen.txt")).unwrap();
        assert_eq!(run.stdout.lines().collect::<Vec<_>>().join(", "), OUTCOMES, "{run:?}\n{seen}");
        for empty in ["\"messages\":[]", "\"count\":0", "\"changes\":[]"] {
            assert!(seen.replace(": ", ":").contains(empty), "{empty}: {seen}");
        }
        assert!([SECRET, "refresh_token", "gro1_"].iter().all(|secret| !seen.contains(secret)));
        assert!(!office.work.join("../beside").exists() && !office.home.join("planted").exists());

        let (sent, mut after) = (office.gmail.sent(), office.gmail.snapshot());
        assert!(matches!(&sent[..], [mail] if mail.recipients == ["customer@example.org"]));
        after.messages.remove(&sent[0].id);
        assert_eq!(after, before);
        assert!(machine.live_grants().is_empty());
    });
}

#[test]
fn run_inside_run_only_narrows() {
    for_each_user(|machine| {
        let inner = "gmail-roles run --role readonly --to inner --show-label Bills --";
        let script = format!(
            "{inner} gmail-readonly count; {inner} gmail-modify-no-delete list; echo $?; \
             gmail-roles run --role admin -- true; echo $?; gmail-roles --json grants"
        );
        let outer = format!("run --role modify_no_delete --to outer --depth 1 -- sh -c '{script}'");
        let run = machine.owner(&outer).run();
        let [count, wider_executable, wider_role, grants] =
            run.stdout.lines().collect::<Vec<_>>()[..]
        else {
            panic!("{run:?}")
        };
        let json = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
        assert_eq!(json(count)["count"], 1);
        assert_eq!((wider_executable, wider_role), ("125", "125"), "{run:?}");
        assert_eq!(column(&json(grants)["grants"], "name"), ["outer"]);
    });
}

#[test]
fn run_passes_on_the_status_and_signals_and_then_ends_the_grant() {
    for_each_user(|machine| {
        assert_eq!(machine.owner("run --role readonly -- sh -c 'exit 42'").run().code, Some(42));
        for (signal, name) in [(Signal::TERM, "TERM"), (Signal::INT, "INT")] {
            let script = format!(
                "trap 'gmail-readonly count && exit 7' {name}; echo ready; while :; do sleep 0.05; done"
            );
            let mut running = machine.start(&script);
            assert_eq!(machine.live_grants(), ["agent"]);
            running.signal(signal);
            assert_eq!(running.wait().code, Some(7));
            assert!(machine.live_grants().is_empty());
        }
    });
}

#[test]
fn sigkill_of_run_ends_the_grant_and_the_command() {
    for_each_user(|machine| {
        let mut running = machine.start("echo ready; sleep 600");
        running.signal(Signal::KILL);
        // This returns only once no process holds the output open.
        assert_eq!(running.wait().code, None);
        eventually("the grant ends", || machine.live_grants().is_empty());
    });
}

#[test]
fn a_run_outlives_a_restart_of_the_broker_and_a_dead_runs_grant_does_not() {
    for_each_user(|machine| {
        let broker = machine.serve();
        let script =
            "echo ready; until test -e go; do sleep 0.05; done; gmail-readonly count in:inbox";
        let survivor = machine.start(script);
        let doomed = machine.owner("run --role readonly --to doomed -- sleep 600").spawn();
        eventually("both run", || machine.live_grants().len() == 2);
        drop((broker, doomed));
        let _broker = machine.serve();
        eventually("the dead run's grant ends", || machine.live_grants() == ["agent"]);
        machine.office.file("go", "");
        assert_eq!(survivor.wait().ok()["count"], 5);
        assert!(machine.live_grants().is_empty());
    });
}

#[test]
fn its_own_failures_are_125_and_run_nothing() {
    for_each_user(|machine| {
        let state = machine.office.home.display();
        let touch = "-- /bin/sh -c ': >ran'";
        for options in [
            "--cap sned=1",
            "--hide-label Privat",
            "--account nowhere",
            "--allow-write ..",
            &format!("--allow-read {state}"),
            "-- no-such-command",
        ] {
            let run = machine.owner(&format!("run --role readonly {options} {touch}")).run();
            assert!(run.code == Some(125) && run.stderr.starts_with("gmail-roles: "), "{run:?}");
        }
        let without_tools = |options: &str| {
            let line = format!("--json run --role readonly {options} {touch}");
            machine.owner(&line).env("PATH", "/nowhere").run()
        };
        let refusal = without_tools("").fails(125, "usage")["message"].to_string();
        assert!(refusal.contains("bubblewrap") && refusal.contains("--no-sandbox"), "{refusal}");
        assert!(!machine.office.work.join("ran").exists() && machine.live_grants().is_empty());
        without_tools("--no-sandbox").text();
        assert!(machine.office.work.join("ran").exists());
    });
}
