//! A plan whose ground has shifted is not run.

use crate::office::{Office, Party, text};

/// The command can be approved while nothing changes, and is stale after `change`.
#[track_caller]
fn goes_stale(
    command: impl Fn(&Office, &Party<'_>) -> String,
    change: impl Fn(&Office, &Party<'_>),
) {
    for changes in [false, true] {
        let office = Office::new();
        let agent = office
            .hire("agent modify_no_delete --commands draft,draft-update --hide-label Private");
        let id = agent.ask(&command(&office, &agent));
        if !changes {
            office.owner().approve(&id).ok();
            continue;
        }
        change(&office, &agent);
        office.unchanged(|| {
            office.owner().approve(&id).fails(2, "stale");
            office.owner().approve(&id).fails(2, "usage");
        });
        assert_eq!(agent.status(&id)["state"], "stale");
    }
}

fn send_a_draft(_: &Office, agent: &Party<'_>) -> String {
    let draft = agent.run("draft --to a@example.org --body Harmless").ok();
    format!("draft-send {}", text(&draft["draft_id"]))
}

fn the_draft(office: &Office) -> String {
    office.gmail().snapshot().drafts.into_keys().next().unwrap()
}

fn on_invoice(command: &str) -> impl Fn(&Office, &Party<'_>) -> String {
    move |office, _| format!("{command} {}", office.invoice)
}

fn label_invoice(label: &str) -> impl Fn(&Office, &Party<'_>) {
    move |office, _| office.gmail().relabel(&office.invoice, &[label], &[]).unwrap()
}

#[test]
fn a_draft_that_the_asker_edits_is_stale() {
    goes_stale(send_a_draft, |office, agent| {
        agent.run(&format!("draft-update {} --bcc b@example.net", the_draft(office))).ok();
    });
}

#[test]
fn a_draft_that_is_edited_in_gmail_is_stale() {
    goes_stale(send_a_draft, |office, _| {
        office.gmail().edit_draft(&the_draft(office), "To: a@example.org\r\n\r\nOther").unwrap();
    });
}

#[test]
fn a_target_that_is_gone_is_stale() {
    goes_stale(on_invoice("archive"), |office, _| office.gmail().delete(&office.invoice).unwrap());
}

#[test]
fn a_target_with_other_labels_is_stale() {
    goes_stale(on_invoice("delete"), label_invoice("STARRED"));
}

#[test]
fn a_renamed_label_is_stale() {
    goes_stale(on_invoice("modify --add-label Bills"), |office, _| {
        office.gmail().rename_label("Bills", "Paid").unwrap();
    });
}

#[test]
fn mail_that_has_since_been_hidden_is_neither_forwarded_nor_read() {
    goes_stale(on_invoice("forward --to a@example.org"), label_invoice("Private"));
    goes_stale(on_invoice("read"), label_invoice("Private"));
}
