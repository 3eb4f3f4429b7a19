//! The sources that receive OpenIGTLink.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::inbox::{Inbox, Mail};
use super::link::{Link, POLL};
use super::message::{Content, Message};
use super::pairing::Pairing;
use super::placement::Placement;
use super::track::Moment;
use super::{IgtlAddress, STRING_ENDING};
use crate::{DropReason, Frame, Image, Measurements, Pace, Playback, Result, Source, SourceContext, Value};

/// Receives images over OpenIGTLink, with the sender's times.
///
/// Each frame's metadata has each device's pose and STRING of that time, as `NAMETransform` and `NAMEString`.
/// A pose that did not come is `MISSING`. Other messages, and damaged ones, are counted as dropped. It is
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
    pairing: Pairing,
    placement: Placement,
    /// When the first message that was asked for came.
    started: Option<Instant>,
}

/// How a link plays if its frames wait for a busy graph.
pub(crate) fn buffered(playback: Playback) -> Playback {
    Playback { is_live: false, has_backlog: true, ..playback.pace(Pace::Unpaced) }
}

impl IgtlSource {
    /// Starts to connect or to listen.
    pub fn open(address: IgtlAddress) -> Result<Self> {
        let (inbox, device) = (Arc::new(Inbox::new()), address.device.clone());
        let (pairing, placement) = (Pairing::new(address.max_age), Placement::new(address.space.clone()));
        let filled = inbox.clone();
        let link = Link::open(address, move |link, stream| filled.fill(link, stream))?;
        Ok(Self {
            link,
            inbox,
            playback: Playback::default().live(),
            device,
            pairing,
            placement,
            started: None,
        })
    }

    /// The port, which a server that asked for 0 has been given.
    pub fn port(&self) -> u16 {
        self.link.0.address.port
    }

    /// For recording and for `reconstruct`: frames wait for a busy graph, and are dropped only when 256 MiB are waiting.
    /// After [`Handle::interrupt`](crate::Handle::interrupt), those that wait are still sent.
    #[must_use]
    pub fn buffered(self) -> Self {
        Self { playback: buffered(self.playback), ..self }
    }

    /// Ends after this many frames.
    #[must_use]
    pub fn limit(self, frames: u64) -> Self {
        Self { playback: self.playback.limit(frames), ..self }
    }

    /// Sends each pose and STRING as a row of measurements, and no images.
    pub fn tracking(self) -> IgtlTracking {
        IgtlTracking(self.buffered())
    }

    /// The next message and when it came, or `None` if the run ends or the time runs out.
    fn receive(&mut self, context: &SourceContext, since: Instant) -> Result<Option<(Message, Instant)>> {
        loop {
            let is_closing = self.attend(context);
            let message = match self.inbox.mail.take_if(POLL, |_| true) {
                Some(Mail::Message(message, arrival)) => Some((*message, arrival)),
                Some(Mail::HungUp) => continue,
                None => None,
            };
            self.inbox.count_losses(context);
            let address = &self.link.0.address;
            match address.timeout.filter(|timeout| since.elapsed() > *timeout) {
                _ if context.is_ending() || (is_closing && message.is_none()) => return Ok(None),
                // After a first frame, it is more likely a slip that the next connection mends.
                _ if let (None, None, Some(refusal)) = (&message, self.started, self.inbox.refusal.get()) => {
                    return Err(address.error(refusal.as_str()));
                }
                Some(timeout) if self.started.is_none() => {
                    return Err(address.error(format!("nothing that was asked for came in {timeout:?}; check the address and the device's name, and that the peer is sending")));
                }
                Some(_) if message.is_none() => return Ok(None),
                _ if message.is_some() => return Ok(message),
                _ => {}
            }
        }
    }

    /// Takes no more mail once the run is closing, and says whether it is.
    fn attend(&self, context: &SourceContext) -> bool {
        let is_closing = context.course.is_closing.load(Ordering::SeqCst);
        if is_closing {
            self.inbox.mail.close();
        }
        is_closing
    }

    fn admit(&mut self, message: Message, arrival: Instant, context: &SourceContext) {
        if let Content::Image(_) = message.content {
            if *self.device.get_or_insert_with(|| message.device.clone()) != message.device {
                context.count_drops(DropReason::Skipped, 1);
                return self.link.0.tell(format_args!(
                    "only one device's images are taken; for the others, add `?device={}`",
                    message.device.escape_debug()
                ));
            }
            self.started.get_or_insert(arrival);
        }
        self.pairing.add(message, arrival);
    }

    fn has_image_waiting(&self) -> bool {
        let is_image = |mail: &Mail| {
            matches!(mail, Mail::Message(message, _)
                if matches!(message.content, Content::Image(_)) && self.device.as_ref() == Some(&message.device))
        };
        self.pairing.oldest().is_some() || self.inbox.mail.has(is_image)
    }

    /// Reads on until the `image` has its poses, or none can come in time.
    fn gather(&mut self, image: Moment, context: &SourceContext) {
        let deadline = image.arrival + self.link.0.address.wait;
        while !context.is_ending() {
            let (is_closing, is_ready) = (self.attend(context), self.pairing.is_ready());
            let left = deadline.saturating_duration_since(Instant::now());
            let is_waiting = !(is_ready || is_closing || left.is_zero());
            // Arrivals decide, so a graph that is behind gets the same pairs as one that keeps up.
            let mut is_anything_there = false;
            let is_wanted = |mail: &Mail| {
                is_anything_there = true;
                let Mail::Message(message, arrival) = mail else { return false };
                let is_its_own = message.time.is_some() && message.time == image.time;
                (!is_ready && *arrival <= deadline)
                    || (is_its_own && !matches!(message.content, Content::Image(_)))
            };
            match self.inbox.mail.take_if(if is_waiting { left.min(POLL) } else { Duration::ZERO }, is_wanted)
            {
                Some(Mail::Message(message, arrival)) => self.admit(*message, arrival, context),
                None if is_waiting && !is_anything_there => {}
                _ => return,
            }
        }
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
        loop {
            if let Some(image) = self.pairing.oldest() {
                self.gather(image, context);
                self.inbox.count_losses(context);
                return Ok(self.pairing.take().map(|mut paired| {
                    paired.metadata.is_overdue = self.has_image_waiting();
                    self.placement.frame(paired)
                }));
            }
            let Some((message, arrival)) = self.receive(context, since)? else { return Ok(None) };
            self.admit(message, arrival, context);
        }
    }
}

/// Receives poses and STRING messages as measurements, from [`IgtlSource::tracking`].
///
/// The columns are `device`, `sent_s`, `text`, a matrix's top three rows as `m00` to `m23`, and `valid`. The matrix
/// has the sender's own numbers, and none if the pose is not valid. A [`TableWriter`](crate::TableWriter) leaves a
/// STRING out unless it is told to keep it.
#[derive(Debug)]
pub struct IgtlTracking(IgtlSource);

impl Source for IgtlTracking {
    type Kind = Measurements;

    fn playback(&self) -> Playback {
        self.0.playback
    }

    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Measurements>>> {
        let since = Instant::now();
        while let Some((message, arrival)) = self.0.receive(context, since)? {
            let (text, pose) = match message.content {
                Content::Pose(reading) => (None, Some(reading.ok())),
                Content::Text(text) => (Some(text), None),
                Content::Image(_) => {
                    context.count_drops(DropReason::Skipped, 1);
                    continue;
                }
            };
            let names = (0..12).map(|cell| format!("m{}{}", cell / 4, cell % 4)).chain(["valid".into()]);
            let mut table =
                Measurements::new(["device", "sent_s", "text"].map(String::from).into_iter().chain(names));
            table.free_text = text.is_some().then(|| message.device.clone() + STRING_ENDING);
            let cells = (0..12).map(|cell| Value::from(pose.flatten().map(|pose| pose[cell / 4][cell % 4])));
            table.push(
                [message.device.into(), message.time.map(|time| time.as_secs_f64()).into(), text.into()]
                    .into_iter()
                    .chain(cells)
                    .chain([pose.map(|pose| pose.is_some()).into()]),
            )?;
            // Each device may have a clock of its own.
            let started = *self.0.started.get_or_insert(arrival);
            return Ok(Some(Frame::new(table).with_time(arrival.saturating_duration_since(started))));
        }
        Ok(None)
    }
}
