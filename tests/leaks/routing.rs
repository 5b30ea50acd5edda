//! `--route-label`: a triage agent feeds a support agent.

use crate::office::Office;

const ROUTE: &str = "modify $BILL --add-label Support/Open";

#[test]
fn only_the_named_label_brings_mail_into_another_grants_view() {
    let office = Office::new();
    let support = office.agent("support", "--show-label 'Support/*'");
    office.agent("plain", "").refused(ROUTE, "label");
    let triage = office.agent("triage", "--route-label support/open");
    triage.refused("modify $BILL --add-label Support", "label");
    support.finds_nothing("read $BILL");
    triage.ok(ROUTE);
    support.ok("read $BILL");
    triage.ok("archive $BILL");
    triage.refused("label-rename Support/Open Other", "label");
}

#[test]
fn its_runs_have_it_and_its_children_do_not() {
    let office = Office::new();
    office.agent("support", "--show-label 'Support/*' --show-label Lawsuit");
    let triage = office.standing("route_label = 'Support/*'\ndepth = 1");
    triage.child("child", "--cap modify=5").refused(ROUTE, "label");
    triage.manage("grant --role admin --to other --route-label Support/Open").fails(6, "grant");
    assert_eq!(office.run_as("bot --route-label Lawsuit", "whoami").code, Some(125));
    let narrowed = office.unchanged_by(|| office.run_as("bot --route-label Support", ROUTE));
    assert!(narrowed.stderr.contains("may not add 'Support/Open'"), "{narrowed:?}");
    office.run_as("bot --commands modify", ROUTE).ok();
}

#[test]
fn a_label_that_it_could_not_add_is_an_error() {
    let office = Office::new();
    let grant = |limits: &str| office.manage(&format!("grant --role admin --to triage {limits}"));
    grant("--route-label Suport").fails(5, "not_found");
    grant("--route-label 'Suport/*'").fails(5, "not_found");
    grant("--route-label Support --write-label INBOX").fails(2, "usage");
    let error = office.try_apply("[grants.a]\nrole = 'admin'\nroute_label = 'Suport'", "");
    let error = error.fails(5, "not_found");
    assert!(error["line"] == 4 && error.to_string().contains("'Support'"), "{error}");
    grant("--route-label Support --write-label 'Support/*'").ok();
}
