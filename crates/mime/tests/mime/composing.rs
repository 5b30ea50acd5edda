//! What `Draft::build` writes and refuses.

use gmail_roles_core::Exit;
use gmail_roles_mime::*;

use crate::{address, file, leaf, multipart, named, note, read};

fn built(draft: &Draft) -> String {
    String::from_utf8(draft.build().unwrap()).unwrap()
}

#[test]
fn subjects_in_any_script_go_as_short_whole_encoded_words() {
    for subject in [
        "Résumé — 会議".to_owned(),
        "Résumé — 会議😀".repeat(17),
        "mostly ascii é ".repeat(20) + ".",
    ] {
        let raw = built(&Draft { subject: subject.clone(), ..note("Hi") });
        assert!(raw.is_ascii());
        let words: Vec<_> = raw.split_whitespace().filter(|word| word.starts_with("=?")).collect();
        let alone = |word: &&str| {
            assert!(word.len() <= 75, "{word}");
            Part::parse(format!("X: {word}\r\n\r\n").as_bytes()).header("X").unwrap().to_owned()
        };
        assert_eq!(words.iter().map(alone).collect::<String>(), subject);
    }
}

#[test]
fn names_with_commas_and_file_names_in_any_script_survive() {
    let mut draft = note("Hi");
    draft.to = vec![named("Doe, Jane (CORP)", "jane@example.com")];
    draft.attachments = vec![file("Prüfbericht März.pdf", "application/pdf", b"%PDF")];
    let raw = built(&draft);
    assert!(raw.contains("To: \"Doe, Jane (CORP)\" <jane@example.com>\r\n"), "{raw}");
    assert!(raw.contains("filename*"), "{raw}");
    assert_eq!(Draft::parse(raw.as_bytes()), draft);
}

#[test]
fn a_control_character_in_any_header_input_is_a_usage_error() {
    let setters: [fn(&mut Draft, String); 10] = [
        |draft, value| draft.subject = value,
        |draft, value| draft.cc = vec![address(&value)],
        |draft, value| draft.bcc = vec![named(&value, "c@example.com")],
        |draft, value| draft.from = Some(address(&value)),
        |draft, value| draft.in_reply_to = Some(value),
        |draft, value| draft.references = vec![value],
        |draft, value| draft.other_headers = vec![("X-Priority".to_owned(), value)],
        |draft, value| draft.attachments[0].filename = value,
        |draft, value| draft.attachments[0].mime_type = value,
        |draft, value| draft.attachments[0].content_id = Some(value),
    ];
    for set in setters {
        let with = |tail: &str| {
            let mut draft = Draft { attachments: vec![file("a", "image/png", b"")], ..note("Hi") };
            set(&mut draft, format!("a@example.com{tail}"));
            draft.build()
        };
        assert!(with("").is_ok());
        for tail in ["\r\nBcc: b@example.com", "\n", "\r", "\0", "\x1b", "\u{2028}"] {
            assert_eq!(with(tail).unwrap_err().exit, Exit::Usage);
        }
    }
}

#[test]
fn only_harmless_extra_headers_are_kept_or_written() {
    let raw = b"Received: by x\r\nResent-To: e@example.com\r\nDate: now\r\nX-Priority: 1\r\n\r\nHi";
    let mut draft = Draft::parse(raw);
    assert_eq!(draft.other_headers, [("X-Priority".to_owned(), "1".to_owned())]);
    assert!(built(&draft).contains("X-Priority: 1\r\n"));
    for name in ["Bcc", "Resent-To", "Content-Type", "X-Priority: 1\r\nBcc"] {
        draft.other_headers[0].0 = name.to_owned();
        assert_eq!(draft.build().unwrap_err().exit, Exit::Usage);
    }
}

#[test]
fn editing_the_body_keeps_everything_else() {
    let logo =
        Attachment { content_id: Some("logo@x".to_owned()), ..file("a.png", "image/png", b"\x89") };
    let mut draft = Draft {
        from: Some(named("Me", "me@example.com")),
        bcc: vec![address("b@example.com")],
        html: Some("<img src=\"cid:logo@x\">".to_owned()),
        attachments: vec![logo, file("a.txt", "text/plain; charset=latin1", b"caf\xe9\n\r\n")],
        ..note("old")
    };
    let raw = built(&draft);
    let related = Part::parse(raw.as_bytes()).parts.remove(0);
    assert_eq!((&*related.mime_type, &*related.parts[1].filename), ("multipart/related", "a.png"));
    let edited = Draft { text: Some("new".to_owned()), ..Draft::parse(raw.as_bytes()) };
    draft.text = Some("new".to_owned());
    assert_eq!(Draft::parse(&edited.build().unwrap()), draft);
}

#[test]
fn an_attachment_with_an_id_is_inline_only_if_the_html_shows_it() {
    let image = |id: &str| {
        leaf(&format!("image/png\r\nContent-Disposition: attachment\r\nContent-ID: <{id}>"), "")
    };
    let raw =
        multipart("mixed", &[leaf("text/html", "<img src='cid:ab'>"), image("ab"), image("a")]);
    let ids = Draft::parse(raw.as_bytes()).attachments.into_iter().map(|file| file.content_id);
    assert_eq!(ids.collect::<Vec<_>>(), [Some("ab".to_owned()), None]);
}

#[test]
fn html_alone_gains_a_text_part_and_each_message_its_own_id() {
    let draft = Draft { html: Some("<p>One<p>Two".to_owned()), ..Draft::default() };
    assert_eq!(Draft::parse(&draft.build().unwrap()).text.as_deref(), Some("One\n\nTwo"));
    let id = || Part::parse(&draft.build().unwrap()).header("Message-ID").unwrap().to_owned();
    assert!(id().ends_with("@gmail-roles.invalid>") && id() != id());
}

#[test]
fn attached_mail_keeps_its_bytes_and_is_never_an_encoded_message_part() {
    let long = format!("A: b\r\n\r\n{}", "x".repeat(999));
    for (mail, mime_type, encoding) in [
        ("A: b\r\n\r\nHi\r\n", "message/rfc822", "7bit"),
        ("A: b\r\n\r\né", "message/rfc822", "8bit"),
        ("A: b\n\nHi\n", "application/octet-stream", "base64"),
        (&long, "application/octet-stream", "base64"),
    ] {
        let attachments = vec![file("old.eml", "message/rfc822", mail.as_bytes())];
        let raw = Draft { attachments, ..note("FYI") }.build().unwrap();
        let part = Part::parse(&raw).parts.remove(1);
        assert_eq!(
            (&*part.mime_type, part.header("Content-Transfer-Encoding")),
            (mime_type, Some(encoding))
        );
        assert_eq!(part_bytes(&raw, "1").unwrap(), mail.as_bytes());
        assert_eq!(read(&raw).body, "FYI");
    }
}

#[test]
fn gmails_limits_are_checked_after_encoding() {
    let to = |count| Draft { cc: vec![address("c@example.com"); count], ..note("") }.build();
    assert!(to(MAX_RECIPIENTS - 1).is_ok());
    assert_eq!(to(MAX_RECIPIENTS).unwrap_err().reason.as_str(), "too_large");
    let with =
        |size| Draft { attachments: vec![file("a", "", &vec![0; size])], ..note("") }.build();
    assert!(with(25 << 20).is_ok());
    assert_eq!(with(26 << 20).unwrap_err().reason.as_str(), "too_large");
}
