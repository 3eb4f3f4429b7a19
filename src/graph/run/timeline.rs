//! Gives a source's frames their times.
//!
//! A recorded time is kept, even if it repeats or steps back a little. Only where the recorded clock starts
//! again, as at the seam of a loop or between two clips, do the later frames move.

use std::time::Duration;

use crate::frame::Stamp;
use crate::graph::{Pace, Playback};

/// The rate at which frames without times are played.
pub(super) const ASSUMED_FPS: f64 = 30.0;
/// A time that goes back by more than this, and by more than [`MAX_STEPS_BACK`] frames, is on a new clock.
const MAX_JITTER: Duration = Duration::from_secs(1);
const MAX_STEPS_BACK: u32 = 4;

/// Frames whose recorded times are on one clock.
#[derive(Clone, Copy)]
struct Clip {
    first: Duration,
    /// The latest recorded time, and the number of the first frame that had it.
    latest: (Duration, u64),
    /// How much later than recorded its frames are stamped.
    delay: Duration,
    /// Nothing told how long after the clip before it this one starts.
    is_start_unknown: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Timeline {
    /// The stated rate, which replaces recorded times.
    rate: Option<f64>,
    /// The rate of the pace, which times only a stream that has no times.
    paced_rate: Option<f64>,
    /// The latest time so far, and the last frame's place on the clock.
    latest: Option<(Duration, Duration)>,
    /// The last recorded time from one frame to the next.
    step: Option<Duration>,
    clip: Option<Clip>,
    /// The clip that the last recorded time jumped out of. If the next returns to it, that time was a slip.
    left: Option<Clip>,
    /// The recording has started again since the last recorded time.
    is_after_seam: bool,
}

impl Timeline {
    pub fn new(playback: Playback) -> Self {
        let paced_rate = if let Pace::Fps(fps) = playback.pace { Some(fps) } else { None };
        Self { rate: playback.rate, paced_rate, ..Self::default() }
    }

    /// Stamps frame number `index`, which is at `place` in the recording. It also says how much later than
    /// recorded that is.
    pub fn stamp(&mut self, index: u64, place: u64, recorded: Option<Duration>) -> (Stamp, Duration) {
        self.is_after_seam |= place == 0 && self.clip.is_some();
        let recorded = recorded.filter(|_| self.rate.is_none());
        self.clip = recorded.map(|recorded| self.clip_of(recorded, index)).or(self.clip);
        let (time, is_timed, delay) = match (self.clip, recorded) {
            (Some(clip), Some(recorded)) => {
                (recorded.saturating_add(clip.delay), !clip.is_start_unknown, clip.delay)
            }
            (Some(clip), None) => (self.next_time(), false, clip.delay),
            (None, _) => {
                let time = self.duration_of(index);
                (time, self.given_rate().is_some(), time.saturating_sub(self.duration_of(place)))
            }
        };
        let after_last = |(latest, clock): (Duration, Duration)| {
            (time.max(latest), time.max(clock.saturating_add(Duration::from_nanos(1))))
        };
        let (_, clock) = *self.latest.insert(self.latest.map_or((time, time), after_last));
        let is_clock_assumed = !is_timed && self.clip.is_none();
        (Stamp { index, time, is_timed, clock, is_clock_assumed, ..Stamp::default() }, delay)
    }

    /// Gives the clip that a recorded time belongs to, with that time in it.
    fn clip_of(&mut self, recorded: Duration, index: u64) -> Clip {
        let fresh = Clip {
            first: recorded,
            latest: (recorded, index),
            delay: Duration::ZERO,
            is_start_unknown: false,
        };
        let is_after_seam = std::mem::take(&mut self.is_after_seam);
        let is_back_in =
            |left: &Clip| !is_after_seam && recorded.abs_diff(left.latest.0) <= self.max_jitter();
        let left = self.left.filter(is_back_in).filter(|left| recorded >= left.latest.0);
        self.left = None;
        let Some(clip) = left.or(self.clip) else { return fresh };
        let (latest, latest_index) = clip.latest;
        let back = latest.saturating_sub(recorded);
        let is_jump = back > self.max_jitter();
        let is_start_again = !back.is_zero()
            && recorded <= clip.first
            && (recorded.is_zero() || back > self.usual_step().saturating_mul(3) / 2);
        if is_after_seam || is_jump || is_start_again {
            self.left = (is_jump && !is_after_seam).then_some(clip);
            return Clip {
                delay: self.next_time().saturating_sub(recorded),
                is_start_unknown: clip.is_start_unknown || (self.step.is_none() && self.paced_rate.is_none()),
                ..fresh
            };
        }
        if recorded <= latest {
            return clip;
        }
        let frames = u32::try_from(index.saturating_sub(latest_index)).unwrap_or(u32::MAX);
        self.step = Some((recorded - latest) / frames.max(1));
        Clip { latest: (recorded, index), ..clip }
    }

    fn given_rate(&self) -> Option<f64> {
        self.rate.or(self.paced_rate)
    }

    fn duration_of(&self, frames: u64) -> Duration {
        Duration::try_from_secs_f64(frames as f64 / self.given_rate().unwrap_or(ASSUMED_FPS))
            .unwrap_or(Duration::MAX)
    }

    fn usual_step(&self) -> Duration {
        self.step.unwrap_or(self.duration_of(1))
    }

    fn max_jitter(&self) -> Duration {
        MAX_JITTER.max(self.usual_step().saturating_mul(MAX_STEPS_BACK))
    }

    /// The time that is one step after the latest.
    fn next_time(&self) -> Duration {
        self.latest.map_or(Duration::ZERO, |(latest, _)| latest.saturating_add(self.usual_step()))
    }
}
