//! Counts the work that a device is given, and bounds how far callers run ahead of it.

use std::collections::VecDeque;

use super::Gpu;

/// How many submissions callers may run ahead. That keeps the device busy, and each holds its uploads until
/// it is done.
const MAX_PACED_SUBMISSIONS: usize = 16;

/// What a device has been asked to do since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// The number of kernels compiled.
    pub compilations: u64,
    /// The number of kernels run.
    pub dispatches: u64,
    /// The number of command buffers submitted.
    pub submissions: u64,
}

#[derive(Default)]
pub(super) struct Work {
    pub activity: Activity,
    paced: VecDeque<u64>,
}

impl Work {
    /// Notes a submission's number, and gives that of the one that should be finished by now.
    pub fn enqueue(&mut self, number: u64) -> Option<u64> {
        self.paced.push_back(number);
        let is_full = self.paced.len() > MAX_PACED_SUBMISSIONS;
        self.paced.pop_front_if(|_| is_full)
    }
}

impl Gpu {
    /// What this device has been asked to do so far, by every graph and array that uses it.
    pub fn activity(&self) -> Activity {
        self.0.work.lock().activity
    }
}
