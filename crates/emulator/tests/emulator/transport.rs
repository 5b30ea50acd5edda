//! Uploads, batches, gzip and HTTP/2.

use std::io::{Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use http_body_util::Empty;
use hyper_util::rt::{TokioExecutor, TokioIo};

use crate::client::{API, Gmail, LETTER, Response};

fn batch(gmail: &Gmail, paths: &[String]) -> Response {
    let part = |(at, path)| {
        format!(
            "--b\r\nContent-Type: application/http\r\nContent-ID: <{at}>\r\n\r\nGET {API}{path}\r\n\r\n"
        )
    };
    let body = paths.iter().enumerate().map(part).collect::<String>() + "--b--";
    gmail.request(
        "POST",
        "/batch/gmail/v1",
        "Content-Type: multipart/mixed; boundary=b\r\n",
        body.as_bytes(),
    )
}

#[test]
fn every_part_of_a_batch_counts_against_the_cap_and_the_quota() {
    let gmail = Gmail::empty();
    gmail.emulator.set_concurrency(Some(2));
    let paths = [
        format!("messages/{}", gmail.receive("one")),
        "messages/abc?format=minimal".into(),
        "profile".into(),
    ];
    let reply = batch(&gmail, &paths);
    let body = String::from_utf8(reply.body).unwrap();
    for (at, status) in ["200 OK", "404 Not Found", "429 Too Many Requests"].iter().enumerate() {
        assert!(
            body.contains(&format!("Content-ID: <response-{at}>\r\n\r\nHTTP/1.1 {status}\r\n")),
            "{body}"
        );
    }
    assert_eq!(
        (reply.status, gmail.emulator.units_spent(), gmail.emulator.peak_concurrency()),
        (200, 80, 3)
    );
    let too_many = batch(&gmail, &vec!["profile".into(); 101]);
    assert_eq!(
        too_many.error(),
        "400 Inner request count exceeds the limit. Received: 101, Limit: 100"
    );
}

#[test]
fn an_upload_must_be_mail() {
    let gmail = Gmail::empty();
    let path = format!("/upload{API}messages/send?uploadType=");
    let media = |kind| {
        gmail.request(
            "POST",
            &format!("{path}media"),
            &format!("Content-Type: {kind}\r\n"),
            LETTER.as_bytes(),
        )
    };
    assert_eq!((media("text/plain").status, media("message/rfc822").status), (400, 200));
    let body = format!(
        "--b\r\nContent-Type: application/json\r\n\r\n{{}}\r\n--b\r\nContent-Type: message/rfc822\r\n\r\n{LETTER}\r\n--b--"
    );
    gmail
        .request(
            "POST",
            &format!("{path}multipart"),
            "Content-Type: multipart/related; boundary=b\r\n",
            body.as_bytes(),
        )
        .ok();
    assert_eq!(
        gmail.emulator.sent().iter().map(|sent| &sent.submitted).collect::<Vec<_>>(),
        [LETTER.as_bytes(); 2]
    );
}

#[test]
fn a_resumable_upload_sends_once_in_either_form() {
    for (prefix, verb) in [("/upload", "PUT"), ("/resumable/upload", "POST")] {
        let gmail = Gmail::empty();
        let open = |length| {
            let headers = format!(
                "X-Upload-Content-Type: message/rfc822\r\nX-Upload-Content-Length: {length}\r\n"
            );
            gmail.request(
                "POST",
                &format!("{prefix}{API}messages/send?uploadType=resumable"),
                &headers,
                b"{}",
            )
        };
        assert_eq!(open(36_700_161).status, 413);
        let (opened, total) = (open(LETTER.len()), LETTER.len());
        let target = opened.header("location").unwrap().split_once(gmail.address()).unwrap().1;
        let chunk = |range: &str, bytes: &str| {
            Response::read(gmail.open(
                verb,
                target,
                &format!("Content-Range: bytes {range}/{total}\r\n"),
                bytes.as_bytes(),
            ))
        };
        assert_eq!(chunk("10-19", &LETTER[10..20]).status, 400);
        assert_eq!(chunk("0-9", &LETTER[..10]).status, 308);
        assert_eq!(chunk("*", "").header("range"), Some("bytes=0-9"));
        let sent = chunk(&format!("10-{}", total - 1), &LETTER[10..]).ok();
        assert_eq!(chunk("*", "").ok(), sent);
        assert_eq!(
            gmail.emulator.sent().iter().map(|sent| &sent.submitted).collect::<Vec<_>>(),
            [LETTER.as_bytes()]
        );
        assert_eq!(gmail.emulator.units_spent(), 100);
    }
}

#[test]
fn gzip_needs_the_user_agent_too() {
    let gmail = Gmail::empty();
    let get = |agent| {
        gmail.request(
            "GET",
            &format!("{API}labels"),
            &format!("Accept-Encoding: gzip\r\nUser-Agent: {agent}\r\n"),
            b"",
        )
    };
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&get("test (gzip)").body[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!(unpacked, get("test").body);
}

#[test]
fn a_post_without_a_length_is_411() {
    let gmail = Gmail::empty();
    let id = gmail.receive("one");
    let mut stream = TcpStream::connect(gmail.address()).unwrap();
    write!(
        stream,
        "POST {API}messages/{id}/trash HTTP/1.1\r\nConnection: close\r\n{}\r\n",
        gmail.bearer()
    )
    .unwrap();
    assert_eq!((Response::read(stream).status, gmail.labels(&id)), (411, "INBOX".into()));
}

#[tokio::test]
async fn http2_is_served_without_tls() {
    let gmail = Gmail::empty();
    let stream = TokioIo::new(tokio::net::TcpStream::connect(gmail.address()).await.unwrap());
    let (mut sender, connection) =
        hyper::client::conn::http2::handshake(TokioExecutor::new(), stream).await.unwrap();
    tokio::spawn(connection);
    let request = hyper::Request::get(format!("http://{}{API}profile", gmail.address()))
        .header("authorization", format!("Bearer {}", gmail.token));
    let response = sender.send_request(request.body(Empty::<Bytes>::new()).unwrap()).await.unwrap();
    assert_eq!(response.status(), 200);
}
