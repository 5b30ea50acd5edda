//! Addresses as users type them, as strangers send them, and as Gmail will deliver to them.

use gmail_roles_core::Exit;
use gmail_roles_mime::{Part, check_address, envelope, parse_addresses};

use crate::{address, named};

#[test]
fn typed_lists_take_any_script_and_separator() {
    let list =
        "\"Doe, Jane (CORP)\" <jane@example.com>; 田中 <t@Bücher.example>,\to'x+y@EXAMPLE.com, ";
    let expected = [
        named("Doe, Jane (CORP)", "jane@example.com"),
        named("田中", "t@xn--bcher-kva.example"),
        address("o'x+y@example.com"),
    ];
    assert_eq!(parse_addresses(list).unwrap(), expected);
    assert_eq!(parse_addresses(" ").unwrap(), []);
}

#[test]
fn anything_but_one_plain_address_is_refused_by_name() {
    let bad = [
        "jane",
        "jane@",
        "@example.com",
        "jane@localhost",
        "a..b@example.com",
        "a@example.com.",
        "a@[127.0.0.1]",
        "a@evil.example@example.com",
        "\"a@evil.example\"@example.com",
        "a%evil.example@example.com",
        "evil.example!a@example.com",
        "=?utf-8?q?a=40evil.example=2C?=@example.com",
        "<@evil.example:a@example.com>",
        "a@evil.example b@example.com",
        "a@evil.example <b@example.com>",
        "<a@evil.example> <b@example.com>",
        "<b@example.com> a@evil.example",
        "Jane <a@example.com",
        "\"Jane <a@example.com>",
        "a@example.com (open",
        "Bcc: a@example.com",
        "ü@example.com",
    ];
    for text in bad {
        let failure = parse_addresses(&format!("ok@example.com, {text}")).unwrap_err();
        assert_eq!(failure.exit, Exit::Usage);
        assert!(failure.message.contains(text.trim_matches(['<', '>'])), "{failure}");
        assert!(check_address(&address(text)).is_err(), "{text}");
        assert!(envelope(format!("To: {text}\r\n\r\n").as_bytes()).is_err(), "{text}");
    }
    for text in ["a@example.com\r\nBcc: b@example.com", "a@example.com\n", "a@exam\u{200b}ple.com"]
    {
        assert!(parse_addresses(text).is_err(), "{text:?}");
    }
}

#[test]
fn a_strangers_name_is_cleaned_and_their_address_is_not_repaired() {
    let checked = check_address(&named("Eve\r\nBcc: \u{202e}x", "eve@example.com")).unwrap();
    assert_eq!(checked, named("Eve Bcc: x", "eve@example.com"));
    let from = Part::parse("From: bo\u{200b}ss@example.com\r\n\r\n".as_bytes()).addresses("from");
    assert_eq!(from, [address("bo\\u{200b}ss@example.com")]);
}

#[test]
fn received_lists_are_read_in_any_case_with_repeats_and_groups() {
    let raw = "CC: Team: b@example.com, c@example.com (Cy);\r\ncc: Doe, Jane <j@example.com>\r\n\
               Cc: undisclosed-recipients:;\r\n\r\n";
    let expected = [
        address("b@example.com"),
        named("Cy", "c@example.com"),
        named("Doe, Jane", "j@example.com"),
    ];
    assert_eq!(Part::parse(raw.as_bytes()).addresses("Cc"), expected);
    let old = Part::parse(b"To: <a(home)@example.com>, b@example.com c@example.com\r\n\r\n");
    assert_eq!(
        old.addresses("To"),
        ["a@example.com", "b@example.com", "c@example.com"].map(address)
    );
}

#[test]
fn an_encoded_name_cannot_pass_for_an_address() {
    let raw = b"To: =?utf-8?q?=22_=3Ce=40evil.example=3E=2C?= <a@example.com>\r\n\r\n";
    let expected = [named("\" <e@evil.example>,", "a@example.com")];
    assert_eq!(Part::parse(raw).addresses("To"), expected);
    assert_eq!(envelope(raw).unwrap().to, expected);
}

#[test]
fn the_envelope_holds_every_repeat_of_every_recipient_header() {
    let raw = "to: a@example.com\nTO : b@example.com,\n c@example.com\nCc: nobody:;\n\
               bcc: d@example.com\nIn-Reply-To: <1@example.com>\n\nTo: body@example.com";
    let found = envelope(raw.as_bytes()).unwrap();
    assert_eq!(found.to, ["a@example.com", "b@example.com", "c@example.com"].map(address));
    assert_eq!((found.cc, found.bcc), (vec![], vec![address("d@example.com")]));
    assert_eq!(found.in_reply_to.as_deref(), Some("1@example.com"));
}

#[test]
fn the_envelope_fails_where_a_recipient_could_hide() {
    let with = |line: &str| envelope(format!("To: a@example.com\r\n{line}\r\n\r\nHi").as_bytes());
    assert!(with("X-Note: fine").is_ok());
    for line in [
        "Resent-To: b@example.com",
        "RESENT-BCC: b@example.com",
        "X-Note: x\rBcc: b@example.com",
        "no colon\r\nBcc: b@example.com",
        "\rBcc: b@example.com",
        "From: a@example.com\r\nFrom: b@example.com",
        "Cc: b@faß.example",
        &format!("{}Bcc: b@example.com", "X: y\r\n".repeat(1_000)),
        &format!("Bcc: {}b@example.com", " ".repeat(300_000)),
    ] {
        assert_eq!(with(line).unwrap_err().exit, Exit::Usage);
    }
}
