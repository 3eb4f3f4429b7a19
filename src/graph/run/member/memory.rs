//! The pixels that one node's plan keeps from frame to frame.
//!
//! What the current frame leaves is held apart until the next one comes. So the current frame can be
//! computed any number of times, and counts once.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::frame::Value;
use crate::gpu::Storage;
use crate::graph::node::Planned;
use crate::kernel::Layout;
use crate::{Error, Result};

/// One history or state.
struct Kept {
    /// A new plan takes the pixels over only if it has the same layout and key.
    identity: (Layout, Value),
    /// What earlier frames left, newest first.
    before: VecDeque<Arc<Storage>>,
    length: usize,
    now: Option<Arc<Storage>>,
}

/// What decides which kernels a node runs for a frame, beside its plan.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::graph::run) struct Phase {
    /// The node is gathering frames, and gives no result for this one.
    pub is_gathering: bool,
    /// A bit is set for each history and then each state that no earlier frame has left anything in.
    empty: u64,
}

impl Phase {
    pub fn is_empty(self, kept: usize) -> bool {
        self.empty >> kept & 1 == 1
    }
}

#[derive(Default)]
pub(in crate::graph::run) struct Memory {
    /// The plan's histories, and then its states.
    kept: Vec<Kept>,
    /// How many frames have come in a row, and the index of the last.
    run: usize,
    last_index: u64,
    is_due: bool,
    has_been_due: bool,
}

impl Memory {
    /// Fits the memory to a new plan. It gives false if something that had pixels starts afresh.
    pub fn adopt(&mut self, planned: &Planned) -> bool {
        let histories = planned.histories.iter().map(|history| (history.spec, Value::Unset, history.length));
        let states = planned.states.iter().map(|state| (state.spec, state.key.clone(), 1));
        let mut old = std::mem::take(&mut self.kept).into_iter();
        let mut is_whole = true;
        for (spec, key, length) in histories.chain(states) {
            let identity = (spec.layout(), key);
            let (before, now) = match old.next() {
                Some(old) if old.identity == identity => (old.before, old.now),
                other => {
                    is_whole &= other.is_none();
                    Default::default()
                }
            };
            self.kept.push(Kept { identity, before, length, now });
        }
        if planned.rhythm.is_some_and(|rhythm| rhythm.frames > 1 && self.kept[rhythm.history].now.is_none()) {
            self.run = 0;
        }
        is_whole
    }

    pub fn clear(&mut self) {
        self.kept.iter_mut().for_each(|kept| (kept.before, kept.now) = Default::default());
        (self.run, self.is_due) = (0, false);
    }

    /// Clears the pixels, for the latest `frames` to come again. Results stay due at the same frames.
    pub fn rewind(&mut self, frames: usize) {
        let run = self.run.saturating_sub(frames);
        self.clear();
        self.run = run;
    }

    /// Moves on to the frame with this index.
    pub fn advance(&mut self, planned: &Planned, index: u64) {
        for kept in &mut self.kept {
            kept.now.take().into_iter().for_each(|now| kept.before.push_front(now));
            kept.before.truncate(kept.length);
        }
        let Some(rhythm) = planned.rhythm else { return };
        let has_gap = index.saturating_sub(std::mem::replace(&mut self.last_index, index)) > 1;
        if rhythm.frames > 1 && has_gap {
            self.kept[..planned.histories.len()].iter_mut().for_each(|kept| kept.before.clear());
            self.run = 0;
        }
        self.run += 1;
        self.is_due = self.run.checked_sub(rhythm.frames).is_some_and(|since| since % rhythm.step == 0);
    }

    /// Whether the node gave a result for the current frame.
    pub fn due_mut(&mut self) -> &mut bool {
        &mut self.is_due
    }

    pub fn phase(&mut self, planned: &Planned) -> Phase {
        let empty = self.kept.iter().rfold(0, |bits, kept| bits << 1 | u64::from(kept.before.is_empty()));
        let is_gathering = planned
            .rhythm
            .is_some_and(|rhythm| !self.is_due || self.kept[rhythm.history].before.len() + 1 < rhythm.frames);
        self.has_been_due |= !is_gathering;
        Phase { is_gathering, empty }
    }

    /// What was left `age` frames ago, or else the oldest that there is.
    pub fn earlier(&self, kept: usize, age: usize) -> Option<&Arc<Storage>> {
        let before = &self.kept[kept].before;
        before.get(age - 1).or(before.back())
    }

    pub fn leave(&mut self, kept: usize, pixels: Arc<Storage>) {
        self.kept[kept].now = Some(pixels);
    }

    /// Fails if the node took frames but never had enough for a result, since such a run should say why.
    pub fn check_results(&self, planned: &Planned) -> Result<()> {
        match planned.rhythm {
            Some(rhythm) if !self.has_been_due && self.run > 0 => Err(Error::invalid(format!(
                "only {} frames came in a row, but an ensemble is {}; make it shorter",
                self.run, rhythm.frames
            ))),
            _ => Ok(()),
        }
    }
}
