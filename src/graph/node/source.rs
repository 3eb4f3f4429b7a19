//! The trait of every node that starts a stream.

use super::{Description, Interrupt};
use crate::frame::{Frame, ImageSpec, Kind};
use crate::{DropReason, Error, Result};

/// Where frames come from. The graph stamps, paces and loops them.
pub trait Source: Sized + Send + 'static {
    /// What it sends.
    type Kind: Kind;

    /// Its name and help.
    fn describe(&self) -> Description<Self> {
        Description::default()
    }

    /// How it plays.
    fn playback(&self) -> Playback {
        Playback::default()
    }

    /// The first image's spec, if it is known, so that the graph is checked before it runs.
    fn spec(&self) -> Option<ImageSpec> {
        None
    }

    /// The next frame, or `None` at the end.
    fn next(&mut self, context: &SourceContext) -> Result<Option<Frame<Self::Kind>>>;

    /// Makes frame `index` the next one. Called only if the playback has a length.
    fn seek(&mut self, index: u64) -> Result<()> {
        Err(Error::invalid(format!(
            "it cannot seek to frame {index}; implement `Source::seek` or give no length"
        )))
    }
}

/// What a source may ask while it waits for a frame.
pub struct SourceContext {
    pub(crate) halt: Interrupt,
    pub(crate) course: std::sync::Arc<crate::output::Course>,
    pub(crate) count_drops: Box<dyn Fn(DropReason, u64) + Send + Sync>,
}

impl SourceContext {
    /// Whether the run is ending. A source that blocks should look several times a second.
    pub fn is_ending(&self) -> bool {
        self.halt.is_raised()
    }

    /// Adds frames that were lost before the source could send them to the run's report.
    pub fn count_drops(&self, reason: DropReason, frames: u64) {
        (self.count_drops)(reason, frames);
    }
}

/// When a source's frames are let into the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Pace {
    /// [`Pace::Recorded`] for a recording that feeds a graph with a window; else unpaced.
    #[default]
    Automatic,
    /// As fast as the graph takes them.
    Unpaced,
    /// By the frames' own times, or at 30 frames/s if they have none.
    Recorded,
    /// At this many frames per second.
    Fps(f64),
}

impl Pace {
    /// Whether frames have deadlines.
    pub(crate) fn is_timed(self) -> bool {
        matches!(self, Self::Fps(_) | Self::Recorded)
    }
}

/// How a source plays. The default is once, losslessly, with no seeking.
#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    pub(crate) length: Option<u64>,
    pub(crate) is_looping: bool,
    pub(crate) is_live: bool,
    /// It holds frames that can never be had again, and sends them when the run is closing.
    pub(crate) has_backlog: bool,
    pub(crate) pace: Pace,
    pub(crate) limit: Option<u64>,
}

impl Playback {
    /// The pace in a graph that has a view.
    pub(crate) fn pace_when_watched(&self) -> Pace {
        if self.pace == Pace::Automatic && self.length.is_some() { Pace::Recorded } else { self.pace }
    }

    /// A recording of this many frames, which can seek.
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

    /// Ends after this many frames.
    #[must_use]
    pub fn limit(self, frames: u64) -> Self {
        Self { limit: Some(frames), ..self }
    }

    pub(crate) fn is_seekable(&self) -> bool {
        self.length.is_some() && !self.is_live
    }

    /// The frames that it sends, if it has an end.
    pub(crate) fn frames(&self) -> Option<u64> {
        let length = self.length.filter(|_| !self.is_looping);
        length.into_iter().chain(self.limit).min().filter(|frames| *frames != u64::MAX)
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.pace {
            Pace::Fps(fps) if !(1e-3..=1e6).contains(&fps) => Err(Error::Parameter {
                name: "fps".into(),
                value: fps.to_string(),
                expected: "a number from 0.001 to 1000000".into(),
            }),
            _ if self.is_looping && self.length.is_none() => {
                Err(Error::invalid("only a recording can loop; give its playback a length"))
            }
            _ => Ok(()),
        }
    }
}

/// The builder methods of a source that has a `playback` field.
macro_rules! playback_builders {
    () => {
        /// Starts again at the end.
        #[must_use]
        pub fn looping(mut self) -> Self {
            self.playback = self.playback.looping();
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

pub(crate) use playback_builders;
