//! `fetch` against a server that sends scripted bytes.

use std::io::Write;
use std::time::Duration;

use bytes::Bytes;
use flate2::write::GzEncoder;
use gmail_roles_core::Environment;
use gmail_roles_google::net::{Endpoints, Fault, USER_AGENT, client, fetch};
use hyper::{Request, Response};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use crate::{PATIENT, read_head};

const LIMIT: usize = 10_000;
const BRIEF: Duration = Duration::from_millis(500);

type Outcome = Result<Response<Vec<u8>>, Fault>;

async fn post(url: &str, body: Vec<u8>, silence: Duration) -> Outcome {
    let client = client(&Endpoints::emulator(url, url).unwrap(), &Environment::default()).unwrap();
    fetch(&client, Request::post(url).body(Bytes::from(body)).unwrap(), silence, LIMIT).await
}

/// The connection stays open for as long as the script's result holds it.
async fn exchange<T>(
    body: Vec<u8>,
    silence: Duration,
    script: impl AsyncFnOnce(String, TcpStream) -> T,
) -> (Outcome, T) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    tokio::join!(post(&url, body, silence), async {
        let (mut stream, _) = listener.accept().await.unwrap();
        script(read_head(&mut stream).await, stream).await
    })
}

async fn outcome_of(reply: &[u8]) -> Outcome {
    let script = async |_, mut stream: TcpStream| stream.write_all(reply).await.unwrap();
    exchange(Vec::new(), PATIENT, script).await.0
}

fn gzipped(plain: &[u8]) -> Vec<u8> {
    let head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n".to_vec();
    let mut encoder = GzEncoder::new(head, flate2::Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn gzip_is_asked_for_and_undone() {
    let (reply, head) = exchange(Vec::new(), PATIENT, async |head, mut stream| {
        stream.write_all(&gzipped(b"hello")).await.unwrap();
        head
    })
    .await;
    assert_eq!(reply.unwrap().body(), b"hello");
    assert!(USER_AGENT.contains("(gzip)"));
    for line in ["accept-encoding: gzip", "content-length: 0", USER_AGENT] {
        assert!(head.contains(line), "{head}");
    }
}

#[tokio::test]
async fn a_large_body_is_sent_whole_with_its_length() {
    let body: Vec<u8> = (0..300_000_u32).map(|n| (n % 251) as u8).collect();
    let (reply, (head, received)) = exchange(body.clone(), PATIENT, async |head, mut stream| {
        let mut received = vec![0; 300_000];
        stream.read_exact(&mut received).await.unwrap();
        stream.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").await.unwrap();
        (head, received)
    })
    .await;
    assert_eq!(reply.unwrap().status(), 204);
    assert!(head.contains("content-length: 300000") && received == body);
}

#[tokio::test]
async fn the_size_limit_holds_however_the_reply_comes() {
    let plain = |size| [&b"HTTP/1.1 200 OK\r\n\r\n"[..], &vec![b'a'; size]].concat();
    for fits in [plain(LIMIT), gzipped(&[0; LIMIT])] {
        assert_eq!(outcome_of(&fits).await.unwrap().body().len(), LIMIT);
    }
    let announced = b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n".to_vec();
    for too_large in [plain(LIMIT + 1), gzipped(&[0; LIMIT + 1]), announced] {
        assert_eq!(outcome_of(&too_large).await.unwrap_err(), Fault::TooLarge);
    }
}

#[tokio::test]
async fn a_reply_that_is_cut_off_is_never_a_success() {
    let gzip = gzipped(b"hello");
    for cut in [
        &b""[..],
        b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n",
        &gzip[..gzip.len() - 4],
    ] {
        assert_eq!(outcome_of(cut).await.unwrap_err(), Fault::Dropped);
    }
}

#[tokio::test]
async fn silence_ends_the_wait_for_the_head_and_for_the_body() {
    for sent in [&b""[..], b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc"] {
        let (reply, _open) = exchange(Vec::new(), BRIEF, async |_, mut stream| {
            stream.write_all(sent).await.unwrap();
            stream
        })
        .await;
        assert_eq!(reply.unwrap_err(), Fault::Silent);
    }
}

#[tokio::test]
async fn a_redirect_is_returned_and_not_followed() {
    let redirect = b"HTTP/1.1 307 Moved\r\nLocation: /other\r\nContent-Length: 0\r\n\r\n";
    assert_eq!(outcome_of(redirect).await.unwrap().status(), 307);
}

#[tokio::test]
async fn a_refused_connection_or_a_stalled_handshake_sent_nothing() {
    let unlistening = TcpSocket::new_v4().unwrap();
    unlistening.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    for url in [
        format!("http://{}/", unlistening.local_addr().unwrap()),
        format!("https://{}/", mute.local_addr().unwrap()),
    ] {
        let fault = post(&url, Vec::new(), BRIEF).await.unwrap_err();
        assert!(matches!(fault, Fault::Connect(_)), "{url}: {fault}");
    }
}
