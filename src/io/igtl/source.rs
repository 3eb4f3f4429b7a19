//! The sources that receive OpenIGTLink.

use std::collections::HashMap;
use std::io::{BufReader, ErrorKind};
use std::net::TcpStream;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::link::{Link, POLL, Shared};
use super::mailbox::Mailbox;
use super::message::{self, Content, Incoming, Message};
use super::{IgtlAddress, STRING_ENDING};
use crate::{
    DropReason, Frame, Image, Kind, Measurements, Metadata, Pace, Playback, Result, Source, SourceContext,
    Value,
};

const MAX_QUEUED_BYTES: usize = 256 << 20;
const BYTES_PER_MESSAGE: usize = 1 << 10;
const MAX_DEVICES: usize = 1024;
/// A server may send a frame's transforms just after its image.
const STRAGGLERS: Duration = Duration::from_millis(2);

/// Receives images over OpenIGTLink, with the sender's times.
///
/// The latest TRANSFORM and STRING of each device are in each frame's metadata, as `NAMETransform`
/// and `NAMEString`. Other messages are skipped, and damaged ones are counted as dropped. It is
/// live: frames that the graph is too busy for are dropped.
///
/// ```no_run
/// let scanner = cineflow::IgtlSource::open("igtl://scanner:18944".parse()?)?;
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct IgtlSource {
    link: Link,
    inbox: Arc<Inbox>,
    playback: Playback,
    device: Option<String>,
    latest: Metadata,
    /// Each transform's latest time, and whether an image had that time too.
    poses: HashMap<String, (Duration, bool)>,
    /// When the first message came, and the time on the last.
    clock: Option<(Instant, Duration)>,
}

struct Inbox {
    messages: Mailbox<Message>,
    /// How many were damaged, and how many gave way.
    lost: Mutex<[u64; 2]>,
    /// Why this client gave up a connection. A server has other peers to wait for.
    refusal: OnceLock<String>,
}

impl Inbox {
    fn fill(&self, link: &Shared, stream: &TcpStream) {
        let mut stream = BufReader::new(stream);
        loop {
            match message::read(&mut stream) {
                Ok(Incoming::Skipped) => {}
                Ok(Incoming::Message(message)) => {
                    let bytes = match &message.content {
                        Content::Image(image) => image.byte_size(),
                        Content::Text(text) => text.len(),
                        Content::Transform(_) => 0,
                    };
                    let fields: usize =
                        message.metadata.iter().map(|(key, value)| key.len() + value.len() + 64).sum();
                    let evicted = self.messages.post(message, bytes + fields + BYTES_PER_MESSAGE);
                    self.lost.lock()[1] += evicted.len() as u64;
                }
                Ok(Incoming::Damaged(problem)) => {
                    link.tell(format_args!("{problem}; such messages are dropped"));
                    self.lost.lock()[0] += 1;
                }
                Err(cause) if cause.kind() == ErrorKind::InvalidData => {
                    self.lost.lock()[0] += 1;
                    if !link.address.listens {
                        self.refusal.get_or_init(|| cause.to_string());
                    }
                    return link.tell(cause);
                }
                Err(_) => return,
            }
        }
    }
}

impl IgtlSource {
    /// Starts to connect or to listen.
    pub fn open(address: IgtlAddress) -> Result<Self> {
        let inbox = Arc::new(Inbox {
            messages: Mailbox::new(MAX_QUEUED_BYTES),
            lost: Mutex::default(),
            refusal: OnceLock::new(),
        });
        let (device, filled) = (address.device.clone(), inbox.clone());
        let link = Link::open(address, move |link, stream| filled.fill(link, stream))?;
        Ok(Self {
            link,
            inbox,
            playback: Playback::default().live(),
            device,
            latest: Metadata::default(),
            poses: HashMap::new(),
            clock: None,
        })
    }

    /// The port, which a server that asked for 0 has been given.
    pub fn port(&self) -> u16 {
        self.link.0.address.port
    }

    /// For recording: frames wait for a busy graph, and are dropped only when 256 MiB are waiting.
    /// After [`Handle::interrupt`](crate::Handle::interrupt), those that wait are still sent.
    #[must_use]
    pub fn buffered(self) -> Self {
        Self {
            playback: Playback { is_live: false, has_backlog: true, ..self.playback.pace(Pace::Unpaced) },
            ..self
        }
    }

    /// Ends after this many frames.
    #[must_use]
    pub fn limit(self, frames: u64) -> Self {
        Self { playback: self.playback.limit(frames), ..self }
    }

    /// Sends each TRANSFORM and STRING as a row of measurements, and no images.
    pub fn tracking(self) -> IgtlTracking {
        IgtlTracking(self.buffered())
    }

    /// `None` if the run ends or the time runs out.
    fn receive(&mut self, context: &SourceContext, since: Instant) -> Result<Option<Message>> {
        loop {
            let is_closing = context.course.is_closing.load(Ordering::SeqCst);
            if is_closing {
                self.inbox.messages.close();
            }
            let message = self.inbox.messages.take_if(POLL, |_| true);
            let [damaged, replaced] = std::mem::take(&mut *self.inbox.lost.lock());
            context.count_drops(DropReason::Damaged, damaged);
            context.count_drops(DropReason::Replaced, replaced);
            let address = &self.link.0.address;
            match address.timeout.filter(|timeout| since.elapsed() > *timeout) {
                _ if context.is_ending() || (is_closing && message.is_none()) => return Ok(None),
                // After a first frame, it is more likely a slip that the next connection mends.
                _ if let (None, None, Some(refusal)) = (&message, self.clock, self.inbox.refusal.get()) => {
                    return Err(address.error(refusal.as_str()));
                }
                Some(timeout) if self.clock.is_none() => {
                    return Err(address.error(format!("nothing that was asked for came in {timeout:?}; check the address and the device's name, and that the peer is sending")));
                }
                Some(_) if message.is_none() => return Ok(None),
                _ if message.is_some() => return Ok(message),
                _ => {}
            }
        }
    }

    fn remember(&mut self, message: Message) {
        if self.latest.iter().count() >= MAX_DEVICES {
            (self.latest, self.poses) = Default::default();
        }
        match message.content {
            Content::Transform(pose) => {
                self.latest.insert_transform(&message.device, pose);
                self.poses.insert(message.device.clone(), (message.time, false));
                let status = message.metadata.get("TransformStatus").unwrap_or("OK");
                self.latest.insert(message.device + "TransformStatus", status);
            }
            Content::Text(text) => self.latest.insert(message.device + STRING_ENDING, text),
            Content::Image(_) => self.link.0.tell(format_args!(
                "only one device's images are taken; for the others, add `?device={}`",
                message.device.escape_debug()
            )),
        }
    }

    /// Some senders leave every time at 0. Their frames get the time of arrival.
    fn time(&mut self, stated: Duration) -> Duration {
        let (started, before) = self.clock.unwrap_or((Instant::now(), Duration::MAX));
        self.clock = Some((started, stated));
        if stated.is_zero() && before.is_zero() { started.elapsed() } else { stated }
    }
}

impl std::fmt::Debug for IgtlSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IgtlSource").field("address", &self.link.0.address).finish_non_exhaustive()
    }
}

impl Source for IgtlSource {
    type Kind = Image;

    fn playback(&self) -> Playback {
        self.playback
    }

    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Image>>> {
        let since = Instant::now();
        while let Some(message) = self.receive(context, since)? {
            let image = match &message.content {
                Content::Image(image)
                    if *self.device.get_or_insert(message.device.clone()) == message.device =>
                {
                    image.clone()
                }
                _ => {
                    self.remember(message);
                    continue;
                }
            };
            let belongs = |next: &Message| {
                next.time == message.time
                    && !next.time.is_zero()
                    && !matches!(next.content, Content::Image(_))
            };
            while let Some(straggler) = self.inbox.messages.take_if(STRAGGLERS, belongs) {
                self.remember(straggler);
            }
            // PLUS stamps a pose as its image, and leaves it out while the marker is hidden.
            for (device, (time, is_paired)) in &mut self.poses {
                if *time == message.time {
                    *is_paired = !time.is_zero();
                } else if *is_paired {
                    self.latest.insert(format!("{device}TransformStatus"), "MISSING");
                }
            }
            let mut metadata = self.latest.clone();
            message.metadata.iter().for_each(|(name, value)| metadata.insert(name, value));
            return Ok(Some(Frame::new(image).with_metadata(metadata).with_time(self.time(message.time))));
        }
        Ok(None)
    }
}

/// Receives TRANSFORM and STRING messages as measurements, from [`IgtlSource::tracking`].
///
/// The columns are `device`, `sent_s`, `text`, and a matrix's top three rows as `m00` to `m23`. A
/// [`TableWriter`](crate::TableWriter) leaves a STRING out unless it is told to keep it.
#[derive(Debug)]
pub struct IgtlTracking(IgtlSource);

impl Source for IgtlTracking {
    type Kind = Measurements;

    fn playback(&self) -> Playback {
        self.0.playback
    }

    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Measurements>>> {
        let since = Instant::now();
        while let Some(message) = self.0.receive(context, since)? {
            let (text, pose) = match message.content {
                Content::Transform(pose) => (None, Some(pose)),
                Content::Text(text) => (Some(text), None),
                Content::Image(_) => continue,
            };
            let names = (0..12).map(|cell| format!("m{}{}", cell / 4, cell % 4));
            let mut table =
                Measurements::new(["device", "sent_s", "text"].map(String::from).into_iter().chain(names));
            table.free_text = text.is_some().then(|| message.device.clone() + STRING_ENDING);
            let cells = (0..12).map(|cell| Value::from(pose.map(|pose| pose[cell / 4][cell % 4])));
            table.push(
                [message.device.into(), message.time.as_secs_f64().into(), text.into()]
                    .into_iter()
                    .chain(cells),
            )?;
            // Devices share times, which stamps cannot.
            let arrival = self.0.clock.get_or_insert((Instant::now(), message.time)).0.elapsed();
            return Ok(Some(Frame::new(table).with_time(arrival)));
        }
        Ok(None)
    }
}
