//! The guide "Run an agent every day", run as it is printed, but for systemd itself.

#![cfg(target_os = "linux")]

use std::path::{Path, PathBuf};

use crate::office::Office;
use crate::service::stand_in;
use crate::support::{Call, OWNER, words};

const PAGE: &str = include_str!("../../docs/daily.md");

fn with_path(office: &Office, call: Call) -> Call {
    let folders = [&office.work, Path::new(OWNER).parent().unwrap()].map(Path::display);
    call.env("PATH", format!("{}:{}:{}", folders[0], folders[1], std::env::var("PATH").unwrap()))
}

/// Gives what it printed, and the folder of its units.
fn follow_the_guide(office: &Office) -> (String, PathBuf) {
    ["systemctl", "loginctl", "notify-send"].iter().for_each(|name| stand_in(office, name, ""));
    let script: String =
        PAGE.split("```sh\n").skip(1).map(|it| it.split("```").next().unwrap()).collect();
    let run = with_path(office, office.program("bash", &["-euo", "pipefail", "-c", &script])).run();
    (run.text().to_owned(), office.work.with_file_name("user").join(".config/systemd/user"))
}

#[test]
fn the_guide_leads_to_one_digest_however_often_the_timer_tries() {
    let office = Office::new();
    let (printed, units) = follow_the_guide(&office);
    assert!(printed.contains("cap: send=30/day (was send=20/day)"), "{printed}");
    assert!(printed.contains("Nothing needs your attention"), "{printed}");

    let unit = std::fs::read_to_string(units.join("digest.service")).unwrap();
    let setting = |name| unit.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    let command = words(setting("ExecStart="));
    let mut timer = office.program(&command[0], &[]);
    timer.command.args(&command[1..]).current_dir(setting("WorkingDirectory="));
    assert_eq!(timer.run().ok()["replayed"], true);

    let [digest] = &office.gmail.sent()[..] else { panic!("not one digest") };
    let text = String::from_utf8(office.gmail.raw(&digest.id).unwrap()).unwrap();
    assert!(digest.recipients == ["me@example.com"] && text.contains("Broken lamp"), "{text}");
}

#[test]
#[ignore = "needs systemd-analyze"]
fn outside_systemd_accepts_the_units() {
    let office = Office::new();
    let (_, units) = follow_the_guide(&office);
    let mut verify = office.program("systemd-analyze", &["verify", "--man=no"]);
    verify.command.args(
        ["gmail-roles.service", "digest.service", "digest.timer"].map(|name| units.join(name)),
    );
    assert_eq!(verify.run().text(), "");
}
