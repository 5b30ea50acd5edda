//! Lists, formats, parts and history.

use gmail_roles_emulator::Options;
use serde_json::json;

use crate::client::{Gmail, decode, ids, text};

const NESTED: &str = "From: =?ISO-8859-1?Q?Ren=E9e?= <renee@example.org>\r\nSubject: =?UTF-8?B?R3LDvMOfZQ==?=\r\n again\r\n\
    Content-Type: multipart/mixed; boundary=b\r\n\r\n\
    --b\r\nContent-Type: text/plain; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
    It's <K=F6=\r\nln>\r\n\
    --b\r\nContent-Type: text/plain; charset=iso-8859-1; name=a.txt\r\nContent-Transfer-Encoding: base64\r\n\r\n9g==\r\n\
    --b\r\nContent-Type: message/rfc822\r\n\r\nSubject: Inner\r\n\r\nInside\r\n--b--\r\n";

#[test]
fn text_is_transcoded_while_its_size_and_an_attachment_are_not() {
    let gmail = Gmail::empty();
    let id = gmail.emulator.deliver(NESTED, &[]);
    let message = gmail.get(&format!("messages/{id}")).ok();
    assert_eq!(message["snippet"], "It&#39;s &lt;Köln&gt;");
    assert_eq!(message.get("labelIds"), None);
    let (headers, parts) = (&message["payload"]["headers"], &message["payload"]["parts"]);
    assert_eq!(headers[0]["value"], "\"Renée\" <renee@example.org>");
    assert_eq!(headers[1]["value"], "Grüße again");
    assert_eq!(
        (decode(&parts[0]["body"]["data"]), &parts[0]["body"]["size"]),
        ("It's <Köln>".into(), &json!(11))
    );
    assert_eq!(parts[2]["parts"][0]["partId"], "2.0");
    assert_eq!(decode(&parts[2]["parts"][0]["body"]["data"]), b"Inside");
    let attachment = gmail
        .get(&format!("messages/0/attachments/{}", text(&parts[1]["body"]["attachmentId"])))
        .ok();
    assert_eq!(attachment, json!({"size": 1, "data": "9g=="}));
    assert_eq!(
        decode(&gmail.get(&format!("messages/{id}?format=raw")).ok()["raw"]),
        NESTED.as_bytes()
    );
}

#[test]
fn headers_unfold_after_a_padding_line_and_the_snippet_comes_from_the_html() {
    let gmail = Gmail::empty();
    let raw = "   \nSubject: a\r\n\tb\r\nContent-Type: multipart/alternative; boundary=b\r\n\r\n\
        --b\r\n\r\nPlain\r\n--b\r\nContent-Type: text/html\r\n\r\n<p>Rich</p>\r\n--b--";
    let message = gmail.get(&format!("messages/{}", gmail.emulator.deliver(raw, &[]))).ok();
    assert_eq!([&message["payload"]["headers"][0]["value"], &message["snippet"]], ["a b", "Rich"]);
}

#[test]
fn attachment_ids_change_and_an_altered_one_is_refused() {
    let gmail = Gmail::empty();
    let id = gmail.emulator.deliver(NESTED, &[]);
    let read = || {
        text(&gmail.get(&format!("messages/{id}")).ok()["payload"]["parts"][1]["body"]["attachmentId"]).to_owned()
    };
    let (first, second) = (read(), read());
    assert_ne!(first, second);
    let spliced = format!("{}{}", &first[..200], &second[200..]);
    assert_eq!(
        gmail.get(&format!("messages/{id}/attachments/{spliced}")).error(),
        "400 Invalid attachment token"
    );
    gmail.get(&format!("messages/{id}/attachments/{first}")).ok();
}

#[test]
fn each_metadata_header_names_one_header() {
    let gmail = Gmail::empty();
    let path = format!("messages/{}?format=metadata&metadataHeaders=", gmail.receive("one"));
    assert_eq!(
        gmail.get(&format!("{path}SUBJECT")).ok()["payload"]["headers"],
        json!([{"name": "Subject", "value": "one"}])
    );
    assert_eq!(
        gmail.get(&format!("{path}From,Subject")).ok()["payload"],
        json!({"mimeType": "text/plain"})
    );
}

#[test]
fn a_malformed_id_is_400_and_an_unknown_one_404() {
    let gmail = Gmail::empty();
    let id = gmail.receive("one");
    assert_eq!(gmail.get(&format!("messages/00{}", id.to_uppercase())).ok()["id"], id);
    for malformed in ["nope", "8000000000000000", "-1"] {
        assert_eq!(gmail.get(&format!("messages/{malformed}")).error(), "400 Invalid id value");
    }
    assert_eq!(gmail.get("messages/abc").error(), "404 Requested entity was not found.");
}

#[test]
fn pages_cover_a_generated_mailbox_once_and_the_estimate_is_no_count() {
    let gmail = Gmail::start(Options::generated(1200));
    for (kind, total) in [("messages", 1200), ("threads", 960)] {
        let (mut seen, mut token) = (Vec::new(), String::new());
        loop {
            let page = gmail.get(&format!("{kind}?maxResults=9999&pageToken={token}")).ok();
            seen.extend(ids(&page[kind]));
            let Some(next) = page["nextPageToken"].as_str() else { break };
            assert_eq!(
                (next.len(), seen.len() % 500, &page["resultSizeEstimate"]),
                (20, 0, &json!(201))
            );
            token = next.into();
        }
        assert_eq!(seen.len(), total);
        assert!(seen.is_sorted_by(|newer, older| newer > older));
    }
    assert_eq!(gmail.get("messages?maxResults=0").error(), "400 Invalid maxResults");
    assert_eq!(gmail.get("messages?pageToken=x").error(), "400 Invalid pageToken");
    assert_eq!(gmail.get("messages?q=in:spam").ok(), json!({"resultSizeEstimate": 0}));
}

#[test]
fn a_thread_goes_by_its_first_id_and_holds_trashed_mail() {
    let gmail = Gmail::empty();
    let first = gmail.receive("one");
    let reply = gmail.emulator.deliver("References: <one@x>\r\n\r\nYes", &["TRASH"]);
    assert_eq!(
        ids(&gmail.get(&format!("threads/{first}")).ok()["messages"]),
        [first.as_str(), &reply]
    );
    assert_eq!(gmail.get(&format!("threads/{reply}")).status, 404);
    assert_eq!(ids(&gmail.get("messages").ok()["messages"]), [first]);
    assert_eq!(ids(&gmail.get("messages?labelIds=TRASH").ok()["messages"]), [reply]);
}

#[test]
fn fields_select_and_an_unknown_one_is_refused_before_the_work() {
    let gmail = Gmail::empty();
    let id = gmail.receive("one");
    let selected =
        gmail.get(&format!("messages/{id}?fields=id,payload(body/size),payload/mimeType,raw")).ok();
    assert_eq!(
        selected,
        json!({"id": id, "payload": {"mimeType": "text/plain", "body": {"size": 5}}})
    );
    assert_eq!(
        gmail.get("messages?fields=messages/id&prettyPrint=false").body,
        format!(r#"{{"messages":[{{"id":"{id}"}}]}}"#).as_bytes()
    );
    let refused = gmail.post(&format!("messages/{id}/trash?fields=subject"), json!({}));
    assert_eq!(
        (refused.error(), gmail.labels(&id)),
        ("400 Invalid field selection subject".into(), "INBOX".into())
    );
}

#[test]
fn history_tells_each_real_change_until_it_expires() {
    let gmail = Gmail::empty();
    let path = format!("history?startHistoryId={}", text(&gmail.get("profile").ok()["historyId"]));
    assert_eq!(gmail.get(&path).ok().get("history"), None);
    let id = gmail.receive("one");
    gmail.emulator.relabel(&id, &["INBOX"], &["UNREAD"]).unwrap();
    gmail.emulator.relabel(&id, &["Bills"], &["INBOX"]).unwrap();
    gmail.emulator.delete(&id).unwrap();
    let all = gmail.get(&path).ok()["history"].clone();
    let kinds: Vec<_> = all
        .as_array()
        .unwrap()
        .iter()
        .map(|record| record.as_object().unwrap().keys().nth(2).unwrap())
        .collect();
    assert_eq!(kinds, ["messagesAdded", "labelsAdded", "labelsRemoved", "messagesDeleted"]);
    let message = json!({"id": id, "threadId": id, "labelIds": ["Label_1"]});
    assert_eq!(all[2]["labelsRemoved"], json!([{"message": message, "labelIds": ["INBOX"]}]));
    assert_eq!(
        gmail.get(&format!("{path}&historyTypes=labelAdded")).ok()["history"],
        json!([all[1]])
    );
    assert_eq!(ids(&gmail.get(&format!("{path}&labelId=INBOX")).ok()["history"]), ids(&all)[..3]);
    let token = gmail.get(&format!("{path}&maxResults=3")).ok()["nextPageToken"].clone();
    assert_eq!(
        gmail.get(&format!("{path}&pageToken={}", text(&token))).ok()["history"],
        json!([all[3]])
    );
    assert_eq!(gmail.get("history?startHistoryId=99999999").status, 404);
    gmail.emulator.expire_history();
    assert_eq!(gmail.get(&path).status, 404);
}

#[test]
fn hostile_mail_is_served() {
    let gmail = Gmail::empty();
    let multiparts: String = (0..3000)
        .map(|n| format!("Content-Type: multipart/mixed; boundary=b{n}x\r\n\r\n--b{n}x\r\n"))
        .collect();
    let hostile = [
        multiparts,
        "Content-Type: message/rfc822\r\n\r\n".repeat(5000),
        format!(
            "Content-Type: multipart/mixed; boundary=b\r\n\r\n{}",
            "--b\r\n\r\n".repeat(20_000)
        ),
        format!("Content-Type: text/html\r\n\r\n{}", "<div>".repeat(500_000)),
        format!(
            "Subject: {}\r\nTo: {}\r\nDate: 99 Foo 99999",
            "=?".repeat(5000),
            "(<\"".repeat(5000)
        ),
        String::new(),
    ];
    for raw in hostile {
        let id = gmail.emulator.deliver(&raw, &["INBOX"]);
        assert_eq!(gmail.get(&format!("messages/{id}?prettyPrint=false")).status, 200);
        assert_eq!(gmail.emulator.raw(&id).unwrap(), raw.as_bytes());
    }
}

#[test]
fn mangled_mail_is_served() {
    let gmail = Gmail::empty();
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut raw = NESTED.as_bytes().to_vec();
        for _ in 0..8 {
            let at = dice.usize(..raw.len());
            raw[at] = *dice.choice(b"\r\n=-:;\"?<\xff\0 ").unwrap();
        }
        raw.truncate(dice.usize(100..));
        let id = gmail.emulator.deliver(&raw, &[]);
        assert_eq!(gmail.get(&format!("messages/{id}")).ok()["sizeEstimate"], raw.len());
    }
}
