//! The bounded queue between two stages, under either policy.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded, select};

use super::control::{Activity, Control};
use super::ledger::DropReason;
use super::packet::{Body, Packet};

/// A latest-only queue holds one message, so a marker rides behind the frame that it must
/// not replace.
#[derive(Default)]
pub(super) struct Message {
    pub frame: Option<Packet>,
    pub marker: Option<Packet>,
}

pub(super) struct Outlet {
    sender: Sender<Message>,
    /// The sender's own way to take back a waiting message, on a latest-only queue.
    take_back: Option<Receiver<Message>>,
    control: Arc<Control>,
    /// The nodes that start the sending stage and that take from this queue.
    from: usize,
    to: usize,
}

pub(super) fn new(
    control: &Arc<Control>,
    from: usize,
    to: usize,
    capacity: usize,
    is_latest_only: bool,
) -> (Outlet, Receiver<Message>) {
    let (sender, receiver) = bounded(if is_latest_only { 1 } else { capacity });
    (
        Outlet {
            sender,
            take_back: is_latest_only.then(|| receiver.clone()),
            control: control.clone(),
            from,
            to,
        },
        receiver,
    )
}

impl Outlet {
    /// Sends the packet, unless the run stops first.
    pub fn send(&self, mut packet: Packet) {
        let mut message = Message::default();
        if let Some(take_back) = &self.take_back {
            packet.trail.credits.clear();
            message = take_back.try_recv().unwrap_or_default();
        }
        self.add(&mut message, packet);
        if let Err(TrySendError::Full(message)) = self.sender.try_send(message) {
            self.control.set_activity(self.from, Activity::SendingTo(self.to));
            select! {
                send(self.sender, message) -> _ => {}
                recv(self.control.stop.0) -> _ => {}
            }
        }
    }

    fn add(&self, message: &mut Message, packet: Packet) {
        match (&packet.body, &mut message.frame) {
            (Body::Skip | Body::End, _) => message.marker = Some(packet),
            (Body::Frame(_), waiting) => {
                if let Some(replaced) = waiting.replace(packet) {
                    self.control.discard(&replaced, self.to, DropReason::Replaced);
                }
                message.marker = None;
            }
            // The receiver never saw the first version, so to it this is no repeat.
            (Body::Repeat(frame), Some(Packet { stamp, body: Body::Frame(waiting), .. })) => {
                if *stamp == packet.stamp {
                    *waiting = frame.clone();
                }
            }
            (Body::Repeat(_), waiting) => *waiting = Some(packet),
        }
    }
}

/// Sends a packet to every consumer of one output. The pixels are shared, not copied.
pub(super) fn broadcast(outlets: &[Outlet], packet: Packet) {
    if let Some((last, others)) = outlets.split_last() {
        others.iter().for_each(|outlet| outlet.send(packet.clone()));
        last.send(packet);
    }
}
