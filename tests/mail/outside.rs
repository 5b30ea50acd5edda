//! Ninety real messages through the emulator, against what two other parsers agree on.

use std::fs;

use ring::digest::{SHA256, digest};
use serde_json::{Map, Value, json};

use crate::messages::read;
use crate::support::*;

/// The content of each attachment, in the order that `read` lists them.
fn contents(world: &World, id: &str) -> Vec<Vec<u8>> {
    let saved = world.typed(READONLY, &format!("attachment {id} --out saved")).ok();
    column(&saved["files"], "path")
        .iter()
        .map(|path| fs::read(world.work.join(path)).unwrap())
        .collect()
}

fn sha256(content: &[u8]) -> String {
    digest(&SHA256, content).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
#[ignore = "needs outside data"]
fn outside_mail_reads_saves_and_forwards_as_expected() {
    let (world, folder) = (World::empty(), outside_data().join("mail"));
    let samples: Map<String, Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert_eq!(samples.len(), 90);
    let mut differences = Vec::new();
    for (name, expected) in samples {
        let mut compare = |what: &str, found: &Value, expected: &Value| {
            if !expected.is_null() && found != expected {
                differences.push(format!("{name} {what}:\n  found {found}\n  not   {expected}"));
            }
        };
        let id = world.gmail.deliver(fs::read(folder.join(&name)).unwrap(), &["INBOX"]);
        let message = read(&world, &id);
        compare("subject", &message["subject"], &expected["subject"]);
        compare("from", &message["from"]["email"], &expected["from"]);
        // One expected text ends in a control character, which no body of ours holds.
        let text =
            expected["text_starts"].as_str().map(|text| text.trim_end_matches(char::is_control));
        let body =
            message["body"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        let start: String = body.chars().take(text.unwrap_or_default().chars().count()).collect();
        compare("text", &json!(start), &json!(text));

        let files = contents(&world, &id);
        let listed = message["attachments"].as_array().unwrap().iter().zip(&files);
        let named: Vec<_> = listed.filter(|(file, _)| file["filename"] != "").collect();
        compare(
            "attachments",
            &json!(named.len()),
            &json!(expected["attachments"].as_array().map(Vec::len)),
        );
        for (index, (file, content)) in named.into_iter().enumerate() {
            compare("name", &file["filename"], &expected["attachments"][index]["name"]);
            compare("size", &json!(content.len()), &expected["attachments"][index]["size"]);
            compare("sha256", &json!(sha256(content)), &expected["attachments"][index]["sha256"]);
        }

        let sent = world.typed(MODIFY, &format!("forward {id} --to a@example.org")).ok();
        assert_eq!(world.gmail.sent().last().unwrap().recipients, ["a@example.org"], "{name}");
        let [forwarded, original] =
            [contents(&world, sent["id"].as_str().unwrap()), files].map(|files| {
                let mut digests: Vec<_> = files.iter().map(|content| sha256(content)).collect();
                digests.sort();
                json!(digests)
            });
        compare("forwarded files", &forwarded, &original);
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
