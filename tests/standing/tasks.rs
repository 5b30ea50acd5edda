//! A task is no way round its worker's pause, rotation, update or run.

use crate::office::{Agent, Office, SEND};

const CONSENT: &str = "accept_tasks_from = 'boss'";

/// Gives the boss, the worker and the option that works on an accepted task.
pub(crate) fn at_work(office: &Office) -> (Agent<'_>, Agent<'_>, String) {
    let (boss, worker) =
        (office.agent("boss", "--depth 1 --may-delegate bot"), office.standing(CONSENT));
    let task = boss.ok("agent-delegate bot Work --role admin --commands archive,send")["id"].take();
    worker.ok(&format!("agent-accept {task}"));
    (boss, worker, format!("--task {task}"))
}

#[test]
fn a_pause_or_rotation_of_the_worker_stops_its_call_under_a_task() {
    let office = Office::new();
    let (boss, worker, task) = at_work(&office);
    let archive = format!("archive --query from:shop@example.org --max 5 {task}");
    let request =
        worker.ok(&format!("request {task} --reason Why -- draft --subject Later"))["request"]
            .take();
    let stopped_by = |command: &str| {
        let running = office.held_at("messages.list", &worker, &archive);
        let reply = office.manage(command).ok();
        office.gmail.release();
        assert_eq!(running.wait().code, Some(6));
        reply
    };
    office.unchanged_by(|| {
        stopped_by("pause bot");
        boss.manage(&format!("approve {request}")).fails(6, "paused");
    });
    office.manage("resume bot").ok();
    office.holder_of(&office.unchanged_by(|| stopped_by("rotate bot"))).ok(&archive);
}

#[test]
fn a_run_with_limits_works_on_a_task_only_if_it_names_the_giver() {
    let office = Office::new();
    let (_, worker, task) = at_work(&office);
    let send = format!("{SEND} {task}");
    office.unchanged_by(|| office.run_as("bot --commands list", &send)).fails(6, "grant");
    office.run_as("bot --commands list --accept-tasks-from boss", &send).ok();
    office.run_as("bot", &send).ok();
    office.apply_bot("");
    worker.refused(&send, "right");
    let id = task.trim_start_matches("--task ");
    worker.refused(&format!("agent-answer {id} Done"), "right");
    worker.ok(&format!("agent-decline {id}"));
}
