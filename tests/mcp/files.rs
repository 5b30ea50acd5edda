//! Tools reach files only below the folders that the server was started with.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{MODIFY, READONLY, World};

fn mail(option: &str, path: &str) -> Value {
    json!({"to": ["lena@example.org"], "subject": "Hi", option: path})
}

fn world_with(folders: &[&str]) -> World {
    let world = World::sample();
    folders.iter().for_each(|name| fs::create_dir(world.work.join(name)).unwrap());
    world
}

#[test]
fn no_link_leads_out_of_a_readable_folder() {
    let world = world_with(&["outbox", "outbox-2", "saved"]);
    let secret = world.file("secret.txt", "secret");
    for name in ["outbox/note.txt", "outbox-2/note.txt", "saved/note.txt"] {
        world.file(name, "A note");
    }
    symlink(&secret, world.work.join("outbox/soft")).unwrap();
    symlink(&world.work, world.work.join("outbox/up")).unwrap();
    symlink("note.txt", world.work.join("outbox/inner")).unwrap();
    fs::hard_link(&secret, world.work.join("outbox/hard")).unwrap();
    let mut client =
        Client::of(&world, MODIFY, &["--allow-read", "outbox", "--allow-write", "saved"]);
    for path in [
        secret.to_str().unwrap(),
        "absent.txt",
        "outbox/../secret.txt",
        "outbox/absent/../../secret.txt",
        "outbox/soft",
        "outbox/hard",
        "outbox/up/secret.txt",
        "outbox-2/note.txt",
        "saved/note.txt",
    ] {
        for option in ["attach", "body_file", "html_file"] {
            let message = client.misuses("send", mail(option, path));
            assert!(message.contains("outside the folders"), "{path}: {message}");
        }
    }
    assert!(world.gmail.sent().is_empty());
    for path in ["outbox/note.txt", "outbox/inner"] {
        client.ok("send", mail("body_file", path));
        assert!(
            String::from_utf8(world.gmail.sent().pop().unwrap().raw).unwrap().contains("A note")
        );
    }
}

#[test]
fn no_link_leads_out_of_a_writable_folder() {
    let world = world_with(&["saved", "outbox", "other"]);
    symlink("../other", world.work.join("saved/soft")).unwrap();
    let mut client =
        Client::of(&world, READONLY, &["--allow-write", "saved", "--allow-read", "outbox"]);
    for out in ["other", "outbox", "saved/../other", "saved/soft", "saved/soft/new"] {
        assert!(
            client.misuses("export", json!({"max": 1, "out": out})).contains("outside the folders")
        );
    }
    for folder in ["other", "outbox"] {
        assert_eq!(fs::read_dir(world.work.join(folder)).unwrap().count(), 0);
    }
    let file = client.ok("export", json!({"max": 1, "out": "saved/new"}))["files"][0].clone();
    let saved = fs::read(world.work.join(file["path"].as_str().unwrap())).unwrap();
    assert_eq!(Some(saved), world.gmail.raw(file["id"].as_str().unwrap()));
}

#[test]
fn without_folders_no_file_is_read_or_written() {
    let world = world_with(&[]);
    world.file("note.txt", "A note");
    let mut client = Client::of(&world, MODIFY, &[]);
    assert!(client.misuses("send", mail("attach", "note.txt")).contains("--allow-read"));
    assert!(client.misuses("export", json!({"max": 1, "out": "."})).contains("--allow-write"));
    assert_eq!((world.gmail.sent().len(), fs::read_dir(&world.work).unwrap().count()), (0, 1));
    client.ok("send", mail("body", "A note"));
}

#[test]
fn the_state_folder_stays_closed_below_an_allowed_one() {
    let world = world_with(&[]);
    let mut client = Client::of(&world, MODIFY, &["--allow-read", ".."]);
    let credential = world.credential(MODIFY);
    assert!(
        client
            .misuses("send", mail("attach", credential.to_str().unwrap()))
            .contains("state folder")
    );
    assert!(world.gmail.sent().is_empty());
    client.ok("send", mail("body_file", world.file("note.txt", "A note").to_str().unwrap()));
}

#[test]
fn a_server_does_not_start_with_a_folder_that_it_cannot_use() {
    let world = world_with(&[]);
    for folder in ["absent", world.home.to_str().unwrap()] {
        world.run(READONLY, &["mcp", "--allow-write", folder]).fails(2, "usage");
    }
    assert_eq!(world.run(READONLY, &["mcp", "--allow-write", "."]).text(), "");
}
