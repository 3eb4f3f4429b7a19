//! Gathers the samples of an input that is joined by span, and cuts them at each frame's time.

use std::collections::VecDeque;
use std::time::Duration;

use super::control::Control;
use super::ledger::DropReason;
use super::packet::{Body, Packet, Trail};
use crate::frame::{Frame, SampleRules, Stamp};
use crate::graph::stages::Inlet;

/// The most blocks whose tickets wait for the next frame. Older blocks count as merged.
const MAX_TICKETS: usize = 256;

pub(super) struct Span {
    inlet: Inlet,
    rules: &'static SampleRules,
    /// The samples that have arrived and have not been given to the node.
    gathered: Option<Packet>,
    trails: VecDeque<Trail>,
    /// The newest frame of the source whose samples have all arrived.
    passed: Option<u64>,
    /// The time up to which all samples have arrived.
    reached: Option<Duration>,
    /// The stamp of the last tick, and whether that was its frame's last part.
    last_tick: Option<(Stamp, bool)>,
}

impl Span {
    pub fn new(inlet: Inlet, rules: &'static SampleRules) -> Self {
        Self {
            inlet,
            rules,
            gathered: None,
            trails: VecDeque::new(),
            passed: None,
            reached: None,
            last_tick: None,
        }
    }

    /// Gathers from `queue` what the next frame is sure to get, so that the sender can go on.
    pub fn gather_early(&mut self, queue: &mut VecDeque<Packet>, control: &Control) {
        let next_index =
            self.last_tick.map_or(0, |(stamp, is_over)| stamp.index.saturating_add(is_over.into()));
        let Inlet { is_lossy, is_in_step, .. } = self.inlet;
        while let Some(packet) =
            queue.pop_front_if(|packet| is_lossy || (is_in_step && packet.stamp.index <= next_index))
        {
            self.gather(packet, control);
        }
    }

    /// Gathers from `queue` what the frame with this stamp gets, and says whether that is all of it.
    pub fn gather_for(&mut self, stamp: Stamp, queue: &mut VecDeque<Packet>, control: &Control) -> bool {
        if self.inlet.is_in_step {
            while let Some(packet) = queue.pop_front_if(|packet| packet.stamp.index <= stamp.index) {
                self.gather(packet, control);
            }
            return !queue.is_empty() || self.passed >= Some(stamp.index);
        }
        while self.reached < Some(stamp.clock)
            && let Some(packet) = queue.pop_front()
        {
            // After a seek, a recording that follows the frames' time is read from its start. Of the
            // blocks before the new place, the first frame gets only the last.
            if packet.frame().is_some() && stamp.epoch > 0 && self.inlet.seeks && self.last_tick.is_none() {
                self.discard(DropReason::WarmUp, control);
            }
            self.gather(packet, control);
        }
        self.inlet.is_lossy || self.reached >= Some(stamp.clock)
    }

    /// Gathers what follows the last frame, and says whether there is no need to wait for more.
    pub fn gather_rest(&mut self, queue: &mut VecDeque<Packet>, control: &Control) -> bool {
        let after_last = Stamp { index: self.stamp_after_last().index, ..Stamp::default() };
        !self.inlet.is_in_step || self.gather_for(after_last, queue, control)
    }

    pub fn note_tick(&mut self, stamp: Stamp, is_last_part: bool) {
        self.last_tick = Some((stamp, is_last_part));
    }

    /// The stamp of the frame that would have come after the last, with the time of the last.
    pub fn stamp_after_last(&self) -> Stamp {
        let after = |(last, _): (Stamp, bool)| Stamp { index: last.index.saturating_add(1), part: 0, ..last };
        self.last_tick.map(after).unwrap_or_default()
    }

    /// Gives the samples up to the time of `stamp`. With `is_final`, it gives all of the frames' own source.
    pub fn take(&mut self, stamp: Stamp, is_final: bool) -> Packet {
        // The time of an untimed frame is made up, so the order of sending says more.
        let takes_all = (is_final && self.inlet.is_in_step)
            || (!stamp.is_timed && (self.inlet.is_in_step || self.inlet.is_lossy));
        let until = if takes_all { Duration::MAX } else { stamp.clock };
        let frame = match &mut self.gathered {
            Some(Packet { body: Body::Frame(gathered), .. }) => {
                let taken = (self.rules.take_until)(&mut gathered.data, until);
                gathered.carrying(taken)
            }
            _ => Frame::new((self.rules.empty)()),
        };
        let mut packet = Packet::new(stamp, true, Body::Frame(Frame { stamp, ..frame }));
        packet.trail.tickets.extend(self.trails.drain(..).flat_map(|trail| trail.tickets));
        packet
    }

    pub fn has_samples(&self, packet: &Packet) -> bool {
        packet.frame().is_some_and(|frame| (self.rules.last_time)(&frame.data).is_some())
    }

    /// Drops the gathered samples, and accounts for them.
    pub fn discard(&mut self, reason: DropReason, control: &Control) {
        if let Some(mut gathered) = self.gathered.take().filter(|gathered| self.has_samples(gathered)) {
            gathered.trail.tickets.extend(self.trails.drain(..).flat_map(|trail| trail.tickets));
            control.discard(&gathered, self.inlet.node, reason);
        }
        self.trails.clear();
    }

    /// Starts afresh, unless the samples come from a source that a seek does not move.
    pub fn begin_epoch(&mut self, control: &Control) {
        if self.inlet.seeks {
            self.discard(DropReason::Stale, control);
            *self = Self::new(self.inlet, self.rules);
        }
    }

    fn gather(&mut self, mut packet: Packet, control: &Control) {
        if let Err(error) = packet.resolve() {
            return control.fail(error.in_node(&control.entries[self.inlet.from.node.index].name, None));
        }
        self.passed = self.passed.max(packet.passed_index());
        self.reached = self.reached.max(match packet.frame() {
            Some(block) => (self.rules.last_time)(&block.data),
            None => packet.is_last_part.then_some(packet.stamp.clock),
        });
        if packet.frame().is_none() {
            return;
        }
        let trail = std::mem::take(&mut packet.trail);
        self.trails.extend(Some(trail).filter(|trail| !trail.tickets.is_empty()));
        if self.trails.len() > MAX_TICKETS {
            self.trails.pop_front().inspect(|oldest| control.count_merged(oldest, self.inlet.node));
        }
        if let Some(earlier) = self.gathered.take() {
            control.merge(earlier, &mut packet, self.rules, self.inlet.node);
        }
        self.gathered = Some(packet);
    }
}
