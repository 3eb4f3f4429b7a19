//! What a node that sums a stream up learns from its context, and asks of it.

use super::Context;

/// What the graph and a node that sums a stream up tell each other about one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summing {
    pub is_interim: bool,
    pub is_watched: bool,
    pub can_replay: bool,
    pub wants_replay: bool,
    pub is_skipped: bool,
}

impl Context<'_> {
    /// In [`Process::sum_up`](super::Process::sum_up), whether more frames may follow. Only the sinks that watch
    /// get such a result, and what is made of it.
    pub fn is_interim(&self) -> bool {
        self.summing.is_interim
    }

    /// For a node that sums a stream up, whether a view or another sink that watches comes after it.
    pub fn is_watched(&self) -> bool {
        self.summing.is_watched
    }

    /// Says that a node which sums a stream up leaves this frame out, so that the report counts it as skipped.
    pub fn skip(&mut self) {
        self.summing.is_skipped = true;
    }

    /// Has a node that sums a stream up reset, and given the recording again up to this frame, as after a change
    /// that outdates its sum. It gives false if the stream cannot be read again.
    pub fn replay(&mut self) -> bool {
        self.summing.wants_replay = self.summing.can_replay;
        self.summing.wants_replay
    }
}
