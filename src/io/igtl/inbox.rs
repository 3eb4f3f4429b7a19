//! Reads a source's connections, and keeps their messages until the source asks.

use std::collections::BTreeMap;
use std::io::{BufReader, ErrorKind};
use std::net::TcpStream;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use parking_lot::Mutex;

use super::link::Shared;
use super::mailbox::Mailbox;
use super::message::{self, Content, Incoming, Message};
use crate::{DropReason, SourceContext};

const MAX_QUEUED_BYTES: usize = 256 << 20;
const BYTES_PER_MESSAGE: usize = 1 << 10;

pub(super) enum Mail {
    /// A message, and when it came.
    Message(Box<Message>, Instant),
    /// The last connection has ended, so no image need wait for more.
    HungUp,
}

pub(super) struct Inbox {
    pub mail: Mailbox<Mail>,
    /// Why this client gave up a connection. A server has other peers to wait for.
    pub refusal: OnceLock<String>,
    /// The messages that are not yet in the run's report.
    lost: Mutex<BTreeMap<DropReason, u64>>,
    connections: AtomicUsize,
}

impl Inbox {
    pub fn new() -> Self {
        Self {
            mail: Mailbox::new(MAX_QUEUED_BYTES),
            refusal: OnceLock::new(),
            lost: Mutex::default(),
            connections: AtomicUsize::new(0),
        }
    }

    /// Reads a connection to its end.
    pub fn fill(&self, link: &Shared, stream: &TcpStream) {
        let mut stream = BufReader::new(stream);
        self.connections.fetch_add(1, Ordering::Relaxed);
        loop {
            match message::read(&mut stream) {
                Ok(Incoming::Skipped) => self.lose(DropReason::Skipped),
                Ok(Incoming::Messages(messages)) => {
                    messages
                        .into_iter()
                        .for_each(|message| self.post(Mail::Message(Box::new(message), Instant::now())));
                }
                Ok(Incoming::Damaged(problem)) => {
                    link.tell(format_args!("{problem}; such messages are dropped"));
                    self.lose(DropReason::Damaged);
                }
                Err(cause) if cause.kind() == ErrorKind::InvalidData => {
                    self.lose(DropReason::Damaged);
                    if !link.address.listens {
                        self.refusal.get_or_init(|| cause.to_string());
                    }
                    link.tell(cause);
                    break;
                }
                Err(_) => break,
            }
        }
        if self.connections.fetch_sub(1, Ordering::Relaxed) == 1 {
            self.post(Mail::HungUp);
        }
    }

    pub fn count_losses(&self, context: &SourceContext) {
        let lost = std::mem::take(&mut *self.lost.lock());
        lost.into_iter().for_each(|(reason, count)| context.count_drops(reason, count));
    }

    fn lose(&self, reason: DropReason) {
        *self.lost.lock().entry(reason).or_default() += 1;
    }

    fn post(&self, mail: Mail) {
        let bytes = if let Mail::Message(message, _) = &mail { bytes_of(message) } else { 0 };
        for evicted in self.mail.post(mail, bytes + BYTES_PER_MESSAGE) {
            if let Mail::Message(..) = evicted {
                self.lose(DropReason::Replaced);
            }
        }
    }
}

fn bytes_of(message: &Message) -> usize {
    let content = match &message.content {
        Content::Image(picture) => picture.pixels.spec().bytes(),
        Content::Text(text) => text.len(),
        Content::Pose(_) => 0,
    };
    let fields: usize = message.metadata.iter().map(|(key, value)| key.len() + value.len() + 64).sum();
    message.device.len() + content + fields
}
