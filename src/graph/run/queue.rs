//! The bounded queue between two stages, under either policy.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, TrySendError, bounded, select};

use super::control::{Activity, Control};
use super::ledger::DropReason;
use super::packet::{Body, Packet};
use crate::graph::stages::Inlet;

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
    /// The node that starts the sending stage.
    from: usize,
    inlet: Inlet,
}

pub(super) fn new(
    control: &Arc<Control>,
    from: usize,
    inlet: Inlet,
    capacity: usize,
) -> (Outlet, Receiver<Message>) {
    let (sender, receiver) = bounded(if inlet.is_latest_only { 1 } else { capacity });
    let take_back = inlet.is_latest_only.then(|| receiver.clone());
    (Outlet { sender, take_back, control: control.clone(), from, inlet }, receiver)
}

impl Outlet {
    pub fn is_for_viewer(&self) -> bool {
        !self.control.entries[self.inlet.node].switches.is_empty()
    }

    /// Sends the packet, unless the run stops first.
    pub fn send(&self, mut packet: Packet) {
        let mut message = Message::default();
        if let Some(take_back) = &self.take_back {
            packet.trail.credits.clear();
            message = take_back.try_recv().unwrap_or_default();
        }
        self.add(&mut message, packet);
        if let Err(TrySendError::Full(message)) = self.sender.try_send(message) {
            self.control.set_activity(self.from, Activity::SendingTo(self.inlet.node));
            select! {
                send(self.sender, message) -> _ => {}
                recv(self.control.stop.0) -> _ => {}
            }
        }
    }

    fn add(&self, message: &mut Message, mut packet: Packet) {
        match (&packet.body, &mut message.frame) {
            (Body::Skip | Body::End, _) => message.marker = Some(packet),
            (Body::Frame(_), waiting) => {
                if let Some(earlier) = waiting.take() {
                    let is_current = earlier.stamp.epoch == packet.stamp.epoch || !self.inlet.seeks;
                    match self.inlet.samples.filter(|_| is_current) {
                        Some(rules) => self.control.merge(earlier, &mut packet, rules, self.inlet.node),
                        None => self.control.discard(&earlier, self.inlet.node, DropReason::Replaced),
                    }
                }
                (*waiting, message.marker) = (Some(packet), None);
            }
            // The receiver never saw the first version, so to it this is no repeat.
            (Body::Repeat(frame), Some(Packet { stamp, body: Body::Frame(waiting), .. })) => {
                // A waiting block may hold earlier samples too, which the repeat lacks.
                if *stamp == packet.stamp && self.inlet.samples.is_none() {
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
