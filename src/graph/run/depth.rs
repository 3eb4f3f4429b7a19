//! How many frames are in a graph at once, and how many share a submission.
//!
//! Handing a small frame from thread to thread costs more than its kernels, so those travel in
//! groups. Frames in flight delay a pause or a changed parameter, so a run that can be steered lets in only
//! as many as it finishes in a moment.

use std::time::{Duration, Instant};

use super::assembly::{Assembled, Worker};
use super::executor::GroupSize;
use crate::graph::PortId;

pub(super) const FRAMES_IN_FLIGHT: usize = 4;
/// A live source has one frame at work and one ready, which keeps a slow sink busy and its frames fresh.
pub(super) const LIVE_FRAMES_IN_FLIGHT: usize = 2;

// These were chosen with the `overhead` case of docs/performance.md.
const MAX_SMALL_BYTES: usize = 64 << 10;
const SMALL_FRAMES_IN_FLIGHT: usize = 64;
const FRAMES_PER_GROUP: usize = 32;
/// The groups in flight beside the one just submitted. The wait for the older one lets the next group gather.
const GROUPS_IN_FLIGHT: usize = 1;

/// The work that a run which can be steered may have in flight. Nobody notices so short a delay.
const MOMENT: Duration = Duration::from_millis(10);

/// The cap on a source's frames in flight, where they travel in groups.
#[derive(Clone)]
pub(super) struct GroupedDepth {
    least: usize,
    /// One more frame for each helper thread of a node.
    spare: usize,
    frames: usize,
    /// The frames that were sent since `counted_from`.
    sent: usize,
    counted_from: Instant,
}

impl GroupedDepth {
    fn at_least(least: usize) -> Self {
        Self { least, spare: 0, frames: least, sent: 0, counted_from: Instant::now() }
    }

    pub fn with_spare_frames(self, spare: usize) -> Self {
        Self { spare, ..self }
    }

    /// The cap when the next frame has so many `bytes`.
    pub fn max_frames(&self, bytes: usize) -> usize {
        let frames = if bytes > MAX_SMALL_BYTES { FRAMES_IN_FLIGHT } else { self.frames };
        (frames + self.spare).min(SMALL_FRAMES_IN_FLIGHT)
    }

    pub fn note_sent(&mut self, now: Instant) {
        self.sent += 1;
        let elapsed = now.saturating_duration_since(self.counted_from);
        if elapsed >= MOMENT {
            let per_moment = (self.sent as f64 * MOMENT.div_duration_f64(elapsed)) as usize;
            let frames = per_moment.clamp(self.least, SMALL_FRAMES_IN_FLIGHT);
            *self = Self { frames, sent: 0, counted_from: now, ..*self };
        }
    }
}

impl Assembled {
    /// Without a view, nobody can tune a run that has no handle, so its sections need not keep their inputs.
    pub(super) fn drop_tapes(&mut self) {
        if self.control.entries.iter().any(|entry| entry.info.is_view) {
            return;
        }
        for worker in &mut self.workers {
            if let Worker::Executors(executors) = worker {
                executors.iter_mut().for_each(|executor| executor.tape.max_bytes = 0);
            }
        }
    }

    /// Lets frames travel in groups, if all are known to be small and nobody would notice.
    pub(super) fn group_small_frames(&mut self, is_steered: bool) {
        let is_hurried = |playback: crate::Playback| !playback.is_live && !playback.pace.is_timed();
        let is_small = |port: PortId| {
            self.specs
                .get(&port)
                .is_some_and(|spec| spec.checked_bytes().is_ok_and(|bytes| bytes <= MAX_SMALL_BYTES))
        };
        let entries = &self.control.entries;
        if self.settings.frames_in_flight.is_some()
            || !entries.iter().all(|entry| !entry.info.is_view && entry.playback.is_none_or(is_hurried))
            || !self
                .stages
                .edge_into
                .values()
                .all(|edge| is_small(edge.from) && edge.is_latest_only != Some(true))
        {
            return;
        }
        self.settings.frames_in_flight = Some(SMALL_FRAMES_IN_FLIGHT);
        self.grouped =
            Some(GroupedDepth::at_least(if is_steered { FRAMES_IN_FLIGHT } else { SMALL_FRAMES_IN_FLIGHT }));
        for worker in &mut self.workers {
            if let Worker::Executors(executors) = worker
                && let [only] = executors.as_mut_slice()
            {
                (only.group_size, only.gpu.max_in_flight) =
                    (GroupSize::up_to(FRAMES_PER_GROUP), GROUPS_IN_FLIGHT);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steered_source_has_a_moment_of_frames_in_flight_at_each_rate() {
        let mut depth = GroupedDepth::at_least(FRAMES_IN_FLIGHT);
        let mut now = depth.counted_from;
        for (microseconds_per_frame, expected) in [(50, 64), (500, 20), (20_000, 4), (1000, 10)] {
            for _ in 0..1000 {
                now += Duration::from_micros(microseconds_per_frame);
                depth.note_sent(now);
            }
            assert_eq!([256, 1 << 20].map(|bytes| depth.max_frames(bytes)), [expected, 4]);
        }
        assert_eq!(
            [256, 1 << 20].map(|bytes| depth.clone().with_spare_frames(15).max_frames(bytes)),
            [25, 19]
        );
    }
}
