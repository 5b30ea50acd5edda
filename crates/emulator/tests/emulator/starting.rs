//! Credentials on disk, and seeded mail.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use gmail_roles_emulator::{Emulator, Options};

#[test]
fn credentials_are_private_and_replace_only_an_emulators() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("accounts/work");
    let emulator = Emulator::start(Options::empty()).unwrap();
    let write = || {
        emulator
            .write_credentials(home.path(), "work")
            .map(|()| fs::read(folder.join("readonly.json")).unwrap())
    };
    let (first, second) = (write().unwrap(), write().unwrap());
    assert_ne!(first, second);
    let modes = [home.path(), &folder, &folder.join("admin.json")]
        .map(|path| fs::metadata(path).unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o700, 0o600]);
    for real in [r#"{"type": "authorized_user", "client_id": "real"}"#, "{\"half"] {
        fs::write(folder.join("admin.json"), real).unwrap();
        assert!(
            write().unwrap_err().to_string().contains("admin.json is not an emulator's credential")
        );
        assert_eq!(fs::read_to_string(folder.join("admin.json")).unwrap(), real);
        assert_eq!(fs::read(folder.join("readonly.json")).unwrap(), second);
    }
    assert!(emulator.write_credentials(home.path(), "../work").is_err());
}

#[test]
fn an_mbox_seeds_threads_and_labels_however_it_was_saved() {
    let mbox = "From a@example.org Thu Jan  2 07:00:00 2020\nMessage-ID: <1@x>\nDate: 2 Jan 2020 07:00 +0000\n\n>From Köln\n\n\
        From b@example.org Fri Jan  3 07:00:00 2020\nReferences: <1@x>\nX-Gmail-Labels: Archived,Category Updates,Bills\n\nYes\n";
    let utf16 = format!("\u{feff}{mbox}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mail");
    for bytes in [
        mbox.into(),
        mbox.replace('\n', "\r").into(),
        mbox.replace('\n', "\r\n").into(),
        format!("\u{feff}{mbox}").into_bytes(),
        utf16,
    ] {
        fs::write(&path, bytes).unwrap();
        let emulator = Emulator::start(Options::seeded(&path)).unwrap();
        let [reply, first] = &emulator.search("").unwrap()[..] else { panic!("two messages") };
        assert_eq!(
            emulator.search("köln is:unread in:inbox older_than:1y").unwrap(),
            [first.as_str()]
        );
        assert_eq!(emulator.thread_of(reply).as_ref(), Some(first));
        assert_eq!(emulator.labels_of(reply).unwrap(), ["Bills", "CATEGORY_UPDATES"]);
    }
}

#[test]
fn a_seed_that_is_no_mail_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let start = |name| Emulator::start(Options::seeded(folder.path().join(name)));
    fs::write(folder.path().join("notes.txt"), "Buy milk").unwrap();
    for (name, complaint) in
        [("", "holds no .eml files"), ("notes.txt", "is not an mbox"), ("gone", "Cannot read")]
    {
        assert!(start(name).err().unwrap().to_string().contains(complaint), "{name}");
    }
    fs::write(folder.path().join("ONE.EML"), "").unwrap();
    assert!(start("").err().unwrap().to_string().contains("ONE.EML is empty"));
    fs::write(folder.path().join("ONE.EML"), "Subject: One\n\n").unwrap();
    assert_eq!(start("").unwrap().search("subject:one").unwrap().len(), 1);
}

#[test]
fn the_handle_crosses_threads() {
    let emulator = Emulator::start(Options::empty()).unwrap();
    let id = std::thread::scope(|scope| {
        scope.spawn(|| emulator.deliver("\r\nHi", &["INBOX"])).join().unwrap()
    });
    assert_eq!(
        std::thread::spawn(move || emulator.labels_of(&id)).join().unwrap().unwrap(),
        ["INBOX"]
    );
}
