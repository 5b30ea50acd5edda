//! Reads under faults: retried, sorted by reason, and never short of a row in silence.

use std::net::TcpListener;

use serde_json::json;

use crate::common::*;
use crate::support::{MODIFY, Options, READONLY, World};

#[test]
fn a_passing_fault_costs_no_row() {
    each(passing_faults(), |fault| {
        let (world, ids) = inbox(6);
        world.fault(&format!("{fault},method=messages.list"));
        world.fault(&format!("{fault},method=messages.get,message={}", ids[3]));
        let listed = world.exec(READONLY, &format!("list {}", timeout_for(fault))).ok();
        assert_eq!(column(&listed["messages"], "id"), ids);
        assert!(world.calls("messages.list") >= 2 && world.calls("messages.get") >= 7);
    });
}

#[test]
fn a_lasting_refusal_has_the_exit_code_of_its_reason() {
    each(LASTING_REFUSALS, |(fault, exit, reason)| {
        let (world, _) = inbox(3);
        world.fault(&format!("{fault},always"));
        let error = world.exec(READONLY, "list").fails(exit, reason);
        assert_eq!(error["retry_after"].as_u64().is_some_and(|seconds| seconds > 60), exit == 7);
        world.gmail.clear_faults();
        world.exec(READONLY, "list").ok();
    });
}

#[test]
fn an_outage_is_exit_8_after_three_tries() {
    each(LOST_BEFORE.into_iter().chain(["cut-off"]), |fault| {
        let (world, _) = inbox(3);
        world.fault(&format!("{fault},always"));
        let error =
            world.exec(READONLY, &format!("count {}", timeout_for(fault))).fails(8, "unavailable");
        assert_eq!((&error["code"], world.calls("messages.list")), (&json!(503), 3));
    });
}

#[test]
fn a_token_endpoint_that_fails_is_an_outage_and_a_dead_token_is_not() {
    let cases = [
        ("silence-before", 8, "unavailable"),
        ("server-error-before=503", 8, "unavailable"),
        ("dead-refresh-token", 4, "credential"),
    ];
    each(cases, |(fault, exit, reason)| {
        let (world, _) = inbox(1);
        world.fault(&format!("{fault},method=token,always"));
        world.exec(MODIFY, &format!("{SEND} {}", timeout_for(fault))).fails(exit, reason);
        assert!(world.gmail.requests().iter().all(|request| request.method == "token"));
    });
}

#[test]
fn a_server_that_is_not_there_is_exit_8() {
    let world = World::direct(Options::empty());
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut credential = world.gmail.credential(&[gmail_roles_emulator::SCOPE_MODIFY]);
    credential["emulator"]["api_root"] = format!("http://{closed}/").into();
    std::fs::write(world.credential(MODIFY), credential.to_string()).unwrap();
    each(["list", SEND, "label-create New"], |line| {
        drop(world.exec(MODIFY, line).fails(8, "unavailable"))
    });
}

#[test]
fn rows_refused_for_concurrency_are_fetched_again_and_stay_in_order() {
    let (world, ids) = inbox(50);
    world.fault("too-many-concurrent,method=messages.get,skip=10,times=3");
    assert_eq!(column(&world.exec(READONLY, "list --max 50").ok()["messages"], "id"), ids);
    assert_eq!(world.calls("messages.get"), 53);
}

#[test]
fn rows_that_keep_failing_are_named_and_take_no_others_with_them() {
    let (world, ids) = inbox(120);
    world.gmail.set_latency(std::time::Duration::from_millis(20));
    let (lost, kept) = ids.split_at(5);
    lost.iter().for_each(|id| world.fault(&format!("server-error-before,message={id},always")));
    let (result, error) = world.exec(READONLY, "list --max 120").partial();
    assert_eq!(column(&result["exceptions"], "id"), lost);
    assert_eq!(column(&result["messages"], "id"), kept);
    assert_eq!((&error["code"], &error["cause"]), (&json!(207), &json!("unavailable")));
}

#[test]
fn a_long_list_stops_asking_in_an_outage_and_keeps_its_cause() {
    each(
        [("server-error-before", 8, "unavailable"), ("retry-after", 7, "rate_limited")],
        |(fault, exit, reason)| {
            let (world, ids) = inbox(400);
            world.fault(&format!("{fault},method=messages.get,always"));
            let error = world.exec(READONLY, "list --max 400").fails(exit, reason);
            assert_eq!(column(&error["exceptions"], "id"), ids);
            assert!(world.calls("messages.get") < 200);
        },
    );
}

#[test]
fn a_list_completes_under_a_low_cap_on_concurrency() {
    let (world, ids) = inbox(100);
    world.gmail.set_latency(std::time::Duration::from_millis(20));
    world.gmail.set_concurrency(Some(4));
    assert_eq!(column(&world.exec(READONLY, "list --max 100").ok()["messages"], "id"), ids);
    assert!(world.calls("messages.get") < 200);
}

#[test]
fn short_and_empty_pages_are_followed() {
    let (world, ids) = inbox(75);
    world.fault("page-size=30");
    world.fault("empty-page,method=messages.list,skip=1");
    assert_eq!(column(&world.exec(READONLY, "list --max 100").ok()["messages"], "id"), ids);
}

#[test]
fn many_processes_renew_one_expired_token_once() {
    let (world, _) = inbox(3);
    world.exec(READONLY, "count").ok();
    world.gmail.expire_access_tokens();
    world.gmail.clear_requests();
    each(0..12, |_| assert_eq!(world.exec(READONLY, "count").ok()["count"], 3));
    assert_eq!(world.calls("token"), 1);
}
