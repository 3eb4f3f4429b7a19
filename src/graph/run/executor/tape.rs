//! A section's latest inputs, from which its nodes' state is rebuilt after a change while paused.

use std::collections::VecDeque;

use crate::frame::{Frame, Payload, Stamp};

/// A change may make a node look further back, so up to this many frames are kept if they are small enough.
const SPARE_FRAMES: usize = 64;
const SPARE_BYTES: usize = 32 << 20;

/// What a stage's queues had for one frame.
pub(super) type Inputs = (Stamp, Vec<Option<Frame<Payload>>>);

pub(in crate::graph::run) struct Tape {
    /// The frames run from the oldest up to the current frame.
    pub(super) frames: VecDeque<Inputs>,
    bytes: usize,
    /// The limit on the frames' bytes. With 0, nothing is kept.
    pub max_bytes: usize,
    /// Whether the frames reach as far back as the nodes looked when the last one came.
    pub(super) is_long_enough: bool,
    has_lost_any: bool,
}

fn size((_, inputs): &Inputs) -> usize {
    inputs.iter().flatten().map(|frame| frame.byte_size()).sum()
}

impl Tape {
    pub fn new(max_bytes: usize) -> Self {
        Self { frames: VecDeque::new(), bytes: 0, max_bytes, is_long_enough: false, has_lost_any: false }
    }

    /// Adds the current frame, before which `needed` frames matter.
    pub(super) fn push(&mut self, inputs: Inputs, needed: usize) {
        self.bytes += size(&inputs);
        self.frames.push_back(inputs);
        loop {
            let is_spare = self.frames.len() - 1 > needed;
            let is_over = self.bytes > self.max_bytes
                || (is_spare && (self.bytes > SPARE_BYTES || self.frames.len() > SPARE_FRAMES));
            let Some(oldest) = self.frames.pop_front_if(|_| is_over) else { break };
            (self.bytes, self.has_lost_any) = (self.bytes - size(&oldest), true);
            if self.frames.is_empty() {
                break;
            }
        }
        self.is_long_enough = !self.has_lost_any || self.frames.len() > needed;
    }

    /// Replaces the current frame with the version that an earlier stage has computed again.
    pub(super) fn correct(&mut self, inputs: Inputs) {
        if let Some(last) = self.frames.back_mut().filter(|last| last.0 == inputs.0) {
            self.bytes = self.bytes - size(last) + size(&inputs);
            *last = inputs;
        }
    }

    /// Notes a frame that came while no node kept anything.
    pub(super) fn skip(&mut self) {
        *self = Self { has_lost_any: true, ..Self::new(self.max_bytes) };
    }

    pub(super) fn clear(&mut self) {
        *self = Self::new(self.max_bytes);
    }
}
