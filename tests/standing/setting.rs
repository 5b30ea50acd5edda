//! Short ways to apply a policy, to run as a grant, and to look at what is kept.

use std::path::Path;

use serde_json::Value;

use crate::office::{Agent, Office};
use crate::support::{ADMIN, Fault, FaultKind, OWNER, Run, Running, eventually, method};

impl Office {
    /// `tables` is a policy file less its version.
    pub(crate) fn try_apply(&self, tables: &str, options: &str) -> Run {
        self.file("agents.toml", format!("version = 1\n{tables}"));
        self.manage(&format!("apply agents.toml {options}"))
    }

    /// Applies the one grant `bot`, an admin with these further keys. Gives its part of the result.
    #[track_caller]
    pub(crate) fn apply_bot(&self, keys: &str) -> Value {
        self.try_apply(&bot(keys), "").ok()["grants"][0].take()
    }

    #[track_caller]
    pub(crate) fn standing(&self, keys: &str) -> Agent<'_> {
        self.with_handle(self.apply_bot(keys)["handle"].as_str().unwrap())
    }

    /// One command of the widest executable, in a run with these options.
    pub(crate) fn run_as(&self, options: &str, line: &str) -> Run {
        self.command(
            OWNER,
            &format!("--json run --no-sandbox --as {options} -- {} {line}", ADMIN.executable),
        )
        .run()
    }

    /// A run that lasts until it is dropped, and its handle.
    pub(crate) fn lasting_run(&self, options: &str) -> (Running, Agent<'_>) {
        let name = format!("handle-{}", fastrand::u64(..));
        let script = format!(
            "echo $GMAIL_ROLES_GRANT > new; mv new {name}; while test -e {name}; do sleep 0.1; done"
        );
        let run =
            self.command(OWNER, &format!("run --no-sandbox {options} -- sh -c '{script}'")).spawn();
        let file = self.work.join(name);
        eventually("the run has begun", || file.exists());
        (run, self.with_handle(std::fs::read_to_string(file).unwrap().trim()))
    }

    #[track_caller]
    pub(crate) fn log(&self, options: &str) -> Vec<Value> {
        self.manage(&format!("log {options}")).ok()["entries"].as_array().unwrap().clone()
    }

    /// The newest entry that the options choose, in full.
    #[track_caller]
    pub(crate) fn last_entry(&self, options: &str) -> Value {
        self.log(self.log(options).last().unwrap()["op"].as_str().unwrap()).remove(0)
    }

    /// Starts the command, and returns once Gmail holds its call of that method unanswered.
    pub(crate) fn held_at(
        &self,
        rest_method: &'static str,
        agent: &Agent<'_>,
        line: &str,
    ) -> Running {
        self.gmail.inject(Fault::new(FaultKind::HoldBefore).method(method(rest_method)).times(1));
        let running = agent.call(ADMIN.executable, line).spawn();
        self.gmail.wait_until_held(1).unwrap();
        running
    }
}

impl Agent<'_> {
    /// Gives the request's id.
    #[track_caller]
    pub(crate) fn request(&self, line: &str) -> String {
        self.ok(&format!("request --reason Please -- {line}"))["request"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

pub(crate) fn bot(keys: &str) -> String {
    format!("[grants.bot]\nrole = 'admin'\n{keys}\n")
}

/// The files below the folder whose bytes hold the text, in any letter case.
pub(crate) fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files_with(&path, text));
        } else if let Ok(bytes) = std::fs::read(&path)
            && String::from_utf8_lossy(&bytes.to_ascii_lowercase()).contains(&text.to_lowercase())
        {
            found.push(path.display().to_string());
        }
    }
    found
}

#[track_caller]
pub(crate) fn has_line(lines: &Value, text: &str) -> bool {
    lines.as_array().unwrap().iter().any(|line| line.as_str().unwrap().contains(text))
}
