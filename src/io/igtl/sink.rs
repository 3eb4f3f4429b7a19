//! The sink that sends OpenIGTLink.

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::link::{Link, POLL};
use super::mailbox::Mailbox;
use super::message::{Content, Message, NAME_BYTES};
use super::{IgtlAddress, STRING_ENDING, image, outgoing, world};
use crate::frame::AnyImage;
use crate::io::privacy::{Privacy, privacy_builders};
use crate::{Context, DropReason, Error, Frame, Metadata, Plan, Process, Result, SinkPorts};

/// The most bytes that wait for one peer. Every frame counts as at least a 64th of this.
const MAX_QUEUED_BYTES: usize = 32 << 20;
/// How long the end of a run waits for slow peers.
const LINGER: Duration = Duration::from_secs(2);

/// Sends frames over OpenIGTLink: each as an IMAGE, after a TRANSFORM for each valid `NAMETransform`
/// in its metadata and a STRING for each `NAMEString` that it is told to keep.
///
/// An image is placed by its pose, or else by its geometry, in RAS coordinates. A 2D image is sent upright.
///
/// Every peer has a queue of its own, so a slow one loses its oldest frames and holds nobody back.
/// Those, and frames that find no peer, are counted as this node's drops.
///
/// ```
/// let server = cineflow::IgtlSink::open(cineflow::io::IgtlAddress::listen(0))?;
/// assert_ne!(server.port(), 0);
/// # Ok::<(), cineflow::Error>(())
/// ```
pub struct IgtlSink {
    link: Link,
    peers: Arc<Peers>,
    privacy: Privacy,
    waits_for_peer: bool,
}

#[derive(Default)]
struct Peers {
    queues: Mutex<Vec<Arc<Peer>>>,
    /// Frames that were queued for a peer that then left.
    abandoned: AtomicU64,
    is_ending: AtomicBool,
}

struct Peer {
    frames: Mailbox<Arc<Vec<u8>>>,
    /// Those in the queue, and the one on its way.
    unsent: AtomicUsize,
}

impl Peers {
    fn feed(&self, mut stream: &TcpStream) {
        let peer = Arc::new(Peer { frames: Mailbox::new(MAX_QUEUED_BYTES), unsent: AtomicUsize::new(0) });
        self.queues.lock().push(peer.clone());
        std::thread::scope(|scope| {
            // Peers may send requests. Reading them also shows when one leaves.
            let reader = std::thread::Builder::new()
                .spawn_scoped(scope, move || io::copy(&mut stream, &mut io::sink()));
            while reader.as_ref().is_ok_and(|reader| !reader.is_finished()) {
                // Read before the wait, so that an empty queue then means that no frame can follow.
                let is_ending = self.is_ending.load(Ordering::Acquire);
                match peer.frames.take_if(POLL, |_| true).map(|frame| stream.write_all(&frame)) {
                    Some(Ok(())) => drop(peer.unsent.fetch_sub(1, Ordering::Relaxed)),
                    Some(Err(_)) => break,
                    None if is_ending => drop(stream.shutdown(Shutdown::Write)),
                    None => {}
                }
            }
            let _ = stream.shutdown(Shutdown::Both);
        });
        self.queues.lock().retain(|other| !Arc::ptr_eq(other, &peer));
        self.abandoned.fetch_add(peer.unsent.load(Ordering::Relaxed) as u64, Ordering::Relaxed);
    }

    fn unsent(&self) -> usize {
        self.queues.lock().iter().map(|peer| peer.unsent.load(Ordering::Relaxed)).sum()
    }
}

impl IgtlSink {
    /// Starts to connect or to listen.
    pub fn open(address: IgtlAddress) -> Result<Self> {
        if !(1..=3).contains(&address.version) {
            return Err(Error::parameter("version", address.version, "1, 2 or 3"));
        }
        let peers = Arc::new(Peers::default());
        let fed = peers.clone();
        Ok(Self {
            link: Link::open(address, move |_, stream| fed.feed(stream))?,
            peers,
            privacy: Privacy::default(),
            waits_for_peer: false,
        })
    }

    /// The port, which a server that asked for 0 has been given.
    pub fn port(&self) -> u16 {
        self.link.0.address.port
    }

    /// Holds the first frame until there is a peer.
    #[must_use]
    pub fn wait_for_peer(self) -> Self {
        Self { waits_for_peer: true, ..self }
    }

    privacy_builders!();

    /// The frame's messages, and whether its image is among them.
    fn encode(&mut self, frame: &Frame<AnyImage>) -> Result<(Vec<u8>, bool)> {
        let (link, mut bytes) = (&self.link.0, Vec::new());
        let (address, stamp) = (&link.address, frame.stamp());
        let (is_extended, space) = (address.version == 3, address.space.as_deref());
        let metadata = self.privacy.for_output(frame.metadata(), address, true);
        if let Some(space) = space.filter(|space| !metadata.poses().any(|pose| world::touches(&pose, space)))
        {
            link.tell(format_args!(
                "a frame has no pose that leads to `{space}`, so it is sent without a place; check `space`"
            ));
        }
        let (picture, metadata) = outgoing::prepare(frame, &metadata, space)?;
        let mut write = |device: &str, content, metadata| {
            if device.len() > NAME_BYTES && !is_extended {
                link.tell("a name is cut to 20 bytes; add `?version=3` to send it whole");
            }
            Message { device: device.into(), time: stamp.known_time(), metadata, content }
                .write(is_extended, &mut bytes)
        };
        for pose in metadata.poses() {
            write(pose.name, Content::Pose(pose.matrix.ok_or_else(String::new)), Metadata::default())?;
        }
        for (name, text) in
            metadata.iter().filter_map(|(name, text)| Some((name.strip_suffix(STRING_ENDING)?, text)))
        {
            write(name, Content::Text(text.into()), Metadata::default())?;
        }
        // Only metadata can mark an image as not valid. Without it, the image is left out, as PLUS leaves it out.
        let has_image = frame.is_valid() || is_extended;
        if has_image {
            write(address.device.as_deref().unwrap_or("Image"), Content::Image(Box::new(picture)), metadata)?;
        } else {
            link.tell(
                "frames that are not valid are left out; add `?version=3` to send them with their mark",
            );
        }
        Ok((bytes, has_image))
    }

    fn wait(&self, context: &Context) -> Result<()> {
        let (link, since) = (&self.link.0, Instant::now());
        while self.peers.queues.lock().is_empty() && !context.stop.is_raised() {
            if let Some(timeout) = link.address.timeout.filter(|timeout| since.elapsed() > *timeout) {
                return Err(link
                    .address
                    .error(format!("no peer came in {timeout:?}; check the address, and start the peer")));
            }
            if link.address.listens {
                link.tell("waiting for a client");
            }
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

impl std::fmt::Debug for IgtlSink {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IgtlSink").field("address", &self.link.0.address).finish_non_exhaustive()
    }
}

impl Process for IgtlSink {
    type Ports = SinkPorts<AnyImage>;

    fn describe(&self) -> crate::Description<Self> {
        crate::Description::default().watches()
    }

    fn plan(&mut self, plan: &mut Plan, ports: Self::Ports) -> Result<()> {
        if plan.spec(ports.input)?.is_tensor() {
            return Err(plan.mismatch(ports.input, "an image (add `cast` to take a tensor as one)"));
        }
        if !image::can_hold(&plan.spec(ports.input)?) {
            return Err(plan.mismatch(
                ports.input,
                "sides of at most 65535, and no f16 or 64-bit integers (add `cast` or `resize`)",
            ));
        }
        Ok(())
    }

    fn process(&mut self, context: &mut Context, ports: Self::Ports) -> Result<()> {
        if std::mem::take(&mut self.waits_for_peer) {
            self.wait(context)?;
        }
        context.dropped.push((DropReason::Unused, self.peers.abandoned.swap(0, Ordering::Relaxed)));
        if self.peers.queues.lock().is_empty() {
            context.dropped.push((DropReason::Unused, 1));
            return Ok(());
        }
        let (bytes, has_image) = self.encode(&context.input(ports.input)?)?;
        context.dropped.push((DropReason::Skipped, u64::from(!has_image)));
        let bytes = Arc::new(bytes);
        for peer in self.peers.queues.lock().iter() {
            peer.unsent.fetch_add(1, Ordering::Relaxed);
            let evicted = peer.frames.post(bytes.clone(), bytes.len().max(MAX_QUEUED_BYTES / 64)).len();
            peer.unsent.fetch_sub(evicted, Ordering::Relaxed);
            context.dropped.push((DropReason::Replaced, evicted as u64));
        }
        Ok(())
    }

    fn finish(&mut self, _: bool) -> Result<()> {
        let since = Instant::now();
        // Peers hang up first: a socket that is closed and then gets a request discards what it has yet to send.
        self.peers.is_ending.store(true, Ordering::Release);
        while !self.peers.queues.lock().is_empty() && since.elapsed() < LINGER {
            std::thread::sleep(POLL);
        }
        if let unsent @ 1.. = self.peers.unsent() {
            self.link.0.tell(format_args!("a slow peer did not take its last {unsent} frames"));
        }
        Ok(())
    }
}
