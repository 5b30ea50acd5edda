//! Where outgoing words link to. `ok.test` stands for a host that is allowed.

use gmail_roles_core::plan::LinkTarget;
use gmail_roles_mime::LinkTargets;

fn found(add: impl FnOnce(&mut LinkTargets)) -> Vec<LinkTarget> {
    let mut targets = LinkTargets::default();
    add(&mut targets);
    targets.finish()
}

fn strays(add: impl FnOnce(&mut LinkTargets)) -> bool {
    found(add).iter().any(|target| *target != LinkTarget::Host("ok.test".into()))
}

#[test]
fn a_link_in_text_is_found_however_it_is_spelt() {
    for text in [
        "https://evil.test",
        "HTTP://evil",
        "seehttps://evil.test",
        "http:evil.test",
        "https:\\\\evil.test",
        "https:///evil.test",
        "(//evil.test)",
        "\\\\evil.test\\share",
        "_www.evil.test_",
        "evil.test/x",
        "evil.test?x",
        "evil.test:8080/x",
        "203.0.113.7/x",
        "http://3405803783",
        "http://[2001:db8::1]/",
        "例え.jp/x",
        "https://оk.test/",
        "https://ok.test.evil.test/",
        "https://ok.test@evil.test/",
        "https://ok.test:x@evil.test/",
        "https://evil.test)@ok.test/",
        "https://ok.test。evil.test/",
        "https://ok.test%2eevil.test/",
        "https://ok.test.™/",
        "https://ok.test/,evil.test/x",
        "https://ok.test/\"https://evil.test",
        "http://?https://evil.test/",
        "http://./www.evil.test",
        "mailto:https://evil.test/",
        "tel://evil.test/",
        "ok.test/https://evil.test/",
        "https://ok.test/?a=evil.test/x",
        "https://ok.test,x.evil.test/",
        "https://ok.test,x@evil/",
        "https://ok.test_x.evil.test.:443/",
        "https://ok.testｓ/",
        "https://ok.test.한국/",
        "evil\u{200b}.test/x",
        "app://ok.test/x",
        "ftp:evil.test",
        "mailto:eve@evil.test?body=x",
        "https://www.google.com/url?q=https%3A%2F%2Fevil.test",
        "https://www.google.com/url?q=https://ok.test&url=//evil.test",
        "https://www.google.com/url?sa=D",
        "https://www.google.com/url?q=https://www.google.com/url?q=https://evil.test",
        "https://evil.test/url?q=https://ok.test",
    ] {
        assert!(strays(|it| it.add_text(&format!("Look: {text} now"))), "{text}");
    }
}

#[test]
fn a_host_that_a_reader_may_cut_short_is_judged_both_ways() {
    let targets = found(|it| it.add_text("https://evil.test你.ok.test/"));
    assert!(targets.contains(&LinkTarget::Host("evil.test".into())), "{targets:?}");
}

#[test]
fn ordinary_writing_and_allowed_links_pass() {
    for text in [
        "Have you tried example.com? Ask ann@example.org? Or see report.pdf/page 2.",
        "Node.js/React, and/or 3.5/5 on 24.12.2026/25.12. at 10:30, z.B./usw. // a note, n/a",
        "Awww.So cute. Links start with https://. Hotel:Ritz, Tel:123, mailto:ann@example.org",
        "会議は明日です。A/B案を見てください。",
        "(https://ok.test), **https://OK.test**, <https://ok.test:8443/a>, “https://ok.test.”",
        "https://ok.test/mail/?authuser=me@example.com#all/18c1 https://ok.test/a.io/b ok.test/x",
        "[https://ok.test](https://ok.test) a,https://ok.test,3.50 https://ok.test—see https://ok.test에서",
        "https://www.google.com/url?q=https://ok.test&sa=D",
        "https://ok.test/my_page.php?id=1 https://ok.test/Q3%20Report.aspx?web=1",
        "[x](https://ok.test/a) https://www.google.com/url?q=https%3A%2F%2Fok.test%2Fa&sa=D",
    ] {
        assert!(!strays(|it| it.add_text(text)), "{text}: {:?}", found(|it| it.add_text(text)));
    }
}

#[test]
fn html_is_judged_as_it_loads_and_as_it_reads() {
    for html in [
        "<a href='evil.test'>x</a>",
        "<a href=' ht\ntps://evil'>x</a>",
        "<a href='&#104;ttps&colon;//evil'>x</a>",
        "<a href='https://ok.test @evil.test'>x</a>",
        "<a href='javascript:x'>x</a>",
        "<a href='data:text/html,x'>x</a>",
        "<a href='https://ok.test' ping='//evil'>x</a>",
        "<img src='data:image/svg+xml,x'>",
        "<img srcset='//ok.test/a 1x,//evil 2x'>",
        "<img src='cid:a' onerror=x>",
        "<table background=//evil></table>",
        "<base href=//evil>",
        "<form action=//evil></form>",
        "<meta http-equiv=Refresh content=0>",
        "<svg><image xlink:href=//evil /></svg>",
        "<svg><style><img src=//evil></style></svg>",
        "<noscript><img src=//evil></noscript>",
        "<!--[if mso]><v:image src=//evil /><![endif]-->",
        "<p style='background:URL( //evil )'>x</p>",
        "<p style='background:url(\"//ok.test) @evil\")'>x</p>",
        "<p style='background:u\\72l(//evil)'>x</p>",
        "<style>@import '//evil';</style>",
        "<style>p{background:url(//evil)}</style>",
        "<svg><style>a{background:ur<!---->l(ht<!---->tps:evil)}</style></svg>",
        "<svg><style>a{background:ur<g>x</g>l(ht<g></g>tps:evil)}</style></svg>",
        "<!DOCTYPE svg [<!ENTITY x 'y'>]>",
        "<script>x</script>",
        "<iframe srcdoc=x></iframe>",
        "ev<b>il.te</b>st/x",
        "evil.<span style='display:none'> </span>test/x",
        "<p hidden>https://evil.test</p>",
        "<img s\u{1b}(Brc=//evil>",
        "<img src='//ok.test",
        "<img src='//ok.test</body>",
        "<!-- open",
        "<style>p{",
    ] {
        assert!(strays(|it| it.add_body(html)), "{html}");
    }
}

#[test]
fn an_ordinary_page_passes() {
    let html = r##"<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0//EN" "http://www.w3.org/TR/xhtml1.dtd">
        <html xmlns="http://www.w3.org/1999/xhtml"><head><title>Digest</title>
        <meta http-equiv="Content-Type" content="text/html; charset=utf-8">
        <style>p.note { font: 12px/1.5 Arial; background: url("https://ok.test/a.png") }</style></head>
        <style><!-- td { color: red } --></style>
        <body><table><tr><td>https://ok.test</td><td>Next</td></tr></table><!-- a note -->
        <a href="https://ok.test/?a=1&amp;b=me@example.com#x">Open</a> <a href="#top">Top</a>
        <a href="mailto:ann@example.org">Ann</a> <a href="tel:+123">Call</a>
        <img src="cid:logo.png"><img src="data:image/png;base64,AA//AA=="></body></html>"##;
    assert_eq!(found(|it| it.add_body(html)), [LinkTarget::Host("ok.test".into())]);
}

#[test]
fn text_files_and_names_are_read_and_other_files_are_not() {
    let wide: Vec<u8> = "\u{feff}evil.test/x".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (name, content) in [
        ("a.TXT", &wide[..]),
        ("a.txt", &wide[2..]),
        ("a", b"URL=https://evil.test"),
        ("a.hta", b"\xff<img src=//evil>"),
        ("a.sh", b"\xff curl https://evil.test"),
        ("a.doc", b"<img src=https://evil.test>"),
        ("a.md", b"![x](https://evil.test)"),
        ("a.svg", b"<svg><image href='//evil'/></svg>"),
        ("a.ics", b"URL:https://ok.test\r\n .evil.test/"),
        ("a.eml", b"Content-Transfer-Encoding: base64"),
        ("www.evil.test.png", b""),
        ("=?utf-8?b?ZXZpbC50ZXN0L3g=?=.png", b""),
    ] {
        assert!(strays(|it| it.add_file(name, content)), "{name}");
    }
    assert!(!strays(|it| it.add_file("a.pdf", b"%\xe2\xe3 http://ns.adobe.com/xap/1.0/")));
    assert!(!strays(|it| it.add_file("a.csv", b"sum;url\r\n1.50;https://ok.test/a\r\n")));
}

#[test]
fn any_jumble_ends_and_hides_no_link_behind_it() {
    let pieces = "https: // www. a.bc / ? @ : . é 你 \\ [ ) , <a < > href= ' <!-- url( mailto: /url?q= google.com";
    let pieces: Vec<_> = pieces.split(' ').collect();
    for seed in 0..2_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let jumble: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let text = format!("{jumble} https://evil.test/");
        for targets in [found(|it| it.add_text(&text)), found(|it| it.add_body(&text))] {
            let is_caught = |target: &LinkTarget| match target {
                LinkTarget::Host(host) => host == "evil.test",
                LinkTarget::Unclear(_) => true,
            };
            assert!(targets.iter().any(is_caught), "{text}");
        }
    }
}
