//! Stamps the values on a source's side outputs, and keeps them in step with its frames.
//!
//! A side value has its own time, but the index of the frame that the source sends next. A marker with
//! that frame's stamp follows the values. So every frame number crosses a side output's connections too.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::backlog::Backlog;
use super::packet::{Body, Packet};
use crate::Result;
use crate::frame::{Frame, Payload, Stamp, check_waiting};
use crate::graph::Playback;
use crate::graph::node::SideOutputs;

/// Values as the source sent them, each with the number of its output.
pub(super) type SideValues = Vec<(usize, Frame<Payload>)>;

pub(super) struct Sides {
    /// There is one for each output that is a connected side output.
    backlogs: Vec<Option<Arc<Backlog>>>,
    /// A source that is read ahead of its time must keep its values until their frame is due.
    waits_for_frame: bool,
    coming: Mutex<Coming>,
}

/// What is known about the frame that the source will send next.
#[derive(Default)]
struct Coming {
    /// It has that frame's index, and the time of the frame before.
    stamp: Stamp,
    delay: Duration,
    values: SideValues,
    bytes: usize,
}

impl Sides {
    pub fn new(backlogs: Vec<Option<Arc<Backlog>>>, playback: Playback) -> Self {
        let waits_for_frame = playback.length.is_some() || playback.pace.is_timed();
        Self { backlogs, waits_for_frame, coming: Mutex::default() }
    }

    /// Takes the values that wait for the frame which has just been read.
    pub fn take_values(&self) -> SideValues {
        let mut coming = self.coming.lock();
        coming.bytes = 0;
        std::mem::take(&mut coming.values)
    }

    /// Sends a frame's values, and the marker that it has no more. `delay` is how much later than its
    /// recorded time the frame is stamped.
    pub fn finish_frame(
        &self,
        stamp: Stamp,
        delay: Duration,
        values: SideValues,
        is_warm_up: bool,
    ) -> Result<()> {
        let mut coming = self.coming.lock();
        (coming.stamp, coming.delay) = (stamp, delay);
        values.into_iter().try_for_each(|(output, value)| self.push(&coming, output, value, is_warm_up))?;
        coming.stamp.index = stamp.index.saturating_add(1);
        self.connected().try_for_each(|backlog| backlog.push(Packet::new(stamp, true, Body::Skip)))
    }

    /// Sends the values that came after the last frame.
    pub fn send_rest(&self, values: SideValues, epoch: u64) -> Result<()> {
        let mut coming = self.coming.lock();
        coming.stamp.epoch = epoch;
        values.into_iter().try_for_each(|(output, value)| self.push(&coming, output, value, false))
    }

    pub fn connected(&self) -> impl Iterator<Item = &Arc<Backlog>> {
        self.backlogs.iter().flatten()
    }

    fn push(
        &self,
        coming: &Coming,
        output: usize,
        mut value: Frame<Payload>,
        is_warm_up: bool,
    ) -> Result<()> {
        let Some(backlog) = &self.backlogs[output] else { return Ok(()) };
        let mut own_time = value.stamp.known_time();
        if let Some(rules) = backlog.samples {
            own_time = own_time.or((rules.last_time)(&value.data));
            if !coming.delay.is_zero() {
                (rules.delay)(&mut value.data, coming.delay);
            }
        }
        let timed = |recorded: Duration| {
            let time = recorded.saturating_add(coming.delay);
            Stamp { time, is_timed: true, clock: time, is_clock_assumed: false, ..coming.stamp }
        };
        let mut packet = Packet::new(own_time.map_or(coming.stamp, timed), false, Body::Frame(value));
        packet.trail.is_warm_up = is_warm_up;
        backlog.push(packet)
    }
}

impl SideOutputs for Sides {
    fn is_connected(&self, output: usize) -> bool {
        self.backlogs[output].is_some()
    }

    fn send(&self, output: usize, value: Frame<Payload>) -> Result<()> {
        let mut coming = self.coming.lock();
        if !self.waits_for_frame || !self.is_connected(output) {
            return self.push(&coming, output, value, false);
        }
        coming.bytes = coming.bytes.saturating_add(size_of::<Packet>()).saturating_add(value.byte_size());
        check_waiting(coming.bytes)?;
        coming.values.push((output, value));
        Ok(())
    }
}
