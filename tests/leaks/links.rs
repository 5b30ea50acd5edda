//! `--link-host`. The ways to spell a link are tested with the crate `mime`.

use crate::office::{Office, SEND};
use crate::support::letter;

const LIMIT: &str = "--link-host docs.example.org --cap send=unlimited";

#[test]
fn every_part_of_every_command_is_judged() {
    let office = Office::new();
    let agent = office.agent("agent", LIMIT);
    for host in ["evil.test", "docs.example.org"] {
        office.file(&format!("{host}.csv"), format!("id,https://{host}/x"));
        office.file(&format!("{host}.html"), format!("<img src=//{host}/x>"));
    }
    let update = format!("draft-update {}", agent.draft("--subject Hi"));
    for part in [
        "--body 'See https://HOST/x'",
        "--body '![x](//HOST/x)' --markdown",
        "--html '<a href=\"https://HOST/x\">here</a>'",
        "--cc '\"HOST/x\" <a@example.org>'",
        "--attach HOST.csv",
        "--attach HOST.html",
    ] {
        for start in [SEND, "reply $BILL", "forward $BILL --to a@example.org", "draft"] {
            let body = if part.starts_with("--body") || part.starts_with("--html") {
                ""
            } else {
                "--body x"
            };
            let line = format!("{start} {body} {part}");
            agent.refused(&line.replace("HOST", "evil.test"), "link");
            agent.ok(&line.replace("HOST", "docs.example.org"));
        }
    }
    agent.refused(&format!("{update} --subject www.evil.test"), "link");
    agent.refused(&format!("{update} --body evil.test/x --dry-run"), "link");
    agent.ok(&format!("{update} --subject docs.example.org/x"));
}

#[test]
fn the_original_and_the_signature_are_not_the_agents_words() {
    let office = Office::new();
    let id = office
        .gmail
        .deliver(letter("a@example.org", "www.shop.test", "https://shop.test/x"), &["INBOX"]);
    let agent = office.agent("agent", "--link-host none");
    agent.ok(&format!("reply {id} --body Thanks --signature"));
    agent.ok(&format!("forward {id} --to b@example.org"));
    let draft = agent.draft(&format!("--reply {id} --body First"));
    agent.ok(&format!("draft-update {draft} --body Second"));
    agent.ok(&format!("draft-send {draft}"));
    agent.refused(&format!("reply {id} --body '> https://shop.test/x'"), "link");
    agent.refused(&format!("reply {id} --html '<img src=\"//secret'"), "link");
}

#[test]
fn a_digest_can_link_to_the_mail_that_it_lists() {
    let office = Office::new();
    let agent = office.agent("agent", "--link-host mail.google.com");
    let url = agent.ok("draft --subject Later")["url"].take();
    agent.ok(&format!("{SEND} --markdown --body '- [Later]({})'", url.as_str().unwrap()));
}

#[test]
fn a_child_only_narrows_and_an_approver_is_bound_too() {
    let office = Office::new();
    let manager = office.agent("manager", "--link-host '*.example.org' --depth 1");
    for wider in ["any", "example.org", "'*.example.net'"] {
        manager
            .manage(&format!("grant --role admin --to wide --link-host {wider}"))
            .fails(6, "grant");
    }
    let line = |host: &str| format!("{SEND} --body https://{host}/");
    manager.child("heir", "--cap send=1").refused(&line("evil.test"), "link");
    let child = manager.child("child", "--link-host none --cap send=1");
    child.refused(&line("a.example.org"), "link");
    manager.manage(&format!("approve {}", child.request(&line("a.example.org")))).ok();
    let request = child.request(&line("evil.test"));
    office.unchanged_by(|| manager.manage(&format!("approve {request}"))).fails(6, "grant");
    office.manage(&format!("approve {request}")).ok();
}

#[test]
fn a_mistyped_host_is_an_error_and_an_update_holds_at_once() {
    let office = Office::new();
    for hosts in ["non", "https://example.org", "'*'", "''", "any --link-host example.org"] {
        office
            .manage(&format!("grant --role admin --to agent --link-host {hosts}"))
            .fails(2, "usage");
    }
    office.try_apply(&crate::setting::bot("link_host = []"), "").fails(2, "usage");
    let (agent, line) = (office.standing(""), format!("{SEND} --body www.example.org"));
    agent.ok(&line);
    assert_eq!(
        office.apply_bot("link_host = 'None'")["changes"][0],
        "link_host: none (was not set)"
    );
    agent.refused(&line, "link");
}
