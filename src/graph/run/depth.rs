//! How many frames are in a graph at once, and how many share a submission.
//!
//! Handing a small frame from thread to thread costs more than its kernels, so those travel in
//! groups. That would delay a pause or a changed parameter, so only a run that nobody steers does it.

use super::assembly::{Assembled, Worker};
use super::executor::GroupSize;
use crate::graph::PortId;

pub(super) const FRAMES_IN_FLIGHT: usize = 4;
/// A live source has one frame at work and one ready, which keeps a slow sink busy and its frames fresh.
pub(super) const LIVE_FRAMES_IN_FLIGHT: usize = 2;

// These were chosen with the `overhead` case of docs/performance.md.
pub(super) const MAX_SMALL_BYTES: usize = 64 << 10;
const SMALL_FRAMES_IN_FLIGHT: usize = 64;
const FRAMES_PER_GROUP: usize = 32;
/// The groups in flight beside the one just submitted. The wait for the older one lets the next group gather.
const GROUPS_IN_FLIGHT: usize = 1;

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
    pub(super) fn group_small_frames(&mut self) {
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
        (self.settings.frames_in_flight, self.is_grouped) = (Some(SMALL_FRAMES_IN_FLIGHT), true);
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
