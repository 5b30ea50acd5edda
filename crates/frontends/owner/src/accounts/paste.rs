//! Lines from standard input, for a redirect URL that the user pastes.

use std::io::{self, BufRead, Read};
use std::thread;

use tokio::sync::mpsc::{Receiver, channel};

const MAX_LINE_BYTES: u64 = 16 * 1024;

/// Leaves standard input alone until a line is wanted.
#[derive(Default)]
pub(crate) struct Paste(Option<Receiver<String>>);

impl Paste {
    /// `None` at the end of input.
    pub(crate) async fn line(&mut self) -> Option<String> {
        self.0.get_or_insert_with(read_lines).recv().await
    }
}

/// A thread of its own, because tokio's standard input would keep the runtime from ending.
fn read_lines() -> Receiver<String> {
    let (sender, receiver) = channel(1);
    thread::spawn(move || {
        loop {
            let mut line = Vec::new();
            let read = io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            let line = String::from_utf8_lossy(&line).into_owned();
            if !matches!(read, Ok(1..)) || sender.blocking_send(line).is_err() {
                return;
            }
        }
    });
    receiver
}
