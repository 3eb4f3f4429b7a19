//! Waits for the device without holding up a window, and without wgpu's panic when the device is lost.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use wgpu::{PollType, SubmissionIndex};

use super::Gpu;
use crate::silence::caught_in_silence;
use crate::{Error, Result};

/// The longest sleep between two looks at the device.
const LONGEST_NAP: Duration = Duration::from_micros(500);

/// While this lives, the device counts as one that draws on a screen.
#[cfg(feature = "window")]
pub(crate) struct Presenting(Gpu);

#[cfg(feature = "window")]
impl Presenting {
    pub fn new(gpu: &Gpu) -> Self {
        gpu.0.screens.fetch_add(1, Ordering::Relaxed);
        Self(gpu.clone())
    }
}

#[cfg(feature = "window")]
impl Drop for Presenting {
    fn drop(&mut self) {
        self.0.0.screens.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Gpu {
    pub(super) fn is_presenting(&self) -> bool {
        self.0.screens.load(Ordering::Relaxed) > 0
    }

    /// Runs wgpu's callbacks until `is_done`, which it will be once the `awaited` work has finished.
    ///
    /// wgpu's own wait holds a lock that presenting needs, so it is used only where nothing is presented.
    /// A timeout is no way out: wgpu panics if one expires just as another thread retires the same work.
    pub(super) fn poll_until(
        &self,
        awaited: Option<&SubmissionIndex>,
        is_done: impl Fn() -> bool,
    ) -> Result<()> {
        let started = Instant::now();
        while !is_done() {
            self.poll(match awaited.filter(|_| !self.is_presenting()) {
                Some(index) => PollType::Wait { submission_index: Some(index.clone()), timeout: None },
                None => PollType::Poll,
            })?;
            // The work goes on, or another thread is about to run its callback.
            if !is_done() {
                std::thread::sleep((started.elapsed() / 16).min(LONGEST_NAP));
            }
        }
        Ok(())
    }

    /// Runs the callbacks of finished work, waiting as `how` says.
    pub(super) fn poll(&self, how: PollType) -> Result<()> {
        self.check()?;
        let status =
            caught_in_silence(|| self.0.device.poll(how)).ok_or_else(|| self.lose("it stopped answering"))?;
        self.check()?;
        status.map(drop).map_err(Error::device)
    }
}
