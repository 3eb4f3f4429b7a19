//! How many small frames share a submission.

use std::time::{Duration, Instant};

/// The longest that a group may take. Longer work gains nothing from sharing, and would look like a stall.
const MAX_GROUP_TIME: Duration = Duration::from_millis(10);

/// How many frames may share the next submission: more and more, for as long as submissions are quick.
pub(in crate::graph::run) struct GroupSize {
    pub frames: usize,
    most: usize,
    last_submission: Instant,
}

impl GroupSize {
    pub fn up_to(most: usize) -> Self {
        Self { frames: 1, most, last_submission: Instant::now() }
    }

    pub fn note_submission(&mut self) {
        let is_quick =
            std::mem::replace(&mut self.last_submission, Instant::now()).elapsed() < MAX_GROUP_TIME;
        self.frames = if is_quick { self.frames * 2 } else { self.frames / 2 }.clamp(1, self.most);
    }
}
