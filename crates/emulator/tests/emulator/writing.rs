//! Sending, drafts, labels and their changes.

use serde_json::{Value, json};

use crate::client::{Gmail, LETTER, encode, text};

#[test]
fn sending_replaces_message_id_and_a_foreign_from_and_hides_bcc() {
    let gmail = Gmail::empty();
    let raw = "From: old@example.org\r\nTo: a@example.org\r\nBcc: b@example.org\r\nMessage-ID: <own@x>\r\nSubject: é\r\n\r\nHi";
    let id = gmail.send(raw).ok()["id"].clone();
    gmail.send(&format!("From: Help <support@example.com>\r\n{LETTER}")).ok();
    let sent = gmail.emulator.sent();
    let [first, second] = [0, 1].map(|at| String::from_utf8(sent[at].raw.clone()).unwrap());
    assert_eq!(sent[0].recipients, ["a@example.org", "b@example.org"]);
    assert!(
        first.contains("From: me@example.com\r\n")
            && first.contains("@mail.gmail.com>")
            && first.contains("Ã©")
    );
    assert!(!first.contains("own@x") && !first.contains("old@") && !first.contains("Bcc"));
    assert!(second.contains("From: Help <support@example.com>\r\n"));
    assert!(
        String::from_utf8(gmail.emulator.raw(text(&id)).unwrap())
            .unwrap()
            .contains("Bcc: b@example.org")
    );
}

#[test]
fn mail_without_a_valid_recipient_is_not_sent() {
    let gmail = Gmail::empty();
    assert_eq!(gmail.send("Subject: x\r\n\r\n").error(), "400 Recipient address required");
    assert_eq!(gmail.send("To: lena\r\n\r\n").error(), "400 Invalid To header");
    assert_eq!(
        gmail.post("drafts", json!({"message": {"raw": encode("Cc: a@\r\n\r\n")}})).error(),
        "400 Invalid Cc header"
    );
    assert_eq!(gmail.post("messages/send", json!({})).status, 400);
    assert!(gmail.emulator.snapshot().messages.is_empty());
    assert_eq!(
        gmail.send("To: me@example.com\r\n\r\n").ok()["labelIds"],
        json!(["UNREAD", "SENT", "INBOX"])
    );
}

#[test]
fn joining_a_thread_takes_its_id_the_references_and_the_subject() {
    let gmail = Gmail::empty();
    let thread = gmail.receive("one");
    let joins = |headers: &str, asked: Option<&str>| {
        let raw = encode(format!("To: lena@example.org\r\n{headers}\r\n\r\nYes"));
        gmail.post("messages/send", json!({"raw": raw, "threadId": asked})).ok()["threadId"]
            == thread
    };
    let references = "In-Reply-To: <one@x>\r\nReferences: <one@x>";
    assert!(joins(&format!("{references}\r\nSubject: Re: one"), Some(&thread)));
    assert!(!joins(&format!("{references}\r\nSubject: Re: one"), None));
    assert!(!joins(&format!("{references}\r\nSubject: two"), Some(&thread)));
    assert!(!joins("Subject: Re: one", Some(&thread)));
    assert_eq!(
        gmail.post("messages/send", json!({"raw": encode(LETTER), "threadId": "abc"})).status,
        404
    );
}

#[test]
fn a_draft_keeps_its_id_while_its_message_changes_and_goes_when_sent() {
    let gmail = Gmail::empty();
    let created =
        gmail.post("drafts", json!({"message": {"raw": encode("Subject: Empty\r\n\r\n")}})).ok();
    let (id, path) = (&created["id"], format!("drafts/{}", text(&created["id"])));
    assert_eq!(
        gmail.post("drafts/send", json!({"id": id})).error(),
        "400 Recipient address required"
    );
    let updated = gmail.call("PUT", &path, &json!({"message": {"raw": encode(LETTER)}})).ok();
    assert_eq!(updated["id"], *id);
    assert_eq!(gmail.get(&format!("messages/{}", text(&created["message"]["id"]))).status, 404);
    assert_eq!(gmail.get("drafts").ok()["drafts"][0]["message"]["id"], updated["message"]["id"]);
    assert_eq!(gmail.post("drafts/send", json!({"id": id})).ok()["labelIds"], json!(["SENT"]));
    assert_eq!(gmail.post("drafts/send", json!({"id": id})).status, 404);
    assert_eq!((gmail.emulator.sent().len(), gmail.emulator.snapshot().messages.len()), (1, 1));
}

#[test]
fn sending_a_draft_with_content_replaces_what_was_saved() {
    let gmail = Gmail::empty();
    let id = gmail.emulator.create_draft(LETTER).unwrap();
    gmail.emulator.edit_draft(&id, "To: edited@example.org\r\n\r\n").unwrap();
    gmail
        .post(
            "drafts/send",
            json!({"id": id, "message": {"raw": encode("To: checked@example.org\r\n\r\n")}}),
        )
        .ok();
    assert_eq!(gmail.emulator.sent()[0].recipients, ["checked@example.org"]);
    assert!(gmail.emulator.snapshot().drafts.is_empty());
}

#[test]
fn trash_and_spam_drop_the_inbox_and_nothing_brings_it_back() {
    let gmail = Gmail::empty();
    let id = gmail.emulator.deliver(LETTER, &["INBOX", "Bills"]);
    gmail.post(&format!("messages/{id}/trash"), Value::Null).ok();
    assert_eq!(gmail.labels(&id), "Bills TRASH");
    gmail.post(&format!("threads/{id}/untrash"), Value::Null).ok();
    assert_eq!(gmail.labels(&id), "Bills");
    for place in ["INBOX", "SPAM"] {
        gmail.post(&format!("messages/{id}/modify"), json!({"addLabelIds": [place]})).ok();
        assert_eq!(gmail.labels(&id), format!("Bills {place}"));
    }
}

#[test]
fn a_bad_label_change_is_refused_whole() {
    let gmail = Gmail::empty();
    let id = gmail.emulator.deliver(LETTER, &["INBOX", "Bills"]);
    let before = gmail.emulator.snapshot();
    let cases = [
        (json!({}), "No label add or removes specified"),
        (json!({"addLabelIds": ["STARRED", "Bills"]}), "Invalid label: Bills"),
        (json!({"addLabelIds": ["SENT"]}), "Invalid label: SENT"),
        (json!({"removeLabelIds": ["Label_9"]}), "labelId not found"),
        (json!({"addLabelIds": ["SPAM", "TRASH"]}), "Invalid label: TRASH"),
        (
            json!({"addLabelIds": ["UNREAD"], "removeLabelIds": ["UNREAD"]}),
            "Cannot both add and remove the same label",
        ),
    ];
    for (body, message) in cases {
        assert_eq!(
            gmail.post(&format!("messages/{id}/modify"), body).error(),
            format!("400 {message}")
        );
    }
    assert_eq!(gmail.emulator.snapshot(), before);
}

#[test]
fn batch_methods_skip_unknown_ids_in_silence() {
    let gmail = Gmail::empty();
    let id = gmail.receive("one");
    let archive = |ids: Vec<&str>| {
        gmail.post("messages/batchModify", json!({"ids": ids, "removeLabelIds": ["INBOX"]}))
    };
    assert_eq!(archive(vec![&id, "nope"]).error(), "400 Invalid ids value");
    assert_eq!(archive(vec![&id; 1001]).error(), "400 Number of ids cannot exceed 1000");
    assert_eq!(gmail.labels(&id), "INBOX");
    assert_eq!((archive(vec!["abc", &id]).status, gmail.labels(&id)), (204, String::new()));
    assert_eq!(gmail.post("messages/batchDelete", json!({"ids": ["abc", id]})).status, 204);
    assert_eq!(gmail.emulator.labels_of(&id), None);
}

#[test]
fn label_names_collide_loosely_and_a_deleted_label_leaves_its_mail() {
    let gmail = Gmail::empty();
    let create = |name| gmail.post("labels", json!({"name": name}));
    let label = create("Work/Open").ok()["id"].clone();
    assert_eq!(create("work / open").error(), "409 Label name exists or conflicts");
    assert_eq!(create("inbox").error(), "400 Invalid label name");
    assert_eq!(gmail.emulator.label_id("Work"), None);
    let id = gmail.emulator.deliver(LETTER, &[text(&label), "UNREAD"]);
    let path = format!("labels/{}", text(&label));
    assert_eq!(gmail.call("PATCH", &path, &json!({"color": {"textColor": "#123456"}})).status, 400);
    let color = json!({"textColor": "#000000", "backgroundColor": "#083018"});
    assert_eq!(
        gmail.call("PATCH", &path, &json!({"name": "Done", "color": color})).ok()["messagesUnread"],
        1
    );
    assert_eq!(gmail.labels(&id), "Done UNREAD");
    assert_eq!(gmail.call("DELETE", "labels/UNREAD", &Value::Null).status, 400);
    gmail.call("DELETE", &path, &Value::Null).ok();
    assert_eq!(gmail.labels(&id), "UNREAD");
}

#[test]
fn import_takes_the_date_header_and_insert_the_present() {
    let gmail = Gmail::empty();
    let body = json!({"raw": encode("Date: Thu, 2 Jan 2020 07:00:00 +0000\r\n\r\n"), "labelIds": ["INBOX"]});
    let imported = gmail.post("messages/import", body.clone()).ok();
    let inserted = gmail.post("messages", body).ok();
    assert_eq!(gmail.emulator.search("older_than:1d in:inbox").unwrap(), [text(&imported["id"])]);
    assert_eq!(gmail.emulator.search("newer_than:1d in:inbox").unwrap(), [text(&inserted["id"])]);
    assert!(gmail.emulator.sent().is_empty());
}
