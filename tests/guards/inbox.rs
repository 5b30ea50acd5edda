//! What is listed once is erased only when a client has it.

use rustix::io::ioctl_fionread;
use serde_json::json;

use crate::office::{Agent, Office, column};
use crate::support::eventually;

fn assert_survives_a_client_that_does_not_read(agent: &Agent<'_>, text: &str) {
    let line = agent.dial("agent-inbox");
    eventually("the broker has answered", || {
        let log = agent.office.manage("log").ok()["entries"].take();
        column(&log, "command").last().unwrap() == "agent-inbox"
            && ioctl_fionread(&line.0).unwrap() > 0
    });
    drop(line);
    assert_eq!(column(&agent.ok("agent-inbox --wait 60")["items"], "text"), [text]);
    assert_eq!(agent.ok("agent-inbox")["items"], json!([]));
}

#[test]
fn a_notice_waits_for_a_client_that_reads_it() {
    let office = Office::generated(0);
    let receiver = office.agent("receiver", "");
    office.agent("sender", "--may-notify receiver").ok("agent-notify receiver Finished");
    assert_survives_a_client_that_does_not_read(&receiver, "Finished");
}

#[test]
fn an_answer_waits_for_a_client_that_reads_it() {
    let office = Office::generated(0);
    let (expert, asker) =
        (office.agent("expert", ""), office.agent("asker", "--may-consult expert"));
    let question = asker.ok("agent-consult expert Why")["id"].take();
    expert.ok(&format!("agent-answer {question} Because"));
    assert_survives_a_client_that_does_not_read(&asker, "Because");
}
