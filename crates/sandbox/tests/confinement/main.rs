//! Real confinement, through the `confine` example, on folders and sockets that the tests make.
//! When the tests run as root, each runs a second time as `nobody`.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod files;
mod git;
mod lifecycle;
mod reach;

use std::io::{BufRead, BufReader, Lines};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use tempfile::TempDir;

/// Starts a sandbox inside a sandbox.
const NESTED: &str = "confine --state $HOME/state --socket /run/gmail-roles/socket/s --";

/// A scratch machine: `$ROOT` holds `home` with `state` and `task` in it, `apps` and `other`.
struct Machine {
    root: TempDir,
    as_nobody: bool,
}

fn for_each_user(test: impl Fn(&Machine)) {
    test(&Machine::new(false));
    if rustix::process::geteuid().is_root() {
        test(&Machine::new(true));
    }
}

impl Machine {
    fn new(as_nobody: bool) -> Self {
        let example = std::env::current_exe().unwrap().with_file_name("../examples/confine");
        assert!(example.exists(), "run `cargo test` without --test, so that it builds the example");
        let machine = Self { root: TempDir::new_in("/tmp").unwrap(), as_nobody };
        let setup = r#"mkdir -p apps other home/task home/state/socket home/state/accounts
            echo credential > home/state/accounts/admin.json; echo private > home/diary
            cp "$0" apps; test "$1" = false || chown -R 65534:65534 ."#;
        let mut shell = Command::new("sh");
        shell.args(["-ec", setup]).arg(example).arg(as_nobody.to_string());
        assert!(shell.current_dir(&machine.root).status().unwrap().success());
        machine
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    /// A shell outside, in the task's folder, in which `$RUN` starts a sandbox.
    fn shell(&self, script: &str) -> Command {
        let root = self.root.path().display();
        let run = format!(
            "{root}/apps/confine --state {root}/home/state --socket {root}/home/state/socket/s"
        );
        let mut shell = Command::new("setpriv");
        if self.as_nobody {
            shell.args(["--reuid", "65534", "--regid", "65534", "--clear-groups"]);
        }
        shell.args(["sh", "-c", script]).current_dir(self.path("home/task")).stdin(Stdio::null());
        shell.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("RUN", run);
        shell.env("ROOT", self.root.path()).env("HOME", self.path("home"));
        shell
    }

    /// The status, and all that was printed.
    fn outcome(&self, script: &str) -> (i32, String) {
        let output = self.shell(&format!("exec 2>&1\n{script}")).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }

    #[track_caller]
    fn outside(&self, script: &str) -> String {
        let (status, printed) = self.outcome(&format!("set -e\n{script}"));
        assert_eq!(status, 0, "as nobody: {}\n{script}\n{printed}", self.as_nobody);
        printed
    }

    /// Those of the attempts that succeed in a sandbox started with `flags`.
    #[track_caller]
    fn successes<'a>(&self, flags: &str, attempts: &[&'a str]) -> Vec<&'a str> {
        let lines = attempts
            .iter()
            .enumerate()
            .map(|(n, a)| format!("({a}) >/dev/null 2>&1 && echo {n}\n"));
        let script = format!("$RUN {flags} sh -s <<'END'\n{}true\nEND", lines.collect::<String>());
        self.outside(&script).lines().map(|n| attempts[n.parse::<usize>().unwrap()]).collect()
    }

    #[track_caller]
    fn assert_only(&self, flags: &str, allowed: &[&str], forbidden: &[&str]) {
        let succeeded = self.successes(flags, &[forbidden, allowed].concat());
        assert_eq!(succeeded, allowed, "as nobody: {}", self.as_nobody);
    }

    #[track_caller]
    fn assert_refused(&self, script: &str, words: &str) {
        let (status, printed) = self.outcome(script);
        assert!(status == 125 && printed.contains(words), "{script}: {status} {printed}");
    }

    /// Starts a script and waits for it to print `ready`.
    fn start(&self, script: &str) -> Running {
        let mut child =
            self.shell(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "ready");
        Running { child, lines }
    }
}

struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    /// Closes the input, and returns once no process holds the output open.
    fn finish(&mut self) -> (Option<i32>, Vec<String>) {
        drop(self.child.stdin.take());
        let printed = self.lines.by_ref().map(Result::unwrap).collect();
        (self.child.wait().unwrap().code(), printed)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
