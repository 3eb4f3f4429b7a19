//! How a source plays: its length, its pace, and whether it loops or is live.

use crate::{Error, Result};

/// When a source's frames are let into the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// [`Pace::Recorded`] for a recording that feeds a graph with a window; else unpaced.
    #[default]
    Automatic,
    /// Frames are sent as fast as the graph takes them.
    Unpaced,
    /// Frames are sent at their own times, or at 30 frames/s if they have none.
    Recorded,
    /// So many frames are sent in a second.
    Fps(f64),
}

impl Pace {
    /// Whether frames have deadlines.
    pub(crate) fn is_timed(self) -> bool {
        matches!(self, Self::Fps(_) | Self::Recorded)
    }
}

/// How a source plays. The default is once, losslessly, with no seeking.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playback {
    pub(crate) length: Option<u64>,
    pub(crate) is_looping: bool,
    pub(crate) is_live: bool,
    /// It holds frames that can never be had again, and sends them when the run is closing.
    pub(crate) has_backlog: bool,
    /// The application pushes its frames, and may be waiting for a result before it pushes the next.
    pub(crate) is_pushed: bool,
    pub(crate) pace: Pace,
    pub(crate) rate: Option<f64>,
    pub(crate) limit: Option<u64>,
}

impl Playback {
    /// Gives its pace in a graph that has a view.
    pub(crate) fn pace_when_watched(&self) -> Pace {
        if self.pace == Pace::Automatic && self.length.is_some() { Pace::Recorded } else { self.pace }
    }

    /// Makes it a recording of this many frames, which can seek.
    #[must_use]
    pub fn length(self, frames: u64) -> Self {
        Self { length: Some(frames), ..self }
    }

    /// Starts a recording again at its end.
    #[must_use]
    pub fn looping(self) -> Self {
        Self { is_looping: true, ..self }
    }

    /// Never waits for the graph: when that is busy, a new frame replaces the one before.
    #[must_use]
    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// Sets the pace.
    #[must_use]
    pub fn pace(self, pace: Pace) -> Self {
        Self { pace, ..self }
    }

    /// States how many frames were acquired in a second. Frame `n` then has the time `n / rate`, whatever
    /// was recorded. Unlike a [pace](Playback::pace), this does not slow the run.
    #[must_use]
    pub fn rate(self, frames_per_second: f64) -> Self {
        Self { rate: Some(frames_per_second), ..self }
    }

    /// Ends after this many frames.
    #[must_use]
    pub fn limit(self, frames: u64) -> Self {
        Self { limit: Some(frames), ..self }
    }

    pub(crate) fn is_seekable(&self) -> bool {
        self.length.is_some() && !self.is_live
    }

    /// Counts the frames that it sends, if it has an end.
    pub(crate) fn frames(&self) -> Option<u64> {
        let length = self.length.filter(|_| !self.is_looping);
        length.into_iter().chain(self.limit).min().filter(|frames| *frames != u64::MAX)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if let Pace::Fps(fps) = self.pace {
            check_rate("fps", fps)?;
        }
        self.rate.map_or(Ok(()), |rate| check_rate("rate", rate))?;
        if self.is_looping && self.length.is_none() {
            return Err(Error::contract("only a recording can loop; give its playback a length"));
        }
        Ok(())
    }
}

/// Fails unless the setting of this `name` is a number of frames per second.
fn check_rate(name: &str, frames_per_second: f64) -> Result<()> {
    match (1e-3..=1e6).contains(&frames_per_second) {
        true => Ok(()),
        false => Err(Error::parameter(name, frames_per_second, "a number from 0.001 to 1000000")),
    }
}

/// Gives a source the builder methods `looping`, `rate`, `fps`, `pace`, `limit` and `live`.
///
/// The source must keep its [`Playback`] in a field named `playback`.
///
/// ```
/// struct Sweep { playback: cineflow::Playback }
///
/// impl Sweep {
///     cineflow::playback_builders!();
/// }
///
/// let sweep = Sweep { playback: Default::default() }.fps(25.0).limit(100);
/// ```
#[macro_export]
macro_rules! playback_builders {
    () => {
        /// Starts again at the end.
        #[must_use]
        pub fn looping(mut self) -> Self {
            self.playback = self.playback.looping();
            self
        }

        /// States how many frames were acquired in a second, in place of any recorded times. It does not
        /// slow the run.
        #[must_use]
        pub fn rate(mut self, frames_per_second: f64) -> Self {
            self.playback = self.playback.rate(frames_per_second);
            self
        }

        /// Plays at this many frames per second.
        #[must_use]
        pub fn fps(self, fps: f64) -> Self {
            self.pace($crate::Pace::Fps(fps))
        }

        /// Sets when frames are sent. By default a recording plays at its own rate into a
        /// window, and otherwise as fast as it can.
        #[must_use]
        pub fn pace(mut self, pace: $crate::Pace) -> Self {
            self.playback = self.playback.pace(pace);
            self
        }

        /// Ends after this many frames.
        #[must_use]
        pub fn limit(mut self, frames: u64) -> Self {
            self.playback = self.playback.limit(frames);
            self
        }

        /// Acts as a scanner does: it never waits, and frames that the graph is too busy for are dropped.
        #[must_use]
        pub fn live(mut self) -> Self {
            self.playback = self.playback.live();
            self
        }
    };
}
