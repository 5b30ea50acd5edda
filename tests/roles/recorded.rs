//! The real executables on replies that were recorded from Gmail itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::*;

const MESSAGE: &str = "19ca70b1983d03ce";
const DRAFT: &str = "r-1923500557234846504";

/// The start of a request line, with the user's path left out; a part of its query; the recording.
const ROUTES: [(&str, &str, &str); 19] = [
    ("GET profile", "", "profile"),
    ("GET settings/sendAs", "", "settings_sendas_list"),
    ("GET labels/", "", "label_get_inbox"),
    ("GET labels", "", "labels_list"),
    ("GET messages/", "format=full", "message_get_full"),
    ("GET messages/", "format=raw", "message_get_raw"),
    ("GET messages/", "format=minimal", "message_get_minimal"),
    ("GET messages/", "", "message_get_metadata"),
    ("GET messages", "", "messages_list"),
    ("GET threads/", "format=full", "thread_get_full"),
    ("GET threads/", "", "thread_get_metadata"),
    ("GET threads", "", "threads_list"),
    ("GET drafts/", "", "draft_get_response"),
    ("GET drafts", "", "drafts_list"),
    ("GET history", "", "history_list"),
    ("POST /upload/messages/send", "", "message_send_response"),
    ("POST /upload/drafts", "", "draft_create_response"),
    ("POST labels", "", "label_create_response"),
    ("POST messages/", "/modify", "message_modify_response"),
];

fn recording(name: &str) -> Vec<u8> {
    fs::read(outside_data().join(format!("gmail/recorded/{name}.json"))).unwrap()
}

fn answer(stream: &TcpStream) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    reader.read_exact(&mut vec![0; length.unwrap_or(0)])?;
    let line = head.first().cloned().unwrap_or_default();
    let line = line.replace(" /gmail/v1/users/me/", " ").replace("gmail/v1/users/me/", "");
    let route =
        ROUTES.iter().find(|(start, part, _)| line.starts_with(start) && line.contains(part));
    let (status, body) = route.map_or((404, Vec::new()), |(_, _, name)| (200, recording(name)));
    let mut stream = stream;
    write!(
        stream,
        "HTTP/1.1 {status} \r\nContent-Type: application/json\r\nConnection: close\r\n"
    )?;
    write!(stream, "Content-Length: {}\r\n\r\n", body.len())?;
    stream.write_all(&body)
}

/// Tokens still come from the emulator.
fn replaying() -> World {
    let (world, listener) =
        (World::direct(Options::empty()), TcpListener::bind("127.0.0.1:0").unwrap());
    let path = world.credential(MODIFY);
    let mut credential: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    credential["emulator"]["api_root"] =
        json!(format!("http://{}/", listener.local_addr().unwrap()));
    fs::write(path, credential.to_string()).unwrap();
    thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .for_each(|stream| drop(thread::spawn(move || answer(&stream))))
    });
    world
}

#[test]
#[ignore = "needs outside data"]
fn outside_recorded_replies_of_gmail_are_read() {
    let world = replaying();
    let run = |line: &str| world.typed(MODIFY, &format!("{line} --no-cache")).ok();
    let profile: Value = serde_json::from_slice(&recording("profile")).unwrap();
    assert_eq!(run("profile")["send_as"][0]["email"], profile["emailAddress"]);
    assert_eq!(run("count")["count"], 5);
    let row = &run("list --max 5")["messages"][0];
    assert_eq!(
        (&row["subject"], &row["date"]),
        (&json!("Security alert"), &json!("2026-03-01T01:37:27+00:00"))
    );
    assert_eq!(row["from"], json!({"name": "Google", "email": "no-reply@accounts.google.com"}));
    assert!(row["snippet"].as_str().unwrap().contains("you don't need"));
    assert_eq!(run("list --threads")["messages"][0]["message_count"], 3);
    let body = column(&run(&format!("read {MESSAGE}"))["messages"], "body").remove(0);
    assert!(body.contains("We noticed a new sign-in"), "{body}");
    assert_eq!(column(&run(&format!("thread {MESSAGE}"))["messages"], "body").len(), 3);
    let labels = run("labels --counts");
    assert!(
        labels["labels"]
            .as_array()
            .unwrap()
            .contains(&json!({"id": "INBOX", "name": "INBOX", "total": 5, "unread": 4}))
    );
    assert_eq!(run("drafts")["drafts"], json!([]));
    assert_eq!(run(&format!("draft-read {DRAFT}"))["messages"][0]["body"], "Draft fixture test.");
    let changes = run("changes --since 2200");
    assert!(changes["changes"][0]["type"] == "deleted" && changes["cursor"] == "2228", "{changes}");
    run("export --out saved");
    assert!(
        fs::read(world.work.join(format!("saved/{MESSAGE}.eml")))
            .unwrap()
            .starts_with(b"Delivered-To:")
    );

    assert_eq!(run("send --to a@example.org --body Hi")["id"], "19ca70e5306f3f8c");
    assert_eq!(run("draft --to a@example.org --body Hi")["draft_id"], DRAFT);
    assert_eq!(run("label-create MockTestLabel")["id"], "Label_1");
    assert_eq!(run(&format!("mark-unread {MESSAGE}"))["counts"]["done"], 1);
}
