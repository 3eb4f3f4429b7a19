//! One queue into a stage, with the packets taken from it that are not yet used.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;

use super::control::Control;
use super::ledger::DropReason;
use super::packet::{Body, Packet};
use super::queue::Message;
use super::span::Span;
use crate::frame::{Stamp, check_waiting};
use crate::graph::connection::Join;
use crate::graph::extent::Still;
use crate::graph::stages::{Inlet, Lookahead};

/// How far a live input may run ahead of the input that it is matched to in time.
const MAX_LOOKAHEAD: usize = 256;

pub(super) struct Lane {
    pub inlet: Inlet,
    /// This is `None` once the sender is gone.
    pub receiver: Option<Receiver<Message>>,
    pub queue: VecDeque<Packet>,
    /// Once the stream has ended in this epoch, the number of its frames.
    end: Option<u64>,
    /// The stamp of the newest frame or skip that has arrived.
    newest: Option<Stamp>,
    /// For a join by number, the first frame, while it may be the only one.
    first: Option<Packet>,
    /// The last index whose parts have all been taken.
    pub finished: Option<u64>,
    /// For side values, the last index whose parts have all arrived.
    arrived: Option<u64>,
    /// For joins in time: the latest frame so far, and how far the stream is known.
    held: Option<Packet>,
    reached: Option<(Stamp, bool)>,
    /// The clock of the last frame that was handed on.
    used: Option<Duration>,
    /// Only a lane that is joined by span has one.
    pub span: Option<Box<Span>>,
    control: Arc<Control>,
}

/// Why a join in time has no answer.
#[derive(Clone, Copy)]
pub(super) enum Undecided {
    /// More must arrive.
    Early,
    /// The frames of the exact inputs have no times.
    LeadIsUntimed,
    /// The lane's own frames have no times.
    LaneIsUntimed,
}

/// What a join in time compares.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Time,
    /// Frame numbers stand in for times that are unknown.
    Number,
    /// The one frame belongs to all.
    Still,
}

impl Lane {
    pub fn new(inlet: Inlet, receiver: Receiver<Message>, control: Arc<Control>) -> Self {
        let queue = VecDeque::new();
        Self {
            inlet,
            receiver: Some(receiver),
            queue,
            end: None,
            newest: None,
            first: None,
            finished: None,
            arrived: None,
            held: None,
            reached: None,
            used: None,
            span: inlet
                .samples
                .filter(|_| inlet.join == Join::Span)
                .map(|rules| Box::new(Span::new(inlet, rules))),
            control,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.inlet.join == Join::Exact
    }

    /// Whether nothing more will come in this epoch.
    pub fn is_exhausted(&self) -> bool {
        self.queue.is_empty() && !self.is_open()
    }

    fn is_open(&self) -> bool {
        self.end.is_none() && self.receiver.is_some()
    }

    /// Ends the stream if it comes straight from a source, once all that was sent has been read.
    pub fn give_up_source(&mut self) {
        let is_from_source = self.control.entries[self.inlet.from.node.index].playback.is_some();
        if is_from_source && self.receiver.as_ref().is_some_and(Receiver::is_empty) {
            self.end.get_or_insert(0);
        }
    }

    /// Whether frames before the one with this number were dropped without a marker.
    pub fn leaps_to(&self, index: u64) -> bool {
        self.inlet.is_lossy && self.finished < index.checked_sub(1)
    }

    /// The number of frames in a stream that has ended. One that was cut off counts as empty.
    pub fn frames(&self) -> u64 {
        self.end.unwrap_or(0)
    }

    /// Whether the stream is known by now to have only one frame.
    pub fn is_still(&self) -> bool {
        match self.inlet.extent.still {
            Still::Yes => true,
            Still::Perhaps => self.end == Some(1),
            Still::Repeated | Still::No => false,
        }
    }

    /// Whether only its first frame has come, and the next message will tell if it is a still.
    pub fn may_be_still(&self) -> bool {
        self.inlet.extent.still == Still::Perhaps
            && self.is_open()
            && self.newest.is_some_and(|newest| newest.index == 0)
    }

    /// Whether it is an exact input that has turned out to be a still, and so is held from now on.
    pub fn is_held_still(&self) -> bool {
        self.is_exact() && self.inlet.meets_other_sources && self.is_still() && self.queue.is_empty()
    }

    /// Takes an exact input's packet with this stamp, or else gives the still that it holds.
    pub fn take_exact(&mut self, stamp: Stamp) -> Option<Packet> {
        let is_due =
            |packet: &mut Packet| (packet.stamp.index, packet.stamp.part) == (stamp.index, stamp.part);
        let Some(packet) = self.queue.pop_front_if(is_due) else {
            return self.first.clone().filter(|_| self.is_held_still());
        };
        self.finished = if packet.is_last_part { Some(stamp.index) } else { self.finished };
        let is_kept = self.inlet.meets_other_sources && self.inlet.extent.still != Still::No;
        self.first = (is_kept && stamp.index == 0).then(|| packet.clone());
        self.first.iter_mut().for_each(|first| first.trail.credits.clear());
        Some(packet)
    }

    pub fn push(&mut self, mut packet: Packet, epoch: u64) {
        if self.inlet.is_side
            && (packet.stamp.epoch >= epoch || !self.inlet.seeks)
            && !matches!(packet.body, Body::End)
        {
            self.arrived = self.arrived.max(packet.passed_index());
        }
        let outlasts_seeks = self.span.is_some() && !self.inlet.seeks && !matches!(packet.body, Body::End);
        if packet.stamp.epoch < epoch && !outlasts_seeks {
            return self.control.discard(&packet, self.inlet.node, DropReason::Stale);
        }
        if !self.is_exact() {
            packet.trail.credits.clear();
        }
        match packet.body {
            Body::End => self.end = Some(packet.stamp.index),
            // The samples of the first version are already mixed with others.
            Body::Repeat(_) if self.span.is_some() => {}
            Body::Repeat(_) => self.queue.push_back(packet),
            Body::Frame(_) | Body::Skip => {
                self.newest = Some(packet.stamp);
                self.queue.push_back(packet);
            }
        }
        if let Some(span) = &mut self.span {
            span.gather_early(&mut self.queue, &self.control);
        }
        let keeps = if self.inlet.join == Join::Hold && !self.is_own_side() { 0 } else { MAX_LOOKAHEAD };
        while !self.is_exact()
            && self.inlet.is_lossy
            && (self.queue.len() > keeps || self.check_size().is_err())
            && !self.starts_with_repeat()
        {
            self.take_front();
        }
        if self.inlet.is_side
            && let Err(error) = self.check_size()
        {
            self.control.fail(error.in_node(&self.control.entries[self.inlet.node].name, None));
            self.drop_queued();
        }
    }

    /// Whether it must be read although it has packets, and the stage is waiting for another lane.
    ///
    /// A sender feeds all its consumers in turn. If this lane blocked it in the middle of a frame's parts, or
    /// blocked a side output at all, the very frame that the stage waits for might never be finished.
    pub fn must_be_read(&self) -> bool {
        self.inlet.is_beside_its_frames
            || self.may_be_still()
            || self.queue.back().is_some_and(|newest| !newest.is_last_part)
    }

    /// Whether it has side values of the source that sets the stage's frames.
    fn is_own_side(&self) -> bool {
        self.inlet.is_beside_its_frames && self.inlet.is_in_step
    }

    fn check_size(&self) -> crate::Result<()> {
        // The estimate spares most packets a walk through the queue.
        let estimate = self.queue.back().map_or(0, Packet::weight).saturating_mul(self.queue.len());
        check_waiting(estimate)
            .or_else(|_| check_waiting(self.queue.iter().map(Packet::weight).fold(0, usize::saturating_add)))
    }

    /// For a span, gathers the samples of the frame with this stamp, or without one those after the last
    /// frame. It gives false if more must arrive first.
    pub fn gather_span(&mut self, stamp: Option<Stamp>) -> bool {
        let Some(span) = &mut self.span else { return true };
        let is_complete = match stamp {
            Some(stamp) => span.gather_for(stamp, &mut self.queue, &self.control),
            None => span.gather_rest(&mut self.queue, &self.control),
        };
        is_complete || self.is_exhausted()
    }

    /// Whether to read on while another lane is awaited. If both come from one source, that
    /// source must be free to run ahead by the lookahead, or the awaited frame never comes.
    pub fn is_within(&self, lookahead: Lookahead) -> bool {
        // Beside its queue, a stage has one frame in its lane and one in hand.
        let per_queue = self.receiver.as_ref().and_then(Receiver::capacity).unwrap_or(0).saturating_add(2);
        if !self.inlet.is_lossy && self.queue.len() < lookahead.queues.saturating_mul(per_queue) {
            return true;
        }
        // Only the last part of each index is sure to have the frame's time.
        let mut times =
            self.queue.iter().filter(|packet| packet.is_last_part).map(|packet| packet.stamp.clock);
        let first = times.next();
        let mut beyond =
            |start: Duration| times.find(|time| *time > start.saturating_add(lookahead.tolerance));
        let end = first.and_then(|first| (0..lookahead.joins).try_fold(first, |start, _| beyond(start)));
        lookahead.joins > 0 && end.is_none()
    }

    fn starts_with_repeat(&self) -> bool {
        matches!(self.queue.front(), Some(Packet { body: Body::Repeat(_), .. }))
    }

    /// Takes a repeat from the front, and updates the held frame if that is the one repeated.
    pub fn take_repeat(&mut self) -> Option<Packet> {
        let repeat = self.queue.pop_front_if(|packet| matches!(packet.body, Body::Repeat(_)))?;
        let kept = self.held.as_mut().or(self.first.as_mut()).filter(|kept| kept.stamp == repeat.stamp);
        if let (Some(kept), Body::Repeat(frame)) = (kept, &repeat.body) {
            kept.body = Body::Frame(frame.clone());
        }
        Some(repeat)
    }

    /// Drops what is queued. The held frame stays, since a seek may give it a partner.
    pub fn drop_queued(&mut self) {
        let held = self.held.take();
        self.clear(DropReason::Unmatched);
        self.held = held;
    }

    fn clear(&mut self, reason: DropReason) {
        self.span.iter_mut().for_each(|span| span.discard(reason, &self.control));
        for packet in self.held.take().into_iter().chain(self.queue.drain(..)) {
            if self.used != Some(packet.stamp.clock) {
                self.control.discard(&packet, self.inlet.node, reason);
            }
        }
    }

    /// A value that the application pushed or a scanner sent is still good after a seek.
    pub fn begin_epoch(&mut self) {
        if let Some(span) = &mut self.span {
            span.begin_epoch(&self.control);
            if !self.inlet.seeks {
                self.end = None;
                return;
            }
        }
        self.arrived.take_if(|_| self.inlet.seeks);
        let kept = self.held.take_if(|_| !self.inlet.seeks);
        self.clear(DropReason::Stale);
        if kept.is_none() {
            (self.reached, self.used, self.newest) = (None, None, None);
        }
        (self.held, self.first, self.end, self.finished) = (kept, None, None, None);
    }

    /// Says how its frames can be compared with those of the exact inputs, one of which has this stamp.
    fn order(&self, lead: Stamp) -> Result<Order, Undecided> {
        let is_untimed = self.newest.is_some_and(|newest| newest.is_clock_assumed);
        let Inlet { join, extent, is_in_step, is_lossy, .. } = self.inlet;
        match () {
            () if matches!(extent.still, Still::Yes | Still::Repeated) => Ok(Order::Still),
            () if !is_untimed && !lead.is_clock_assumed => Ok(Order::Time),
            () if self.is_still() => Ok(Order::Still),
            () if join == Join::Hold && (is_in_step || is_lossy || is_untimed == lead.is_clock_assumed) => {
                Ok(Order::Number)
            }
            () if self.newest.is_none() => Ok(Order::Time),
            () if self.may_be_still() => Err(Undecided::Early),
            () if is_untimed => Err(Undecided::LaneIsUntimed),
            () => Err(Undecided::LeadIsUntimed),
        }
    }

    /// Finds the frame to join with an exact input's frame that has this stamp. `latest` is the clock of that
    /// input's newest frame, and `has_leapt` says that the ones before were dropped.
    pub fn match_time(
        &mut self,
        stamp: Stamp,
        latest: Duration,
        has_leapt: bool,
    ) -> Result<Option<Packet>, Undecided> {
        // A frame must not overtake the side values that were sent before it. A later node may wait for
        // them, while this stage waits for that node and so blocks the thread that sends them.
        if self.is_own_side() && self.is_open() && self.arrived < Some(stamp.index) {
            return Err(Undecided::Early);
        }
        let order = self.order(stamp)?;
        let takes_later_ones = order == Order::Time && !(self.is_own_side() && self.inlet.join == Join::Hold);
        while let Some(next) = self.queue.front() {
            match next.body {
                Body::Frame(_) if order == Order::Time && next.stamp.clock > stamp.clock => break,
                Body::Frame(_) if next.stamp.index > stamp.index && !takes_later_ones => break,
                Body::Repeat(_) => drop(self.take_repeat()),
                _ => self.take_front(),
            }
        }
        let is_known_to = |until| {
            let has_reached = |(reached, is_last_part): (Stamp, bool)| match order {
                Order::Time => (reached.clock, is_last_part) >= (until, true),
                Order::Number | Order::Still => (reached.index, is_last_part) >= (stamp.index, true),
            };
            !self.queue.is_empty() || self.is_exhausted() || self.reached.is_some_and(has_reached)
        };
        let has_begun = self.reached.is_some() || self.is_exhausted();
        let (is_decided, chosen) = match self.inlet.join {
            _ if order == Order::Still && (self.is_still() || self.inlet.is_lossy) => {
                (has_begun || !self.queue.is_empty(), self.held.as_ref())
            }
            Join::Nearest(tolerance) if order == Order::Time => {
                let distance = |packet: &Packet| packet.stamp.time.abs_diff(stamp.time);
                // Nothing is near a frame that lacks its time, as one among timed frames may.
                let is_near = |packet: &&Packet| {
                    distance(packet) <= tolerance
                        && ((stamp.is_timed && packet.stamp.is_timed)
                            || (self.inlet.is_in_step && packet.stamp.index == stamp.index))
                };
                let near = self.held.iter().chain(self.queue.front()).filter(is_near);
                let nearest =
                    near.min_by_key(|packet| (distance(packet), packet.stamp.clock.abs_diff(stamp.clock)));
                // Later joins read ahead from the last frame that they got. After a leap, they may hold
                // the common source up before it has sent any frame after this one.
                let Inlet { is_lossy, is_in_step, is_side, .. } = self.inlet;
                let may_wait = !(has_leapt && is_lossy && is_in_step && !is_side);
                let horizon = stamp.clock.saturating_add(nearest.map_or(tolerance, distance));
                let awaited = if may_wait { horizon } else { stamp.clock };
                (is_known_to(awaited) || (is_lossy && latest > horizon), nearest)
            }
            _ if self.is_own_side() => (true, self.held.as_ref()),
            _ if self.inlet.is_lossy => (has_begun || !self.inlet.is_required, self.held.as_ref()),
            _ => (is_known_to(stamp.clock), self.held.as_ref()),
        };
        if is_decided { Ok(chosen.cloned()) } else { Err(Undecided::Early) }
    }

    /// Gathers the samples for the exact inputs' frame with this stamp.
    pub fn match_span(&mut self, stamp: Stamp) -> Result<(), Undecided> {
        if stamp.is_clock_assumed && !self.inlet.is_in_step && !self.inlet.is_lossy {
            return Err(Undecided::LeadIsUntimed);
        }
        self.gather_span(Some(stamp)).then_some(()).ok_or(Undecided::Early)
    }

    pub fn note_used(&mut self, packet: &Packet) {
        self.used = Some(packet.stamp.clock);
    }

    fn take_front(&mut self) {
        let Some(packet) = self.queue.pop_front() else { return };
        self.reached = Some((packet.stamp, packet.is_last_part));
        if packet.frame().is_some()
            && let Some(passed) =
                self.held.replace(packet).filter(|passed| self.used != Some(passed.stamp.clock))
        {
            self.control.discard(&passed, self.inlet.node, DropReason::Unmatched);
        }
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        let waiting =
            self.receiver.take().into_iter().flat_map(|receiver| receiver.try_iter().collect::<Vec<_>>());
        self.queue.extend(waiting.filter_map(|message| message.frame));
        self.clear(DropReason::Stopped);
    }
}
