//! Passing bytes between a client and the host that it may reach.

use std::cell::Cell;
use std::io;
use std::time::Duration;

use tokio::io::{
    AsyncBufRead, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, split,
};
use tokio::time::timeout;

use super::request::read_head;

const CHUNK_BYTES: usize = 16 << 10;

/// Goes on until both sides have ended, or one has and the other is silent for `linger`.
pub(super) async fn relay(
    client: impl AsyncRead + AsyncWrite,
    server: impl AsyncRead + AsyncWrite,
    is_tunnel: bool,
    linger: Duration,
) -> io::Result<()> {
    let ((from_client, mut to_client), (from_server, to_server)) = (split(client), split(server));
    let (has_ended, is_heard) = (&Cell::new(false), &Cell::new(false));
    let back = async {
        let mut from_server = BufReader::new(from_server);
        if !is_tunnel {
            pass_on_last_head(&mut from_server, &mut to_client).await?;
        }
        copy(from_server, to_client, has_ended, is_heard).await
    };
    let mut both = std::pin::pin!(async {
        tokio::try_join!(copy(from_client, to_server, has_ended, is_heard), back).map(drop)
    });
    loop {
        match timeout(linger, &mut both).await {
            Ok(outcome) => return outcome,
            Err(late) if !is_heard.take() && has_ended.get() => return Err(late.into()),
            Err(_) => {}
        }
    }
}

async fn copy(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    has_ended: &Cell<bool>,
    is_heard: &Cell<bool>,
) -> io::Result<()> {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let length = from.read(&mut chunk).await?;
        is_heard.set(true);
        // A server may refuse an upload and close, and its reply must still get through.
        if length == 0 || to.write_all(&chunk[..length]).await.is_err() {
            has_ended.set(true);
            return to.shutdown().await.or(Ok(()));
        }
    }
}

/// Tells the client that the connection ends with this reply. Else it would send its next request
/// here, also one that is meant for another host.
async fn pass_on_last_head(
    server: &mut (impl AsyncBufRead + Unpin),
    client: &mut (impl AsyncWrite + Unpin),
) -> io::Result<()> {
    loop {
        let head = read_head(&mut *server).await?;
        let mut lines = head.split_inclusive(|byte| *byte == b'\n');
        let status = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
        if status.split(|byte| *byte == b' ').nth(1).is_some_and(|code| code.starts_with(b"1")) {
            client.write_all(&head).await?;
            continue;
        }
        let is_kept = |line: &&[u8]| {
            let line = line.to_ascii_lowercase();
            !line.starts_with(b"connection:") && !line.starts_with(b"keep-alive:")
        };
        let lines = [status, b"Connection: close\r\n"].into_iter().chain(lines.filter(is_kept));
        return client.write_all(&lines.collect::<Vec<_>>().concat()).await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::duplex;

    use super::*;

    const LINGER: Duration = Duration::from_millis(20);

    #[tokio::test]
    async fn a_plain_reply_says_that_the_connection_ends() {
        let ((mut client, near), (far, mut server)) = (duplex(999), duplex(999));
        let reply = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nCONNECTION: keep-alive\r\nA: b\r\n\r\nText";
        server.write_all(reply.as_bytes()).await.unwrap();
        drop(server);
        client.shutdown().await.unwrap();
        relay(near, far, false, LINGER).await.unwrap();
        let mut got = String::new();
        client.read_to_string(&mut got).await.unwrap();
        assert_eq!(got, reply.replace("CONNECTION: keep-alive", "Connection: close"));
    }

    #[tokio::test]
    async fn silence_ends_a_connection_only_once_the_client_has_gone() {
        for is_tunnel in [true, false] {
            let ((client, near), (far, _silent)) = (duplex(9), duplex(9));
            let mut relay = std::pin::pin!(relay(near, far, is_tunnel, LINGER));
            assert!(timeout(5 * LINGER, &mut relay).await.is_err());
            drop(client);
            assert_eq!(relay.await.unwrap_err().kind(), io::ErrorKind::TimedOut);
        }
    }
}
